"""When a path, or a name in a file, was last there. Only recent history is searched."""

from pathlib import Path

from memory.git.runner import run

RECENT_COMMITS = 2000
PATIENCE_SECONDS = 2.0


def before_last_change(root: Path, head: str, path: str, word: str = "") -> str:
    """The parent of the newest commit that changed `path`, or how often `word` is in it.

    A first commit stands for itself. Empty if there is no such commit.
    """
    skip = f"--skip={RECENT_COMMITS}"
    oldest = run(root, "rev-list", skip, "--max-count=1", revisions=[head], timeout=PATIENCE_SECONDS)
    revisions = [head, *(f"^{commit}" for commit in oldest.decode().split())]
    options = (
        "--max-count=1",
        "--format=%P %H",
        "--no-patch",
        "--no-renames",
        *([f"-S{word}"] if word else []),
    )
    parents = run(root, "log", *options, revisions=revisions, paths=[path], timeout=PATIENCE_SECONDS)
    return next(iter(parents.decode().split()), "")
