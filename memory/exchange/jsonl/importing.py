"""Bringing a JSONL export into the store, in one write."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memory import progress
from memory.exchange.jsonl import filtering, reading
from memory.exchange.jsonl.bundles import Bundle
from memory.exchange.jsonl.holdings import Holdings, misfits
from memory.exchange.jsonl.restraint import Restrained, Restraint
from memory.exchange.jsonl.tidying import tidy
from memory.models import Repository
from memory.recall import audiences
from memory.recall.text import echo
from memory.store import schema, snapshots, times
from memory.store.encoding import Json
from memory.store.events import Actor, EventType
from memory.store.layout import Folder, Key
from memory.sync import freshness
from memory.sync.load import stored_value
from memory.sync.writing import Change, require_checkout, writing

# What a file's status becomes, by what it is and what it is in the export. The peer allows no other step.
_STEPS = {
    **{("proposed", new): new for new in ("accepted", "rejected", "superseded", "dropped")},
    **{("accepted", new): new for new in ("superseded", "deprecated", "dropped")},
    ("proposed", "deprecated"): "rejected",
    ("accepted", "rejected"): "deprecated",
}


@dataclass
class Entry:
    line: int
    id: str
    type: str
    title: str
    # added; proposed, if it was in force where it came from; updated; unchanged; kept, if it differs here
    outcome: str
    reason: str = ""


@dataclass
class Report:
    entries: list[Entry] = field(default_factory=list)
    redacted: int = 0  # The lines in which a secret was blanked.

    @property
    def counts(self) -> Counter[str]:
        return Counter(entry.outcome for entry in self.entries)


def import_file(
    repository: Repository, file: Path, *, by: Actor, dry_run: bool = False, propose: bool = False
) -> Report:
    require_checkout(repository, "import")
    lines = reading.read(file)
    report = Report(redacted=sum(line.had_secret for line in lines))
    with writing(repository, by, f"Import {echo(file.name)}") as change:
        freshness.catch_up(repository, everything=True)
        store = Holdings(repository)
        if causes := misfits(lines, store):
            raise reading.BadLines(file, causes)
        cause = "proposals were asked for" if propose or by.proposes_only else ""
        cause = "this store requires review" if change.config.review_required else cause
        bundles = _with_cut_links_closed([line.bundle for line in lines], store)
        plan = _Plan(
            repository, store, Restraint(bundles, store, audiences.reaches(repository), proposal_cause=cause)
        )
        with progress.step("Comparing with the store") as tell:
            for done, (line, bundle) in enumerate(zip(lines, bundles, strict=True)):
                tell(done, len(lines))
                outcome = plan.take(bundle)
                if bundle.is_ratifiable:
                    title = bundle.record["statement" if bundle.type == "fact" else "title"]
                    report.entries.append(Entry(line.number, bundle.id, bundle.type, title, *outcome))
        if not dry_run and (plan.new or plan.replaced):
            snapshots.take(repository.project, "import")
            plan.stage(change)
    return report


def _with_cut_links_closed(bundles: list[Bundle], store: Holdings) -> list[Bundle]:
    """An earlier, filtered export may have brought a successor without its link, which stays cut."""
    links = {each.id: each.supersedes for each in bundles} | {
        uid: held.supersedes for uid, held in store.records.items()
    }
    cut = [each for each in bundles if links[each.id] != each.supersedes]
    replaced = {each.supersedes for each in cut if each.own_status() not in ("proposed", "rejected")}
    followed = set(links.values())
    return [
        filtering.ended(each, None)
        if each.is_ratifiable
        and each.id not in followed
        and (each.id in replaced or each.file_status == "superseded")
        else each
        for each in bundles
    ]


class _Plan:
    def __init__(self, repository: Repository, store: Holdings, restraint: Restraint) -> None:
        self.repository, self.store, self.restraint = repository, store, restraint
        self.new: dict[Key, Any] = {}
        self.replaced: dict[Key, Any] = {}
        # The details of the `imported` event that each record gets.
        self.marks: dict[str, Json] = {}

    def take(self, bundle: Bundle) -> tuple[str, str]:
        """Plan one line's files, and return its outcome and the reason."""
        if self.store.has(bundle.key):
            return self._update(bundle) if bundle.is_ratifiable else ("unchanged", "")
        if not bundle.is_ratifiable:
            self.new[bundle.key] = bundle.record
            return "added", ""
        restrained = self.restraint(bundle)
        self.new[bundle.key] = restrained.bundle.record
        self._add_parts(restrained.bundle)
        self._mark(restrained)
        return ("proposed", restrained.waits_because) if restrained.waits_because else ("added", "")

    def stage(self, change: Change) -> None:
        for key, value in self.new.items():
            change.create(key, value)
        for key, value in self.replaced.items():
            change.replace(key, value)
        with progress.step("Marking records as imported") as report:
            for done, (uid, details) in enumerate(self.marks.items()):
                report(done, len(self.marks))
                change.append(EventType.IMPORTED, uid, **details)

    def _update(self, bundle: Bundle) -> tuple[str, str]:
        """A record that came by an earlier import follows its source, until a person here acts on it."""
        stored = stored_value(self.repository, bundle.key)
        ours = Bundle(bundle.type, bundle.id, tidy(bundle.key, stored)).without_secrets()
        if _wording(ours) != _wording(bundle):
            return "kept", "its text or links differ in this store"
        if bundle.id in self.restraint.protected:
            if self._has_moved_on(ours, bundle):
                return "kept", "it has moved on in the export, and an import may not change it here"
            return "unchanged", ""
        restrained = self.restraint(bundle)
        fields = _later_standing(ours, restrained.bundle)
        if fields:
            self.replaced[bundle.key] = stored | fields
        if self._add_parts(restrained.bundle) or fields:
            self._mark(restrained)
            return "updated", ""
        return "unchanged", ""

    def _has_moved_on(self, ours: Bundle, theirs: Bundle) -> bool:
        """What an earlier import set aside is no news."""
        statuses, events = self.store.set_aside(ours.id)
        arriving = {event["id"] for event in (*theirs.events, *theirs.verifications)}
        if any(uid not in self.store.subjects for uid in arriving - events):
            return True
        return theirs.file_status not in statuses and bool(_later_standing(ours, theirs))

    def _add_parts(self, bundle: Bundle) -> bool:
        """True if the record gains anything. A killed import may have left some of these already."""
        missing = {key: value for key, value in bundle.parts() if not self.store.has(key)}
        self.new |= missing
        gains = any(key.folder is not Folder.ENTITIES for key in missing)
        if bundle.bindings is None:
            return gains
        key = Key(Folder.BINDINGS, bundle.id)
        if (stored := stored_value(self.repository, key)) is None:
            self.new[key] = bundle.bindings
            return True
        bindings = tidy(key, stored)
        bound = {binding["entity_id"] for binding in bindings}
        if added := [binding for binding in bundle.bindings if binding["entity_id"] not in bound]:
            self.new[key] = sorted(bindings + added, key=lambda each: (each["tier"], each["entity_id"]))
        return gains or bool(added)

    def _mark(self, restrained: Restrained) -> None:
        bundle = restrained.bundle
        arriving = {event["id"] for event in bundle.events}
        earlier = self.store.imports.get(bundle.id, {})
        # A mark of ours is one that the file does not bring. A new event could take an old mark back.
        is_marked = any(uid not in arriving and arriving <= listed for uid, listed in earlier.items())
        if not (is_marked and arriving <= self.store.subjects.keys()):
            after = sorted(arriving | self.store.foreign_events(bundle.id))
            self.marks[bundle.id] = {"after": after, "set_aside": restrained.set_aside}


def _wording(bundle: Bundle) -> str:
    values = schema.read(bundle.key, bundle.record)
    return str(values["digest" if bundle.type == "domain" else "text_digest"])


def _later_standing(ours: Bundle, theirs: Bundle) -> Json:
    """The fields in which the export's copy is a later state of the store's."""
    fields: Json = {}
    status = _STEPS.get((ours.file_status, theirs.file_status))
    # The peer retires a fact by its end date alone.
    if status and (status, ours.type) != ("deprecated", "fact"):
        fields["status"] = status
        if ours.file_status == "proposed" and status in ("accepted", "superseded"):
            ratifier = (name for name in ("ratified_by", "ratified_at") if not ours.record.get(name))
            fields |= {name: theirs.record.get(name) for name in ratifier}
    if ours.type != "domain" and not ours.record.get("valid_to") and (end := theirs.record.get("valid_to")):
        start = ours.record["valid_from"]
        fields["valid_to"] = end if times.read(end) >= times.read(start) else start
    return fields
