"""What a typed range of commits compares, and the files that differ."""

import re
from pathlib import Path
from typing import NamedTuple

from memory.errors import InvalidInput
from memory.git.branches import ORIGIN, list_branches
from memory.git.history import DEEPEN, merge_base, shallow_commits
from memory.git.layout import find_layout, head_commit
from memory.git.runner import TIMEOUT_SECONDS, GitError, fields, run

_LONGEST = 500
_FORMS = "Give BASE, BASE..HEAD, BASE...HEAD or COMMIT^!."


class Range(NamedTuple):
    base: str
    head: str  # Empty for the working tree.
    # Why this may not be all of the change that was meant, and what to do about it.
    doubt: tuple[str, str] | None = None


def read(root: Path, typed: str) -> Range:
    """A change begins where its head left the base, so what only the base has is no part of it."""
    if not find_layout(root) or not (checked_out := head_commit(root)):
        raise InvalidInput("There is no commit to compare with.", fix="Commit the code to git first.")
    if not (typed := typed.strip()):
        return _this_branch(root, checked_out)
    if len(typed) > _LONGEST or "\0" in typed:
        raise InvalidInput(f"{typed[:80]!a} is not a range.", fix=_FORMS)
    if typed.endswith("^!"):
        head = _commit(root, typed[:-2])
        return Range(_commit(root, f"{head}^"), head)
    left, *rest = re.split(r"(\.\.\.?)", typed, maxsplit=1)
    base, head = _commit(root, left or "HEAD"), _commit(root, rest[1] or "HEAD") if rest else ""
    if fork := merge_base(root, base, head or checked_out):
        if fork == head != base:
            return Range(fork, head, ("The head is an ancestor of the base.", "Name the older commit first."))
        return Range(fork, head)
    if rest[:1] != ["..."]:
        return Range(base, head)  # Both ends are here, which is all that a CI job may have fetched.
    if shallow_commits(root):
        raise InvalidInput("This clone is too shallow to show where the two parted.", fix=DEEPEN)
    raise InvalidInput("The two have no history in common.", fix="Use two dots to compare them as they are.")


def _this_branch(root: Path, head: str) -> Range:
    tip = list_branches(root, timeout=TIMEOUT_SECONDS).default_tip
    if fork := tip and (head if tip == head else merge_base(root, head, tip)):
        return Range(fork, "")
    remedy = DEEPEN if shallow_commits(root) else "Name the base, as in `sidegraph impact develop`."
    reason = "Where this branch left the default one is unknown, so only uncommitted edits were compared."
    return Range(head, "", (reason, remedy))


def _commit(root: Path, revision: str) -> str:
    """A branch that only the remote has will do, as in CI and on a team site."""
    for name in (revision, ORIGIN + revision) if revision[:1] not in ("", "-") else ():
        # Two steps, because `:/text` would take the suffix for part of its text.
        if (named := _resolved(root, name)) and (commit := _resolved(root, f"{named}^{{commit}}")):
            return commit
    if shallow_commits(root):
        raise InvalidInput(f"This clone is shallow, and has no commit {revision[:80]!a}.", fix=DEEPEN)
    raise InvalidInput(
        f"{revision[:80]!a} names no commit here.", fix=f"Check the name, or fetch it. {_FORMS}"
    )


def _resolved(root: Path, revision: str) -> str:
    try:
        named = run(root, "rev-parse", "--verify", "--quiet", revisions=[revision]).decode().strip()
    except GitError as error:
        if error.status is None:
            raise
        return ""
    return named if named.isalnum() else ""  # `^main` is answered with `^` and an id.


def edited_since(root: Path, base: str, exclude: str) -> set[str]:
    """The files of the working tree that may differ from a commit, or were only touched."""
    options = ("--name-only", "-z", "--relative", "--no-renames")
    tracked = run(root, "diff-index", *options, revisions=[base], exclude=exclude)
    return {
        *fields(tracked),
        *fields(run(root, "ls-files", "-z", "--others", "--exclude-standard", exclude=exclude)),
    }


def adding_commit(root: Path, base: str, head: str, path: str) -> str:
    """The commit after `base` that added a file, or ""."""
    options = ("--format=%H", "--diff-filter=A", "--no-renames", "--max-count=1")
    return run(root, "log", *options, revisions=[head, f"^{base}"], paths=[path]).decode().strip()
