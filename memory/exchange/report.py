"""What an import did, or would do, with each thing that it looked at."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from memory.recall.text import counted, one_line
from memory.store.encoding import Json


class Outcome(StrEnum):
    NEW = "new"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"


@dataclass
class Row:
    source: str
    outcome: Outcome
    title: str = ""
    status: str = ""
    date: str = ""
    id: str = ""
    anchors: list[str] = field(default_factory=list)
    reason: str = ""  # Why it was skipped, or what else a reader should know.


@dataclass
class Report:
    rows: list[Row] = field(default_factory=list)
    dry_run: bool = False
    notes: list[str] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        found = Counter(row.outcome for row in self.rows)
        return {outcome.value: found[outcome] for outcome in Outcome}

    def as_json(self) -> Json:
        rows = [vars(row) | {"outcome": row.outcome.value} for row in self.rows]
        return {"dry_run": self.dry_run, "counts": self.counts(), "rows": rows, "notes": self.notes}

    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in self.counts().items())
        return f"{counted(len(self.rows), 'file')}: {counts}."

    def table(self) -> str:
        width = min(70, max((len(row.source) for row in self.rows), default=0))
        lines = []
        for row in self.rows:
            about = ". ".join(filter(None, (one_line(row.title, 100), one_line(row.reason))))
            source = one_line(row.source).ljust(width)
            lines.append(f"{row.outcome:<9}  {row.status:<10}  {row.date:<10}  {source}  {about}".rstrip())
        return "\n".join(lines)

    def text(self) -> str:
        closing = "This was a dry run: nothing was written." if self.dry_run else ""
        return "\n".join(filter(None, (self.table(), self.summary(), *map(one_line, self.notes), closing)))
