"""What waits for a verdict."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from memory.graph.places import Place
from memory.models import Anchor, Domain, Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall import conflicts, records
from memory.recall.text import counted, one_line
from memory.store import times
from memory.sync import freshness

_CUT_NOTE_ROOM = 100


@dataclass
class Queue:
    """Each list is oldest first."""

    records: list[Record]
    domains: list[Domain]
    requests: list[Event]  # Agents' requests to change records that a person reviewed.
    contested: list[Ratifiable] = field(default_factory=list)
    due: list[Record] = field(default_factory=list)  # Their day to be looked at again has come.

    @property
    def ids(self) -> list[str]:
        """What can be accepted all at once. A contest needs a choice."""
        return [item.uid for items in (self.records, self.domains, self.requests) for item in items]


def waiting(repository: Repository) -> Queue:
    freshness.fresh(repository, everything=True)
    proposed = Q(repository=repository, status="proposed", contested=False)
    return Queue(
        list(Record.objects.filter(proposed).order_by("type", "valid_from", "key")),
        list(Domain.objects.filter(proposed).order_by("key")),
        list(Event.objects.filter(repository=repository, awaiting=True).order_by("key")),
        conflicts.contested(repository),
        list(due(repository).filter(contested=False)),
    )


def due(repository: Repository) -> Any:
    """The mirror is taken as it is."""
    rows = records.rows(repository).filter(look_again__isnull=False, look_again__lte=times.now().date())
    return rows.in_force().order_by("look_again", "key")


def as_text(repository: Repository, budget_chars: int | None = None) -> str:
    """Each item whole, since a verdict must not rest on part of a text."""
    queue = waiting(repository)
    anchors = records.anchors_by_record(item.key for item in (*queue.records, *queue.contested, *queue.due))
    items = [
        *(("Contested:", _contested(item, anchors[item.key])) for item in queue.contested),
        *(
            (f"{record.type.capitalize()}s:", _record(record, anchors[record.key]))
            for record in queue.records
        ),
        *(("Domains:", _domain(domain)) for domain in queue.domains),
        *(("Requests:", _request(request)) for request in queue.requests),
        *(("Due to be looked at again:", _record(record, anchors[record.key])) for record in queue.due),
    ]
    parts: list[str] = []
    last_heading, size, cut = "", _CUT_NOTE_ROOM, 0
    for heading, text in items:
        part = text if heading == last_heading else f"{heading}\n{text}"
        if budget_chars is not None and size + len(part) > budget_chars:
            cut += 1
            continue
        parts.append(part)
        last_heading, size = heading, size + len(part) + 2
    if cut:
        parts.append(f"{counted(cut, 'more item')} did not fit. Raise budget_chars to see all.")
    return "\n\n".join(parts) or "Nothing is waiting for a verdict."


def _item(uid: str, label: str, title: str, details: dict[str, str]) -> str:
    return "\n".join((f"{uid}  [{one_line(label)}] {one_line(title)}", *_lines(details)))


def _lines(details: dict[str, str]) -> list[str]:
    return [f"  {name + ':':<14}{one_line(value)}" for name, value in details.items() if value]


def _contested(item: Any, anchors: list[Anchor]) -> str:
    rivals = conflicts.rivals_of(item)
    details = {"contested": conflicts.cause_of(item, rivals), "to settle": conflicts.remedy_for(item, rivals)}
    return "\n".join(
        (_domain(item) if isinstance(item, Domain) else _record(item, anchors), *_lines(details))
    )


def _record(record: Record, anchors: list[Anchor]) -> str:
    places = (str(anchor) if anchor.is_found else f"{anchor} ({anchor.state})" for anchor in anchors)
    details = {
        "choice": record.choice,
        "context": record.context,
        "rejected": record.rejected,
        "consequences": record.consequences,
        "source": record.source if record.type == "fact" else "",
        "supports": ", ".join(record.supports),
        "supersedes": record.supersedes,
        "anchors": ", ".join(places),
        "author": record.author,
        "look again": str(record.look_again or ""),
    }
    return _item(record.uid, record.kind or "fact", record.title, details)


def _domain(domain: Domain) -> str:
    details = {
        "summary": domain.summary,
        "paths": ", ".join(domain.path_prefixes),
        "anchors": ", ".join(str(Place(seed["file_path"], seed["name"])) for seed in domain.seed_anchors),
        "supersedes": domain.supersedes,
        "author": domain.author,
    }
    return _item(domain.uid, "domain", f"{domain.slug}: {domain.title}", details)


def _request(request: Event) -> str:
    details = {
        "reason": request.reason,
        "from": ", ".join(key["written"] for key in request.details.get("detached", ())),
        "to": ", ".join(entry["written"] for entry in request.details.get("anchors", ())),
        "author": request.by,
    }
    return _item(request.uid, request.details.get("action", ""), f"record {request.record_id}", details)
