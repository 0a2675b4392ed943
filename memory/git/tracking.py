"""What git tracks, what the next commit holds, and which files are still in motion."""

from datetime import datetime
from pathlib import Path

from memory.git.layout import Layout, head_commit
from memory.git.runner import Process, as_text, fields, run
from memory.git.status import index_file

_NAMES = ("-z", "--relative", "--no-renames")


def tracked(folder: Path, *paths: str) -> list[str]:
    return _listed(folder, paths, "--cached")


def untracked(folder: Path, *paths: str) -> list[str]:
    """Those that no rule ignores."""
    return _listed(folder, paths, "--others", "--exclude-standard")


def unmerged(folder: Path) -> set[str]:
    return {entry.partition("\t")[2] for entry in _listed(folder, (), "--unmerged")}


def as_committed(folder: Path) -> set[str]:
    """The files under a folder that HEAD has just as they are."""
    if not head_commit(folder):
        return set()
    # Unlike a list of names, this leaves out a file that was only touched.
    changes = fields(run(folder, "diff", "--numstat", *_NAMES, revisions=["HEAD"]))
    return set(tracked(folder)) - {change.split("\t", 2)[2] for change in changes} - unmerged(folder)


def staged(folder: Path, layout: Layout) -> dict[str, str]:
    """git's status letter for each file under a folder that the commit being made changes."""
    variables = {"GIT_INDEX_FILE": str(index_file(layout))}
    process = Process(folder, "diff", "--cached", "--name-status", *_NAMES, config={}, variables=variables)
    listing = fields(process.output())
    return dict(zip(map(as_text, listing[1::2]), listing[::2], strict=True))


def landed_after(folder: Path, moment: datetime) -> set[str]:
    """The files that this branch got or changed since then. A merged change counts from its merge."""
    return _logged(folder, "HEAD", "--first-parent", "-m", f"--max-age={max(int(moment.timestamp()), 0)}")


def edited_elsewhere(folder: Path) -> set[str]:
    """The files that a local or fetched branch changes in commits that this one lacks."""
    return _logged(folder, "^HEAD", "--branches", "--remotes", "--full-history", "--diff-filter=M")


def _logged(folder: Path, revision: str, *options: str) -> set[str]:
    if not head_commit(folder):
        return set()
    output = run(
        folder, "log", "--format=", "--name-only", *_NAMES, *options, revisions=[revision], paths=["."]
    )
    return set(fields(output))


def _listed(folder: Path, paths: tuple[str, ...], *options: str) -> list[str]:
    # These options compare no content, so no filter can run and the config need not be read.
    return fields(run(folder, "ls-files", "-z", *options, paths=paths, config={}))
