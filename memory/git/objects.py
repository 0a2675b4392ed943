"""Commits, trees and blobs, read through one long-lived `git cat-file`."""

import os
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memory.git.layout import find_layout
from memory.git.runner import TIMEOUT_SECONDS, GitError, Process

FOLDER, LINK, SUBMODULE = b"40000", b"120000", b"160000"

_COMMIT_ID = re.compile(r"[0-9a-fA-F]{7,64}")
_HEADER_IDS = re.compile(r"^(?:tree|parent) (\w+)$", re.MULTILINE)
_CHUNK_BYTES = 1 << 20


class Entry(NamedTuple):
    mode: bytes
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode not in (FOLDER, SUBMODULE)


class Objects:
    """The object database, seen from `root`. Whatever ought to be there and is not raises `GitError`."""

    def __init__(self, root: Path, *, timeout: float = TIMEOUT_SECONDS) -> None:
        layout = find_layout(root)
        self._root = root
        self.prefix = root.resolve().relative_to(layout.top).parts if layout else ()
        self._timeout = timeout
        self._batch: _Batch | None = None
        self._commits: dict[str, str] = {}
        self._headers: dict[str, list[str]] = {}  # The tree, then the parents.
        self._trees: dict[str, dict[str, Entry]] = {"": {}}

    def close(self) -> None:
        if self._batch:
            self._batch.close()
            self._batch = None

    def commit(self, name: str) -> str:
        """The full id of a commit from its id, which may be shortened. "" if this clone lacks it."""
        if name not in self._commits:
            found = self._ask(name) if _COMMIT_ID.fullmatch(name) else None
            # A branch may have a name that looks like an id.
            if found and found.kind == b"commit" and found.id.startswith(name.lower()):
                self._commits[name] = found.id
                self._commits[found.id] = found.id
                self._headers[found.id] = _HEADER_IDS.findall(
                    found.content.partition(b"\nauthor ")[0].decode("latin-1")
                )
            else:
                self._commits[name] = ""
        return self._commits[name]

    def parents(self, commit: str) -> list[str]:
        """A shallow clone may lack them."""
        return self._header(commit)[1:]

    def blob(self, blob: str, limit: int | None = None) -> bytes:
        """A file, or its first `limit` bytes."""
        return self._need(blob, b"blob", limit)

    def entry(self, commit: str, path: str) -> Entry | None:
        """What a commit has at this path. The empty path is `root` itself."""
        entry: Entry | None = Entry(FOLDER, self._header(commit)[0])
        for part in (*self.prefix, *(path.split("/") if path else ())):
            entry = self._children(entry).get(part)
        return entry

    def children(self, commit: str, folder: str) -> dict[str, Entry]:
        return self._children(self.entry(commit, folder))

    def files(self, commit: str, folder: str = "", exclude: str = "") -> dict[str, Entry]:
        """Every file under a folder, by its path from `root`."""
        entry = self.entry(commit, folder)
        changes = self._compare(None, entry, f"{folder}/" if folder else "", exclude)
        return {path: new for path, _, new in changes if new}

    def changed(self, before: str, after: str, exclude: str = "") -> list[str]:
        """The files that differ between two commits."""
        changes = self._compare(self.entry(before, ""), self.entry(after, ""), "", exclude)
        return sorted(path for path, _, _ in changes)

    def _header(self, commit: str) -> list[str]:
        if not (found := self.commit(commit)):
            raise GitError(f"The commit {commit!r} is missing from this clone.")
        return self._headers[found]

    def _compare(
        self, before: Entry | None, after: Entry | None, folder: str, exclude: str
    ) -> Iterator[tuple[str, Entry | None, Entry | None]]:
        pending = [(before, after, folder)]
        while pending:
            before, after, folder = pending.pop()
            olds, news = self._children(before), self._children(after)
            for name in olds.keys() | news.keys():
                old, new = olds.get(name), news.get(name)
                if old == new or folder + name == exclude:
                    continue
                if any(entry and entry.mode == FOLDER for entry in (old, new)):
                    pending.append((old, new, f"{folder}{name}/"))
                old, new = (entry if entry and entry.is_file else None for entry in (old, new))
                if old or new:
                    yield folder + name, old, new

    def _children(self, entry: Entry | None) -> dict[str, Entry]:
        tree = entry.id if entry and entry.mode == FOLDER else ""
        if tree not in self._trees:
            rows = re.findall(rb"(?s)0*(\d+) ([^\0]*)\0(.{%d})" % (len(tree) // 2), self._need(tree, b"tree"))
            self._trees[tree] = {os.fsdecode(name): Entry(mode, raw.hex()) for mode, name, raw in rows}
        return self._trees[tree]

    def _need(self, name: str, kind: bytes, limit: int | None = None) -> bytes:
        found = self._ask(name, limit) if _COMMIT_ID.fullmatch(name) else None
        if found is None or found.kind != kind:
            raise GitError(f"The {kind.decode()} {name!r} is missing from this clone.")
        return found.content

    def _ask(self, name: str, limit: int | None = None) -> "_Object | None":
        self._batch = self._batch or _Batch(self._root, self._timeout)
        try:
            return self._batch.ask(name, limit)
        except (OSError, EOFError):
            # A git that hangs is not started again: every question would wait as long.
            if self._batch.timed_out:
                raise GitError(f"git cat-file took more than {self._timeout:g} seconds.") from None
            self.close()  # Some versions exit on an object that a partial clone lacks.
            raise GitError(f"git could not read {name}.") from None


class _Object(NamedTuple):
    id: str
    kind: bytes
    content: bytes


class _Batch:
    """The process, and a thread that ends it if one answer takes too long."""

    def __init__(self, root: Path, timeout: float) -> None:
        self.timed_out = False
        self._process = Process(root, "cat-file", "--batch", piped=True, quiet=True)
        self._asked_at: float | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._watch, args=(timeout,), daemon=True).start()

    def ask(self, name: str, limit: int | None) -> _Object | None:
        questions, answers = self._process.child.stdin, self._process.child.stdout
        assert questions and answers
        self._asked_at = time.monotonic()
        try:
            questions.write(f"{name}\n".encode())
            questions.flush()
            header = answers.readline().split()
            if len(header) == 2:  # "missing" or "ambiguous".
                return None
            if len(header) != 3 or not header[2].isdigit():
                raise EOFError
            size = int(header[2])
            content = answers.read(size if limit is None else min(size, limit))
            left = size + 1 - len(content)
            while left:
                if not (skipped := answers.read(min(left, _CHUNK_BYTES))):
                    raise EOFError
                left -= len(skipped)
            return _Object(header[0].decode(), header[1], content)
        finally:
            self._asked_at = None

    def close(self) -> None:
        self._closed.set()
        self._process.close()

    def _watch(self, timeout: float) -> None:
        while not self._closed.wait(timeout / 4):
            asked_at = self._asked_at
            if asked_at is not None and time.monotonic() - asked_at > timeout:
                self.timed_out = True
                self._process.kill()
                return
