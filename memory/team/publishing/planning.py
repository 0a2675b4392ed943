"""Choosing what the next push holds. A change that cannot go holds back only what depends on it."""

from dataclasses import dataclass, field

from memory.actions.completion import VIA_MERGE
from memory.errors import Conflict
from memory.models import PendingChange
from memory.sync.staged import StagedFile, files_of, record_ids
from memory.team.publishing import applying, landing
from memory.team.publishing.fetched import Fetched
from memory.team.publishing.pull_request import PullRequest

COMMITS_IN_A_PUSH = 100


@dataclass
class Plan:
    fetched: Fetched
    commits: list[tuple[PendingChange, list[StagedFile]]] = field(default_factory=list)
    pull_request: PullRequest | None = None
    # What the target branch will have beyond the mirror: paths from the store, and ids of records.
    paths: set[str] = field(default_factory=set)
    records: set[str] = field(default_factory=set)

    @property
    def changes(self) -> list[PendingChange]:
        return [change for change, _ in self.commits]

    @property
    def is_due(self) -> bool:
        return bool(self.commits or (self.pull_request and self.pull_request.is_misleading))

    def count_on(self, files: list[StagedFile]) -> None:
        self.paths.update(file.path for file in files)
        self.records.update(record_ids(files))


def plan(fetched: Fetched, *, only: int | None = None) -> Plan:
    """The rows must have been settled. Those that cannot go are told why. `only` is one change's number."""
    planned = Plan(fetched)
    if fetched.verdicts_tip:
        planned.pull_request = _review_pull_request(planned)
    waiting = fetched.changes.unpublished().under_way()
    for change in (waiting.filter(pk=only) if only else waiting).iterator(COMMITS_IN_A_PUSH):
        if len(planned.commits) == COMMITS_IN_A_PUSH:
            break
        # It is checked against the mirror, so it waits until that shows the earlier change to its record.
        if planned.records.isdisjoint(record_ids(files_of(change))):
            _consider(planned, change)
    return planned


def _consider(planned: Plan, change: PendingChange) -> None:
    state = PendingChange.State
    try:
        files = applying.files_for(planned.fetched.repository, change, planned.paths)
    except applying.AwaitsMerge:
        landing.note(change, state=state.PENDING, error="", is_held=True)
    except applying.NotYet as reason:
        landing.note(change, state=state.FAILED, error=str(reason), is_held=True)
    except Conflict as conflict:
        if change.author_via == VIA_MERGE:  # Its verdict is published, and others have seen to the file.
            change.delete()
        else:
            landing.note(change, state=state.FAILED, error=str(conflict), conflict=str(conflict))
    else:
        if change.is_held:
            landing.note(change, state=state.PENDING, error="", is_held=False)
        planned.commits.append((change, files))
        planned.count_on(files)


def _review_pull_request(planned: Plan) -> PullRequest:
    """A change that leaves it is then found on neither branch, and is considered as a new one is."""
    fetched, leaving = planned.fetched, set[str]()
    for change in fetched.changes.unlanded().filter(state=PendingChange.State.PUBLISHED):
        if files := _if_it_may_stay(planned, change):
            planned.count_on(files)
        else:
            leaving.update(file.path for file in files_of(change))
    return PullRequest(
        fetched, set(map(fetched.in_tree, planned.paths)), set(map(fetched.in_tree, leaving - planned.paths))
    )


def _if_it_may_stay(planned: Plan, change: PendingChange) -> list[StagedFile]:
    if change.is_withdrawn:
        return []
    try:
        return applying.files_for(planned.fetched.repository, change, planned.paths)
    except (Conflict, applying.NotYet):
        return []
