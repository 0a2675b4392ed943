from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from memory.actions import domains as actions
from memory.actions.drafts import DomainDraft
from memory.errors import Conflict, NotFound
from memory.management.arguments import add_window_flags, whole_number
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall import domains
from memory.recall.orientation import candidates
from memory.recall.orientation.drilling import drill_down
from memory.recall.text import counted, echo, one_line, some_of
from memory.recall.window import Window, closing_lines
from memory.sync import freshness

_NO_SNAPSHOT = (
    "No snapshot is needed. A domain here is its paths and symbols, which are followed when they move, "
    "so rebuilding the graph never changes it. Nothing was written."
)


class Command(RepositoryVerb):
    help = "Suggest, add, list and look into domains: the named areas of the code."
    example = "sidegraph domains bootstrap --paths src --dry-run"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", dest="list_as_json", help=SUPPRESS)
        choice = parser.add_subparsers(dest="action")

        def action(name: str, help: str) -> ArgumentParser:
            own = choice.add_parser(name, help=help, description=help)
            # These may also follow the action, as the peer has them.
            own.add_argument("--repo", type=Path, default=SUPPRESS, help=SUPPRESS)
            for flag in ("--db", "--graph"):
                own.add_argument(flag, default=SUPPRESS, help=SUPPRESS)
            return own

        add_json_flag(action("list", "list the accepted and proposed domains; this is the default"), "them")
        show = action("show", "show a domain's parts, its central symbols and its records")
        show.add_argument("slug", metavar="SLUG", help="its short name, or its id")
        add_window_flags(show, "records", 25)
        add_json_flag(show, "the answer")
        _add_bootstrap_flags(action("bootstrap", "propose a domain for each community that none names yet"))
        _add_domain_flags(action("add", "propose one domain"))
        snapshot = action("snapshot", "the peer's frozen membership, which is not needed here")
        for flag in ("--accept-current-engine", "--refresh", "--dry-run"):
            snapshot.add_argument(flag, action="store_true", help="has no effect")
        for flag, value in (("--build-with", "VERSION"), ("--domain", "SLUG")):
            snapshot.add_argument(flag, metavar=value, help="has no effect")

    def run(self, repository: Repository, *, action: str | None, **options: Any) -> None:
        if action == "snapshot":
            self.say(_NO_SNAPSHOT)
            return
        work = {"show": self._show, "bootstrap": self._bootstrap, "add": self._add}
        work.get(action or "list", self._list)(repository, options)
        self.warn_of_damage(repository)

    def _list(self, repository: Repository, options: dict[str, Any]) -> None:
        rows = domains.all_open(freshness.fresh(repository, everything=True))
        if options.get("as_json") or options["list_as_json"]:
            self.say_json({"domains": rows, "completeness": Window().completeness(len(rows), len(rows))})
            return
        for row in rows:
            where = some_of([*row["path_prefixes"], *row["followed_paths"]], 3)
            about = one_line(
                f"{row['slug']}: {row['title']} ({counted(row['member_count'], 'file')}) {where}"
            )
            self.say(f"{row['id']}  {row['status']:<8}  {about}")
        if not rows:
            self.say("There are no domains. `sidegraph domains bootstrap --dry-run` suggests some.")

    def _show(self, repository: Repository, options: dict[str, Any]) -> None:
        answer = drill_down(repository, options["slug"], Window(options["limit"] or None, options["offset"]))
        if not answer["found"]:
            others = ", ".join(answer["candidates"])
            raise NotFound(
                f"No open domain is called {echo(options['slug'])}.",
                fix=f"The nearest are: {others}."
                if others
                else "`sidegraph domains bootstrap` suggests some.",
            )
        if options["as_json"]:
            self.say_json(answer)
            return
        domain = answer["domain"]
        sections = {
            one_line(f"{domain['slug']}: {domain['title']} ({domain['status']})"): [
                one_line(domain["summary"])
            ],
            "Parts": [one_line(f"- {each['slug']}: {each['title']}") for each in answer["subdomains"]],
            "Records": [*answer["decisions"], *closing_lines(answer["completeness"])],
            "Code": [*answer["members"], *closing_lines(answer["members_completeness"])],
        }
        self.say("\n\n".join("\n".join((title, *lines)) for title, lines in sections.items() if lines))

    def _bootstrap(self, repository: Repository, options: dict[str, Any]) -> None:
        paths = [self.ref(repository, path).path for path in options["paths"]]
        _, found, skipped = candidates.suggest(repository, min_members=options["min_members"], paths=paths)
        chosen, by, count = found[: options["limit"] or None], self.actor(repository), 0
        for each in chosen:
            about = one_line(f"{each.slug} — {each.title} ({counted(len(each.files), 'file')})")
            if options["dry_run"]:
                self.say(f"{each.community}: {about}")
            else:
                written = actions.propose_candidate(repository, each, by=by)
                count += not written.is_repeat
                self.say(f"{written.id}  {about}")
        done = f"would propose {len(chosen)}" if options["dry_run"] else f"proposed {count}"
        self.say(
            f"{done} domain(s) (skipped: {skipped['claimed']} existing, "
            f"{skipped['below_threshold']} below threshold, {skipped['filtered']} filtered)"
        )
        if len(chosen) < len(found):
            self.warn(f"These are the {len(chosen):,} most central of {len(found):,}. `--limit 0` takes all.")
        if count:
            self.warn("Edit and accept them in `sidegraph serve`, or accept them with `sidegraph ratify`.")

    def _add(self, repository: Repository, options: dict[str, Any]) -> None:
        draft = DomainDraft(
            **{name: options[name] for name in ("slug", "title", "summary")},
            parent_slug=options["parent"],
            path_prefixes=[self.ref(repository, path).path for path in options["paths"]],
            seed_anchors=[self.ref(repository, anchor) for anchor in options["anchors"]],
        )
        draft, warnings = actions.with_communities(repository, draft, options["communities"])
        try:
            written = actions.propose_domain(repository, draft, by=self.actor(repository))
        except Conflict as taken:  # As with the peer, a set-up script can be run again.
            self.say("proposed 0 domain(s) (skipped: 1 existing)")
            self.warn(str(taken))
            return
        self.say(
            f"proposed {int(not written.is_repeat)} domain(s) (skipped: {int(written.is_repeat)} existing)"
        )
        self.say(f"{written.id}  {draft.slug.strip().lower()}")
        for note in (*warnings, *written.notes):
            self.warn(note)


