"""Verdicts given on a hosted repository, and what its bare remote has of them."""

import json

import pytest

from memory.actions import review, rulings
from memory.models import PendingChange, Record, Remote
from memory.recall import cases, sights
from memory.store.events import Actor
from memory.sync.writing import ChangePending
from memory.team.publishing import pushing
from tests.support.checkout import CHARGE

REVIEWER = Actor("Reviewer", "admin", is_person=True, email="reviewer@example.com")
SECOND_REVIEWER = Actor("Second Reviewer", "admin", is_person=True, email="second@example.com")
VERDICTS = "sidegraph/verdicts"


def queued(action, *arguments, by=REVIEWER, **options):
    """The outbox row that an action on a hosted repository made."""
    with pytest.raises(ChangePending) as raised:
        action(*arguments, by=by, **options)
    return raised.value.change


def rule(repository, uid, action, *, by=REVIEWER, **details):
    """As the review screen does it."""
    shown = sights.sight_of(cases.case_of(Record.objects.get(pk=repository.key(uid))))
    return queued(rulings.give, repository, shown, rulings.Ruling(rulings.Action(action), **details), by=by)


def now(change):
    return PendingChange.objects.get(pk=change.pk)


def set_hook(bare, name, script):
    """With no script, the hook is removed."""
    hook = bare.root / "hooks" / name
    if not script:
        return hook.unlink()
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n{script}\n")
    return hook.chmod(0o755)


def events_in(bare, branch, uid, type="reviewed"):
    paths = bare.git("ls-tree", "--name-only", branch, ".sidegraph/events/").splitlines()
    events = (json.loads(bare.git("show", f"{branch}:{path}")) for path in paths)
    return [event for event in events if (event["record_id"], event["type"]) == (uid, type)]


class Team:
    """A `hosted` repository, with the steps that publishing adds."""

    def __init__(self, hosted):
        self.hosted, self.developer, self.bare = hosted, hosted.developer, hosted.bare
        # The site must never need either.
        self.bare.git("config", "receive.denyNonFastForwards", "true")
        self.bare.git("config", "receive.denyDeletes", "true")

    @property
    def repository(self):
        return self.hosted.repository

    def protect(self):
        Remote.objects.update(is_protected=True)

    def proposals(self, *titles, branch="main"):
        if branch != "main":
            self.developer.git("switch", "-qc", branch)
        uids = [self.developer.propose(title, CHARGE) for title in titles]
        self.hosted.push(branch)
        return uids

    def accept(self, uid, repository=None, **options):
        return queued(review.accept, repository or self.repository, uid, **options)

    def reject(self, uid, repository=None, reason="Not true.", **options):
        return queued(review.reject, repository or self.repository, uid, reason=reason, **options)

    def publish(self):
        pushing.publish(self.hosted.remote)

    def is_due(self):
        """After a fetch."""
        self.hosted.update()
        return pushing.is_due(self.hosted.remote)

    def pull(self):
        self.developer.git("switch", "-q", "main")
        self.developer.git("pull", "-q", "--no-rebase", "--prune", "origin", "main")

    def push(self, branch="main"):
        """The site does not hear of it."""
        commit = self.developer.commit()
        self.developer.git("push", "-q", "origin", f"HEAD:refs/heads/{branch}")
        return commit

    def merge(self, branch, how="merge"):
        """Into the default branch, as the three buttons of a pull request do. A conflict fails the test."""
        self.pull()
        git = self.developer.git
        git("fetch", "-q", "origin", branch)
        if how == "rebase":
            git("switch", "-q", "--detach", "FETCH_HEAD")
            git("rebase", "-q", "main")
            git("switch", "-qC", "main")
        else:
            git("merge", "-q", "--squash" if how == "squash" else "--no-ff", "--no-edit", "FETCH_HEAD")
        self.push()

    def move(self, branch, commit):
        """What a force-push does to the remote. With no commit, the branch is deleted."""
        self.bare.git(
            "update-ref", *([f"refs/heads/{branch}", commit] if commit else ["-d", f"refs/heads/{branch}"])
        )

    def tip(self, branch="main"):
        return self.bare.git("rev-parse", branch)

    def verdicts(self, uid, branch="main"):
        return [event["verdict"] for event in events_in(self.bare, branch, uid)]

    def stored(self, uid, branch="main", folder="decisions"):
        return json.loads(self.bare.git("show", f"{branch}:.sidegraph/{folder}/{uid}.json"))

    def in_pull_request(self):
        """The records that its diff changes. It holds nothing else but one event for each."""
        paths = self.bare.git("diff", "--name-only", f"main...{VERDICTS}").splitlines()
        records = [path.split("/")[2].removesuffix(".json") for path in paths if "/decisions/" in path]
        assert len(paths) == 2 * len(records), paths
        return records
