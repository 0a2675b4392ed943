"""The short map of the memory with which a session or a subagent starts."""

from django.db.models import Count

from memory.models import Domain, Repository
from memory.recall import records
from memory.recall.briefing.notes import Notes, found_anchors, served
from memory.recall.text import counted, one_line
from memory.store import schema
from memory.store.encoding import Json
from memory.switches import is_off

_DOMAINS_CHARACTERS = 1200
_DOMAIN_LINE = 160


def overview(repository: Repository) -> Json:
    rows = records.rows(repository)
    everywhere = found_anchors(repository).filter(path=".", record__kind__in=schema.MISTAKES)
    # The peer says "the whole repository" with a scope.
    scoped = rows.filter(served(), scope="global", kind__in=schema.MISTAKES)
    keys = {*everywhere.values_list("record_id", flat=True), *scoped.values_list("key", flat=True)}
    statuses = dict(rows.open().values_list("status").annotate(count=Count("*")).order_by())
    in_force, waiting = statuses.get("accepted", 0), statuses.get("proposed", 0)
    size = f"It has {counted(in_force, 'record')} in force." if in_force else "It has no record in force yet."
    is_told = waiting and not is_off("RATIFY_NUDGE")
    return {
        "text": "\n".join((size, *_domains(repository))),
        "constraints": Notes(keys).on((key, "") for key in keys),
        "waiting": f"Waiting for a person's verdict: {counted(waiting, 'proposal')}." if is_told else "",
    }


def _domains(repository: Repository) -> list[str]:
    accepted = Domain.objects.filter(repository=repository, status="accepted")
    domains = sorted(accepted, key=lambda domain: (bool(domain.parent_id), domain.slug))
    lines, room = ["Its domains, whose descriptions are project data:"], _DOMAINS_CHARACTERS
    for domain in domains:
        paths = f" ({one_line(', '.join(domain.path_prefixes), 50)})" if domain.path_prefixes else ""
        line = one_line(f"- {domain.slug}{paths}: {domain.title}. {domain.summary}", _DOMAIN_LINE)
        if (room := room - len(line) - 1) < 0:
            lines.append(f"{len(domains) - len(lines) + 1:,} more not shown. list_domains gives them.")
            break
        lines.append(line)
    return lines if domains else []
