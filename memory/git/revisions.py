"""A file as the last few commits have it."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from memory.git.objects import Objects
from memory.git.runner import fields, run

_CHANGES = ("--no-walk=unsorted", "--first-parent", "--format=", "--raw", "--no-abbrev", "--no-renames", "-z")


def recent_versions(root: Path, path: str, *, commits: int, limit: int) -> Iterator[bytes]:
    """Newest first, each cut to `limit` bytes. The cost is bounded by `commits`, not by the history."""
    listed = run(root, "rev-list", "--first-parent", f"--max-count={commits}", revisions=["HEAD"])
    line = listed.decode().split()
    changes = run(root, "log", *_CHANGES, revisions=line, paths=[path])
    # Each entry is ":MODE MODE OLD NEW STATUS".
    entries = [entry.split() for entry in fields(changes) if entry.lstrip().startswith(":")]
    blobs = [blob for entry in entries for blob in (entry[3], entry[2]) if blob.strip("0")]
    with closing(Objects(root)) as objects:
        if not blobs and (entry := objects.entry(line[0], path)) and entry.is_file:
            blobs = [entry.id]
        for blob in dict.fromkeys(blobs):
            yield objects.blob(blob, limit)
