"""Pairs of records in force, on the same code, that a person may want to read side by side."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from django.db.models import Count, Exists, OuterRef, QuerySet

from memory import progress
from memory.graph.places import FOUND, Place
from memory.models import Anchor, Event, Record, Repository, Suggestion, TaskRun
from memory.models.records import unexpired
from memory.recall import gaps, records
from memory.recall.likeness import Gist, compare
from memory.recall.window import Gap, Window
from memory.store import times
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.sync import freshness, tables

# Pairs grow with the square of this.
MOST_ON_ONE_PLACE = 40
# More than anyone reads.
MOST_STORED = 2000


def _anchors_in_force(repository: Repository) -> QuerySet[Anchor]:
    return Anchor.objects.filter(
        unexpired(times.now(), "record__"), repository=repository, state__in=FOUND, record__status="accepted"
    )


def find(repository: Repository) -> tuple[list[Suggestion], int]:
    """Unsaved rows, conflicts first; and how many places had too many records to compare all."""
    anchors, on_place = _anchors_in_force(repository), defaultdict(set)
    for key, path, name in tables.raw(anchors.values_list("record_id", "path", "name")):
        on_place[Place(path, name)].add(key)
    groups = {
        place: sorted(keys)[-MOST_ON_ONE_PLACE:] for place, keys in sorted(on_place.items()) if len(keys) > 1
    }
    texts = tables.select(
        Record, ("key", "title", "choice", "rejected"), "key", set().union(*groups.values())
    )
    gists = {key: Gist.of(*own) for key, *own in texts}
    seen, found = _put_before_a_person(repository), []
    with progress.step("Comparing records on the same code") as report:
        for done, (place, keys) in enumerate(groups.items()):
            report(done, len(groups))
            for pair in combinations([key for key in keys if key in gists], 2):
                if pair not in seen and (likeness := compare(gists[pair[0]], gists[pair[1]])):
                    seen.add(pair)
                    ends = {"one_id": pair[0], "other_id": pair[1], "place": str(place)}
                    found.append(Suggestion(repository=repository, **ends, **likeness._asdict()))
    found.sort(key=lambda each: (each.kind, -each.score, each.one_id, each.other_id))
    return found, sum(len(keys) > MOST_ON_ONE_PLACE for keys in on_place.values())


def _put_before_a_person(repository: Repository) -> set[tuple[str, ...]]:
    events = Event.objects.filter(repository=repository, type__in=(EventType.FLAGGED, EventType.DISMISSED))
    return {
        tuple(sorted(map(repository.key, (uid, details["other"]))))
        for uid, details in events.values_list("record_id", "details")
        if "other" in details
    }


def stored(repositories: Iterable[Repository]) -> list[Suggestion]:
    """What the task last found, without the pairs that have ended since, or were put before a person."""
    in_force, found = Record.objects.in_force(), []
    are_in_force = [Exists(in_force.filter(pk=OuterRef(side))) for side in ("one", "other")]
    for repository in repositories:
        rows = Suggestion.objects.filter(*are_in_force, repository=repository).order_by("pk")
        seen = _put_before_a_person(repository)
        found += [each for each in rows if (each.one_id, each.other_id) not in seen]
    return sorted(found, key=lambda each: (each.kind, -each.score))


def listed(repository: Repository, window: Window) -> Json:
    """A team site answers with what its task last found, so that no request waits for the comparing."""
    freshness.fresh(repository, everything=True)
    missed = gaps.in_store(repository)
    if repository.is_hosted:
        places = _anchors_in_force(repository).values("path", "name")
        sizes = places.annotate(size=Count("record_id", distinct=True))
        found, crowded = stored([repository]), sizes.filter(size__gt=MOST_ON_ONE_PLACE).count()
        missed += _gaps_of_the_task(repository)
    else:
        found, crowded = find(repository)
    page = window.of(found)
    sides = Record.objects.in_bulk([key for each in page for key in (each.one_id, each.other_id)])
    objects = dict(zip(sides, records.record_objects(sides.values()), strict=True))
    cause = f"On {crowded:,} of the places, only the newest {MOST_ON_ONE_PLACE} records were compared."
    missed += [(cause, "`context` lists all of a place's records.")] if crowded else []
    whole = window.completeness(len(page), len(found), missed, is_all_counted=not missed)
    results = [
        {"kind": each.kind, "score": round(each.score, 2), "why": each.why, "place": each.place}
        | {"records": [objects[each.one_id], objects[each.other_id]]}
        for each in page
    ]
    return {"results": results, "completeness": whole}


def _gaps_of_the_task(repository: Repository) -> list[Gap]:
    last = TaskRun.objects.filter(repository=repository, job=TaskRun.Job.INDEX).first()
    if last is None or last.state != TaskRun.State.DONE:
        reason = "The site has not compared the records as they are now."
        return [(reason, "Ask again once its job has run, or run `sidegraph flag` in a checkout.")]
    if Suggestion.objects.filter(repository=repository).count() >= MOST_STORED:
        return [(f"The site keeps only {MOST_STORED:,} pairs.", "Run `sidegraph flag` in a checkout.")]
    return []
