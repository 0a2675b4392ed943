"""Importing decision documents: read them, plan, and write all of it or none."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from memory import progress, system
from memory.actions import deriving
from memory.actions.contents import contents_of
from memory.actions.drafts import DecisionDraft, Scrubber
from memory.actions.provenance import observed
from memory.errors import InvalidInput
from memory.exchange.documents import entries as preparing
from memory.exchange.documents import finding, profiles
from memory.exchange.documents.anchoring import Anchoring
from memory.exchange.documents.document import Skipped
from memory.exchange.documents.earlier import Earlier
from memory.exchange.documents.entries import Entry, Settings
from memory.exchange.documents.planning import Plan
from memory.exchange.report import Outcome, Report, Row
from memory.models import Repository
from memory.recall.text import counted, some_of
from memory.store import config, digests
from memory.store.encoding import storable
from memory.store.events import Actor
from memory.store.standing import OPEN
from memory.sync import anchors, freshness
from memory.sync.code import Code
from memory.sync.writing import Change, writing


def import_documents(
    repository: Repository,
    paths: Sequence[str],
    *,
    by: Actor,
    profile: profiles.Profile = profiles.PROFILES[profiles.DEFAULT],
    settings: Settings | None = None,
) -> Report:
    """`paths` are files, from the root. A dry run gives the same rows."""
    settings = settings or Settings()
    # A bad flag is refused once, and not blamed on each document.
    contents_of(
        DecisionDraft(title=".", context="", choice=".", kind=settings.kind or "adr", tags=settings.tags),
        Scrubber(),
    )
    report = Report(dry_run=settings.dry_run)
    if config.load(repository.store_path).review_required or by.proposes_only:
        settings = replace(settings, propose=True)
        report.notes.append("Review is required here, so an accepted document is only proposed.")
    entries = _read(repository, paths, profile, settings, report)
    freshness.catch_up(repository, everything=True)
    code = anchors.listed(
        repository, everything=True, paths=[e.path for e in entries if not e.document.is_outside]
    )
    if settings.dry_run:
        with system.locked(repository.store_path):
            plan, earlier = _plan(code, entries, settings)
    else:
        retry_key = digests.of(
            [part for entry in entries for part in (entry.path, entry.digest, entry.status)]
        )
        with writing(
            repository, by, f"Import {counted(len(entries), 'document')}", retry_key=retry_key
        ) as change:
            plan, earlier = _plan(code, entries, settings)
            _write(change, code, plan, entries)
    report.rows = sorted([*report.rows, *(_row(each, plan) for each in entries)], key=lambda row: row.source)
    report.notes += _notes(entries, earlier)
    return report


def _read(
    repository: Repository,
    paths: Sequence[str],
    profile: profiles.Profile,
    settings: Settings,
    report: Report,
) -> list[Entry]:
    entries = []
    with progress.step("Reading documents") as tell:
        for done, path in enumerate(paths):
            tell(done, len(paths))
            try:
                if profile.globs and not (settings.any_doc or profile.covers(path)):
                    raise Skipped(f"it is not where {profile.name} keeps its documents; add --any-doc")
                entries.append(
                    preparing.entry_of(finding.load(repository.root_path, path, profile), settings)
                )
            except (Skipped, InvalidInput) as cause:
                reason = str(cause).rstrip(".")
                report.rows.append(
                    Row(storable(path), Outcome.SKIPPED, reason=f"{reason[0].upper()}{reason[1:]}.")
                )
    return entries


def _plan(code: Code, entries: list[Entry], settings: Settings) -> tuple[Plan, Earlier]:
    repository = code.repository
    earlier = Earlier(repository)
    preparing.pair(entries, earlier, repository.root_path)
    preparing.settle_dates(entries, repository.root_path)
    plan = Plan(repository, entries, earlier, settings)
    if pending := [(entry.document, entry.new) for entry in entries if entry.new]:
        anchoring = Anchoring(
            code, [document for document, _ in pending], observed(repository).get("remote", "")
        )
        with progress.step("Finding the code that they name") as tell:
            for done, (document, new) in enumerate(pending):
                tell(done, len(pending))
                new.anchors = anchoring.anchors_of(document)
    return plan, earlier


def _write(change: Change, code: Code, plan: Plan, entries: list[Entry]) -> None:
    git = observed(change.repository) if plan.new else {}
    # The list of uncommitted files would be repeated in each event, and says nothing about a document.
    git = {name: value for name, value in git.items() if name not in ("dirty_files", "diffstat")}
    with progress.step("Preparing records") as tell:
        for done, new in enumerate(plan.new.values()):
            tell(done, len(plan.new))
            deriving.derive(change, code, new, git, is_named_by_successor=plan.is_named_by_successor(new.id))
    for uid, ending in plan.endings.items():
        deriving.end(change, ending, is_named_by_successor=plan.is_named_by_successor(uid))
    for head in (entry.earlier.head for entry in entries if entry.earlier and entry.status not in OPEN):
        if head.uid not in plan.endings:
            deriving.finish(change, head, is_named_by_successor=plan.is_named_by_successor(head.uid))


def _row(entry: Entry, plan: Plan) -> Row:
    row = Row(entry.path, Outcome.UNCHANGED, entry.contents.title, reason=" ".join(entry.document.notes))
    if entry.is_left:
        row.outcome, row.reason = Outcome.SKIPPED, "It is past --limit; import again to go on."
    elif new := entry.new:
        row.outcome = Outcome.UPDATED if entry.earlier else Outcome.NEW
        row.id, row.status, row.date = new.id, new.status, str(new.valid_from.date())
        row.anchors = [str(anchor.place) for anchor in new.anchors]
        if not new.anchors:
            row.reason = f"{row.reason} It has no anchor, so no agent is given it.".strip()
    elif entry.earlier:
        record = entry.earlier.head
        row.outcome = Outcome.UPDATED if entry.is_changed else Outcome.UNCHANGED
        row.id, row.status, row.date = record.uid, record.status, str(record.valid_from.date())
        if (ending := plan.endings.get(record.uid)) and not ending.is_request:
            row.status = "deprecated" if ending.status == "rejected" else ending.status
    return row


def _notes(entries: list[Entry], earlier: Earlier) -> Iterable[str]:
    if proposals := sum(bool(entry.new and entry.new.status == "proposed") for entry in entries):
        yield f"Waiting for a verdict: {counted(proposals, 'proposal')}. See `sidegraph ratify`."
    folders = {entry.path.rpartition("/")[0] for entry in entries}
    paired = (entry.earlier.path for entry in entries if entry.earlier)
    gone = [
        f"{each.record.uid} ({each.path})"
        for each in earlier.without_document(paired)
        if each.record.is_open and each.path.rpartition("/")[0] in folders
    ]
    if gone:
        yield f"Their documents are gone, but these stay until they are retired: {some_of(gone, 10)}."
