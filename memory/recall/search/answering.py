"""A search from its query to its answer: what is served, in what order, and what the answer leaves out."""

from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memory import limits
from memory.errors import InvalidInput, SidegraphError
from memory.models import Record, Repository
from memory.recall import conflicts, gaps, records
from memory.recall import workspace as workspaces
from memory.recall.past import Moment, as_of, moment_of
from memory.recall.search import candidates, ranking, symbols
from memory.recall.search.filters import ANY_STATUS, Filters, Scope
from memory.recall.window import Gap, Window
from memory.store import config, times
from memory.store.encoding import Json
from memory.store.standing import OPEN, TRUST_WEIGHTS, Trust
from memory.switches import setting
from memory.sync import freshness

NOTHING = "Nothing relevant."
_MOST_SYMBOLS = 500


class Hit(NamedTuple):
    score: float
    key: str
    repository: Repository
    source: str  # The workspace's name for its repository; empty for this one.


@dataclass
class _Gathered:
    hits: list[Hit] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    is_cut: bool = False
    used_meaning: bool = False


def search(
    repository: Repository,
    query: str,
    filters: Filters = Filters(),  # noqa: B008
    window: Window = Window(10),  # noqa: B008
    *,
    at: str = "",
    workspace: bool = False,
    visible: Any = None,
    by_meaning: bool = True,
) -> Json:
    """Record objects with a `score`, best first, and symbols. `visible` is as in `workspace.members`."""
    _check(query)
    moment = moment_of(repository, at) if at.strip() else None
    overruled = None if moment else _asking_the_team(repository)
    code, gathered = freshness.fresh(repository), _Gathered()
    scope = Scope(code, filters)
    own = _gather(gathered, scope, query, moment, "", by_meaning=by_meaning)
    # A record edited in place is noticed only when its file is looked at.
    best = window.of(sorted(gathered.hits, key=_order))
    if freshness.catch_up(repository, records=[hit.key.partition(".")[2] for hit in best]):
        code, gathered = freshness.fresh(repository), _Gathered()
        own = _gather(gathered, scope, query, moment, "", by_meaning=by_meaning)
    members = workspaces.members(repository, visible) if workspace else []
    for member in members:
        try:
            if member.repository:
                other = Scope(freshness.fresh(member.repository, everything=True), filters)
                _gather(gathered, other, query, _there(moment), member.name, by_meaning=by_meaning)
        except SidegraphError as error:
            member.problem = str(error)
    hits = sorted(gathered.hits, key=_order)
    page = window.of(hits)
    answer: Json = {
        "results": _objects(page, moment, trusted_only=set(filters.trust) == {Trust.REVIEWED}),
        "completeness": _completeness(gathered, members, len(page), window),
        "ranking": "text and meaning" if gathered.used_meaning else "text",
        "left_out": dict(gathered.left_out),
    }
    if filters.wants_symbols and not moment:
        answer["symbols"], answer["symbols_completeness"] = symbols.find(
            code, own.index, query, scope, window.limit or _MOST_SYMBOLS
        )
    if moment:
        answer["at"] = moment.as_json()
    if workspace:
        answer["workspace"] = [member.as_json() for member in members]
    notes = _notes(gathered, is_alone=workspace and not members)
    return answer | {"notes": [*(overruled(answer["results"]) if overruled else ()), *notes]}


def _asking_the_team(repository: Repository) -> Callable[[list[Json]], list[str]] | None:
    """With no site named, nothing of this is even imported."""
    if repository.is_hosted or not setting("URL"):
        return None
    from memory.recall.search.team import Verdicts

    return Verdicts(repository).on


def _check(query: str) -> None:
    if not query.strip():
        raise InvalidInput("The query is empty.", fix="Give some words, or a question.")
    if len(query) > limits.QUERY_CHARACTERS:
        limit = f"{limits.QUERY_CHARACTERS:,} characters"
        raise InvalidInput(f"The query is longer than the limit of {limit}.", fix="Shorten it.")


def _order(hit: Hit) -> tuple[object, ...]:
    """Among equals the newest comes first, and ids begin with their time."""
    return -hit.score, hit.source, [-ord(letter) for letter in hit.key]


