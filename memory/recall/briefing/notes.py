"""A record in the pieces from which a hook makes its line."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Q

from memory.graph.places import FOUND
from memory.models import Anchor, Record, Repository
from memory.models.records import unexpired
from memory.recall import conflicts
from memory.recall.text import one_line
from memory.store import config, digests, schema, times
from memory.store.encoding import Json
from memory.store.standing import TRUST_WEIGHTS, Contest, Trust
from memory.sync.tables import among

# More than any hook has room for, so a record that is clipped here is never taken as given whole.
LONGEST_ADVICE = 3000
_TITLE, _BRIEF_TITLE = 300, 100
_SHOWN = (
    *("uid", "type", "kind", "title", "choice", "context", "rejected", "consequences", "source", "digest"),
    *("status", "trust", "edited", "contested", "contest", "drifted"),
)
_FLAGS = ("edited", "contested", "drifted")


def served(prefix: str = "") -> Q:
    """The records that an agent may be given. `prefix` leads from another model to the record."""

    def where(**conditions: Any) -> Q:
        return Q(**{prefix + name: value for name, value in conditions.items()})

    now, status = times.now(), where(status="accepted")
    if config.serves_proposals():
        days = config.proposal_window_days()
        status |= where(
            status="proposed", **({"valid_from__gte": now - timedelta(days=days)} if days else {})
        )
    return status & unexpired(now, prefix)


def served_anchors(repository: Repository) -> Any:
    return Anchor.objects.filter(served("record__"), repository=repository)


def found_anchors(repository: Repository) -> Any:
    return served_anchors(repository).filter(state__in=FOUND)


class Notes:
    """The notes of some records, each of which can be put on any of its anchors."""

    def __init__(self, keys: Iterable[str]) -> None:
        rows: list[Any] = list(
            among(Record.objects.values("key", "kind", "status", "trust"), "key", set(keys))
        )
        # Ids begin with their time, so among equals the newest comes first.
        rows.sort(key=lambda row: row["key"], reverse=True)
        self._order = {row["key"]: position for position, row in enumerate(sorted(rows, key=_rank))}
        self._notes: dict[str, Json] = {}

    def on(self, labelled: Iterable[tuple[str, str]], most: int | None = None) -> list[Json]:
        """For each record's key and the name of its place, best first."""
        best = sorted((self._order[key], key, label) for key, label in labelled if key in self._order)[:most]
        self.load(key for _, key, _ in best)
        return [self._notes[key] | {"on": one_line(label, _TITLE)} for _, key, label in best]

    def load(self, keys: Iterable[str]) -> None:
        rows: Iterable[Any] = among(
            Record.objects.values("key", *_SHOWN), "key", set(keys) - set(self._notes)
        )
        self._notes |= {row["key"]: _note(row) for row in rows}


def _rank(row: Json) -> tuple[object, ...]:
    return row["status"] != "accepted", row["kind"] not in schema.MISTAKES, -TRUST_WEIGHTS[row["trust"]]


def _note(row: Json) -> Json:
    is_accepted = row["status"] == "accepted"
    tags = [row["kind"] or "fact", *([] if is_accepted else ["unratified"]), *filter(row.get, _FLAGS)]
    label = " ".join(f"[{tag}]" for tag in tags)
    title = one_line(row["title"])
    rivals = conflicts.rivals_of(Record.objects.get(pk=row["key"])) if row["contested"] else []
    others = [rival.uid for rival in rivals[:3]]
    standing = [f"contested by: {', '.join(others)}"] if others else []
    standing += [f"trust: {row['trust']}"] if is_accepted else []
    # Anyone can flag a record, so that must not lift the guard.
    is_reviewed = is_accepted and row["trust"] == Trust.REVIEWED and row["contest"] in ("", Contest.DECLARED)
    return {
        "id": row["uid"],
        # Drift is left out: an agent's own edit must not bring back what it was told a moment ago.
        "version": digests.of([row["uid"], row["digest"], row["status"], row["trust"], *others])[:12],
        "brief": f"{label} {one_line(title, _BRIEF_TITLE)}",
        "title": f"{label} {title[:_TITLE]}",
        "advice": (title[_TITLE:] + _advice(row, title))[:LONGEST_ADVICE],
        "standing": "".join(f" ({part})" for part in standing),
        "drifted": bool(row["drifted"]),
        "guards": is_reviewed and row["kind"] == "constraint",
    }


def _advice(row: Json, title: str) -> str:
    """What follows the title."""
    if row["type"] == "fact":
        return f" [{one_line(row['source'])}]"
    choice = one_line(row["choice"])
    details = (
        f" ({name}: {one_line(row[name])})" for name in ("context", "rejected", "consequences") if row[name]
    )
    return (choice[len(title) :] if choice.startswith(title) else f": {choice}") + "".join(details)
