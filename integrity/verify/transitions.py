"""How one stored object may differ from an earlier state of itself."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from integrity.verify.report import Code
from memory.store import blanking, times
from memory.store.encoding import Json
from memory.store.layout import Folder, Key
from memory.store.secrets import redacted

# Where each status can lead, in any number of steps.
_LATER = {
    Folder.DECISIONS: {
        "proposed": ("accepted", "rejected", "superseded", "deprecated"),
        "accepted": ("superseded", "deprecated"),
    },
    Folder.FACTS: {"proposed": ("accepted", "rejected", "superseded"), "accepted": ("superseded",)},
    Folder.DOMAINS: {
        "proposed": ("accepted", "dropped", "superseded"),
        "accepted": ("dropped", "superseded"),
        "dropped": ("superseded",),
    },
}
_REFUSED = ("rejected", "dropped")
_RATIFIER = ("ratified_by", "ratified_at")
_TIMES = ("valid_from", "valid_to", "ratified_at", "checked_at", "at")
_CHOICES = ("status", "kind", "scope", "layer", "slug", "relation")
_DEFAULTS: dict[Folder, Json] = {
    Folder.DECISIONS: {"status": "proposed", "scope": "repo"},
    Folder.FACTS: {"status": "proposed"},
    Folder.DOMAINS: {"status": "proposed"},
    Folder.ENTITIES: {"kind": "concrete"},
}


class Fault(NamedTuple):
    code: Code
    detail: str


@dataclass
class Grounds:
    """What else arrived along with a change to an object, and can account for it.

    A merge leaves one file where two branches each made a lawful change, so to one it looks rewritten.
    """

    accepted: bool = False  # By a review that knew of none that the earlier state had.
    ended: bool = False  # It was retired, or rejected.
    superseded: bool = False
    blanked: set[str] = field(default_factory=set)  # The fields that a `redacted` event names.


def same(key: Key, one: Any, other: Any) -> bool:
    """Whether two values mean the same, however they are spelled."""
    return bool(one == other or _meaning(key, one) == _meaning(key, other))


def faults(key: Key, before: Any, after: Any, grounds: Grounds | None = None) -> list[Fault]:
    """Both values are valid."""
    if key.folder in (Folder.BINDINGS, Folder.INITIATIVES):
        return []
    grounds = grounds or Grounds()
    old, new = _meaning(key, before), _meaning(key, after)
    changed = _changed(old, new, grounds)
    found: list[Fault] = []
    if key.folder in _LATER:
        found += _status_faults(key, old["status"], new["status"], grounds)
        if "valid_to" in changed:
            found += _end_faults(old, new, grounds)
        changed -= {"status", "valid_to", *(_RATIFIER if _may_sign(old, new, grounds) else ())}
    elif key.folder is Folder.ENTITIES:
        changed.discard("descriptor")
    advice = "; supersede the record instead" if key.folder in _LATER else ""
    return found + [
        Fault(Code.ILLEGAL_FIELD_CHANGE, f"`{name[:40]}` was changed{advice}") for name in sorted(changed)
    ]


def is_copy(key: Key, source: Any, copy: Any, grounds: Grounds) -> bool:
    """Whether nothing but a secret was lost in copying."""
    if key.folder is Folder.BINDINGS:
        is_blanked = grounds.blanked and _is_blanked("", _meaning(key, source), _meaning(key, copy))
        return bool(is_blanked) or same(key, source, copy)
    return not _changed(_meaning(key, source), _meaning(key, copy), grounds)


def _changed(old: Json, new: Json, grounds: Grounds) -> set[str]:
    return {
        name
        for name in old.keys() | new.keys()
        if old.get(name) != new.get(name)
        and not (name in grounds.blanked and _is_blanked(name, old.get(name), new.get(name)))
    }


def _status_faults(key: Key, old: str, new: str, grounds: Grounds) -> Iterator[Fault]:
    later = _LATER[key.folder]
    reachable = {old, *later.get(old, ())}
    if old in _REFUSED and grounds.accepted:
        reachable |= {"accepted", *later["accepted"]}
    if grounds.superseded:
        reachable.add("superseded")
    if new not in reachable:
        yield Fault(Code.ILLEGAL_STATUS_JUMP, f"{key.id} was {old}, so it cannot become {new}")


def _end_faults(old: Json, new: Json, grounds: Grounds) -> Iterator[Fault]:
    if "valid_to" not in old or (old["status"] in _REFUSED and grounds.accepted):
        return
    if "valid_to" not in new:
        yield Fault(Code.VALID_TO_UNSET, "`valid_to` was removed; write a successor to bring a record back")
    elif not (_is_merged_end(old, new) and (grounds.ended or grounds.superseded)):
        yield Fault(Code.VALID_TO_CHANGED, "`valid_to` was changed; it is set once")


def _is_merged_end(old: Json, new: Json) -> bool:
    """A merge keeps the first of two ends, but not that of a rejection which it overrules."""
    return bool(new["valid_to"] < old["valid_to"] or new["status"] != old["status"] == "rejected")


def _may_sign(old: Json, new: Json, grounds: Grounds) -> bool:
    is_first = old["status"] == "proposed" and not old.keys() & _RATIFIER
    return (is_first or grounds.accepted) and new["status"] not in ("proposed", "rejected")


def _is_blanked(name: str, old: Any, new: Any) -> bool:
    if old == new:
        return True
    if type(old) is not type(new) or not blanking.is_text(name):
        return False
    if isinstance(old, dict):
        return old.keys() == new.keys() and all(_is_blanked(inner, old[inner], new[inner]) for inner in old)
    if isinstance(old, list):
        return len(old) == len(new) and all(_is_blanked(name, *pair) for pair in zip(old, new, strict=True))
    return isinstance(old, str) and any(
        blanking.blanked_spans(text, new, blanking.SHORTEST_SECRET) is not None
        for text in (old, redacted(old))
    )


def _meaning(key: Key, value: Any) -> Any:
    plain = _plain("", value)
    return _DEFAULTS.get(key.folder, {}) | plain if isinstance(plain, dict) else plain


def _plain(name: str, value: Any) -> Any:
    """Absent, null and empty are alike, and so are the spellings that read alike."""
    if isinstance(value, dict):
        spelled = {inner.strip().lower(): item for inner, item in value.items()}
        named = {inner: _plain(inner, value.get(inner, item)) for inner, item in spelled.items()}
        return {inner: item for inner, item in named.items() if item not in (None, "", [], {})}
    if isinstance(value, list):
        items = [_plain(name, item) for item in value]
        return sorted(items, key=str) if name == "supports" else items
    if isinstance(value, str) and name in _TIMES:
        with suppress(ValueError):
            return times.read(value.strip())
    return value.strip().lower() if isinstance(value, str) and name in _CHOICES else value
