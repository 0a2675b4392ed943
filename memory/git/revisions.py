"""A file as the last few commits have it."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from memory.git.objects import Objects
from memory.git.runner import fields, run


def recent_versions(root: Path, path: str, *, commits: int, limit: int) -> Iterator[bytes]:
    """Newest first, each cut to `limit` bytes. The cost is bounded by `commits`, not by the history."""
    line = (
        run(root, "rev-list", "--first-parent", f"--max-count={commits}", revisions=["HEAD"]).decode().split()
    )
    changes = run(
        root, "log", "--no-walk=unsorted", "--first-parent", "--format=", "--raw", "--no-abbrev", "--no-renames", "-z",
        revisions=line, paths=[path],
    )  # fmt: skip
    # Each entry is ":MODE MODE OLD NEW STATUS".
    entries = [entry.split() for entry in fields(changes) if entry.lstrip().startswith(":")]
    blobs = [blob for entry in entries for blob in (entry[3], entry[2]) if blob.strip("0")]
    with closing(Objects(root)) as objects:
        if not blobs and (entry := objects.entry(line[0], path)) and entry.is_file:
            blobs = [entry.id]
        for blob in dict.fromkeys(blobs):
            yield objects.blob(blob, limit)
