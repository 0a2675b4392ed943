"""Making some of a store's records a whole of their own, with no trace of the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from memory.exchange.exports.withholding import Withheld
from memory.exchange.jsonl.bundles import VERDICTS, Bundle
from memory.recall.audiences import PUBLIC
from memory.store import standing, times
from memory.store.encoding import Json

# A public export has these emptied, however deep they lie.
_PERSONAL = {"ratified_by", "author", "session_id", "email"}


class State(NamedTuple):
    type: str
    status: str
    supersedes: str
    valid_from: datetime | None


def for_audience(
    bundles: list[Bundle], states: Mapping[str, State], withheld: Withheld, audience: str
) -> Iterator[Bundle]:
    """`states` has every record of the store, and `bundles` those that are shown."""
    types = {bundle.id: bundle.type for bundle in bundles if bundle.is_ratifiable}
    links = {each.id: each.supersedes for each in bundles if types.get(each.supersedes) == each.type}
    followed, replaced = set(links.values()), _replaced(links, states)
    ends = {state.supersedes: state.valid_from for _, state in sorted(states.items(), reverse=True)}
    for whole in bundles:
        bundle = whole
        if bundle.is_ratifiable:
            bundle = bundle.revised(record=_linked_within(bundle, types))
            is_explained = bundle.id in (followed if bundle.file_status == "superseded" else replaced)
            if states[bundle.id].status == "superseded" and not is_explained:
                bundle = ended(bundle, ends.get(bundle.id))
        if withheld:
            bundle = bundle.revised(events=list(_events_without(bundle.events, withheld)))
            bundle = bundle.mapped(withheld.from_value)
        if audience == PUBLIC:
            bundle = bundle.mapped(_anonymous)
        yield bundle.without_secrets()


def _replaced(links: Mapping[str, str], states: Mapping[str, State]) -> set[str]:
    """The records that a shown successor ends, whatever their own files say."""
    found: set[str] = set()
    for new in links:
        old = links[new] if states[new].status in ("accepted", "deprecated") else ""
        while old and old not in found:
            found.add(old)
            old = links.get(old, "")
    return found


def _linked_within(bundle: Bundle, types: Mapping[str, str]) -> Json:
    record = dict(bundle.record)
    for name in ("supersedes", "parent_id") if bundle.type == "domain" else ("supersedes",):
        if record.get(name) and types.get(record[name]) != bundle.type:
            record[name] = None
    if bundle.type == "fact" and record.get("supports"):
        record["supports"] = [uid for uid in record["supports"] if types.get(uid) == "decision"]
    return record


def ended(bundle: Bundle, end: datetime | None) -> Bundle:
    """Without its successor it must still not be current, and a store may not call it `superseded`."""
    if bundle.file_status != "superseded" and bundle.own_status() not in standing.OPEN:
        return bundle
    record = bundle.record | {"status": "dropped" if bundle.type == "domain" else "deprecated"}
    if end and not record.get("valid_to"):
        record["valid_to"] = times.write(max(end, times.read(record["valid_from"])))
    bundle = replace(bundle, record=record)
    if bundle.own_status() in standing.OPEN:  # A verdict overrules the ending in its file.
        return replace(bundle, events=[event for event in bundle.events if event["type"] not in VERDICTS])
    return bundle


def _events_without(events: list[Json], withheld: Withheld) -> Iterator[Json]:
    """An event that is about a withheld record too goes whole, since its reason will speak of that record."""
    for event in events:
        links = {name for name, value in event.items() if value in withheld}
        if links <= {"replaced", "reason"}:
            yield {name: value for name, value in event.items() if name not in links}


def _anonymous(value: Any) -> Any:
    """Without names, reviewers' remarks, or what git said of someone's working tree."""
    if isinstance(value, list):
        return list(map(_anonymous, value))
    if not isinstance(value, dict):
        return value
    kept = {name: None if name.lower() in _PERSONAL else _anonymous(item) for name, item in value.items()}
    if isinstance(by := kept.get("by"), dict):
        kept = {name: item for name, item in kept.items() if name.lower() not in ("git", "reason")}
        kept["by"] = {"name": "", "via": by.get("via"), "person": by.get("person")}
    return kept
