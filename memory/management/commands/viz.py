import webbrowser
from argparse import ArgumentParser
from typing import Any

from memory.errors import InvalidInput
from memory.exchange.exports import destination, html_map
from memory.exchange.exports.network import network
from memory.management.base import add_json_flag
from memory.management.export_verb import PeerExportVerb, add_audience_flag
from memory.models import Repository
from memory.recall.text import as_json, counted, one_line


class Command(PeerExportVerb):
    help = "Write a map of the memory as one HTML file that needs no network, and its graph as JSON."
    example = "sidegraph viz --out map --no-superseded --open"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--out",
            default="sidegraph-graph",
            metavar="PATH",
            help="writes PATH.html and PATH.json (default: sidegraph-graph)",
        )
        parser.add_argument("--open", action="store_true", help="open the map in a browser")
        parser.add_argument(
            "--only-problems",
            action="store_true",
            help="only records that are flagged, have lost an anchor or have none, and what they link to",
        )
        parser.add_argument("--no-superseded", action="store_true", help="leave out records that have ended")
        parser.add_argument(
            "--max-nodes", type=int, metavar="N", help="keep the N most important nodes (default: all)"
        )
        add_audience_flag(parser)
        add_json_flag(parser, "the graph, instead of writing files,")

    def run(self, repository: Repository, *, out: str, max_nodes: int | None, **options: Any) -> None:
        if max_nodes is not None and max_nodes < 0:
            raise InvalidInput("--max-nodes is negative.", fix="Give 0 or more.")
        selection = self.select(repository, options["audience"])
        graph = network(
            selection,
            only_problems=options["only_problems"],
            ended=not options["no_superseded"],
            max_nodes=max_nodes,
        )
        stats = graph["stats"]
        if stats["truncated"]:
            self.warn(f"Left out {counted(stats['truncated'], 'node')} beyond --max-nodes {max_nodes}.")
        if options["as_json"]:
            self.say_json(graph)
            return
        base = str(self.place(repository, out)).removesuffix(".html")
        page, data = (self.place(repository, base + suffix) for suffix in (".html", ".json"))
        texts = (
            (page, "html", html_map.page(selection, graph)),
            (data, "json", as_json(graph, indent=2) + "\n"),
        )
        for dry_run in (True, False):  # So that a refusal of either leaves both alone.
            for file, kind, text in texts:
                destination.write_file(file, text, kind=kind, dry_run=dry_run)
        records = f"{counted(stats['decisions'], 'decision')} and {counted(stats['facts'], 'fact')}"
        problems = sum(node["problem"] for node in graph["nodes"] if node["type"] != "entity")
        self.say(one_line(f"Wrote {page} and {data}: {records}, {problems:,} with a problem."))
        if options["open"] and not webbrowser.open(page.resolve().as_uri()):
            self.warn("No browser could be started. Open the file yourself.")
