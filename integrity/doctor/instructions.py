"""Instruction files reach an agent at every start, so one that quotes an ended decision keeps it alive."""

import re
from collections.abc import Iterator
from contextlib import suppress

from integrity.checks import Finding
from memory.models import Repository
from memory.recall import records
from memory.recall.text import one_line, printable
from memory.store.encoding import Damaged, read_text

_FILES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md", ".claude/rules/*.md", ".agent*/rules/*.md"),
    *(".cursorrules", ".cursor/rules/*.md*", ".windsurfrules"),
    *(".github/copilot-instructions.md", ".github/instructions/*.md"),
)
# A shorter run of words can occur by chance.
_FEWEST_WORDS = 6


def stale_instructions(repository: Repository) -> Iterator[Finding]:
    files = {}
    for file in sorted(file for pattern in _FILES for file in repository.root_path.glob(pattern)):
        with suppress(Damaged):
            files[file.relative_to(repository.root_path).as_posix()] = _words(read_text(file))
    if not files:
        return
    decisions = records.rows(repository).filter(type="decision").order_by("key")
    ended = decisions.filter(status__in=("superseded", "deprecated"))
    quotes = [
        (path, uid, status, text)
        for uid, status, *texts in ended.values_list("uid", "status", "title", "choice")
        for text, words in zip(texts, map(_words, texts), strict=True)
        for path in files
        if words.count(" ") > _FEWEST_WORDS and words in files[path]
    ]
    if not quotes:
        return
    # A successor often keeps the words that still hold.
    current = "\n".join(map(_words, map(" ".join, decisions.in_force().values_list("title", "choice"))))
    stale = {(path, uid): (status, text) for path, uid, status, text in quotes if _words(text) not in current}
    for (path, uid), (status, text) in stale.items():
        detail = f'it quotes {uid}, which is {status}: "{one_line(text, 80)}"'
        yield Finding("stale-instructions", printable(path), detail, uid, "decision")


def _words(text: str) -> str:
    return " ".join(("", *re.findall(r"\w+", text.casefold()), ""))
