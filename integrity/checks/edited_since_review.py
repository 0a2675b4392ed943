"""Records whose text or anchors are no longer what their last review covered."""

from collections.abc import Iterator

from integrity.checks.evidence import records
from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Finding, Problem, Severity
from memory.recall.text import counted

ID = "edited-since-review"


@check(ID, shows=EVERYWHERE, database=True)
def edited_since_review(inspection: Inspection) -> Problem | None:
    count = records.count(inspection, "edited")
    if not count:
        return None
    return Problem(
        Severity.DEGRADED,
        f"The text or anchors of {counted(count, 'record')} changed after review, which no longer counts. "
        "A person should read each, and accept it again at a terminal or restore it from git.",
        records.verdict_fix(inspection, "edited", lambda item: _accept(inspection, item)),
        findings=lambda: _findings(inspection),
        records=lambda: records.titles(inspection, "edited"),
    )


def _accept(inspection: Inspection, item: records.Item) -> str:
    return inspection.sidegraph("ratify", "--accept", item.uid)


def _findings(inspection: Inspection) -> Iterator[Finding]:
    for item in records.items(inspection, "edited"):
        detail = (
            f"changed after its review. If it is right as it stands, "
            f"`{_accept(inspection, item)}` at a terminal."
        )
        yield records.finding(inspection, ID, item, detail)
