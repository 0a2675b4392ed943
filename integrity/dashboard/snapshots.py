"""Storing snapshots. They live in the database alone, so none touches the checkout."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from django.db import transaction

from integrity.dashboard import figures, history, thinning
from integrity.models.snapshots import FROM_CHECKS, Snapshot
from memory.errors import LockHeld, SidegraphError
from memory.models import Repository
from memory.store import times
from memory.store.encoding import Json

if TYPE_CHECKING:  # A sync has no use for the checks, and does not import them.
    from integrity.dashboard.examination import Examination


def take(repository: Repository) -> Snapshot:
    """Sync, run the checks and store the result. A store that does not open is a result too."""
    from integrity.dashboard import examination

    repository.refresh_from_db()
    try:
        examined = examination.examine(repository, is_job=True)
    except LockHeld:
        raise
    except SidegraphError as error:
        examined = examination.of_failure(repository, error)
    return after_checks(examined, Snapshot.Source.TASK)


def after_sync(repository: Repository, files: dict[str, int]) -> Snapshot:
    """No check has run, so the checks keep their results and their time."""
    measured = figures.of_mirror(repository) | {"files_behind": figures.changed_files(files)}
    return _store(repository, Snapshot.Source.SYNC, lambda before: measured | _carried_from(before))


def after_checks(examined: "Examination", source: Snapshot.Source) -> Snapshot:
    measured = examined.figures()

    def columns(before: Snapshot) -> Json:
        return {"synced_at": before.synced_at} | measured | _of_checks(examined, before)

    return _store(examined.repository, source, columns)


def _carried_from(before: Snapshot) -> Json:
    return {name: getattr(before, name) for name in FROM_CHECKS}


def _of_checks(examined: "Examination", before: Snapshot) -> Json:
    from integrity.dashboard.check_states import state_of

    earlier, now = {state.id: state for state in before.states}, times.now()
    states = [state_of(result, earlier.get(result.check), times.write(now)) for result in examined.results]
    counts = Counter(state.severity or state.outcome for state in states)
    return {
        "checked_at": now,
        "checked_state": examined.state,
        "checks": [state._asdict() for state in states],
        "not_run": counts["not-run"],
        **{severity: counts[severity] for severity in ("broken", "degraded", "advisory")},
    }


def _store(repository: Repository, source: str, columns: Callable[[Snapshot], Json]) -> Snapshot:
    of_remote = figures.of_remote(repository)
    with transaction.atomic():
        # Two at once take turns, so that each builds on the other.
        Repository.objects.select_for_update(no_key=True).filter(pk=repository.pk).exists()
        before = history.latest_of(repository) or Snapshot()
        values = of_remote | columns(before)
        Snapshot.objects.filter(pk=before.pk).update(is_latest=False, checks=[], branches=[])
        now = times.now()
        snapshot = Snapshot.objects.create(repository=repository, source=source, taken_at=now, **values)
        thinning.thin(repository, now)
    return snapshot
