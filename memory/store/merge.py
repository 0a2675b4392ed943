"""A three-way merge of stored objects by what they mean. The order of sides and of merges never matters."""

from collections.abc import Callable
from typing import Any, NamedTuple

from memory.store import merge_status, names, schema
from memory.store.blanking import blanked_spans
from memory.store.encoding import Damaged, Json, serialise
from memory.store.fields import Fields
from memory.store.layout import RECORD_FOLDERS, Folder, Key
from memory.store.merge_status import Life

_TEXTS = ("title", "context", "choice", "rejected", "consequences", "statement", "source", "summary")
_SETS = ("supports", "path_prefixes", "seed_anchors", "tags")
_OR = " [or] "
_EMPTY: tuple[Any, ...] = (None, "", [], {})


class Clash(NamedTuple):
    """A field that the two sides changed in different ways."""

    field: str  # With dots, if it is inside another.
    base: Any
    ours: Any
    theirs: Any


def both_texts(clash: Clash) -> str:
    """A text that holds each side's, and makes its record contested. Raises Damaged for other fields."""
    sides = (clash.ours, clash.theirs)
    if clash.field not in _TEXTS or not all(isinstance(side, str) for side in sides):
        raise Damaged(f"the sides of its git conflict markers differ in `{clash.field[:40]}`; keep one")
    return schema.TORN + _OR.join(sorted({text for side in sides for text in versions_in(side)}))


def versions_in(text: str) -> list[str]:
    """The reverse of `both_texts`. An ordinary text is its own only version."""
    return text.removeprefix(schema.TORN).split(_OR) if text.startswith(schema.TORN) else [text]


class Merge:
    """`settle` gives the value for each clash. A base of None means that there is none, or it is unknown."""

    def __init__(self, settle: Callable[[Clash], Any] = both_texts) -> None:
        self._settle = settle
        # The records that one side accepted and the other rejected. A merged file cannot say so.
        self.opposed: set[Key] = set()

    def objects(self, key: Key, base: Any, ours: Any, theirs: Any, *, mixed: bool = False) -> Any:
        """`mixed` sides come from conflict markers, where git has merged some of their lines already."""
        if key.folder is Folder.BINDINGS:
            # All entries look alike, so the lines that git shows as their base prove no removal.
            return _bindings(None if mixed else base, ours, theirs, self._field)
        if not (isinstance(ours, dict) and isinstance(theirs, dict)):
            raise Damaged("it is not a JSON object")
        base = base if isinstance(base, dict) else {}
        if key.folder in RECORD_FOLDERS.values():
            return self._record(key, base, ours, theirs, mixed)
        if key.folder is Folder.ENTITIES:
            place = _descriptor(key.id, *(side.get("descriptor") for side in (base, ours, theirs)))
            ours, theirs = (side | {"descriptor": place} if place else side for side in (ours, theirs))
        return self._fields("", base, ours, theirs)

    def _record(self, key: Key, base: Json, ours: Json, theirs: Json, mixed: bool) -> Json:
        before, mine, yours = map(Life.of, (base, ours, theirs))
        if mixed:
            mine, yours = merge_status.untangled(before, mine, yours)
        if merge_status.are_opposed(before, mine, yours):
            self.opposed.add(key)
        life = merge_status.merged(before, mine, yours)._asdict()
        written = Fields(ours | theirs).values
        rest = (
            {name: value for name, value in side.items() if name.strip().lower() not in life}
            for side in (base, ours, theirs)
        )
        return self._fields("", *rest) | {name: life[name] or None for name in life if name in written}

    def _fields(self, prefix: str, base: Json, ours: Json, theirs: Json) -> Json:
        removed = {name for name in base if base[name] not in _EMPTY and (name in ours) != (name in theirs)}
        values = {
            name: self._field(prefix + name, base.get(name), ours.get(name), theirs.get(name))
            for name in sorted(ours | theirs)
        }
        return {name: value for name, value in values.items() if value is not None or name not in removed}

    def _field(self, name: str, base: Any, ours: Any, theirs: Any) -> Any:
        if ours == theirs or (ours in _EMPTY and theirs in _EMPTY):
            return min(ours, theirs, key=serialise)
        if base in (ours, theirs):
            return theirs if base == ours else ours
        if name in _SETS and all(isinstance(side or [], list) for side in (base, ours, theirs)):
            before, mine, yours = ({serialise(x): x for x in side or ()} for side in (base, ours, theirs))
            return [(mine | yours)[item] for item in sorted(_kept(before, mine, yours))]
        if ours in _EMPTY or theirs in _EMPTY:  # A text that one side cleared and the other edited is kept.
            return theirs if ours in _EMPTY else ours
        if isinstance(ours, dict) and isinstance(theirs, dict):
            return self._fields(f"{name}.", base if isinstance(base, dict) else {}, ours, theirs)
        if name == "valid_from" and base is None:
            # Two clones imported one undated document, and one of them did not have its first commit.
            return min(ours, theirs, key=lambda side: (Fields({name: side}).time(name), serialise(side)))
        # A merge must not bring back a secret that one side redacted.
        blanked = [one for one, other in ((ours, theirs), (theirs, ours)) if _is_blanked(one, other)]
        return min(blanked) if blanked else self._settle(Clash(name, base, ours, theirs))


def _kept(base: Json, ours: Json, theirs: Json) -> set[str]:
    """The keys that both sides have, or that one of them added."""
    return (ours.keys() & theirs.keys()) | ((ours.keys() | theirs.keys()) - base.keys())


def _is_blanked(text: Any, original: Any) -> bool:
    return isinstance(text, str) and isinstance(original, str) and bool(blanked_spans(original, text))


def _descriptor(uid: str, base: Any, ours: Any, theirs: Any) -> Any:
    """Of two pins either will do: anchors are followed from their events, and `pin` writes it again."""

    def is_as_created(descriptor: Any) -> bool:
        fields = Fields(descriptor or {}, "a descriptor")
        spelling = fields.text("name"), fields.text("file_path")
        return any(uid == names.entity_id(*spelling, attempt) for attempt in range(10))

    changed = [side for side in (ours, theirs) if side != base] or [base]
    return max(changed, key=lambda side: (bool(side), not is_as_created(side), serialise(side)))


def _bindings(base: Any, ours: Any, theirs: Any, merge_field: Callable[..., Any]) -> list[Json]:
    def by_entity(side: Any) -> dict[str, Json]:
        if not isinstance(side, list):
            raise Damaged("it is not a JSON list")
        return {schema.read_binding(entry)["entity_id"]: entry for entry in side}

    before, mine, yours = map(by_entity, (base or [], ours, theirs))
    entries = []
    for uid in _kept(before, mine, yours):
        one, other = mine.get(uid) or yours[uid], yours.get(uid) or mine[uid]
        old = before.get(uid, {})
        # An anchor that both sides added, as `affects` and as `creates`, is still one anchor.
        agreed = {
            name: _strongest(old.get(name), one[name], other[name])
            for name in ("tier", "relation", "weight")
            if name in one and name in other
        }
        entries.append(merge_field("", old, one | agreed, other | agreed))
    return sorted(
        entries, key=lambda entry: (schema.read_binding(entry)["tier"], str(entry.get("entity_id")))
    )


def _strongest(base: Any, ours: Any, theirs: Any) -> Any:
    changed = [side for side in (ours, theirs) if side != base] or [base]
    # `affects` is the default, and sorts first, so a relation that someone chose wins.
    return max(changed, key=serialise)
