"""One page of a list that is in a stable order."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from memory.recall.completeness import completeness
from memory.store.encoding import Json

Item = TypeVar("Item")
# Why an answer is not whole, and what to do about it.
Gap = tuple[str, str]


class Window(NamedTuple):
    limit: int | None = None  # None is no limit.
    offset: int = 0

    def of(self, items: Sequence[Item]) -> list[Item]:
        return list(items[self.offset :][: self.limit])

    def completeness(
        self, returned: int, matched: int, gaps: Sequence[Gap] = (), *, is_all_counted: bool = True
    ) -> Json:
        end = self.offset + returned
        next_offset = end if end < matched else None
        if returned < matched:
            reason = f"This page has {returned:,} of the {matched:,} that were found."
            rest = "The rest are before this offset." if next_offset is None else f"Go on from offset {end}."
            gaps = [(reason, rest), *gaps]
        return completeness(
            returned,
            matched=matched if is_all_counted else None,
            reason=" ".join(reason for reason, _ in gaps),
            next=" ".join(dict.fromkeys(remedy for _, remedy in gaps)),
            next_offset=next_offset,
        )


def closing_lines(done: Json) -> list[str]:
    """What a text says of its `completeness`."""
    return [] if done["complete"] else [f"Not complete: {done['reason']} {done['next']}"]
