"""A JSONL file to bundles. Every line is checked before anything is done with any."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memory import limits, progress
from memory.errors import InvalidInput
from memory.exchange.jsonl.bundles import FOLDERS, FORMAT, PARTS, VERSION, Bundle
from memory.exchange.jsonl.tidying import VERIFICATION_FIELDS, tidy
from memory.recall.text import counted, echo
from memory.store import encoding
from memory.store.encoding import Damaged, Json
from memory.store.fields import Fields
from memory.store.layout import Folder, Key

MOST_BAD_LINES = 10
# Events apply in the order of their ids, and no later event could follow an id of another form.
_EVENT_ID = re.compile(r"[0-6][0-9A-HJKMNP-TV-Z]{25}")
# Indenting makes a file longer than its line, but not by this much.
_SURELY_SMALL = limits.RECORD_FILE_BYTES // 100


class Line(NamedTuple):
    number: int
    bundle: Bundle
    had_secret: bool


class BadLines(InvalidInput):
    def __init__(self, file: Path, causes: Sequence[tuple[int, str]]) -> None:
        listed = [f"  line {number}: {echo(cause, 300)}" for number, cause in causes[:MOST_BAD_LINES]]
        more = ["  There are more."] if causes[MOST_BAD_LINES:] else []
        fix = "Repair or export it again."
        super().__init__("\n".join((f"Nothing was imported from {file}. {fix}", *listed, *more)))


def read(file: Path) -> list[Line]:
    """Each object once. Exports that were joined end to end read as one."""
    lines: dict[Key, Line] = {}
    causes: list[tuple[int, str]] = []
    texts, promised, found, last = _texts(file), 0, 0, 0
    with progress.step("Checking lines") as report:
        for number, text in enumerate(texts, 1):
            report(number, len(texts))
            if not text.strip():
                continue
            if not last and text.strip()[:2] in ("[", "{", "[{"):
                fix = "Put each object on one line, as `jq -c` does, or `jq -c '.[]'` for an array."
                raise InvalidInput(f"Nothing was imported: from line {number}, {file} is not JSONL.", fix=fix)
            last = number
            try:
                fields, size = _parsed(text)
                if fields.get("format") is not None:
                    promised += _promised(file, fields)
                    continue
                found += 1
                line = _line(number, fields, size)
                if (first := lines.setdefault(line.bundle.key, line)).bundle != line.bundle:
                    raise Damaged(f"line {first.number} has another {line.bundle.type} with the same id")
            except Damaged as damage:
                causes.append((number, str(damage)))
                if causes[MOST_BAD_LINES:]:
                    break
    if causes:
        raise BadLines(file, causes)
    if not last:
        raise InvalidInput(f"{file} is empty.", fix="`sidegraph export jsonl --out FILE` writes an export.")
    if found < promised:
        raise InvalidInput(
            f"Nothing was imported: {file} ends at line {last}, {counted(promised - found, 'line')} short of "
            "what its header says.",
            fix="Copy it again; or, if you removed those lines yourself, remove the header line too.",
        )
    return list(lines.values())


def _texts(file: Path) -> Sequence[str | bytes]:
    try:
        content = encoding.read_bytes(file, limits.EXPORT_BYTES)
    except Damaged as damage:
        raise InvalidInput(f"{file} cannot be imported: {damage}.") from None
    try:
        return encoding.decode(content).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    except Damaged:
        return content.splitlines()  # So that the bad byte's line is named.


def _parsed(line: str | bytes) -> tuple[Fields, int]:
    if len(line) > limits.EXPORT_LINE_BYTES:
        raise Damaged(f"it is longer than the limit of {limits.EXPORT_LINE_BYTES // 2**20} MB")
    text = line.lstrip("\ufeff") if isinstance(line, str) else encoding.decode(line)
    try:
        return Fields(encoding.parse(text)), len(text)
    except Damaged as damage:
        raise Damaged(str(damage).replace(": line 1)", ")")) from None


def _promised(file: Path, header: Fields) -> int:
    if header.text("format").strip().lower() != FORMAT:
        raise Damaged(f"its `format` is not {FORMAT}")
    if header.number("version") > VERSION:
        raise InvalidInput(f"{file} was exported by a newer release.", fix="Upgrade Sidegraph.")
    if not 0 <= (count := header.number("lines", 0)) <= limits.EXPORT_BYTES:
        raise Damaged("`lines` is not a count")
    return int(count)


def _line(number: int, fields: Fields, size: int) -> Line:
    type, uid = fields.choice("type", FOLDERS), fields.id("id", required=True)
    record = _checked("`record`", Key(FOLDERS[type], uid), fields.get("record"), size)
    bindings = fields.get("bindings")
    if bindings is not None:
        if type not in ("decision", "fact"):
            raise Damaged("only a decision or a fact can have `bindings`")
        bindings = _checked("`bindings`", Key(Folder.BINDINGS, uid), bindings, size)
    bundle = Bundle(type, uid, record, bindings, **{name: _parts(fields, name, size) for name in PARTS})
    for cause in _faults(bundle):
        raise Damaged(cause)
    blanked = bundle.without_secrets()
    return Line(number, blanked, blanked != bundle)


def _parts(fields: Fields, name: str, size: int) -> list[Json]:
    folder, id_field = PARTS[name]
    parts: dict[str, Json] = {}
    for value in fields.items(name):
        uid = Fields(value, f"one of `{name}`").id(id_field, required=True)
        part = _checked(f"{uid} of `{name}`", Key(folder, uid), value, size)
        if parts.setdefault(uid, part) != part:
            raise Damaged(f"two of `{name}` have the id {uid}")
    return [parts[uid] for uid in sorted(parts)]


def _checked(where: str, key: Key, value: Any, size: int) -> Any:
    try:
        tidied = tidy(key, value)
        try:
            json.dumps(tidied, allow_nan=False)
        except ValueError:
            raise Damaged("a number is too large") from None
        if size > _SURELY_SMALL and len(encoding.serialise(tidied).encode()) > limits.RECORD_FILE_BYTES:
            raise Damaged("it is larger than the limit of 1 MB")
    except Damaged as damage:
        cause = str(damage).replace("its file's name", "the line's `id`")
        raise Damaged(f"in {where}, {cause}") from None
    return tidied


def _faults(bundle: Bundle) -> Iterator[str]:
    if (bundle.events or bundle.verifications) and not bundle.is_ratifiable:
        yield f"an {bundle.type} cannot have events"
    for event in bundle.events:
        if event["record_id"] != bundle.id:
            yield f"the event {event['id']} is about another record, {event['record_id']}"
        if not _EVENT_ID.fullmatch(event["id"]):
            yield f"the event id {event['id']} is not a ULID"
    for check in bundle.verifications:
        if check["decision_id"] != bundle.id:
            yield f"the verification {check['id']} is about another record, {check['decision_id']}"
        if missing := sorted(VERIFICATION_FIELDS - check.keys()):
            yield f"the verification {check['id']} lacks `{missing[0]}`"
