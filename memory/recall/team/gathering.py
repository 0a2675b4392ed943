"""The site's side: what it has on some code, on its branches, in its outbox and in other repositories."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from memory.graph.places import FOUND, Place
from memory.graph.tree import folders_of
from memory.models import Anchor, Record, Repository
from memory.models.records import unexpired
from memory.models.repository import uid_of
from memory.recall import branches
from memory.recall.team import verdicts
from memory.recall.team.news import ENDED, Entry, News, entry_of
from memory.recall.team.staged import Staged, staged
from memory.store import times
from memory.store.encoding import Json
from memory.store.standing import OPEN, Trust
from memory.sync.tables import among

MOST_ENTRIES, MOST_IDS, MOST_EXTERNAL = 40, 1000, 3
_MOST_ROWS = 3000
_ANCHOR = ("record_id", "repository", "record__status", "state", "path", "name", "origin_path", "origin_name")
_SHOWN = ("key", "uid", "kind", "title", "choice", "status", "valid_from", "author", "supersedes")


class Found(NamedTuple):
    slug: str  # Of the repository or branch that has the record. Empty for the outbox.
    place: Place | None
    is_open: bool = True


def on_code(repository: Repository, others: QuerySet[Repository], places: Sequence[Place]) -> News:
    """`others` are those that the caller may read. A folder's path ends in a slash."""
    waiting = staged(repository)
    found = {**_on_places(_branches(repository), places), **_on_places([repository.pk], places)}
    # An ending matters more than an acceptance, if not all can be sent.
    judged = sorted(found, key=lambda uid: (found[uid].is_open, found[uid].slug == repository.pk))
    given, last = verdicts.latest(repository, judged, waiting)
    for uid, anchors in waiting.places().items():
        if place := next((anchor for anchor in anchors if _bears_on(anchor, places)), None):
            found.setdefault(uid, Found("", place))
    ended = {verdict.id for verdict in given if verdict.status in ENDED}
    current = {uid: each for uid, each in found.items() if each.is_open and uid not in ended}
    return News(given, last, *_listed(repository, current, waiting), *_external(repository, others, places))


def in_queue(repository: Repository) -> News:
    """Every proposal, whatever its code."""
    waiting, family = staged(repository), [repository.pk, *_branches(repository)]
    rows = branches.own(Record.objects.filter(repository__in=family, status="proposed"))
    keys = rows.order_by("-valid_from").values_list("key", "repository")[:_MOST_ROWS]
    found = {uid_of(key): Found(slug, None) for key, slug in keys}
    for uid, anchors in waiting.places().items():
        found.setdefault(uid, Found("", next(iter(anchors), None)))
    given, last = verdicts.latest(repository, (), waiting)
    decided = {verdict.id for verdict in given}
    undecided = {uid: each for uid, each in found.items() if uid not in decided}
    return News(given, last, *_listed(repository, undecided, waiting), [], 0)


def _branches(repository: Repository) -> list[str]:
    """What was on a branch that has been deleted is nobody's work in progress."""
    return list(repository.branches.filter(gone_at=None).values_list("pk", flat=True))


def _on_places(slugs: list[str], places: Sequence[Place]) -> dict[str, Found]:
    """By id, newest first."""
    paths = {place.path.rstrip("/") for place in places}
    arms = [
        Q(path__in=paths.union(*map(folders_of, paths), ["."])),
        # The team may have moved the code since this checkout last pulled.
        Q(origin_path__in=paths),
        *(Q(path__under=place.path[:-1]) for place in places if place.path.endswith("/")),
    ]
    # With the repositories in every arm, each can use an index of its own.
    any_of = Q(*(Q(arm, repository__in=slugs) for arm in arms), _connector=Q.OR)
    rows = branches.own(Anchor.objects.filter(any_of), "record_id").order_by("-record_id", "path", "name")
    found: dict[str, Found] = {}
    for key, slug, status, state, *at in rows.values_list(*_ANCHOR)[:_MOST_ROWS]:
        place = next((each for each in (Place(*at[:2]), Place(*at[2:])) if _bears_on(each, places)), None)
        if place and (state in FOUND or status not in OPEN):
            found.setdefault(uid_of(key), Found(slug, place, status in OPEN))
    return found


