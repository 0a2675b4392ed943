"""An impact report for a terminal, and as a comment on a pull request."""

import re
from collections.abc import Callable

from memory.recall.text import counted, fence_for, one_line
from memory.recall.traversal.met import line_of
from memory.recall.window import closing_lines
from memory.store.encoding import Json

# A job finds its earlier comment by this, and updates it.
MARKER = "<!-- sidegraph-impact -->"
# GitHub refuses a comment of more than 65,536 characters.
MOST_CHARACTERS = 60_000
_MOST_PLACES = 5
Quote = Callable[[str], str]


def headline(report: Json) -> str:
    if not report["files"]:
        return "No file has changed."
    files, count = counted(report["files"], "changed file"), report["completeness"]["matched"]
    if not count:
        return f"No record is on the code that differs, in {files}."
    waiting = len(report["unconfirmed"])
    needs = (
        f" {counted(waiting, 'constraint')} {'needs' if waiting == 1 else 'need'} a person."
        if waiting
        else ""
    )
    return f"{counted(count, 'record')} {'bears' if count == 1 else 'bear'} on {files}.{needs}"


def sections(report: Json) -> dict[str, list[Json]]:
    found = {
        "Constraints that no person has confirmed": [each for each in report["records"] if each["remedy"]],
        "Records on the changed code": [each for each in report["records"] if not each["remedy"]],
        "Constraints on its callers": report["on_callers"],
    }
    return {title: group for title, group in found.items() if group}


def what_happened(change: Json, quote: Quote = one_line) -> str:
    before, after = quote(change["before"]), change["after"] and quote(change["after"])
    if change["change"] == "deleted":
        tied = ", ".join(map(quote, change["candidates"]))
        return f"{before} was deleted" + (f", or became one of {tied}" if tied else "")
    if change["change"] == "moved":
        return f"{before} moved to {after}, unchanged"
    return f"{before} changed" + (f", and moved to {after}" if after != before else "")


def reasons(record: Json, quote: Quote = one_line) -> list[str]:
    """Why the record is in the report."""
    lines = [what_happened(touch, quote) for touch in record.get("touches", ())]
    lines += [why_called(call, quote) for call in record.get("calls", ())]
    if more := lines[_MOST_PLACES:]:
        lines[_MOST_PLACES:] = [f"and {len(more):,} more"]
    if record.get("confirmation") == "given":
        lines.append("A person confirmed it." if record["status"] == "accepted" else "A person ended it.")
    return [*lines, *filter(None, [record.get("remedy")])]


def why_called(call: Json, quote: Quote = one_line) -> str:
    verb = ("may call" if call["inferred"] else "calls") if call["relation"] == "calls" else "extends"
    return f"{what_happened(call, quote)}; {quote(call['caller'])} {verb} it"


def _compared(report: Json) -> str:
    head = report["head"]
    elsewhere = (
        f", with the records of {report['records_at'][:10]}"
        if head not in (None, report["records_at"])
        else ""
    )
    return f"From {report['base'][:10]} to {head[:10] if head else 'the working tree'}{elsewhere}."


def as_lines(report: Json) -> list[str]:
    lines = [f"{_compared(report)} {headline(report)}"]
    for title, group in sections(report).items():
        lines += ["", title]
        for record in group:
            lines += [f"- {line_of(record, with_choice=True)}", *(f"    {line}" for line in reasons(record))]
    return [*lines, *closing_lines(report["completeness"])]


def as_markdown(report: Json) -> str:
    parts = [MARKER, "### Sidegraph: what this change touches", headline(report)]
    parts += [f"> {_prose(line)}" for line in closing_lines(report["completeness"])]
    room, left = MOST_CHARACTERS - sum(map(len, parts)), len(report["records"]) + len(report["on_callers"])
    for title, group in sections(report).items():
        items = []
        for item in map(_item, group):
            if (room := room - len(item) - 1) >= 0:
                items.append(item)
        parts += [f"#### {title}", "\n".join(items)] if items else []
        left -= len(items)
    if left:
        parts.append(f"{counted(left, 'more record')} did not fit. `sidegraph impact` lists all.")
    return "\n\n".join([*parts, f"<sub>{_compared(report)}</sub>"])


def _item(record: Json) -> str:
    state = [] if record["status"] == "accepted" else [record["status"]]
    about = ", ".join((record["kind"] or "fact", *state, record["trust"], *record["flags"]))
    lines = [f"- **{_prose(record['title'], 200)}** ({about}) {_code(record['id'])}"]
    choice = [_prose(record["choice"], 400)] if record.get("choice", "").strip() else []
    return "\n".join([*lines, *(f"  - {line}" for line in (*choice, *reasons(record, _code)))])


def _prose(text: str, limit: int = 0) -> str:
    """Text that stays text: no markup, and nothing that a forge makes a mention, a reference or a link."""
    escaped = re.sub(r"[\\`*_{}\[\]()<>#+\-!|~&$=]|(?<=\d)\.", r"\\\g<0>", one_line(text, limit))
    return re.sub(r"[@#]|:(?=\S)|(?<=www)\.", "\\g<0>\u2060", escaped, flags=re.IGNORECASE)


def _code(text: str) -> str:
    line = one_line(text, 300)
    fence = fence_for(line, 1)
    return f"`{line}`" if len(fence) == 1 else f"{fence} {line} {fence}"
