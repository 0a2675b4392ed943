"""When files were first committed, under whatever name."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from memory.git.layout import head_commit
from memory.git.runner import Process, fields, run

_MOST_RENAMES = 12
_MOST_PATHSPECS = 200
_TIMEOUT_SECONDS = 120.0
_ADDITIONS = (
    *("-z", "--format=/%H %as", "--name-only", "--diff-filter=A"),
    *("--relative", "--no-renames", "--full-history"),
)


@dataclass
class Lifetime:
    born: date  # The author's own day, which every clone reads alike.
    former_paths: list[str] = field(default_factory=list)


def lifetimes(root: Path, paths: Collection[str]) -> dict[str, Lifetime]:
    """Of the files that have been committed. It runs git twice for each round of renames. Raises GitError."""
    found: dict[str, Lifetime] = {}
    # By the name to look for: the files that once had it.
    names = {path: {path} for path in paths} if paths and head_commit(root) else {}
    for _ in range(_MOST_RENAMES):
        if not names:
            break
        additions = [entry for entry in _additions(root, names) if entry[2] in names]
        sources = _renames(root, {commit for commit, _, _ in additions})
        earlier: dict[str, set[str]] = defaultdict(set)
        for commit, day, name in additions:
            for path in names[name]:
                life = found.setdefault(path, Lifetime(day))
                life.born = min(life.born, day)
                if (source := sources.get((commit, name))) and source not in (path, *life.former_paths):
                    life.former_paths.append(source)
                    earlier[source].add(path)
        names = earlier
    return found


def _additions(root: Path, paths: Collection[str]) -> Iterator[tuple[str, date, str]]:
    folders = sorted({posixpath.dirname(path) or path for path in paths})
    scope = folders if len(folders) <= _MOST_PATHSPECS else ["."]
    commit, day = "", date.min
    for entry in fields(run(root, "log", *_ADDITIONS, paths=scope, timeout=_TIMEOUT_SECONDS)):
        # No path starts with a slash.
        if (entry := entry.lstrip("\n")).startswith("/"):
            commit, _, written = entry[1:].partition(" ")
            day = date.fromisoformat(written or "1970-01-01")
        else:
            yield commit, day, entry


def _renames(root: Path, commits: Collection[str]) -> dict[tuple[str, str], str]:
    """The old path, by commit and new path."""
    if not commits:
        return {}
    options = ("--stdin", "-z", "-r", "--relative", "--find-renames", "--diff-filter=R", "--name-status")
    given = "".join(f"{commit}\n" for commit in sorted(commits)).encode()
    output = Process(root, "diff-tree", *options, piped=True).output(given=given, timeout=_TIMEOUT_SECONDS)
    entries, commit, found = iter(fields(output)), "", {}
    for entry in entries:
        if entry in commits:
            commit = entry
        else:
            source, target = next(entries), next(entries)
            found[commit, target] = source
    return found
