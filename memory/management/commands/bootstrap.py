from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory import system
from memory.errors import InvalidInput, NotFound
from memory.exchange.documents import finding, importing, profiles
from memory.exchange.documents.entries import Settings
from memory.exchange.report import Outcome, Report, Row
from memory.management.first_day import FirstDayVerb
from memory.models import Repository
from memory.recall.context import task_context
from memory.recall.text import counted, echo, one_line
from memory.store import encoding
from memory.store.encoding import Damaged

_UNFINISHED = 2
# The name that `install` has for each host, and the file in which a project gives it MCP servers.
_HOSTS = {"claude-code": ("claude", ".mcp.json"), "codex": ("codex", ".codex/config.toml")}
_REPORT_TITLE = "# Sidegraph bootstrap"


class Command(FirstDayVerb):
    help = (
        "Find the project's ADRs, plans and specs, show what each would become, and import those you choose."
    )
    example = "sidegraph bootstrap --task shop/payments.py"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        paths: dict[str, Any] = {"action": "append", "default": [], "type": Path, "metavar": "PATH"}
        add("--root", type=Path, metavar="PATH", help="the same as --repo")
        add("--profile", default="", metavar="NAME", help=f"only this tool's: {', '.join(profiles.PROFILES)}")
        add("--docs", **paths, help="another document, or a folder of them")
        add("--include", **paths, help="another document")
        add("--candidate", default="", metavar="KEY", help="only the one with this id or path")
        add("--yes", action="store_true", help="import them all without asking")
        add(
            "--task",
            default="",
            metavar="PATH",
            help="afterwards, show what an agent is told about this file",
        )
        add("--host", choices=_HOSTS, default="claude-code", help="say whether this host is set up")
        add("--codex-config", type=Path, metavar="FILE", help="where Codex's config.toml is")
        add("--report", type=Path, metavar="FILE", help="write the counts there, as Markdown")
        add("--resume", action="store_true", help="has no effect: every run goes on from the last")

    def handle(self, *args: Any, root: Path | None = None, **options: Any) -> None:
        options["repo"] = root or options["repo"]
        super().handle(*args, **options)

    def open(self, folder: Path, store: str) -> Repository:
        return self.open_or_create(folder, store)

    def run(
        self, repository: Repository, *, candidate: str, report: Path | None, **options: Any
    ) -> int | None:
        profile, by = profiles.named(options["profile"]), self.actor(repository)
        _check_report(report)
        tools = [profile] if options["profile"] else list(profiles.PROFILES.values())
        given = finding.as_typed([*options["docs"], *options["include"]], self.folder, repository)
        paths = sorted({*finding.by_profile(repository, *tools), *finding.files_under(repository, given)})

        def bring(paths: list[str], **settings: Any) -> Report:
            chosen = Settings(any_doc=True, **settings)
            return importing.import_documents(repository, paths, by=by, profile=profile, settings=chosen)

        outcome = bring(paths, dry_run=True)
        if candidate:
            outcome.rows = [row for row in outcome.rows if candidate in (row.id, row.source)]
            if not outcome.rows:
                raise NotFound(f"No document has the key {echo(candidate)}.", fix="Give its id or its path.")
        waiting = [row for row in outcome.rows if row.outcome in (Outcome.NEW, Outcome.UPDATED)]
        self.say("\n".join(filter(None, (outcome.table(), outcome.summary()))))
        answers = self._answers(waiting, yes=options["yes"]) if waiting else {}
        if answers is None:
            self.say("Nothing was imported. Run this at a terminal to choose, or add --yes to take them all.")
        elif taken := [path for path, answer in answers.items() if answer != "s"]:
            outcome = bring(taken, proposed_paths={path for path in taken if answers[path] == "p"})
            self.say("\n".join((f"Imported {outcome.summary()}", *map(one_line, outcome.notes))))
        else:
            self.say("Nothing was imported." if waiting else "There is nothing new to import.")
        if report:
            _write_report(report, outcome)
        if options["task"]:
            seed = self.ref(repository, options["task"])
            told = task_context(repository, [seed], route="command")
            self.say(f"\nAn agent that works on {echo(seed)} is told:\n\n{told}")
        self._tell_of_host(repository, options["host"], options["codex_config"])
        return _UNFINISHED if answers is None else None

    def _answers(self, rows: list[Row], *, yes: bool) -> dict[str, str] | None:
        """For each path, `a` (as it says), `p` or `s`. None if nobody answered."""
        if not (yes or self.is_at_terminal()):
            return None
        question = f"Import {counted(len(rows), 'document')}? [a]ll, [p]ropose all, [c]hoose, [s]kip all: "
        try:
            answer = "a" if yes else _ask(question, "apcs")
            return {
                row.source: answer
                if answer != "c"
                else _ask(f"{one_line(row.title, 80)} ({row.status}): [a]s it is, [p]ropose, [s]kip: ", "aps")
                for row in rows
            }
        except EOFError:
            return None

    def _tell_of_host(self, repository: Repository, host: str, codex_config: Path | None) -> None:
        name, usual = _HOSTS[host]
        file = codex_config if codex_config and host == "codex" else repository.root_path / usual
        with suppress(Damaged):
            if "sidegraph" in encoding.read_text(file):
                return
        self.warn(f"{file} names no Sidegraph server. `sidegraph install {name}` sets one up.")


def _ask(question: str, letters: str) -> str:
    while not (answer := input(question).strip().lower()[:1]) or answer not in letters:
        question = f"Answer with one of {', '.join(letters)}: "
    return answer


def _check_report(file: Path | None) -> None:
    with suppress(Damaged):
        if not (file and file.exists()) or encoding.read_text(file).partition("\n")[0].strip() in (
            "",
            _REPORT_TITLE,
        ):
            return
    raise InvalidInput(
        f"{file} is there already, and is no earlier report.", fix="Give --report another name."
    )


def _write_report(file: Path, outcome: Report) -> None:
    """Counts alone, so that it can be shared."""
    rows = [f"| {name} | {count} |" for name, count in outcome.counts().items()]
    state = "A preview: nothing was imported." if outcome.dry_run else "Imported."
    text = "\n".join((_REPORT_TITLE, "", state, "", "| Outcome | Documents |", "|---|---|", *rows, ""))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        system.replace_file(file, text.encode())
    except OSError as error:
        raise InvalidInput(f"{file} could not be written: {error.strerror}.") from None
