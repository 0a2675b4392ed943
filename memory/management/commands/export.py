from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from memory.errors import InvalidInput
from memory.exchange import notion
from memory.exchange.exports import adrs, html_map, obsidian, okf, table
from memory.exchange.exports.network import network
from memory.exchange.exports.selection import Selection, select
from memory.exchange.jsonl import exporting
from memory.management.base import add_json_flag
from memory.management.export_verb import (
    STANDARD_OUTPUT,
    ExportVerb,
    add_audience_flag,
    add_destination_flags,
)
from memory.models import Repository
from memory.recall.text import as_json

_FOLDERS: dict[str, Callable[[Selection], dict[str, str]]] = {
    "adr": adrs.files,
    "obsidian": obsidian.files,
    "okf": okf.files,
}
_FILES: dict[str, Callable[[Selection], str]] = {
    "html": lambda selection: html_map.page(selection, network(selection)),
    "csv": table.text,
    "json": lambda selection: as_json(network(selection), indent=2) + "\n",
}
_FORMATS = ("jsonl", *_FOLDERS, *_FILES, "notion")
_OTHER_NAMES = {"madr": "adr", "vault": "obsidian", "map": "html"}


def _format(text: str) -> str:
    return _OTHER_NAMES.get(text.lower(), text.lower())


class Command(ExportVerb):
    help = """Write the memory in another form. An export changes only files that it wrote itself.

  jsonl     one file with every record, link and event, which `import` reads back
  adr       a folder of ADRs in MADR form
  obsidian  a vault, with a note for each record, domain and source file
  okf       an Open Knowledge Format bundle
  html      a map, as one file that needs no network
  csv       a table of the decisions and facts
  json      the map's nodes and edges
  notion    pages in Notion, updated by each export"""
    example = "sidegraph export jsonl --audience private --out memory.jsonl"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "format", type=_format, choices=_FORMATS, metavar="FORMAT", help="one of the above"
        )
        parser.add_argument(
            "--out", metavar="PATH", help="the file or folder (default for one file: -, standard output)"
        )
        add_audience_flag(parser)
        add_destination_flags(parser)
        add_json_flag(parser, "the changes")
        notion.add_arguments(parser)

    def run(
        self, repository: Repository, *, format: str, audience: str, out: str | None, **options: Any
    ) -> int | None:
        if format == "notion":
            if out is not None:
                raise InvalidInput("The notion export writes no file.", fix="Give --page instead of --out.")
            selection = select(repository, audience)
            self.warn_of_damage(repository)
            return notion.run(self, selection, **options)
        if options["page"]:
            raise InvalidInput("--page is for the notion export.", fix="Give --out instead.")
        if format in _FOLDERS:
            if out is None:
                raise InvalidInput(f"The {format} export is several files.", fix="Give --out FOLDER.")
            files = _FOLDERS[format](self.select(repository, audience))
            return self.write_folder(repository, files, kind=format, out=out, **options)
        out = STANDARD_OUTPUT if out in (None, "/dev/stdout") else str(out)
        if out == STANDARD_OUTPUT and (options["dry_run"] or options["as_json"]):
            raise InvalidInput("--dry-run and --json list changes to files.", fix="Give --out FILE.")
        text = (
            self._jsonl(repository, audience)
            if format == "jsonl"
            else _FILES[format](self.select(repository, audience))
        )
        return self.write_file(repository, text, kind=format, out=out, **options)

    def _jsonl(self, repository: Repository, audience: str) -> str:
        exported = exporting.export(repository, audience)
        self.warn_of_omissions(repository, exported.withheld, audience)
        return exported.text
