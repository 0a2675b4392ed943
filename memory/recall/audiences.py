"""Which exports may hold a record or a domain."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from memory.errors import Conflict, InvalidInput, NotFound
from memory.models import Domain, Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall import records
from memory.recall.text import echo
from memory.store import encoding
from memory.store.encoding import Damaged, Json
from memory.store.events import AUDIENCES, EventType, Happening
from memory.store.layout import Folder
from memory.sync import derive, freshness, inbound

PRIVATE, TEAM, PUBLIC = AUDIENCES


class Reach(NamedTuple):
    audience: str = TEAM
    # The widest that an agent or a script may make it: what a person last chose.
    ceiling: str = PUBLIC

    def includes(self, audience: str) -> bool:
        """Whether an export for that audience holds the record."""
        return not is_wider(audience, self.audience)


def is_wider(one: str, other: str) -> bool:
    return AUDIENCES.index(one) > AUDIENCES.index(other)


def named(text: str) -> str:
    if (audience := text.strip().lower()) not in AUDIENCES:
        raise InvalidInput(f"`{echo(text)}` is not an audience.", fix=f"Use one of {', '.join(AUDIENCES)}.")
    return audience


def find(repository: Repository, name: str) -> Ratifiable:
    """A record or a domain by its id, or an open domain by its slug."""
    try:
        return records.get(repository, name)
    except NotFound:
        domains, wanted = list(Domain.objects.filter(repository=repository)), name.strip().casefold()
        found = [domain for domain in domains if domain.uid.casefold() == wanted]
        found = found or [domain for domain in domains if domain.slug == wanted and domain.is_open]
        if not found:
            if close := get_close_matches(wanted, AUDIENCES, 1):
                raise NotFound(
                    f"No record has the id {echo(name)}.", fix=f"Did you mean {close[0]}?"
                ) from None
            raise
    if found[1:]:
        ids = ", ".join(sorted(domain.uid for domain in found))
        raise InvalidInput(f"Several domains have the slug {wanted}.", fix=f"Name one of {ids}.")
    return found[0]


def listing(repository: Repository, names: Sequence[str] = (), audience: str = "") -> list[Json]:
    """The named records; else those of one audience; else those that are not `team`."""
    freshness.catch_up(repository, everything=True)
    found = reaches(repository)
    if names:
        rows = [(item.uid, item.title) for item in (find(repository, name) for name in names)]
    else:
        wanted = (audience,) if audience else (PRIVATE, PUBLIC)
        tables = (Record.objects.filter(repository=repository), Domain.objects.filter(repository=repository))
        titles = (row for table in tables for row in table.values_list("uid", "title"))
        rows = sorted(row for row in titles if found[row[0]].audience in wanted)
    return [{"id": uid, "audience": found[uid].audience, "title": title} for uid, title in rows]


def reaches(repository: Repository) -> dict[str, Reach]:
    """By id, for every record and domain, and for those of which only an audience event is left."""
    supersedes: dict[str, str] = {}
    for rows in (Record.objects.filter(repository=repository), Domain.objects.filter(repository=repository)):
        supersedes.update(rows.values_list("uid", "supersedes"))
    chosen = Event.objects.filter(repository=repository, type=EventType.AUDIENCE)
    return settle(supersedes, derive.events_of(repository, set(chosen.values_list("record_id", flat=True))))


def settle(supersedes: Mapping[str, str], events: Mapping[str, Sequence[Happening]]) -> dict[str, Reach]:
    """A successor mostly repeats its predecessor, so it inherits `private`. It never inherits `public`."""
    settled: dict[str, Reach] = {}
    for uid in (*supersedes, *events):
        line: dict[str, None] = {}
        while uid and uid not in settled and uid not in line:
            line[uid] = None
            uid = supersedes.get(uid, "")
        reach = settled.get(uid, Reach())
        for member in reversed(line):
            inherited = reach if reach.audience == PRIVATE else Reach()
            reach = settled[member] = _after(inherited, events.get(member, ()))
    return settled


def _after(reach: Reach, events: Iterable[Happening]) -> Reach:
    for event in events:
        if event.type == EventType.AUDIENCE:
            audience = event.details["audience"]
            if event.by_person:
                reach = Reach(audience, audience)
            # An agent's wider choice can still arrive, from a branch that did not know the person's.
            elif not is_wider(audience, reach.ceiling):
                reach = Reach(audience, reach.ceiling)
    return reach


def withheld_from(repository: Repository, audience: str, found: Mapping[str, Reach]) -> set[str]:
    """The ids that an export for this audience leaves out. Refuses if a damaged event may hide one."""
    if audience != PRIVATE:
        for path, cause in sorted(inbound.damaged_files(repository)):
            if path.startswith(f"{Folder.EVENTS}/") and _may_set_audience(repository, path):
                raise Conflict(
                    f"{path} may make a record private, and cannot be read: {cause}.",
                    fix="Repair it or restore it from git; or export with --audience private.",
                )
    return {uid for uid, reach in found.items() if not reach.includes(audience)}


def _may_set_audience(repository: Repository, path: str) -> bool:
    try:
        text = encoding.read_bytes(repository.store_path / path).replace(b"\0", b"").lower()
    except Damaged:
        return True
    return b"audience" in text or b'"type"' not in text