def _add_repeatable(parser: ArgumentParser, flag: str, dest: str, value: str, help: str) -> None:
    parser.add_argument(
        flag, dest=dest, action="append", default=[], metavar=value, help=f"{help}; repeatable"
    )


def _add_bootstrap_flags(parser: ArgumentParser) -> None:
    least = f"the fewest symbols that are worth a domain (default: {candidates.MIN_MEMBERS})"
    parser.add_argument(
        "--min-members", type=whole_number, default=candidates.MIN_MEMBERS, metavar="N", help=least
    )
    _add_repeatable(parser, "--paths", "paths", "PREFIX", "only communities with a file under this path")
    most = "propose at most N, the most central first; 0 for all (default: 100)"
    parser.add_argument("--limit", type=whole_number, default=100, metavar="N", help=most)
    parser.add_argument("--dry-run", action="store_true", help="list them, and write nothing")


def _add_domain_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--slug", required=True, help="its short name, as order-billing")
    parser.add_argument("--title", required=True, help="its name for people")
    parser.add_argument("--summary", required=True, help="why this area exists")
    parser.add_argument("--parent", default="", metavar="SLUG", help="the domain that it is part of")
    _add_repeatable(parser, "--path", "paths", "PREFIX", "a folder or file that it covers")
    _add_repeatable(parser, "--anchor", "anchors", "ANCHOR", "a symbol whose file it covers")
    _add_repeatable(
        parser, "--community", "communities", "ID", "a community from `orient` whose code it covers"
    )
