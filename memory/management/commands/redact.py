import getpass
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from memory.actions.redact import Redaction, redact
from memory.errors import InvalidInput
from memory.management.base import RepositoryVerb
from memory.models import Repository
from memory.recall.text import one_line
from memory.store import encoding
from memory.store.layout import Folder

_ASK = "-"
_MOST_FILES = 20


class Command(RepositoryVerb):
    help = "Blank a secret in all the files of a record, and in hand-offs. git's history keeps it."
    example = "sidegraph redact 01JB2Y5T7K3M9QWERTYASDFGHJ --text -"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", metavar="ID", help="a decision, a fact, a domain or an initiative")
        parser.add_argument(
            "--text",
            nargs="+",
            action="extend",
            default=[],
            metavar="SECRET",
            help="one that no rule recognises. `-` keeps it out of the shell's history: it is asked for, "
            "or read from stdin, one on each line",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        text = options.pop("text")
        secrets = [secret for secret in text if secret != _ASK] + (_ask() if _ASK in text else [])
        super().handle(*args, secrets=secrets, **options)

    def run(self, repository: Repository, *, id: str, secrets: list[str], **options: Any) -> None:
        result = redact(repository, id, by=self.actor(repository), secrets=secrets)
        self.say("\n".join(map(one_line, _lines(repository, result))))


def _ask() -> list[str]:
    try:
        if sys.stdin.isatty():
            typed = getpass.getpass("The secret (not shown): ")
        else:
            typed = encoding.decode(sys.stdin.buffer.read())
    except EOFError:
        typed = ""
    except encoding.Damaged as damage:
        raise InvalidInput(f"The secret cannot be read: {damage}.") from None
    if secrets := [line.strip() for line in typed.splitlines() if line.strip()]:
        return secrets
    raise InvalidInput("No secret was given.", fix="Type it when asked, or pipe it in.")


def _lines(repository: Repository, result: Redaction) -> list[str]:
    lines = [f"Blanked {field.replace('#', ': `')}`." for field in result.fields]
    lines = lines or [f"{result.record_id} was redacted before, and holds nothing more to blank."]
    if result.unmatched:
        lines.append(f"It does not hold {result.unmatched} of the texts that you gave; letter case counts.")
    if result.needs_review:
        lines.append(
            "A person reviewed the text as it was, so it now needs a new review: "
            f"`sidegraph ratify --accept {result.record_id}` at a terminal."
        )
    for file in map(Path, result.elsewhere[:_MOST_FILES]):
        lines.append(f"The secret is still in {file}. {_advice(repository, file)}")
    if more := len(result.elsewhere[_MOST_FILES:]):
        lines.append(f"It is in {more:,} more files.")
    return [
        *lines,
        "git's history still holds the secret if it was ever committed, and so does every clone. "
        "Rotate it, and commit this change.",
    ]


def _advice(repository: Repository, file: Path) -> str:
    if file.name.startswith("index.db"):
        return "That is the peer's cache: delete it, and it is rebuilt."
    if file.parent == repository.store_path / Folder.INITIATIVES:
        return f"Redact {file.stem} as well."
    if file.is_relative_to(repository.store_path):
        return "Redact the record that it belongs to as well."
    if file.name.startswith("database-"):
        return "That is a snapshot of the database: delete it."
    if ".damaged-" in file.name:
        return "That database was set aside: delete it."
    return "The database mirrors every record and checkout: once none holds it, run this again."