def _there(moment: Moment | None) -> Moment | None:
    """Another repository does not have this one's commits."""
    return moment and moment._replace(commit="")


def _gather(
    gathered: _Gathered, scope: Scope, query: str, moment: Moment | None, source: str, *, by_meaning: bool
) -> ranking.Ranking:
    repository, filters = scope.repository, scope.filters
    rows = scope.rows(by_standing=not (moment or source))
    ranked = ranking.rank(repository, query, rows, by_meaning=by_meaning)
    gathered.is_cut |= ranked.is_cut
    gathered.used_meaning |= ranked.used_meaning
    gathered.notes += ranked.notes
    where = f"In {source}: " if source else ""
    gathered.gaps += [(where + reason, remedy) for reason, remedy in gaps.in_store(repository)]
    found = ranking.standing_rows(ranked)
    if moment:
        with as_of(repository, moment) as past:
            found = past.records(found)
            gathered.notes += [] if source else [past.note]
    relevance = dict(ranked.found)
    served: list[Record] = []
    ended: list[Record] = []
    for record in found:
        record.trust = Trust.EXTERNAL if source else record.trust
        if not filters.trust or record.trust in filters.trust:
            (served if _has_status(record, filters, moment) else ended).append(record)
    gathered.hits += [
        Hit(round(relevance[record.key] * TRUST_WEIGHTS[record.trust], 4), record.key, repository, source)
        for record in served
    ]
    if not filters.status:
        gathered.left_out.update(
            "expired" if record.status == "accepted" else record.status for record in ended
        )
    return ranked


def _has_status(record: Record, filters: Filters, moment: Moment | None) -> bool:
    if filters.status:
        return ANY_STATUS in filters.status or record.status in filters.status
    is_current = (
        record.contested or not record.valid_to or record.valid_to > (moment.time if moment else times.now())
    )
    return is_current and record.status in (OPEN if config.serves_proposals() else ("accepted",))


def _objects(page: list[Hit], moment: Moment | None, *, trusted_only: bool) -> list[Json]:
    """A contested record carries its rivals, so that no page shows one side alone."""
    loaded, objects = Record.objects.in_bulk([hit.key for hit in page]), {}
    for repository, source in dict.fromkeys((hit.repository, hit.source) for hit in page):
        own = [loaded[hit.key] for hit in page if hit.repository == repository and hit.key in loaded]
        then = _there(moment) if source else moment
        with as_of(repository, then) if then else nullcontext() as past:
            own = past.records(own) if past else own
        marks = {"repository": source, "trust": Trust.EXTERNAL.value} if source else {}
        for record, made in zip(own, records.record_objects(own), strict=True):
            objects[record.key] = made | marks
            if record.contested and not past:
                rivals = [rival for rival in conflicts.rivals_of(record) if isinstance(rival, Record)]
                shown = [rival for rival in rivals if rival.trust == Trust.REVIEWED or not trusted_only]
                objects[record.key] |= {
                    "contest": conflicts.cause_of(record, rivals, trusted_only=trusted_only),
                    "contested_by": [rival | marks for rival in records.record_objects(shown)],
                }
    return [objects[hit.key] | {"score": hit.score} for hit in page if hit.key in objects]


def _completeness(
    gathered: _Gathered, members: list[workspaces.Member], returned: int, window: Window
) -> Json:
    remedy = "Put that right, or take it out of [workspace]."
    missed = [(f"{each.name} was not searched: {each.problem}", remedy) for each in members if each.problem]
    missed += gathered.gaps
    if gathered.is_cut:
        cause = f"Over {candidates.MOST} records have some of these words, and only so many were ranked."
        missed.append((cause, "Rarer words or a filter reach the others."))
    return window.completeness(returned, len(gathered.hits), missed, is_all_counted=not missed)


def _notes(gathered: _Gathered, *, is_alone: bool) -> list[str]:
    notes = [] if gathered.hits else [NOTHING]
    if gathered.left_out:
        counts = ", ".join(f"{count:,} {status}" for status, count in sorted(gathered.left_out.items()))
        notes.append(f"Also relevant, but not in force: {counts}. The status `any` shows them.")
    return list(dict.fromkeys([*notes, *gathered.notes, *([workspaces.NONE_NAMED] if is_alone else [])]))
