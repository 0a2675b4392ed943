"""Open records whose code has changed since they were written or last confirmed."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from integrity.checks.evidence import records
from integrity.checks.inspection import Inspection
from integrity.checks.registry import check
from integrity.checks.results import CannotTell, Finding, Problem, Severity
from memory.graph.places import FOUND, Place, Target
from memory.models import Anchor
from memory.models.repository import uid_of
from memory.recall.text import counted

ID = "code-drift"


@check(ID, database=True, switch="DRIFT_NUDGE")
def code_drift(inspection: Inspection) -> Problem | None:
    records.require_followed_anchors(inspection)
    count = records.count(inspection, "drifted")
    if count:
        records.require_whole_checkout(inspection.repository)
        return Problem(
            Severity.ADVISORY,
            f"The code behind {counted(count, 'record')} has changed since capture. Read each against its "
            "code: confirm it if it still holds, and supersede or retire it if not.",
            records.verdict_fix(
                inspection, "drifted", lambda item: inspection.sidegraph("confirm", item.uid)
            ),
            findings=lambda: _findings(inspection),
            records=lambda: records.titles(inspection, "drifted"),
        )
    if records.kept(inspection, "unknown-drift", lambda: _is_any_unknown(inspection)):
        raise CannotTell(
            "The code of some records cannot be compared with what it was at capture: they name no commit, "
            "this clone lacks that commit, or the code does not parse."
        )
    return None


def _is_any_unknown(inspection: Inspection) -> bool:
    of_code = Anchor.objects.filter(repository=inspection.repository, target__in=(Target.SYMBOL, Target.FILE))
    is_open = records.open_records(inspection).filter(pk=OuterRef("record_id"))
    return of_code.filter(Exists(is_open), drifted=None, state__in=FOUND).exists()


def _findings(inspection: Inspection) -> Iterator[Finding]:
    changed = defaultdict(set)
    anchors = Anchor.objects.filter(repository=inspection.repository, record__drifted=True)
    for key, path, name, drifted, state in anchors.values_list(
        "record_id", "path", "name", "drifted", "state"
    ):
        if drifted or state not in FOUND:
            changed[uid_of(key)].add(str(Place(path, name)))
    for item in records.items(inspection, "drifted"):
        detail = (
            f"is about {', '.join(sorted(changed[item.uid]))}, which has changed. "
            f"`sidegraph show {item.uid}` has the diff; if it still holds, "
            f"`{inspection.sidegraph('confirm', item.uid)}`."
        )
        yield records.finding(inspection, ID, item, detail)
