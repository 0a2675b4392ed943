"""Open records of whose code nothing can be found in this checkout."""

from collections.abc import Iterator

from integrity.checks.evidence import records
from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Finding, Problem, Severity
from memory.recall.text import counted

# So many new ones mean that anchoring is failing now. Older ones are only tidying that is due.
DEGRADED_FROM = 3


@check("orphaned-records", shows=EVERYWHERE, database=True)
def orphaned_records(inspection: Inspection) -> Problem | None:
    records.require_followed_anchors(inspection)
    count = records.count(inspection, "orphaned")
    if not count:
        return None
    records.require_whole_checkout(inspection.repository)
    recent = records.recently_orphaned(inspection)
    return Problem(
        Severity.DEGRADED if recent >= DEGRADED_FROM else Severity.ADVISORY,
        f"No anchor can be found for {counted(count, 'open record')}"
        + (f", {recent:,} written in the last {records.RECENT_DAYS} days" if recent else "")
        + ", so no symbol brings them up. Anchor each to where its code is now, or end it if that is gone.",
        records.verdict_fix(inspection, "orphaned", lambda item: records.ending(inspection, item)),
        findings=lambda: _findings(inspection),
        records=lambda: records.titles(inspection, "orphaned"),
    )


def _findings(inspection: Inspection) -> Iterator[Finding]:
    for item in records.items(inspection, "orphaned"):
        detail = (
            f"has no anchor that can be found. `sidegraph anchor {item.uid} --add PATH::Name` ties it to its "
            f"code again; if that is gone, `{records.ending(inspection, item)}`."
        )
        yield records.finding(inspection, "orphaned-record", item, detail)
