"""Records on which two branches disagreed, or that someone flagged as wrong or as contradicting."""

from collections.abc import Iterator

from integrity.checks.evidence import records
from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Finding, Problem, Severity
from memory.recall import conflicts
from memory.recall.text import counted


@check("contested-records", shows=EVERYWHERE, database=True)
def contested_records(inspection: Inspection) -> Problem | None:
    count = records.count(inspection, "contested")
    if not count:
        return None
    return Problem(
        Severity.DEGRADED,
        f"A merge or a flag left {counted(count, 'record')} contested. Every side is served, marked, until a "
        "person decides, at a terminal or in the admin: accept what is right, or drop what is wrong.",
        records.verdict_fix(
            inspection, "contested", lambda item: inspection.sidegraph("ratify", "--drop", item.uid)
        ),
        findings=lambda: _findings(inspection),
        records=lambda: records.titles(inspection, "contested"),
    )


def _findings(inspection: Inspection) -> Iterator[Finding]:
    for row in conflicts.contested(inspection.repository):
        rivals = conflicts.rivals_of(row)
        detail = f"is contested. {conflicts.cause_of(row, rivals)} {conflicts.remedy_for(row, rivals)}"
        item = records.Item(row.uid, row.type_name, row.title, row.status)
        yield records.finding(inspection, "contested-record", item, detail)
