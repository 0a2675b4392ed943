from argparse import ArgumentParser
from typing import Any

from memory.graph.places import Place
from memory.management import printing
from memory.management.arguments import add_window_flags
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall.search import Filters, filters, search
from memory.recall.text import counted, one_line
from memory.recall.window import Window, closing_lines
from memory.store.encoding import Json
from memory.store.standing import Trust


class Command(RepositoryVerb):
    help = "Find the records, and the symbols, that answer a question or match some words. Best first."
    example = 'sidegraph search "why do we retry a charge only once?" --kind gotcha'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query", nargs="+", metavar="QUERY", help="plain text; nothing in it is syntax")
        add_window_flags(parser, "records", 10)
        for flag, choices, about in (
            ("--kind", filters.KINDS, "only these kinds"),
            ("--status", filters.STATUSES, "default: those in force, and proposals"),
            ("--trust", filters.TRUSTS, "only these levels of trust"),
        ):
            parser.add_argument(
                flag, action="append", default=[], type=str.lower, choices=choices, help=about
            )
        parser.add_argument("--trusted-only", action="store_true", help="only records that a person reviewed")
        parser.add_argument("--path", action="append", default=[], help="only those anchored under this path")
        parser.add_argument("--domain", default="", metavar="SLUG", help="only those in this domain")
        parser.add_argument("--at", default="", metavar="TIME", help="as of a date or a commit")
        parser.add_argument("--workspace", action="store_true", help="also the repositories in config.toml")
        parser.add_argument("--text-only", action="store_true", help="do not rank by meaning")
        add_json_flag(parser, "`results`, `symbols` and `completeness`")

    def run(self, repository: Repository, *, query: list[str], as_json: bool, **options: Any) -> None:
        narrowing = Filters(
            options["kind"],
            options["status"] or (["accepted"] if options["trusted_only"] else []),
            [Trust.REVIEWED] if options["trusted_only"] else options["trust"],
            [self.ref(repository, path).path for path in options["path"]],
            options["domain"],
        )
        window = Window(options["limit"] or None, options["offset"])
        chosen = {"at": options["at"], "workspace": options["workspace"]}
        answer = search(
            repository, " ".join(query), narrowing, window, by_meaning=not options["text_only"], **chosen
        )
        if as_json:
            self.say_json(answer)
            return
        symbols = [_symbol(each) for each in answer.get("symbols", ())]
        blocks = [*map(_result, answer["results"]), *(["\n".join(("Symbols", *symbols))] if symbols else [])]
        if blocks:
            self.say("\n\n".join(blocks) + "\n")
        cut = closing_lines(answer["completeness"])
        if "symbols" in answer:
            cut += [f"Symbols. {line}" for line in closing_lines(answer["symbols_completeness"])]
        self.say("\n".join(filter(None, (*answer["notes"], *cut, f"Ranked by {answer['ranking']}."))))


def _result(record: Json) -> str:
    places = [
        str(Place(anchor["file_path"] or "", anchor["name"] if anchor["target"] == "symbol" else ""))
        for anchor in record["anchors"][:3]
    ]
    lines = [
        one_line(record.get("choice") or record["source"], 200),
        one_line(f"in the repository {record['repository']}") if "repository" in record else "",
        one_line(f"on {', '.join(places)}", 200) if places else "",
        record.get("contest"),
        *(f"against {printing.row(rival)}" for rival in record.get("contested_by", ())),
    ]
    return "\n    ".join((printing.row(record), *filter(None, lines)))


def _symbol(symbol: Json) -> str:
    records = f", {counted(symbol['records'], 'record')}" if symbol["records"] else ""
    return "  " + one_line(
        f"{symbol['file_path']}::{symbol['name']} ({symbol['kind']}, line {symbol['line']}{records})"
    )
