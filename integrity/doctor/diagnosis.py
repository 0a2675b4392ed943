"""Everything that is known to be wrong with one project's memory, and what could not be looked at."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from integrity.checks import CannotTell, Finding, Result, results_without_store
from integrity.checks.inspection import STALE_DAYS
from integrity.dashboard import examination, snapshots
from integrity.doctor import curation, instructions
from integrity.models.snapshots import Snapshot
from integrity.verify import Violation, verify
from memory.actions import usage
from memory.errors import InvalidInput, LockHeld, SidegraphError, StoreUnavailable
from memory.models import Repository
from memory.recall.text import echo
from memory.store import marker
from memory.store.encoding import Json, storable
from memory.store.layout import Project
from memory.sync import database, freshness
from memory.sync.database import with_database

# The peer's name for all that it skips when a store does not open.
_FINDINGS = "advisory-checks"
_MOST_STALE_DAYS = 36500
_LOOKS: dict[str, Callable[[Repository], Iterable[Finding]]] = {
    "dangling-record": curation.dangling_records,
    "binding-status": curation.lost_bindings,
    "unreferenced-entity": curation.unreferenced_entities,
    "expired-open-validity": curation.expired_decisions,
    "unratified-accept": curation.unratified_accepts,
    "never-surfaced": curation.never_surfaced,
    "stale-instructions": instructions.stale_instructions,
    "history": curation.missing_history,
}


@dataclass
class Diagnosis:
    violations: list[Violation] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failure: SidegraphError | None = None  # Why the store did not open.
    examined: examination.Examination | None = None

    @property
    def error(self) -> str:
        return str(self.failure or "")

    @property
    def problems(self) -> list[Result]:
        return [result for result in self.results if result.problem]

    @property
    def skipped(self) -> dict[str, str]:
        return {result.check: result.reason for result in self.results if result.reason}

    def as_json(self) -> Json:
        return {
            "clean": not (self.violations or self.findings or self.error),
            "violations": [violation._asdict() for violation in self.violations],
            "findings": [vars(finding) for finding in self.findings],
            "skipped": list(self.skipped),
            "skipped_reasons": self.skipped,
            "problems": [
                {
                    "check": each.check,
                    "severity": found.severity.value,
                    "message": found.message,
                    "fix": found.fix,
                }
                for each in self.results
                if (found := each.problem)
            ],
        }


def diagnose(project: Project, *, against: str | None = None, stale_days: int = STALE_DAYS) -> Diagnosis:
    """Writes nothing to the store. It raises for bad arguments only, and never for a bad store."""
    check_stale_days(stale_days)
    violations, notes = [], []
    try:
        report = verify(project, against)
        violations, notes = report.violations, report.notes
        marker.check(project.store)
    except StoreUnavailable as error:
        diagnosis = _unopened(project, error)
    else:
        try:
            diagnosis = with_database(partial(_examine, project, stale_days))
        except SidegraphError as error:
            diagnosis = _unopened(project, error)
    diagnosis.violations, diagnosis.notes = violations, notes
    return diagnosis


def store_snapshot(project: Project, diagnosis: Diagnosis) -> None:
    """For the dashboard. If that fails, the diagnosis gets a note and nothing else."""
    try:
        if examined := diagnosis.examined or _examination_of_failure(project, diagnosis.failure):
            snapshots.after_checks(examined, Snapshot.Source.DOCTOR)
    except Exception as error:
        if not diagnosis.failure:
            diagnosis.notes.append(f"The dashboard got no snapshot of this run: {echo(error, 200)}")


def _examination_of_failure(project: Project, error: SidegraphError | None) -> examination.Examination | None:
    if error is None or isinstance(error, LockHeld) or not os.path.lexists(project.store):
        return None
    database.prepare()
    repository = _known(project)
    return examination.of_failure(repository, error) if repository else None


def _known(project: Project) -> Repository | None:
    """By its paths, since a hosted repository's slug is not made from them."""
    rows = Repository.objects.filter(root=storable(str(project.root)), parent=None)
    return rows.filter(store=storable(os.path.normpath(project.store))).order_by("-is_hosted").first()


def check_stale_days(days: int) -> None:
    if not 0 <= days <= _MOST_STALE_DAYS:
        raise InvalidInput(
            f"{days} days cannot be a proposal's age.", fix=f"Give from 0 to {_MOST_STALE_DAYS:,}."
        )


def _unopened(project: Project, error: SidegraphError) -> Diagnosis:
    results = [
        *results_without_store(*project, error),
        Result(_FINDINGS, reason="The store could not be read."),
    ]
    return Diagnosis(results=results, failure=error)


def _examine(project: Project, stale_days: int) -> Diagnosis:
    repository = _known(project) or freshness.register(project)
    examined = examination.examine(repository, stale_days=stale_days)
    usage.fold(repository)
    diagnosis = Diagnosis(results=list(examined.results), examined=examined)
    looks = {each.check: each.problem.findings for each in diagnosis.results if each.problem}
    for name, look in (looks | {name: partial(look, repository) for name, look in _LOOKS.items()}).items():
        try:
            diagnosis.findings += look()
        except CannotTell as error:
            diagnosis.results.append(Result(name, reason=str(error)))
    return diagnosis
