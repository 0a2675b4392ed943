"""Publishing a repository's outbox: fetch, see what is there already, commit the rest, and push."""

from django.db import transaction
from django.db.models import F

from memory.actions import completion
from memory.errors import SidegraphError, StoreUnavailable
from memory.git import clones, commits, remotes
from memory.git.remotes import Moved, NoSuchRepository, Refused, Unauthorised
from memory.models import PendingChange, Remote, Repository
from memory.store.encoding import storable
from memory.sync import outgoing
from memory.team import fetching, mirroring, vault
from memory.team.publishing import landing, planning, wording
from memory.team.publishing.fetched import Fetched
from memory.team.publishing.planning import Plan

_MOST_RACES = 5
_MOST_PUSHES = 20  # In one run, so that the repository's other jobs get their turn.
_MOST_REFUSALS_IN_A_ROW = 3


def publish(remote: Remote) -> None:
    """Push all that can be pushed. It is safe to stop at any moment, and to run again."""
    with fetching.locked(remote):
        try:
            _publish(remote)
        except SidegraphError as error:
            note_failure(remote.repository, error)
            raise


def is_due(remote: Remote) -> bool:
    """Note what a fetch has brought, without the network, and say whether there is something to push."""
    with fetching.locked(remote):
        fetched = Fetched.of(remote)
        return bool(fetched and _take_stock(fetched).is_due)


def note_failure(repository: Repository, error: SidegraphError) -> None:
    """Show the cause on each change that it keeps waiting. One that was refused alone keeps its own."""
    waiting = repository.pending_changes.due().unpublished()
    if isinstance(error, Refused) and not isinstance(error, Unauthorised | NoSuchRepository):
        waiting = waiting.filter(refusals=0)
    cause = storable(str(error)).replace(f"{repository.root}/", "")
    waiting.update(state=PendingChange.State.FAILED, error=cause)


def _publish(remote: Remote) -> None:
    fetching.fetch(remote)
    for _ in range(_MOST_PUSHES):
        if not (plan := _take_stock(_mirrored(remote))).is_due:
            return
        try:
            _push_through_races(remote, plan)
        except (Unauthorised, NoSuchRepository):
            raise
        except Refused:
            if len(plan.commits) < 2 or _push_each_alone(remote, plan.changes):
                raise


def _push_each_alone(remote: Remote, changes: list[PendingChange]) -> int:
    """A host may object to one change only, for its author or its text. Returns how many it refused."""
    refused = in_a_row = 0
    for change in sorted(changes, key=lambda change: change.refusals):
        try:
            _push_through_races(remote, _take_stock(_mirrored(remote), only=change.pk), only=change.pk)
            in_a_row = 0
        except Refused:
            refused, in_a_row = refused + 1, in_a_row + 1
            if in_a_row == _MOST_REFUSALS_IN_A_ROW:
                break
    _take_stock(_mirrored(remote))
    return refused


def _push_through_races(remote: Remote, plan: Plan, *, only: int | None = None) -> None:
    for tries_left in reversed(range(_MOST_RACES)):
        try:
            if plan.is_due:
                _push(remote, plan)
            return
        except Moved:
            if not tries_left:
                raise
        fetching.fetch(remote)
        plan = _take_stock(_mirrored(remote), only=only)


def _mirrored(remote: Remote) -> Fetched:
    if mirroring.is_behind(remote, clones.tips(remote.repository.root_path)):
        mirroring.mirror(remote)
    if fetched := Fetched.of(remote):
        return fetched
    raise StoreUnavailable(
        "The remote's default branch has no store to publish to.", fix="Push a branch that has .sidegraph/."
    )


def _take_stock(fetched: Fetched, *, only: int | None = None) -> Plan:
    landing.settle(fetched)
    completion.complete_merged(fetched.repository)
    return planning.plan(fetched, only=only)


def _push(remote: Remote, plan: Plan) -> None:
    fetched = plan.fetched
    head, made = _commit(plan)
    if not _claim(fetched.repository, made):
        return
    rows = PendingChange.objects.filter(pk__in=[change.pk for change in made])
    try:
        remotes.push(fetched.root, vault.access_to(remote), head, fetched.target)
    except (Moved, Refused) as answer:
        # After any other failure the push may have landed, and only the next fetch can tell.
        rows.update(commit="")
        if isinstance(answer, Refused) and len(made) == 1:
            rows.update(state=PendingChange.State.FAILED, error=str(answer), refusals=F("refusals") + 1)
        raise
    for change, commit in made.items():
        landing.note_published(change, commit, fetched.target)


def _commit(plan: Plan) -> tuple[str, dict[PendingChange, str]]:
    """The commit to push, and that of each change."""
    fetched, made = plan.fetched, {}
    base = fetched.tip if fetched.is_protected else ""
    with commits.building(fetched.root, wording.site()) as builder:
        if plan.pull_request:
            head = plan.pull_request.prepare(builder)
        else:
            builder.start_from(head := fetched.tip)
        for change, files in plan.commits:
            builder.put_texts({fetched.in_tree(file.path): file.text for file in files})
            message, author = wording.message_of(change, base=base), wording.author_of(change)
            head = made[change] = builder.commit([head], message, author=author, at=change.created_at)
    return head, made


def _claim(repository: Repository, made: dict[PendingChange, str]) -> bool:
    """From here on these cannot be withdrawn. False if one was, while its commit was being made."""
    with transaction.atomic():
        outgoing.hold_outbox(repository)
        if PendingChange.objects.filter(pk__in=[change.pk for change in made]).count() < len(made):
            return False
        for change, commit in made.items():
            landing.note(change, commit=commit)
    return True
