"""Finding out where each change is, from the fetched branches alone. This is why each lands exactly once."""

from contextlib import closing
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from memory.git import clones, commits
from memory.git.clones import VERDICTS_BRANCH
from memory.git.objects import Objects
from memory.models import Event, PendingChange
from memory.store.events import EventType
from memory.sync import outgoing
from memory.sync.staged import ABSENT, StagedFile, files_of, state_of, text_state
from memory.team.publishing.fetched import Fetched
from memory.team.publishing.wording import BASE_TRAILER

# How long after it landed a change is published again, if a force-push drops it.
KEPT_FOR = timedelta(days=30)

_PUBLISHED = {"state": PendingChange.State.PUBLISHED, "error": "", "conflict": "", "is_held": False}


def settle(fetched: Fetched) -> None:
    """Bring every row up to the remote. Afterwards, one that is not published is safe to push."""
    arrived, elsewhere = [], []
    for change in fetched.changes.defer("files", "seen"):
        if not _is_in_default(fetched, change):
            elsewhere.append(change)
        elif not change.landed_at:
            arrived.append(change)
    _land(fetched, arrived)
    waiting = _in_pull_request(fetched, elsewhere)
    _note_pull_request(fetched, waiting)
    _note_missing(fetched, [change for change in set(elsewhere) - set(waiting) if change.commit])
    _prune(fetched)
    _forget_redacted(fetched)


def note(change: PendingChange, **values: object) -> None:
    """Unlike `save`, this cannot bring back a row that was withdrawn meanwhile."""
    PendingChange.objects.filter(pk=change.pk).update(**values)


def note_published(change: PendingChange, commit: str, branch: str, **values: object) -> None:
    note(change, commit=commit, published_to=branch, **_PUBLISHED, **values)


def _own_files(change: PendingChange) -> list[StagedFile]:
    return [file for file in files_of(change) if not file.is_shared] or files_of(change)


def _is_in_default(fetched: Fetched, change: PendingChange) -> bool:
    """By its files, so a squash, a rebase and a compaction all count."""
    repository = fetched.repository
    if change.marker:
        return outgoing.is_marked(repository, change.marker) or state_of(repository, change.marker) != ABSENT
    states = [(file, state_of(repository, file.path)) for file in _own_files(change)]
    if change.landed_at:  # Later changes may have built on it.
        return any(state != file.before for file, state in states)
    return all(state == text_state(file.text) for file, state in states)


def _land(fetched: Fetched, changes: list[PendingChange]) -> None:
    others = [change for change in changes if change.published_to != fetched.default_branch]
    found = _commits_of(fetched, fetched.tip, others)
    for change in changes:
        commit = found.get(change.pk, change.commit)
        note_published(change, commit, fetched.default_branch, landed_at=timezone.now(), is_withdrawn=False)


def _commits_of(fetched: Fetched, tip: str, changes: list[PendingChange]) -> dict[int, str]:
    paths = {change.pk: fetched.in_tree(change.marker or _own_files(change)[0].path) for change in changes}
    writers = commits.last_writers(fetched.root, tip, set(paths.values()))
    return {number: writers.get(path, tip) for number, path in paths.items()}


def _in_pull_request(fetched: Fetched, changes: list[PendingChange]) -> list[PendingChange]:
    tip = fetched.verdicts_tip
    if not (changes and tip) or clones.descends(fetched.root, fetched.tip, tip):
        return []
    with closing(Objects(fetched.root)) as objects:

        def content(path: str) -> bytes | None:
            entry = objects.entry(tip, fetched.in_tree(path))
            return objects.blob(entry.id) if entry and entry.is_file else None

        def is_there(change: PendingChange) -> bool:
            if change.marker:
                return content(change.marker) is not None
            return all(content(file.path) == file.text.encode() for file in _own_files(change))

        return list(filter(is_there, changes))


def _note_pull_request(fetched: Fetched, changes: list[PendingChange]) -> None:
    """A merged branch that was not deleted still has what the default branch has since reverted."""
    if not changes:
        return
    reverted = _reverted(fetched, changes, [fetched.tip], since=fetched.verdicts_tip)
    news = [change for change in changes if change not in reverted and not change.is_in_pull_request]
    found = _commits_of(fetched, fetched.verdicts_tip, news)
    for change in news:
        note_published(change, found[change.pk], VERDICTS_BRANCH, landed_at=None)


def _note_missing(fetched: Fetched, changes: list[PendingChange]) -> None:
    """Each was pushed, or was about to be, and is on neither branch."""
    if not changes:
        return
    reverted = _reverted(fetched, changes, list(filter(None, [fetched.tip, fetched.verdicts_tip])))
    for change in changes:
        if change not in reverted:
            state = PendingChange.State.PENDING if change.published_to else change.state
            awaits_merge = bool(change.branch)
            note(change, state=state, commit="", published_to="", landed_at=None, awaits_merge=awaits_merge)
    fetched.changes.filter(is_withdrawn=True, commit="").delete()


def _reverted(
    fetched: Fetched, changes: list[PendingChange], tips: list[str], *, since: str = ""
) -> set[PendingChange]:
    """Mark those that somebody's commit took back. A force-push leaves no such commit."""
    store = fetched.repository.store_prefix
    deleted = commits.deleted(fetched.root, tips, store, unless=BASE_TRAILER, since=since)

    def is_reverted(change: PendingChange) -> bool:
        if change.marker:
            return fetched.in_tree(change.marker) in deleted
        return bool(change.commit) and any(clones.descends(fetched.root, tip, change.commit) for tip in tips)

    reverted = set(filter(is_reverted, changes))
    for change in reverted:
        branch = change.published_to or fetched.target
        landed_at = change.landed_at or timezone.now()
        note_published(
            change, change.commit, branch, landed_at=landed_at, is_reverted=True, is_withdrawn=False
        )
    return reverted


def _prune(fetched: Fetched) -> None:
    """One whose branch is still open has its files to complete."""
    repository = fetched.repository
    old = repository.pending_changes.filter(landed_at__lt=timezone.now() - KEPT_FOR)
    old.filter(Q(awaits_merge=False) | Q(is_reverted=True)).delete()
    for change in old.defer("files"):
        if not outgoing.branches_with(repository, change.about):
            change.delete()


def _forget_redacted(fetched: Fetched) -> None:
    """The outbox's copy would keep the secret, and publish it again once history is rewritten to lose it."""
    redactions = Event.objects.filter(repository=fetched.repository, type=EventType.REDACTED)
    if last := dict(redactions.order_by("at").values_list("record_id", "at")):
        landed = fetched.repository.pending_changes.exclude(landed_at=None)
        for number, about, at in landed.values_list("pk", "about", "created_at"):
            if any(last[uid] >= at for uid in about if uid in last):
                landed.filter(pk=number).delete()
