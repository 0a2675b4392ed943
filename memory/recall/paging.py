"""Cutting a list to a count and a size, and saying what was cut."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from memory.store.encoding import Json

MOST_ROWS = 100
# Room for the counts and the hint around the rows.
_FRAME = 400


class Page(NamedTuple):
    limit: int = 25
    budget_chars: int = 24_000

    @property
    def rows(self) -> int:
        return min(self.limit, MOST_ROWS)

    def cut(self, name: str, rows: Sequence[Json], matched: int) -> Json:
        """`rows` are the first of `matched` results."""
        kept, room = [], self.budget_chars - _FRAME
        for row in rows[: self.rows]:
            room -= len(json.dumps(row, ensure_ascii=False)) + 1
            if room < 0:
                break
            kept.append(row)
        omitted = matched - len(kept)
        remedy = "raise budget_chars" if room < 0 else f"raise limit (at most {MOST_ROWS})"
        hint = f"{omitted} more matched. Narrow the filters, or {remedy}." if omitted else None
        return {"matched": matched, "returned": len(kept), "omitted": omitted, name: kept, "hint": hint}
