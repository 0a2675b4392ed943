"""Keeping what arrives from having any power over the store's own records.

What a line may not do here is not lost: it is kept, with no effect, in the record's `imported` event.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from memory.exchange.jsonl.bundles import VERDICTS, Bundle
from memory.exchange.jsonl.holdings import Holdings
from memory.recall.audiences import Reach, is_wider
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.store.standing import OPEN

_STANDING_FIELDS = ("status", "ratified_by", "ratified_at")
# An event may name another record in these without acting on it.
_PASSIVE_FIELDS = {"record_id", "replaced", "successor", "reason"}


class Restrained(NamedTuple):
    bundle: Bundle
    set_aside: Json  # `record`, the fields that it came with; `events`, those that have no effect here.
    waits_because: str  # Why it is a proposal here, although it was in force where it came from.


class Restraint:
    def __init__(
        self, bundles: list[Bundle], store: Holdings, reaches: Mapping[str, Reach], *, proposal_cause: str
    ) -> None:
        """With a `proposal_cause`, nothing arrives in force, and no record of the store is changed."""
        self.protected: Collection[str] = store.records if proposal_cause else store.own
        self._proposal_cause, self._reaches = proposal_cause, reaches
        links = {each.id: each.supersedes for each in bundles if each.is_ratifiable}
        self._roots = _roots(links | {uid: held.supersedes for uid, held in store.records.items()})
        standing = {
            uid: held
            for uid, held in sorted(store.records.items())
            if uid in self.protected and held.status in OPEN
        }
        self._families = {self._roots[uid]: uid for uid in standing}
        self._slugs = {
            held.slug: uid for uid, held in standing.items() if held.status == "accepted" and held.slug
        }

    def __call__(self, bundle: Bundle) -> Restrained:
        aside = [event for event in bundle.events if self._oversteps(event)]
        status, cause = bundle.own_status(), ""
        new_status = ""
        if bundle.supersedes and (ours := self._families.get(self._roots[bundle.id])):
            # A deprecated successor ends its predecessor too, and a superseded one hides it from a review.
            ended = "dropped" if bundle.type == "domain" else "rejected"
            new_status = {"accepted": "proposed", "superseded": "proposed", "deprecated": ended}.get(
                status, ""
            )
            cause = f"it would replace or contest {ours} of this store"
        elif status == "accepted":
            rival = self._slugs.get(bundle.record["slug"]) if bundle.type == "domain" else None
            cause = f"the domain {rival} of this store has its slug" if rival else self._proposal_cause
            new_status = "proposed" if cause else ""
        set_aside: Json = {}
        record = bundle.record
        if new_status:
            set_aside["record"] = {name: record.get(name) for name in _STANDING_FIELDS}
            record = record | dict.fromkeys(_STANDING_FIELDS) | {"status": new_status}
            aside += [event for event in bundle.events if event["type"] in VERDICTS and event not in aside]
        if aside:
            set_aside["events"] = aside
        ids = {event["id"] for event in aside}
        bundle = replace(
            bundle, record=record, events=[each for each in bundle.events if each["id"] not in ids]
        )
        return Restrained(bundle, set_aside, cause if new_status == "proposed" else "")

    def _oversteps(self, event: Json) -> bool:
        if event["type"] == EventType.AUDIENCE and (reach := self._reaches.get(event["record_id"])):
            return is_wider(event["audience"], reach.audience)
        return any(
            isinstance(value, str) and value.strip() in self.protected
            for name, value in event.items()
            if name not in _PASSIVE_FIELDS
        )


def _roots(links: Mapping[str, str]) -> dict[str, str]:
    """The first record of each one's line, in time that does not grow with the length of the lines."""
    roots: dict[str, str] = {}
    for start in links:
        line, uid = {}, start
        while uid not in roots and uid not in line:
            line[uid] = True
            uid = links.get(uid) or uid
        roots |= dict.fromkeys(line, roots.get(uid, uid))
    return roots
