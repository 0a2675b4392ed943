"""Making commits from files' contents, with no work tree and no hooks; and asking history about paths."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memory.git.clones import confined_to
from memory.git.objects import Entry
from memory.git.runner import GitError, Process, fields

_SECONDS = 300.0
_FILE = b"100644"
_PATHS_AT_ONCE = 500
# Every commit that changed a path, also on the side of a merge that left no trace of it.
_CHANGES = ("-z", "--name-only", "--no-renames", "--full-history")

# By path: what is there, or None for nothing.
Entries = Mapping[str, Entry | None]


class Identity(NamedTuple):
    name: str
    email: str


class Builder:
    """Builds a line of commits in an index of its own. No ref is moved."""

    def __init__(self, root: Path, scratch: Path, committer: Identity) -> None:
        self._root, self._scratch = root, scratch
        self._committer = committer

    def start_from(self, commit: str) -> None:
        """The next commit has this one's files, until some are put."""
        self._git("read-tree", commit)

    def put_texts(self, texts: Mapping[str, str]) -> None:
        sources = [self._scratch / str(number) for number in range(len(texts))]
        for source, text in zip(sources, texts.values(), strict=True):
            source.write_bytes(text.encode())
        listing = "".join(f"{source.relative_to(self._root).as_posix()}\n" for source in sources)
        blobs = self._git("hash-object", "-w", "--no-filters", "--stdin-paths", given=listing.encode())
        self.put({path: Entry(_FILE, blob) for path, blob in zip(texts, blobs.split(), strict=True)})

    def put(self, entries: Entries) -> None:
        if removed := [path for path, entry in entries.items() if entry is None]:
            listing = "".join(f"{path}\0" for path in removed)
            self._git("update-index", "--force-remove", "-z", "--stdin", given=os.fsencode(listing))
        rows = [f"{entry.mode.decode()} {entry.id}\t{path}\0" for path, entry in entries.items() if entry]
        if rows:
            self._git("update-index", "-z", "--index-info", given=os.fsencode("".join(rows)))

    def commit(
        self,
        parents: Sequence[str],
        message: str,
        *,
        author: Identity | None = None,
        at: datetime | None = None,
    ) -> str:
        """With no author, it is the committer's own."""
        variables = {"GIT_AUTHOR_DATE": f"@{int(at.timestamp())} +0000"} if at else {}
        for role, identity in (("AUTHOR", author or self._committer), ("COMMITTER", self._committer)):
            variables |= {f"GIT_{role}_NAME": identity.name, f"GIT_{role}_EMAIL": identity.email}
        options = [word for parent in parents for word in ("-p", parent)]
        tree = self._git("write-tree")
        return self._git("commit-tree", "--no-gpg-sign", *options, tree, given=message.encode(), **variables)

    def _git(self, command: str, *options: str, given: bytes | None = None, **variables: str) -> str:
        variables |= confined_to(self._root) | {"GIT_INDEX_FILE": str(self._scratch / "index")}
        process = Process(self._root, command, *options, config={}, piped=True, variables=variables)
        return process.output(timeout=_SECONDS, given=given or b"").decode().strip()


@contextmanager
def building(root: Path, committer: Identity) -> Iterator[Builder]:
    """The caller holds the clone's lock, so whatever is in the scratch folder is a killed worker's."""
    scratch = root / ".git" / "sidegraph-commits"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        yield Builder(root, scratch, committer)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def merge_bases(root: Path, one: str, other: str) -> list[str]:
    """Best first. Empty if they share no history."""
    try:
        return _read(root, "merge-base", "--all", revisions=[one, other]).decode().split()
    except GitError as error:
        if error.status == 1:
            return []
        raise


def differences(root: Path, before: str, after: str) -> dict[str, Entry | None]:
    """What `after` has at each path where the two commits differ."""
    rows = fields(_read(root, "diff-tree", "-r", "-z", "--no-renames", revisions=[before, after]))
    found: dict[str, Entry | None] = {}
    for facts, path in zip(rows[::2], rows[1::2], strict=True):
        _, mode, _, blob, status = facts.split()
        found[path] = None if status == "D" else Entry(mode.encode(), blob)
    return found


def touched(root: Path, tip: str, *, since: str) -> set[str]:
    """The paths that a commit after `since` changed, even if a later one changed them back."""
    output = _read(root, "log", "--format=", *_CHANGES, revisions=[tip, f"^{since}"])
    return {*fields(output), *differences(root, since, tip)}


def deleted(root: Path, tips: Sequence[str], folder: str, *, unless: str, since: str = "") -> set[str]:
    """The paths in a folder that some commit removed, unless it has a trailer of this name."""
    options = ("--format=", "--diff-filter=D", "--invert-grep", f"--grep=^{unless}: ", *_CHANGES)
    revisions = [*tips, f"^{since}"] if since else tips
    return set(fields(_read(root, "log", *options, revisions=revisions, paths=[folder])))


def last_writers(root: Path, tip: str, paths: Collection[str]) -> dict[str, str]:
    """For each of these paths that history knows, the newest commit that wrote it."""
    found: dict[str, str] = {}
    ordered, commit = sorted(paths), ""
    for start in range(0, len(ordered), _PATHS_AT_ONCE):
        some = ordered[start : start + _PATHS_AT_ONCE]
        output = _read(
            root, "log", "--format=/%H", "--diff-filter=AM", *_CHANGES, revisions=[tip], paths=some
        )
        for field in fields(output):
            if field.startswith("/"):  # No path does.
                commit = field[1:]
            else:
                found.setdefault(field.removeprefix("\n"), commit)
    return found


def last_trailer(root: Path, tip: str, name: str) -> tuple[str, str]:
    """The newest commit on a branch's own line that has such a trailer, and the commit id in that."""
    options = ("-1", "--first-parent", f"--grep=^{name}: ", "--format=%H%n%B")
    message = _read(root, "log", *options, revisions=[tip]).decode(errors="replace")
    values = re.findall(rf"^{name}: ([0-9a-f]{{40,64}})$", message, re.MULTILINE)
    return (message.partition("\n")[0], values[-1]) if values else ("", "")


def _read(
    root: Path, command: str, *options: str, revisions: Sequence[str], paths: Sequence[str] = ()
) -> bytes:
    process = Process(root, command, *options, revisions=revisions, paths=paths, variables=confined_to(root))
    return process.output(timeout=_SECONDS)
