"""Cutting a list to a count and a size, and saying what was cut."""

import json
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from memory.recall.completeness import completeness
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


def within_budget(answer: Json, budget_chars: int, offset: int) -> Json:
    """An answer that has `results` and `completeness`. Its first result stays, so that paging moves on."""
    results, whole = answer["results"], answer["completeness"]
    room = budget_chars - len(json.dumps(answer | {"results": []}, ensure_ascii=False)) - _FRAME
    sizes = accumulate(len(json.dumps(result, ensure_ascii=False)) + 1 for result in results)
    if (fitting := max(1, sum(size <= room for size in sizes))) >= len(results):
        return answer
    reason = f"{len(results) - fitting:,} more did not fit in budget_chars. {whole['reason'] or ''}".strip()
    next = f"Ask again with offset {offset + fitting}."
    cut = completeness(
        fitting, matched=whole["matched"], reason=reason, next=next, next_offset=offset + fitting
    )
    return answer | {"results": results[:fitting], "completeness": cut}
