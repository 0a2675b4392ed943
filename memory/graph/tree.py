"""The files of a checkout as they are on disk now."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memory import limits
from memory.git.blob_ids import blob_id, of_chunks
from memory.graph.files import Groups
from memory.graph.graphify import Graphify
from memory.graph.parses import Parses, Source
from memory.graph.symbols import Outline, Symbol


def folders_of(path: str) -> list[str]:
    """The directories above a path, nearest first, without the root."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts) - 1, 0, -1)]


class WorkingTree:
    """A view for one answer: what it has read, it remembers."""

    def __init__(
        self,
        root: Path,
        files: Collection[str],
        parses: Parses,
        *,
        blobs: dict[str, str] | None = None,
        graphify: Graphify | None = None,
        groups: Groups | None = None,
    ) -> None:
        self.root = root
        self.files = files  # Tracked or not ignored, without the store.
        self.groups = groups or Groups(files)
        self.parses = parses
        self.graphify = graphify
        self._blobs = blobs if blobs is not None else {}

    @property
    def folders(self) -> set[str]:
        return self.groups.folders

    def read(self, path: str) -> bytes:
        """A file's content, cut just past the parse limit. Empty for a link, or what cannot be read."""
        file = self.root / path
        try:
            if file.is_symlink() or not file.is_file():
                return b""
            with file.open("rb") as stream:
                return stream.read(limits.SOURCE_BYTES + 1)
        except OSError:
            return b""

    def source(self, path: str) -> Source:
        if not self._blobs.get(path):
            self._blobs[path] = self._blob_id(path)
        return Source(path, self._blobs[path])

    def chunks(self, path: str) -> Iterator[bytes]:
        """All of a file that `read` had to cut."""
        with suppress(OSError), (self.root / path).open("rb") as stream:
            yield from iter(lambda: stream.read(limits.SOURCE_BYTES), b"")

    def _blob_id(self, path: str) -> str:
        content = self.read(path)
        if len(content) > limits.SOURCE_BYTES:
            with suppress(OSError):
                return of_chunks((self.root / path).stat().st_size, self.chunks(path))
        return blob_id(content)

    def outlines(self, paths: Iterable[str]) -> dict[str, Outline]:
        sources = [self.source(path) for path in paths if path in self.files and self.parses.handles(path)]
        parsed = self.parses.outlines(sources, lambda source: self.read(source.path))
        return {source.path: outline for source, outline in parsed.items()}

    def outline(self, path: str) -> Outline:
        """Our own parse of a file, or else what Graphify knows of it."""
        outline = self.outlines([path]).get(path, Outline())
        if not outline.language and self.graphify and path in self.files:
            return self.graphify.outline(path)
        return outline

    def find(self, path: str, name: str) -> list[Symbol]:
        """The symbols of a file that a typed name can mean, Graphify's document nodes included."""
        found = self.outline(path).find(name)
        if not found and self.graphify and path in self.files:
            return self.graphify.documents(path).find(name)
        return found
