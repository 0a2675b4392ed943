"""A folder's files as they were where this line of history left another."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memory.errors import InvalidInput
from memory.git.history import DEEPEN, merge_base, shallow_commits
from memory.git.layout import Layout, find_layout
from memory.git.runner import GitError, fields, run


class Baseline(NamedTuple):
    commit: str
    doubt: str = ""  # Why it is the revision itself, and not the commit at which the two parted.


def find(folder: Path, revision: str) -> Baseline:
    """What only `revision` has is not in the baseline, so its absence here does not look like a deletion."""
    layout = find_layout(folder)
    if layout is None:
        raise GitError(f"{folder} is not in a git repository.", fix="There is no history to compare with.")
    is_shallow = bool(shallow_commits(folder))
    # Two steps, because `:/text` would take the suffix for part of its text.
    named = revision[:1] not in ("", "-") and _resolved(folder, revision)
    if not (named and (commit := _resolved(folder, f"{named}^{{commit}}"))):
        if is_shallow:
            raise InvalidInput(f"This clone is shallow, and has no commit {revision[:80]!r}.", fix=DEEPEN)
        raise InvalidInput(f"{revision[:80]!r} names no commit here.", fix="Check the name, or fetch it.")
    heads = _heads(folder, layout)
    if heads and (base := merge_base(folder, commit, *heads)):
        return Baseline(base)
    if is_shallow:
        return Baseline(commit, f"This clone is too shallow to show where the two parted. {DEEPEN}")
    return Baseline(commit, "The two have no history in common.")


def blobs(folder: Path, commit: str) -> dict[str, str]:
    """The id of each file that a commit has under `folder`, by its path from there."""
    entries = (entry.partition("\t") for entry in fields(run(folder, "ls-tree", "-rz", revisions=[commit])))
    return {path: about.rpartition(" ")[2] for about, _, path in entries if about.startswith("100")}


def was_ever_committed(folder: Path, paths: Sequence[str]) -> bool:
    """On any branch, or in a stash."""
    options = ("--all", "--full-history", "--max-count=1")
    return bool(find_layout(folder) and run(folder, "rev-list", *options, paths=paths))


def last_changes(folder: Path, path: str, most: int) -> list[str]:
    """The commits that changed a file, newest first."""
    layout = find_layout(folder)
    heads = _heads(folder, layout, "REBASE_HEAD") if layout else []
    if not heads:
        return []
    return run(folder, "rev-list", f"--max-count={most}", revisions=heads, paths=[path]).decode().split()


def _heads(folder: Path, layout: Layout, *others: str) -> list[str]:
    """The work tree of an unfinished merge holds both sides."""
    # This one is a file even with reftable, and so costs no process to rule out.
    names = ["HEAD", *(["MERGE_HEAD"] if (layout.git_dir / "MERGE_HEAD").exists() else []), *others]
    return [head for name in names if (head := _resolved(folder, name))]


def _resolved(folder: Path, revision: str) -> str:
    """Empty where git's answer is that there is none."""
    try:
        return run(folder, "rev-parse", "--verify", "--quiet", revisions=[revision]).decode().strip()
    except GitError as error:
        if error.status != 1:
            raise
        return ""
