import sys
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from integrity.checks import Inspection, Result, Surface
from integrity.checks.store_ignored import ID as STORE_IGNORED
from integrity.checks.store_ignored import store_ignored
from integrity.git_hooks.offer import offer_hooks, remove_hooks
from integrity.hosts.offer import offer_hosts, set_ratify_policy
from memory.actions import merging, privacy, upkeep
from memory.errors import SidegraphError
from memory.git.runner import GitError
from memory.management.base import RepositoryVerb
from memory.management.commands.refresh import refresh_or_queue, summary
from memory.models import Repository
from memory.recall import records
from memory.recall.text import counted
from memory.store.layout import Folder, Project, find_project
from memory.sync import freshness

_POLICIES = ("manual", "auto-low-risk", "auto-all")
_ANSWERS = {"": True, "y": True, "yes": True, "n": False, "no": False}


class Command(RepositoryVerb):
    help = "Create the store and the code graph, and offer git hooks, hosts and imports. Safe to run again."
    example = "sidegraph init --hooks"

    def add_arguments(self, parser: ArgumentParser) -> None:
        hooks, sharing, hosts = (parser.add_mutually_exclusive_group() for _ in range(3))
        for group, flag, about in (
            (hooks, "--hooks", "install the git hooks that refresh the code graph, without asking"),
            (hooks, "--no-hooks", "install no git hooks, and stop the reminder"),
            (hooks, "--remove-hooks", "take the git hooks out, and do nothing else"),
            (sharing, "--private", "keep the store out of git, in this clone alone"),
            (sharing, "--shared", "undo --private"),
            (hosts, "--no-settings", "write no agent host's settings"),
        ):
            group.add_argument(flag, action="store_true", help=about)
        hosts.add_argument(
            "--ratify-policy",
            choices=_POLICIES,
            help="which proposals are accepted unseen; goes in Claude Code's settings unless they have one",
        )

    def handle(self, *args: Any, repo: Path, db: str, **options: Any) -> None:
        if not options["remove_hooks"]:
            super().handle(*args, repo=repo, db=db, **options)
        elif not remove_hooks(find_project(repo, db), say=self.say):
            sys.exit(1)

    def open(self, folder: Path, store: str) -> Repository:
        # Giving an existing store the files that it lacks would dirty the checkout. Its next write does that.
        found = find_project(folder, store).store
        if any((found / name).exists() for name in ("format", Folder.DECISIONS)):
            self.is_new = False
            return super().open(folder, store)
        repository, self.is_new = upkeep.initialise(folder, store=store)
        return repository

    def run(self, repository: Repository, **options: Any) -> None:
        project = repository.project
        if options["private"]:
            privacy.make_private(project)
        elif options["shared"]:
            privacy.make_shared(project)
        is_private = privacy.is_private(project.root)
        report = refresh_or_queue(repository)
        if report is None:
            freshness.catch_up(repository, everything=True)
        self._describe_store(repository, is_private=is_private, was_private=options["shared"])
        self.say(summary(report))
        self._set_up_git(repository, options["hooks"] or (False if options["no_hooks"] else None))
        if options["ratify_policy"]:
            self.say(set_ratify_policy(project.root, options["ratify_policy"]))
        if not options["no_settings"]:
            self._offer_hosts(project, is_private=is_private)
        self._offer_imports(repository)
        self.say("`sidegraph serve` opens the review pages.")
        self.warn_of_damage(repository)
        # Ids begin with a digit, which some projects ignore, and then no record would ever be committed.
        with suppress(SidegraphError):
            if problem := store_ignored(Inspection(repository, Surface.DOCTOR)):
                self.warn(Result(STORE_IGNORED, problem).line)

    def _describe_store(self, repository: Repository, *, is_private: bool, was_private: bool) -> None:
        if self.is_new:
            line = f"Created {repository.store}."
        else:
            line = f"Opened {repository.store}: {counted(records.rows(repository).count(), 'record')}."
        if is_private:
            line += (
                " It is private: git ignores it, and `git clean -x` would delete it, so back it up."
                " `sidegraph init --shared` undoes this."
            )
        elif (self.is_new or was_private) and privacy.folder_to_commit(repository):
            line += " Commit it, so that your team shares it."
        self.say(line)

    def _set_up_git(self, repository: Repository, hooks: bool | None) -> None:
        """The store works without git's help, so only what a flag asked for may fail the command."""
        try:
            if merging.register_driver(repository):
                self.say("Registered the merge driver, so that branches do not conflict in the store.")
        except SidegraphError as error:
            self.warn(str(error))
        try:
            ask = self._ask if self.is_at_terminal() else None
            offer_hooks(repository.project, wanted=hooks, ask=ask, say=self.say)
        except GitError as error:
            if hooks is not None:
                raise
            self.warn(f"Git hooks: not set up. {error}")

    def _offer_hosts(self, project: Project, *, is_private: bool) -> None:
        if is_private:
            self.say("No agent host was set up: `sidegraph install HOST` writes files that git would see.")
        else:
            ask = (lambda question: bool(self._ask(question))) if self.is_at_terminal() else None
            offer_hosts(project.root, ask=ask, say=self.say)

    def _offer_imports(self, repository: Repository) -> None:
        """The store is ready whether or not this works."""
        from memory.exchange import survey

        try:
            for offer in survey.offers(repository, self.actor(repository)):
                if not self.is_at_terminal():
                    self.say(f"{offer.found} To import: `{offer.command}`.")
                elif self._ask(f"{offer.found} {offer.question}"):
                    self.say(offer.take())
                else:
                    self.say(f"To do it later: `{offer.command}`.")
        except SidegraphError as error:
            self.warn(f"Imports: stopped. {error}")

    def _ask(self, question: str) -> bool | None:
        """None if the input ends before an answer."""
        while True:
            self.stdout.write(f"{question} [Y/n] ", ending="")
            self.stdout.flush()
            if not (line := sys.stdin.readline()):
                self.say("")
                return None
            if (answer := _ANSWERS.get(line.strip().lower())) is not None:
                return answer
