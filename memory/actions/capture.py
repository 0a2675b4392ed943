"""Writing a new decision or fact."""

from dataclasses import dataclass, field

from memory import limits
from memory.actions import succession
from memory.actions.binding import Binder, Bound, resolve_all
from memory.actions.contents import Contents, contents_of
from memory.actions.drafts import DecisionDraft, Draft, FactDraft, Scrubber
from memory.actions.provenance import observed, observing_meanwhile, provenance_of
from memory.actions.repeats import repeat_note, repeated, saying_the_same
from memory.errors import Conflict, InvalidInput
from memory.graph.places import Place
from memory.models import Binding, Record, Repository
from memory.recall import outbox, records, refs
from memory.recall.refs import Ref, Resolution
from memory.recall.text import one_line
from memory.store import digests, drift_rule, schema, times
from memory.store.encoding import Json
from memory.store.events import Actor, EventType
from memory.store.layout import RECORD_FOLDERS, Key
from memory.sync import anchors as anchoring
from memory.sync.code import Code
from memory.sync.writing import Change, writing

AUTO_RATIFIER = "auto:policy"


@dataclass
class Written:
    id: str
    status: str
    title: str = ""
    is_repeat: bool = False  # Nothing was written: `id` is the record that says this already.
    supersedes: str = ""
    ratified_by: str = ""
    anchors: list[Bound] = field(default_factory=list)
    entities: list[Json] = field(default_factory=list)
    redactions: int = 0
    notes: list[str] = field(default_factory=list)


def capture(
    repository: Repository,
    draft: DecisionDraft | FactDraft,
    *,
    by: Actor,
    propose: bool = False,
    source: str = "",
    uid: str = "",
) -> Written:
    """Write a record: accepted, unless it is proposed or needs a person's verdict. Safe to retry.

    One that supersedes another and names no anchors takes over the old one's.
    """
    contents = contents_of(draft, Scrubber())
    refs.check(list(draft.anchors), "anchors", limits.ANCHORS)
    about = [draft.supersedes.strip(), *contents.fields.get("supports", ())]
    retry_key = digests.of([contents.repeat_key, draft.supersedes, *map(str, draft.anchors)])
    summary = f"Add {draft.TYPE}: {one_line(contents.title, 80)}"
    with (
        observing_meanwhile(repository),
        writing(repository, by, summary, about=about, retry_key=retry_key) as change,
    ):
        return capture_in(change, draft, propose=propose, source=source, uid=uid)


def capture_in(
    change: Change,
    draft: DecisionDraft | FactDraft,
    *,
    propose: bool = False,
    source: str = "",
    uid: str = "",
) -> Written:
    """The same, as part of a larger change."""
    repository, scrubber, propose = change.repository, Scrubber(), propose or change.by.proposes_only
    contents = contents_of(draft, scrubber)
    refs.check(list(draft.anchors), "anchors", limits.ANCHORS)
    code = anchoring.located(repository, paths=refs.paths_of(repository.root, list(draft.anchors)))
    old = _predecessor(repository, draft)
    _check_supports(repository, contents, old)
    resolutions = resolve_all(code, draft.anchors, scrubber)
    same = saying_the_same(repository, draft, contents, resolutions)
    if repeat := repeated(same, contents, resolutions, old, propose=propose):
        succession.finish(change, repeat)
        bound = [Bound(resolution) for resolution in resolutions]
        return Written(
            repeat.uid,
            repeat.status,
            repeat.title,
            True,
            repeat.supersedes,
            anchors=bound,
            notes=[repeat_note(repeat)],
        )
    if old and old.status == "superseded":
        raise Conflict(f"{old.uid} is superseded already.", fix=succession.point_to_successor(old))

    written = Written(uid or change.new_id(), "proposed", contents.title, supersedes=old.uid if old else "")
    _decide_status(change, written, contents, old, same, propose=propose)
    binder = _bind(change, code, written, contents, resolutions, old)
    rule = _drift_rule(code, written, contents.drift_when, binder)
    if old and not resolutions and not rule and old.drift_when == drift_rule.ALL:
        rule = old.drift_when
    git = observed(repository)
    provenance = provenance_of(
        change, draft, scrubber, source or ("agent" if propose else "human"), code.head
    )
    change.append(
        EventType.CAPTURED,
        written.id,
        git=git,
        anchors=binder.entries,
        drift_when=rule,
        referent=contents.referent,
    )
    change.create(Key(RECORD_FOLDERS[draft.TYPE], written.id), _file(change, written, contents, provenance))
    if old and written.status == "accepted":
        succession.close(change, old)
    written.redactions = scrubber.redactions
    return written


