"""A full sync and a run of the checks, with the figures that only these can give."""

from contextlib import suppress
from dataclasses import dataclass, field

from integrity.branch_scan import BranchScan
from integrity.checks import Outcome, Result, branch_only_records, results_of_failure, run_checks
from integrity.checks.inspection import COMMAND_SECONDS, STALE_DAYS
from integrity.dashboard import figures, staleness
from memory import progress
from memory.errors import SidegraphError
from memory.models import Repository
from memory.recall.text import one_line
from memory.store import marker
from memory.store.encoding import Json
from memory.sync import anchors, freshness, inbound
from memory.sync.code import Code

MOST_BRANCHES = 200


@dataclass
class Examination:
    repository: Repository
    state: str  # A digest of what was examined.
    results: list[Result] = field(default_factory=list)
    files_behind: int | None = None
    code: Code | None = None  # None if the store did not open.

    def figures(self) -> Json:
        if self.code is None:
            return {}
        return {
            "files_behind": self.files_behind,
            **figures.of_mirror(self.repository),
            **figures.of_code(self.code),
            **self._stranded(),
        }

    def _stranded(self) -> Json:
        outcome = next((each.outcome for each in self.results if each.check == branch_only_records.ID), None)
        if outcome is Outcome.CLEAN:
            return {"stranded": 0, "is_scan_complete": True}
        if outcome is Outcome.FOUND:
            with suppress(SidegraphError):
                stranded, is_complete = BranchScan(*self.repository.project, seconds=COMMAND_SECONDS).kept()
                rows = (each._replace(branch=one_line(each.branch)) for each in stranded[:MOST_BRANCHES])
                return {
                    "stranded": sum(each.records for each in stranded),
                    "branches": [each._asdict() for each in rows],
                    "is_scan_complete": is_complete,
                }
        return {}


def examine(repository: Repository, *, stale_days: int = STALE_DAYS, is_job: bool = False) -> Examination:
    """Raises what a sync raises."""
    # Taken first, so that a change made meanwhile leaves the checks due.
    stamps = staleness.glance(repository)
    marker.check(repository.store_path)
    behind, code = _sync(repository)
    state = staleness.digest(repository, stamps)
    with progress.step("Running the checks"):
        results = run_checks(repository, synced=True, stale_days=stale_days, is_job=is_job)
    return Examination(repository, state, results, behind, code)


def _sync(repository: Repository) -> tuple[int, Code]:
    """As `freshness.fresh`, and it counts the files that the mirror lacked."""
    if repository.is_hosted:
        return 0, freshness.fresh(repository)  # The fetch that changes its files also mirrors them.
    pulled = inbound.pull(repository, everything=True)
    return figures.changed_files(pulled.files), anchors.located(repository, everything=True)


def of_failure(repository: Repository, error: SidegraphError) -> Examination:
    """What there is to say when the sync raised."""
    state = staleness.digest(repository, staleness.glance(repository))
    return Examination(repository, state, results_of_failure(repository, error))
