"""Branches, and the files that each adds. However many there are, git runs only a few times."""

import os
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from memory.git.runner import GitError, GitTimeout, Process, as_text, fields, run

LOCAL, ORIGIN = "refs/heads/", "refs/remotes/origin/"
# In a flow of pull requests the local copy of the default branch lags, so the remote's comes first.
_DEFAULTS = (f"{ORIGIN}HEAD", f"{ORIGIN}main", f"{ORIGIN}master", f"{LOCAL}main", f"{LOCAL}master")
# Comparing two folders of 10,000 files takes git about 10 ms.
_MOST_PROCESSES, _TIPS_FOR_A_PROCESS = 4, 25
_SUBMODULE = "160000"
_FORMAT = "--format=%(HEAD)%00%(objectname)%00%(refname)%00%(symref)"


class Branches(NamedTuple):
    default: str  # A full ref; empty if there is none.
    default_tip: str
    others: dict[str, str]  # The tip of each branch but the one that is checked out, by name.


class Fork(NamedTuple):
    base: str
    time: int  # Of the tip's commit.
    merge_base: str  # Where it leaves the default branch, whatever other branches share.


class _Commit(NamedTuple):
    time: int
    parents: list[str]


def current_branch(root: Path) -> str:
    """Empty outside git, or with a detached HEAD."""
    try:
        return run(root, "branch", "--show-current", config={}).decode(errors="replace").strip()
    except GitError:
        return ""


def list_branches(top: Path, *, timeout: float, among: str = LOCAL) -> Branches:
    """`among` is LOCAL, or ORIGIN for the remote's branches."""
    listing = run(top, "for-each-ref", _FORMAT, revisions=[among, *_DEFAULTS], config={}, timeout=timeout)
    tips, others = {}, {}
    for line in listing.decode(errors="replace").split("\n")[:-1]:
        mark, tip, ref, target = line.split("\0")
        tips[ref] = target or ref, tip
        if ref.startswith(among) and mark != "*" and not target:
            others[ref.removeprefix(among)] = tip
    default, default_tip = next((tips[ref] for ref in _DEFAULTS if ref in tips), ("", ""))
    return Branches(default, default_tip, others)


def forks(top: Path, default_tip: str, tips: Iterable[str], *, timeout: float) -> dict[str, Fork]:
    """The tips that are not merged, newest first, each with the commit from which its work is its own.

    That is where it leaves a newer branch, so that work which many branches share is compared only once;
    or else where it leaves the default branch; or `default_tip` if the two never met.
    """
    wanted = set(tips)
    options = ("--stdin", "--timestamp", "--parents", "--boundary", "--topo-order")
    given = "".join(f"{revision}\n" for revision in (*sorted(wanted), f"^{default_tip}")).encode()
    output = Process(top, "rev-list", *options, piped=True).output(timeout=timeout, given=given)
    rows = [line.split() for line in output.decode().splitlines()]
    unmerged = {commit: _Commit(int(time), parents) for time, commit, *parents in rows if commit[0] != "-"}
    # For each commit, the newest of the default branch's commits that it descends from.
    merged = {commit[1:]: (int(time), commit[1:]) for time, commit, *_ in rows if commit[0] == "-"}
    for commit, (_, parents) in reversed(unmerged.items()):
        # Of two from one second, the one that was merged in is the newer.
        reached = (merged[each] for each in reversed(parents) if each in merged)
        merged[commit] = max(reached, key=lambda pair: pair[0], default=(-1, default_tip))
    found, walked = {}, set()
    # The sort is stable, so of two tips from one second the descendant counts as the newer.
    for tip in sorted(filter(wanted.__contains__, unmerged), key=lambda tip: -unmerged[tip].time):
        commit = tip
        while commit in unmerged and commit not in walked:
            walked.add(commit)
            commit = next(iter(unmerged[commit].parents), "")
        found[tip] = Fork(
            commit if commit in unmerged else merged[tip][1], unmerged[tip].time, merged[tip][1]
        )
    return found


def added_files(
    top: Path, bases: Mapping[str, str], folders: Sequence[str], *, timeout: float, or_changed: bool = False
) -> dict[str, dict[str, str]]:
    """For each tip that was reached in time, the blobs by path that it has and its base has not."""
    from concurrent.futures import ThreadPoolExecutor  # Most starts find no branch moved.

    kinds = "AM" if or_changed else "A"

    def compare(pairs: list[str]) -> dict[str, dict[str, str]]:
        options = ("--stdin", "--always", "-r", "-z", "--raw", "--no-renames", f"--diff-filter={kinds}")
        process = Process(top, "diff-tree", *options, paths=folders, piped=True)
        try:
            return _by_tip(process.output(timeout=timeout, given="".join(pairs).encode()))
        except GitTimeout as late:
            return dict(list(_by_tip(late.output).items())[:-1])  # The last may have been cut short.

    pairs = [f"{tip} {base}\n" for tip, base in bases.items()]
    count = min(_MOST_PROCESSES, os.cpu_count() or 1, 1 + len(pairs) // _TIPS_FOR_A_PROCESS)
    with ThreadPoolExecutor(count) as threads:
        shares = threads.map(compare, (pairs[start::count] for start in range(count)))
        return {tip: files for share in shares for tip, files in share.items()}


def read_blobs(top: Path, blobs: Iterable[str], *, timeout: float) -> dict[str, bytes]:
    """Many small files at once, which is several times faster than `Objects`. Missing ones are absent."""
    given = "".join(f"{blob}\n" for blob in blobs).encode()
    answers = BytesIO(Process(top, "cat-file", "--batch", piped=True).output(timeout=timeout, given=given))
    contents = {}
    while header := answers.readline().split():
        if len(header) == 3:
            contents[header[0].decode()] = answers.read(int(header[2]) + 1)[:-1]
    return contents


def progress_since(root: Path, start: str, head: str, *, timeout: float) -> tuple[int, list[str]]:
    """How many commits `head` has that `start` lacks, and the files under `root` that differ between them."""
    options = ("-r", "-z", "--name-only", "--relative", "--no-renames")
    with Process(root, "diff-tree", *options, revisions=[f"{start}^{{commit}}", head]) as diff:
        count = run(root, "rev-list", "--count", revisions=[head, f"^{start}"], timeout=timeout)
        return int(count), fields(diff.output(timeout=timeout))


def _by_tip(output: bytes) -> dict[str, dict[str, str]]:
    added: dict[str, dict[str, str]] = {}
    files: dict[str, str] = {}
    rest = iter(fields(output))
    for field in rest:
        if field.startswith(":"):
            path, (_, mode, _, blob, *_) = as_text(next(rest, "")), field.split()
            if mode != _SUBMODULE:
                files[path] = blob
        else:
            files = added[field] = {}
    return added