def _bears_on(anchor: Place, places: Sequence[Place]) -> bool:
    """Whether it is on one of the places, on what encloses one, or inside one. A sibling is not."""
    return anchor.path == "." or any(_encloses(anchor, place) or _encloses(place, anchor) for place in places)


def _encloses(outer: Place, inner: Place) -> bool:
    """Or is the same. Asking about "." is not asking about every file."""
    if outer.path != inner.path:
        return not outer.name and inner.path.startswith(f"{outer.path.rstrip('/')}/")
    return (
        not outer.name
        or inner.name == outer.name
        or inner.name.startswith((f"{outer.name}.", f"{outer.name}("))
    )


def _listed(
    repository: Repository, found: dict[str, Found], waiting: Staged
) -> tuple[list[Entry], list[str], int]:
    """What a checkout is least likely to have comes in full: the unmerged, and then the newest."""
    uids = sorted(found, key=lambda uid: (found[uid].slug != repository.pk, uid), reverse=True)
    first, rest = uids[:MOST_ENTRIES], uids[MOST_ENTRIES:]
    rows = Record.objects.filter(unexpired(times.now()))
    keys = [Repository(slug=found[uid].slug).key(uid) for uid in first if found[uid].slug]
    loaded: dict[str, Any] = {
        row["uid"]: row
        for row in among(rows.values(*_SHOWN, "trust", "contested", "repository__branch"), "key", keys)
    }
    entries = []
    for uid in first:
        if not found[uid].slug:
            entries.append(entry_of(waiting.records[uid], found[uid].place, is_pending=True))
        elif uid in loaded:
            entries.append(_entry(loaded[uid], found[uid].place))
    return entries, rest[:MOST_IDS], len(rest[MOST_IDS:])


def _entry(row: Json, place: Place | None) -> Entry:
    return entry_of(
        row,
        place,
        branch=row["repository__branch"],
        is_reviewed=row["trust"] == Trust.REVIEWED,
        is_contested=row["contested"],
    )


def _external(
    repository: Repository, others: QuerySet[Repository], places: Sequence[Place]
) -> tuple[list[Entry], int]:
    """Records in good standing that are meant for every repository, or are on the very same symbol."""
    names = dict(
        others.filter(parent=None, is_hosted=True).exclude(pk=repository.pk).values_list("pk", "name")
    )
    if not names:
        return [], 0
    found: dict[str, Place | None] = dict(_on_same_symbols(names, places))
    sound = Record.objects.in_force().filter(contested=False, edited=False, drifted=False, orphaned=False)
    columns = sound.values_list("key", flat=True)
    everywhere = columns.filter(repository__in=names, scope="global")
    keys = [*sorted(among(columns, "key", found), reverse=True), *everywhere.order_by("-valid_from")]
    # A fork has its origin's records, and this repository's verdict on one is what counts.
    here = Record.objects.values_list("uid", flat=True)
    own = set(among(here, "key", (repository.key(uid_of(key)) for key in keys)))
    by_uid = {uid_of(key): key for key in keys if uid_of(key) not in own}
    first = list(by_uid.values())[:MOST_EXTERNAL]
    rows = {row["key"]: row for row in Record.objects.filter(key__in=first).values(*_SHOWN, "repository")}
    entries = [
        entry_of(rows[key], found.get(key), repository=names[rows[key]["repository"]]) for key in first
    ]
    return entries, len(by_uid) - len(first)


def _on_same_symbols(slugs: Collection[str], places: Sequence[Place]) -> Iterator[tuple[str, Place]]:
    """The same module, class and member. Unrelated code shares anything less: `main`, or `Config.load`."""
    wanted = {(posixpath.basename(path), name) for path, name in places if "." in name}
    rows = Anchor.objects.filter(repository__in=slugs, state__in=FOUND).values_list(
        "record_id", "path", "name"
    )
    for key, path, name in among(rows, "name", {name for _, name in wanted}):
        if (posixpath.basename(path), name) in wanted:
            yield key, Place(path, name)
