"""Reading back an ADR that `export adr` wrote. Its texts are taken word for word."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from memory import limits
from memory.exchange.documents import dates, front_matter, statuses
from memory.exchange.documents.document import Document, Exported, Skipped
from memory.exchange.documents.outline import PARSER, plain
from memory.recall.text import one_line
from memory.store import schema, times
from memory.store.layout import ID

KEY = "sidegraph"
HEADINGS = {
    "context": "## Context and Problem Statement",
    "rejected": "## Considered Options",
    "choice": "## Decision Outcome",
    "consequences": "### Consequences",
}
MORE = "## More Information"
# The info string of a fence that holds a whole text, because its markup would act on the page.
VERBATIM = "text verbatim"
_FENCED = re.compile(rf"(`{{3,}}){VERBATIM}\n(.*)\n\1", re.DOTALL)


def read(path: str, text: str) -> Document | None:
    """None for any other document. Raises Skipped."""
    if KEY not in text:
        return None
    front, body = front_matter.split(text)
    about = front.get(KEY)
    if not isinstance(about, dict) or not ID.fullmatch(uid := _text(about, "id")):
        return None
    if _text(about, "form"):
        raise Skipped("it was exported with a template, so its texts cannot be told apart")
    title, texts = _sections(body)
    if not (title and texts.get("choice")):
        raise Skipped(f"it is an exported ADR that has lost its title or its `{HEADINGS['choice']}`")
    exact = _text(about, "title")
    standing = statuses.standing_of(_text(front, "status"))
    return Document(
        path,
        exact if one_line(exact) == title else title,
        standing.status or "proposed",
        context=texts.get("context", ""),
        choice=texts["choice"],
        rejected=texts.get("rejected", ""),
        consequences=texts.get("consequences", ""),
        kind=_one_of(about, "kind", schema.KINDS) or "adr",
        date=dates.find(_text(front, "date")),
        superseded_by=standing.superseded_by,
        exported=Exported(
            uid,
            _time(about, "valid_from"),
            _time(about, "valid_to"),
            _text(about, "supersedes"),
            _one_of(about, "layer", schema.LAYERS),
            _one_of(about, "scope", schema.SCOPES),
            _texts(about, "anchors"),
            [label for label in _texts(about, "labels") if label.startswith(("tag:", "initiative:"))],
        ),
    )


def _sections(body: str) -> tuple[str, dict[str, str]]:
    lines = body.split("\n")
    starts = [t.map[0] for t in PARSER.parse(body) if t.type == "heading_open" and t.map and not t.level]
    names = {heading: name for name, heading in HEADINGS.items()} | {MORE: ""}
    title = next((plain(lines[start][2:]) for start in starts if lines[start].startswith("# ")), "")
    known = [start for start in starts if lines[start].strip() in names]
    texts = {}
    for start, end in zip(known, [*known[1:], len(lines)], strict=False):
        text = "\n".join(lines[start + 1 : end]).strip()
        texts[names[lines[start].strip()]] = found[2] if (found := _FENCED.fullmatch(text)) else text
    return title, texts


def _text(settings: dict[str, Any], name: str) -> str:
    return front_matter.as_text(settings.get(name))


def _one_of(settings: dict[str, Any], name: str, allowed: tuple[str, ...]) -> str:
    return value if (value := _text(settings, name).lower()) in allowed else ""


def _texts(settings: dict[str, Any], name: str) -> list[str]:
    values = settings.get(name)
    usable = (each for each in values if isinstance(each, str)) if isinstance(values, list) else ()
    return [each for each in usable if 0 < len(each.strip()) <= limits.NAME_CHARACTERS][: limits.ANCHORS]


def _time(settings: dict[str, Any], name: str) -> datetime | None:
    with suppress(ValueError):
        return times.read(_text(settings, name))
    return None