def _predecessor(repository: Repository, draft: Draft) -> Record | None:
    old = records.get(repository, draft.supersedes) if draft.supersedes.strip() else None
    if old and old.type != draft.TYPE:
        raise InvalidInput(f"{old.uid} is a {old.type}.", fix=f"Supersede it with a {old.type}.")
    return old


def _check_supports(repository: Repository, contents: Contents, old: Record | None) -> None:
    if "supports" not in contents.fields:
        return
    coming = outbox.coming_decisions(repository, contents.fields["supports"])
    supported = [records.get(repository, uid) for uid in contents.fields["supports"] if uid not in coming]
    if fact := next((record for record in supported if record.type != "decision"), None):
        raise InvalidInput(f"`supports` names {fact.uid}, which is a fact.", fix="Give the ids of decisions.")
    contents.fields["supports"] = sorted({*coming, *(record.uid for record in supported)}) or (
        old.supports if old else []
    )


def _decide_status(
    change: Change,
    written: Written,
    contents: Contents,
    old: Record | None,
    same: list[tuple[Record, set[Place]]],
    *,
    propose: bool,
) -> None:
    turned_down = next(
        (record for record, _ in same if record.guarded and record.status in ("rejected", "deprecated")), None
    )
    guard = None if change.by.is_person else (succession.guard_of(old) if old else None) or turned_down
    if guard:
        written.notes.append(
            f"A person reviewed {guard.uid}, so this is a proposal until a person accepts it."
        )
    elif change.config.review_required:
        written.notes += (
            [] if propose else ["This store requires review, so this is a proposal until it is accepted."]
        )
    elif not propose:
        written.status = "accepted"
    elif not change.by.proposes_only and change.config.auto_accepts(contents.fields.get("kind", "fact")):
        written.status, written.ratified_by = "accepted", AUTO_RATIFIER


def _bind(
    change: Change,
    code: Code,
    written: Written,
    contents: Contents,
    resolutions: list[Resolution],
    old: Record | None,
) -> Binder:
    binder = Binder(change, code, written.id)
    written.anchors = [binder.anchor(resolution) for resolution in resolutions]
    labels = contents.labels
    if old:
        if not binder.entries:
            written.anchors += [
                binder.carry(anchor) for anchor in records.anchors_by_record([old.key])[old.key]
            ]
        inherited = Binding.objects.filter(record=old, tier=schema.TAG_TIER)
        labels = labels or list(inherited.values_list("entity__canonical_name", flat=True))
    for label in labels:
        binder.label(label)
    binder.finish()
    if not binder.entries and not contents.fields.get("supports"):
        written.notes.append("It has no anchor, so no agent is given it. Add one to tie it to code.")
    written.entities = list(binder.entities.values())
    return binder


def _drift_rule(code: Code, written: Written, typed: str, binder: Binder) -> str:
    """The rule with each anchor spelled as it is stored. One that cannot be read is kept, and means `any`."""
    if typed.lower() in ("", drift_rule.ANY, drift_rule.ALL):
        return drift_rule.ALL if typed.lower() == drift_rule.ALL else ""
    spelled = {str(bound.resolution.ref): str(bound.resolution.place) for bound in written.anchors}
    words = drift_rule.tokens(typed)[: limits.ANCHORS * 4]
    for position, word in enumerate(words):
        if drift_rule.is_anchor(word) and (bare := word.strip('"')[: limits.NAME_CHARACTERS]):
            own = [
                entry["written"]
                for entry in binder.entries
                if entry["written"].endswith((f"::{bare}", f".{bare}"))
            ]
            place = spelled.get(bare) or (
                own[0] if len(own) == 1 else str(refs.resolve(code, Ref.read(bare)).place)
            )
            words[position] = f'"{place}"'
    rule = " ".join(words)
    try:
        drift_rule.evaluate(rule, {entry["written"]: False for entry in binder.entries})
    except ValueError as error:
        written.notes.append(f"`drift_when` cannot be read ({error}), so a change to any anchor counts.")
        return typed
    return rule


def _file(change: Change, written: Written, contents: Contents, provenance: Json) -> Json:
    now = times.write(change.now)
    return contents.fields | {
        "id": written.id,
        "status": written.status,
        "valid_from": now,
        "valid_to": None,
        "supersedes": written.supersedes or None,
        "ratified_by": written.ratified_by or None,
        "ratified_at": now if written.ratified_by else None,
        "provenance": provenance,
    }
