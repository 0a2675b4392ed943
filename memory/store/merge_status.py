"""Merging what verdicts and successors change in a record's file: its status, its end and its ratifier."""

from collections.abc import Iterable
from typing import NamedTuple

from memory.store import schema, times
from memory.store.encoding import Json
from memory.store.fields import Fields

# Every change that an action makes goes up this list, so the highest of any number of sides is their merge.
# Accepted outranks rejected because the peer lets an accepted record end, but not a rejected one come back.
_ORDER = ("proposed", "rejected", "accepted", "deprecated", "superseded")


class Life(NamedTuple):
    status: str
    valid_to: str
    ratified_at: str
    ratified_by: str

    @classmethod
    def of(cls, record: Json) -> "Life":
        fields = Fields(record)
        for name in ("valid_to", "ratified_at"):
            fields.time(name)  # Refuses what is no time.
        status = fields.choice("status", (*schema.STATUSES, "dropped"), "proposed")
        return cls(status, *(fields.text(name).strip() for name in cls._fields[1:]))

    @property
    def ratifier(self) -> tuple[str, str]:
        return self.ratified_at, self.ratified_by

    @property
    def stage(self) -> str:
        """A dropped domain was rejected, or, if it has a ratifier, accepted and then ended."""
        if self.status == "dropped":
            return "deprecated" if any(self.ratifier) else "rejected"
        return self.status


def are_opposed(base: Life, ours: Life, theirs: Life) -> bool:
    """An accepted side that has ended since, as a retired fact has, opposes nothing."""
    ends = {side.stage: side.valid_to for side in (ours, theirs)}
    return base.stage == "proposed" and "rejected" in ends and ends.get("accepted") in ("", base.valid_to)


def merged(base: Life, ours: Life, theirs: Life) -> Life:
    """The furthest status, with the first end and the first ratifier."""
    if base in (ours, theirs):
        return theirs if base == ours else ours
    furthest = max(ours, theirs, key=lambda side: (_ORDER.index(side.stage), side.status))
    # A rejection's date ends nothing once the record is accepted.
    counted = [side for side in (ours, theirs) if side.stage != "rejected" or furthest.stage == "rejected"]
    ends = {side.valid_to for side in counted} - {base.valid_to} or {base.valid_to}
    (valid_to,) = _first((end,) for end in ends)
    return Life(furthest.status, valid_to, *_first(side.ratifier for side in counted))


def untangled(base: Life, ours: Life, theirs: Life) -> tuple[Life, Life]:
    """Opposite verdicts conflict on the status line alone: git gives both sides the other lines of each."""
    statuses = {ours.status, theirs.status}
    if statuses not in ({"accepted", "rejected"}, {"accepted", "dropped"}) or base.stage != "proposed":
        return ours, theirs

    def own(side: Life) -> Life:
        if side.status == "accepted":
            return side._replace(valid_to="") if ours.valid_to == theirs.valid_to else side
        return side._replace(ratified_at="", ratified_by="") if ours.ratifier == theirs.ratifier else side

    return own(ours), own(theirs)


def _first(stamps: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """Each starts with a time. One that is filled in beats one that is not."""
    return min(
        stamps,
        key=lambda stamp: (not any(stamp), not stamp[0], stamp[0] and times.read(stamp[0]), stamp),
    )
