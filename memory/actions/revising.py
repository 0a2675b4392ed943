"""A reviewer's own wording: a reviewed successor, written and accepted at once. The original is kept."""

from collections.abc import Mapping

from memory.actions import copies, review, succession
from memory.actions.contents import contents_of
from memory.actions.domains import prefixes_of
from memory.actions.drafts import DecisionDraft, FactDraft, Scrubber
from memory.actions.provenance import observed
from memory.errors import InvalidInput
from memory.models import Domain, Record
from memory.models.records import Ratifiable
from memory.recall.cases import Case, texts_of
from memory.store import drift_rule, schema, standing
from memory.store.encoding import Json
from memory.store.events import EventType
from memory.sync.code import Code
from memory.sync.writing import Change

EDITABLE = {
    "decision": ("title", "kind", "context", "choice", "rejected", "consequences"),
    "fact": ("statement", "source"),
    "domain": ("title", "summary", "path_prefixes"),
}


def changed_fields(item: Ratifiable, typed: Mapping[str, str], scrubber: Scrubber) -> Json:
    """The fields of the successor's file that differ. A text that was not typed stays as it is."""
    old = texts_of(item)
    new = old | {name: typed[name] for name in EDITABLE[item.type_name] if name in typed}
    if torn := next((name for name, text in new.items() if schema.TORN in text), None):
        raise InvalidInput(f"`{torn}` still holds two versions.", fix="Keep one, or word it anew.")
    fields = _checked(item, new, scrubber)
    return {
        name: fields[name] for name in EDITABLE[item.type_name] if _plain(fields[name]) != _plain(old[name])
    }


def _plain(value: str | list[str] | None) -> str:
    """A browser changes line ends, and that is no edit."""
    return ("\n".join(value) if isinstance(value, list) else value or "").replace("\r\n", "\n").strip()


def _checked(item: Ratifiable, texts: Json, scrubber: Scrubber) -> Json:
    if isinstance(item, Domain):
        paths = [line for line in texts["path_prefixes"].splitlines() if line.strip()]
        fields: Json = {name: scrubber.required(name, texts[name]) for name in ("title", "summary")}
        return fields | {"path_prefixes": prefixes_of(item.repository, paths, scrubber)}
    draft = FactDraft if item.type_name == "fact" else DecisionDraft
    return contents_of(draft(**texts), scrubber).fields


def revise_in(
    change: Change, code: Code, case: Case, item: Ratifiable, fields: Json, reason: str
) -> review.Verdict:
    """The successor takes the place of the item and of its rivals, with the anchors and evidence of all."""
    review.check_open(item)
    uid, sources = change.new_id(), [item, *case.rivals]
    entries = _anchor(change, code, case, uid, item) if isinstance(item, Record) else []
    author = {"source": "human", "author": change.by.name or None, "commit": code.head or None}
    signed = {"status": "accepted", "provenance": dict.fromkeys(schema.PROVENANCE) | author}
    made = copies.create(change, uid, item, entries, fields | signed | succession.ratifier(change))
    verdict = review.Verdict(uid, "accepted", rivals=[rival.uid for rival in case.rivals])
    verdict.event_id = _accept(change, made, item, reason)
    for rival in case.rivals:
        review.end_rival(change, rival, uid)
    for fact in copies.evidence_of([source.pk for source in sources]):
        supports = copies.supports_of(fact, {source.uid: uid for source in sources})
        # A rival's evidence was not shown, so it moves without a verdict.
        if fact.status == "proposed" and fact in case.evidence:
            _accept(
                change,
                copies.copy(change, code, fact, "accepted", **supports, **succession.ratifier(change)),
                fact,
                "",
            )
            verdict.evidence.append(fact.uid)
        else:
            copies.move_evidence(change, code, fact, supports)
    return verdict


def _anchor(change: Change, code: Code, case: Case, uid: str, item: Record) -> list[Json]:
    """The anchors start from the code as it is now, which is what the reviewer wrote about."""
    sources = [item, *case.rivals]
    binder = copies.labelled_binder(change, code, uid, sources)
    anchors = {anchor.place: anchor for source in sources for anchor in case.anchors.get(source.pk, ())}
    for anchor in anchors.values():
        binder.carry(anchor)
    binder.finish()
    # A rule names anchors as they were written, so it is lost once one of them is written elsewhere.
    is_readable = all(anchor.written == str(anchor.place) for anchor in anchors.values())
    rule = item.drift_when if is_readable or item.drift_when == drift_rule.ALL else ""
    copies.append_capture(change, uid, item, binder.entries, observed(change.repository), rule)
    return binder.entries


def _accept(change: Change, made: copies.Copy, source: Ratifiable, reason: str) -> str:
    succession.close(change, source)
    return change.append(
        EventType.REVIEWED,
        made.uid,
        verdict="accept",
        digest=made.digest,
        action=standing.REVISE,
        replaced=succession.in_force_among(source),
        reason=reason,
    )
