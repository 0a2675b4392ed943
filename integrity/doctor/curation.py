"""Findings that need a curator and are no check's: records that reach nobody, or whose state is odd."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils import timezone

from integrity.checks import CannotTell, Finding
from integrity.checks.evidence.records import require_whole_checkout
from memory.git.history import shallow_commits
from memory.graph.places import LOST, State
from memory.models import Anchor, Binding, Entity, Record, Repository, StoreProblem
from memory.recall import records
from memory.recall.text import one_line
from memory.recall.usage import ASKING, Counts
from memory.store import usage
from memory.store.layout import RECORD_FOLDERS, Folder, Key
from memory.store.secrets import redacted
from memory.store.standing import OPEN, Trust
from memory.sync.tables import among

# Fewer questions than this about a record's files say nothing of whether it can surface.
ENOUGH_QUESTIONS = 20


def _finding(repository: Repository, code: str, key: Key, type_name: str, detail: str) -> Finding:
    path = f"{repository.store_prefix or repository.store}/{key.path}"
    return Finding(code, path, one_line(redacted(detail)), key.id, type_name)


def _about(repository: Repository, code: str, rows: Any, detail: str) -> Iterator[Finding]:
    for uid, type_name in rows.order_by("key").values_list("uid", "type"):
        yield _finding(repository, code, Key(RECORD_FOLDERS[type_name], uid), type_name, detail.format(uid))


def dangling_records(repository: Repository) -> Iterator[Finding]:
    """A record whose anchors were detached keeps its bindings: that was someone's choice."""
    unbound = records.rows(repository).open().filter(~Exists(Binding.objects.filter(record=OuterRef("pk"))))
    supported = Record.objects.open().filter(evidence__fact=OuterRef("pk"))
    detail = "it has no anchor, so no agent is given it; `sidegraph anchor {} --add PATH` ties it to code"
    return _about(repository, "dangling-record", unbound.filter(~Exists(supported)), detail)


def lost_bindings(repository: Repository) -> Iterator[Finding]:
    require_whole_checkout(repository)
    lost = Anchor.objects.filter(repository=repository, state__in=[state.value for state in LOST])
    still_open = Record.objects.open().filter(pk=OuterRef("record_id"))
    rows = lost.filter(Exists(still_open)).order_by("record_id", "written")
    for uid, written, state in rows.values_list("record__uid", "written", "state"):
        code, what = (
            ("orphaned-binding", "cannot be found")
            if state == State.ORPHANED
            else ("degraded-binding", "could be any of several places")
        )
        detail = f"the anchor {written} {what}; `sidegraph anchor {uid}` can move or detach it"
        yield _finding(repository, code, Key(Folder.BINDINGS, uid), "bindings", detail)


def unreferenced_entities(repository: Repository) -> Iterator[Finding]:
    """Twins from two branches are one entity, so a binding to either counts for both."""
    if StoreProblem.objects.filter(repository=repository, subject__startswith=Folder.BINDINGS).exists():
        raise CannotTell("A bindings file cannot be read.")
    entities = Entity.objects.filter(repository=repository, kind="concrete")
    bound = Exists(Binding.objects.filter(entity=OuterRef("pk")))
    unbound = list(entities.filter(~bound).order_by("key"))
    identities = entities.filter(bound).values_list("identity", flat=True)
    in_use = set(among(identities, "identity", {entity.identity for entity in unbound}))
    for entity in unbound:
        if entity.identity not in in_use:
            key, detail = Key(Folder.ENTITIES, entity.uid), f"no record is bound to {entity.canonical_name}"
            yield _finding(repository, "unreferenced-entity", key, "entity", detail)


def expired_decisions(repository: Repository) -> Iterator[Finding]:
    """An end date alone is how a fact is retired, so facts are left out."""
    rows = records.rows(repository).filter(
        type="decision", status__in=OPEN, contested=False, valid_to__lte=timezone.now()
    )
    detail = "its `valid_to` has passed, so it is not served, but its status is open; supersede {}"
    return _about(repository, "expired-open-validity", rows, detail)


def unratified_accepts(repository: Repository) -> Iterator[Finding]:
    rows = records.rows(repository).in_force().filter(file_status="accepted", ratified_at=None)
    rows = rows.filter(provenance__source="agent").exclude(trust=Trust.REVIEWED.value)
    detail = (
        "an agent proposed it, and it is accepted with no ratifier; `sidegraph ratify --accept {}` reviews it"
    )
    return _about(repository, "unratified-accept", rows, detail)


def never_surfaced(repository: Repository) -> Iterator[Finding]:
    if not usage.is_on():
        raise CannotTell("Usage counts are off (SIDEGRAPH_TELEMETRY).")
    counts = Counts(repository)
    if not counts.retained_days():
        raise CannotTell("Nothing has been counted in this checkout yet.")
    asked = defaultdict(list)
    for path, day, count in counts.files_by_day(ASKING):
        asked[path].append((day, count))
    delivered = counts.deliveries_by_record()
    in_force = Record.objects.in_force().filter(pk=OuterRef("record_id"), type="decision")
    anchors = Anchor.objects.filter(Exists(in_force), repository=repository)
    rows = anchors.values_list("record__uid", "record__valid_from", "path").distinct()
    questions: dict[str, int] = defaultdict(int)
    for uid, since, path in among(rows, "path", asked):
        if uid not in delivered:
            questions[uid] += sum(count for day, count in asked[path] if day > since.date())
    for uid, count in sorted(questions.items()):
        if count >= ENOUGH_QUESTIONS:
            detail = f"its files were asked about {count:,} times, and it was in no answer; check its anchors"
            yield _finding(repository, "never-surfaced", Key(Folder.DECISIONS, uid), "decision", detail)


def missing_history(repository: Repository) -> list[Finding]:
    """It finds nothing: it only says why some answers are unknown."""
    if shallow_commits(repository.root_path):
        raise CannotTell(
            "This clone is shallow, so how code moved or changed before its first commit may be unknown.",
            fix="Run `git fetch --unshallow`.",
        )
    return []
