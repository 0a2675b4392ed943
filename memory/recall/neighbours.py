"""The other records on a record's code, near-duplicates first. The mirror is taken as it is."""

from typing import NamedTuple

from django.db.models import Q

from memory.models import Anchor, Event, Record
from memory.recall import branches
from memory.recall.cases import Case
from memory.recall.reversals import without_restored
from memory.recall.similarity import NEAR_DUPLICATE, Words, similarity, words_of
from memory.store.events import EventType
from memory.store.standing import OPEN

MOST_SHOWN = 6
_MOST_COMPARED = 200


class Neighbour(NamedTuple):
    record: Record
    score: float
    nearness: str  # same code, same file, or elsewhere
    reason: str = ""  # Why it was rejected.

    @property
    def is_near_duplicate(self) -> bool:
        return self.score >= NEAR_DUPLICATE


class Neighbours(NamedTuple):
    closest: list[Neighbour]
    more: int

    @property
    def near_duplicates(self) -> list[Neighbour]:
        return [each for each in self.closest if each.is_near_duplicate]


def neighbours_of(case: Case) -> Neighbours:
    """A rejected record is among them only as a near-duplicate. A branch sees its parent's too."""
    record = case.record
    if not isinstance(record, Record):
        return Neighbours([], 0)
    homes = [slug for slug in (record.repository_id, case.item.repository.parent_id) if slug]
    nearness = _nearness(case, homes)
    rows = branches.own(Record.objects.filter(status__in=(*OPEN, "rejected")))
    rows = rows.exclude(uid__in=[member.uid for member in case.members])
    found = {
        *rows.filter(pk__in=list(nearness)[:_MOST_COMPARED]),
        *rows.filter(repository__in=homes, repeat_key=record.repeat_key)[:MOST_SHOWN],
    }
    words = _words(record)
    scored = [
        Neighbour(other, similarity(words, _words(other)), nearness.get(other.pk, "elsewhere"))
        for other in without_restored(case.item.repository, found)
    ]
    scored = [each for each in scored if each.record.is_open or each.is_near_duplicate]
    scored.sort(
        key=lambda each: (
            not each.is_near_duplicate,
            each.nearness != "same code",
            -each.score,
            each.record.pk,
        )
    )
    more = len(scored[MOST_SHOWN:]) + max(0, len(nearness) - _MOST_COMPARED)
    return Neighbours(_with_reasons(scored[:MOST_SHOWN]), more)


def _words(record: Record) -> Words:
    return words_of(f"{record.title}\n{record.choice}")


def _nearness(case: Case, homes: list[str]) -> dict[str, str]:
    """By record key, those on the same code first."""
    places = {anchor.place for anchor in case.own_anchors}
    anchors = Anchor.objects.filter(Q(record__status__in=(*OPEN, "rejected")), repository__in=homes)
    rows = anchors.filter(path__in={place.path for place in places}).values_list("record_id", "path", "name")
    ranked = sorted(((path, name) not in places, key) for key, path, name in rows)
    nearness: dict[str, str] = {}
    for is_beside, key in ranked:
        nearness.setdefault(key, "same file" if is_beside else "same code")
    return nearness


def _with_reasons(neighbours: list[Neighbour]) -> list[Neighbour]:
    rejected = [each.record for each in neighbours if each.record.status == "rejected"]
    reviews = Event.objects.filter(
        repository__in={each.repository_id for each in rejected},
        record_id__in=[each.uid for each in rejected],
        type=EventType.REVIEWED,
    )
    reasons = dict(reviews.order_by("key").values_list("record_id", "reason"))
    return [each._replace(reason=reasons.get(each.record.uid, "")) for each in neighbours]
