"""The records behind each line of a file: named by its commit's trailers, or written at that commit."""

import os
from collections import defaultdict
from pathlib import Path

from memory.errors import NotFound
from memory.git import blame as git
from memory.git.history import shallow_commits
from memory.git.layout import find_layout
from memory.git.runner import GitError
from memory.models import Record, Repository
from memory.recall import records, trailers
from memory.recall.text import as_json, echo, one_line
from memory.store.encoding import Json
from memory.sync import freshness
from memory.sync.tables import among

# The peer's limits, which keep an answer small enough for an agent.
CAP = {"rows": 50, "chars": 6000}
LABEL_CHARACTERS = 200


def blame(repository: Repository, file: Path, lines: tuple[int, int] | None = None) -> Json:
    """`hunks`, `omitted` and `cap`. A hunk is `history_cut` if a shallow clone lacks the commit behind it."""
    hunks = _hunks(file, lines)
    cut = shallow_commits(file.parent)
    commits = git.commits(file.parent, {hunk.commit for hunk in hunks if hunk.commit.strip("0")})
    freshness.catch_up(repository, everything=True)
    behind = _records_behind(repository, commits)
    rows = [
        {
            "start": hunk.start,
            "end": hunk.end,
            "sha": hunk.commit,
            "date": commits[hunk.commit].date if hunk.commit in commits else None,
            "records": [] if hunk.commit in cut else behind.get(hunk.commit, []),
            "history_cut": hunk.commit in cut,
        }
        for hunk in hunks
    ]
    shown = _within_cap(rows)
    return {"hunks": shown, "omitted": len(rows) - len(shown), "cap": CAP if len(shown) < len(rows) else None}


def _hunks(file: Path, lines: tuple[int, int] | None) -> list[git.Hunk]:
    if not os.path.isfile(file):  # noqa: PTH113  # `is_file` raises on a name that is too long.
        raise NotFound(f"{echo(file, 300)} is not a file.", fix="Give a path from the current folder.")
    if find_layout(file.parent) is None:
        raise NotFound(f"{echo(file, 300)} is not in a git repository, so its lines have no history.")
    try:
        return git.hunks(file, lines)
    except GitError as error:
        fix = "Name a committed file, and lines that it has." if error.status else error.fix
        raise GitError(f"{error.cause.rstrip('.')}.", fix=fix) from None


def _records_behind(repository: Repository, commits: dict[str, git.Commit]) -> dict[str, list[Json]]:
    rows = records.rows(repository)
    named = {sha: trailers.named_in(commit.message) for sha, commit in commits.items()}
    keys = {
        repository.key(spelling) for ids in named.values() for uid in ids for spelling in (uid, uid.upper())
    }
    known: dict[str, Record] = {record.uid: record for record in among(rows, "key", keys)}
    captured = defaultdict(list)
    for record in sorted(among(rows, "provenance__commit", commits), key=lambda record: record.uid):
        captured[record.provenance["commit"]].append(record)
        known[record.uid] = record
    successors = rows.exclude(status__in=("proposed", "rejected")).values_list("supersedes", "uid")
    successor_of = dict(sorted(among(successors, "supersedes", known)))
    behind = {}
    for sha, labels in named.items():
        found: dict[str, Json] = {}
        for uid, label in labels.items():
            match = known.get(uid) or known.get(uid.upper())
            entry = _resolved(match, successor_of) if match else _unresolved(uid, label)
            found[entry["id"]] = entry | {"via": "trailer"}
        for record in captured[sha]:
            found.setdefault(record.uid, _resolved(record, successor_of) | {"via": "provenance"})
        behind[sha] = list(found.values())
    return behind


def _resolved(record: Record, successor_of: dict[str, str]) -> Json:
    return {
        "id": record.uid,
        "kind": record.type,
        "label": one_line(record.title, LABEL_CHARACTERS),
        "resolved": True,
        "superseded_by": successor_of.get(record.uid),
        "status": record.status,
    }


def _unresolved(uid: str, label: str) -> Json:
    return {
        "id": uid,
        "kind": None,
        "label": echo(label, LABEL_CHARACTERS),
        "resolved": False,
        "superseded_by": None,
        "status": None,
    }


def _within_cap(rows: list[Json]) -> list[Json]:
    """Hunks that have records get the room first. One hunk is always shown, however many it has."""
    shown: list[Json] = []
    room = CAP["chars"]
    for row in sorted(rows, key=lambda row: not row["records"])[: CAP["rows"]]:
        room -= len(
            as_json([row["sha"][:12], row["date"], *(each["id"] + each["label"] for each in row["records"])])
        )
        if room < 0 and shown:
            break
        shown.append(row)
    return sorted(shown, key=lambda row: row["start"])
