from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from memory.errors import InvalidInput
from memory.exchange import history, jsonl
from memory.exchange.documents import profiles
from memory.management.arguments import whole_number
from memory.management.base import add_json_flag
from memory.management.first_day import FirstDayVerb
from memory.models import Repository
from memory.store import schema

_SHORTEST_SECTION = 200
_FOR_DOCUMENTS = {"profile": "--profile", "section_limit": "--section-limit", "any_doc": "--any-doc"}


class Command(FirstDayVerb):
    help = "Bring in decision documents, reverts, comments or a JSONL export. With no source, comments."
    example = "sidegraph import --docs docs/adr --dry-run"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", nargs="?", type=Path, metavar="FILE.jsonl", help="what `export jsonl` wrote")
        add(
            "--docs",
            nargs="*",
            action="extend",
            type=Path,
            metavar="PATH",
            help="decision documents, or folders of them (default: where the profile keeps them)",
        )
        history.add_arguments(parser)
        add("--dry-run", action="store_true", help="print the same table, and write nothing")
        add("--limit", type=whole_number, metavar="N", help="write at most this many records")
        add(
            "--path",
            action="append",
            default=[],
            metavar="PREFIX",
            help="only history of the code under this",
        )
        add("--kind", type=str.lower, choices=schema.KINDS, help="give every record this kind")
        add("--propose", action="store_true", help="queue even accepted decisions for a verdict")
        add("--tag", action="append", default=[], help="a label for each new record; give it again for more")
        add(
            "--profile",
            default="",
            metavar="NAME",
            help=f"the documents' tool: {', '.join(profiles.PROFILES)}",
        )
        add(
            "--section-limit",
            type=whole_number,
            metavar="N",
            help="cut each text of a document to N characters",
        )
        add(
            "--any-doc",
            action="store_true",
            help="with a profile for plans, also read files outside its folders",
        )
        add_json_flag(parser, "the outcome")

    def handle(self, *args: Any, **options: Any) -> None:
        self._is_dry_run = options["dry_run"]
        super().handle(*args, **options)

    def open(self, folder: Path, store: str) -> Repository:
        return super().open(folder, store) if self._is_dry_run else self.open_or_create(folder, store)

    def run(self, repository: Repository, *, file: Path | None, **options: Any) -> int | None:
        of_documents = options["docs"] is not None or bool(options["profile"])
        of_history = bool(options.get("git") or options.get("comments"))
        if sum((file is not None, of_documents, of_history)) > 1:
            raise InvalidInput(
                "An import has one source.", fix="Give FILE.jsonl, --docs, or --git and --comments."
            )
        if of_documents:
            self._documents(repository, **options)
            return None
        if stray := [flag for name, flag in _FOR_DOCUMENTS.items() if options[name]]:
            raise InvalidInput(f"{stray[0]} is for documents.", fix="Add --docs.")
        if file is None:
            return history.run(self, repository, **options | ({} if of_history else {"comments": True}))
        if file.is_dir() or file.suffix.lower() in (".md", ".rst", ".adoc"):
            raise InvalidInput(f"{file} is not a JSONL export.", fix=f"For documents, use `--docs {file}`.")
        if stray := [name for name in ("limit", "path", "kind", "tag") if options[name] not in (None, [])]:
            raise InvalidInput(f"A JSONL export is imported whole, so --{stray[0]} does not apply.")
        return jsonl.run_import(self, repository, file, **options)

    def _documents(self, repository: Repository, *, docs: list[Path] | None, **options: Any) -> None:
        from memory.exchange.documents import finding, importing
        from memory.exchange.documents.entries import Settings

        if options["path"]:
            raise InvalidInput("--path is for --git and --comments.", fix="Give the folder to --docs.")
        if options["section_limit"] is not None and options["section_limit"] < _SHORTEST_SECTION:
            raise InvalidInput(f"--section-limit is under {_SHORTEST_SECTION}.", fix="Give a larger number.")
        profile = profiles.named(options["profile"])
        if docs:
            paths = finding.files_under(repository, finding.as_typed(docs, self.folder, repository))
        else:
            paths = finding.by_profile(repository, profile)
        settings = Settings(
            kind=options["kind"] or "",
            tags=options["tag"],
            **{name: options[name] for name in ("propose", "limit", "section_limit", "any_doc", "dry_run")},
        )
        by = self.actor(repository)
        report = importing.import_documents(repository, paths, by=by, profile=profile, settings=settings)
        if not paths:
            report.notes.append("No documents were found. Name their folder with `--docs PATH`.")
        if options["as_json"]:
            self.say_json(report.as_json())
        else:
            self.say(report.text())
