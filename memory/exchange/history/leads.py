"""What the finders share: a proposal that is not written yet, and which code is the project's own."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from memory.git.files import DEPENDENCY_FOLDERS
from memory.graph.languages import MARKDOWN, language_of
from memory.graph.places import Place
from memory.store.secrets import redacted
from memory.sync.code import Code

TITLE_CHARACTERS = 110
MOST_ANCHORS = 6

_SIDE_FOLDERS = (DEPENDENCY_FOLDERS - {"build", "target"}) | {
    *(
        "t",
        "test",
        "tests",
        "testing",
        "__tests__",
        "__mocks__",
        "spec",
        "specs",
        "e2e",
        "testdata",
        "fixtures",
    ),
    *(
        "bench",
        "benches",
        "benchmark",
        "benchmarks",
        "example",
        "examples",
        "samples",
        "demo",
        "demos",
        "doc",
        "docs",
    ),
    *("_vendor", "vendored", "third_party", "third-party", "thirdparty", "3rdparty", "deps", "extern"),
    *("generated", "__generated__", "migrations"),
}
_SIDE_FILE = re.compile(
    r"^(test[-_.]|conftest\.)|[-_.](tests?|spec|min|pb|pb2|gen|generated|designer)\.\w+$|[a-z](?-i:Tests?)\.\w+$",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Lead:
    key: str  # The same in every clone, and for good: the record's id is made from it.
    source: str  # The record's provenance.
    where: str  # A commit, or PATH:LINE.
    kind: str
    title: str
    context: str
    choice: str
    anchors: list[Place]
    rejected: str = ""
    commits: Sequence[str] = ()  # Its evidence, which `context` describes.
    at: datetime | None = None


def is_own_code(code: Code, path: str) -> bool:
    """Not tests, examples, documents, or what was vendored or generated."""
    *folders, name = path.split("/")
    return (
        language_of(path) not in ("", MARKDOWN)
        and _SIDE_FOLDERS.isdisjoint(map(str.lower, folders))
        and not any(folder.lower().endswith((".tests", ".test")) for folder in folders)
        and not _SIDE_FILE.search(name)
        and code.is_graphed(path)
    )


def is_under(path: str, prefixes: Collection[str]) -> bool:
    return not prefixes or any(prefix == "." or f"{path}/".startswith(f"{prefix}/") for prefix in prefixes)


def any_of(*patterns: str) -> re.Pattern[str]:
    """Whole words, in any letter case."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)


def sentences(text: str) -> list[str]:
    return re.split(r"(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.)(?<=[.!?])\s+", " ".join(text.split()))


def shortened(text: str, limit: int) -> str:
    """Cut between words. Secrets go first: nothing would recognise half of one."""
    text = redacted(text)
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0].rstrip(" ,;:") + "…"
