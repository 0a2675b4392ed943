"""Finding files by the parts of their paths, for resolving imports."""

import posixpath
from collections.abc import Callable, Collection, Iterable
from functools import cached_property


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


class Groups:
    """Some files, sorted in the ways that cost a pass over all of them. Answers can share one."""

    def __init__(self, files: Collection[str]) -> None:
        self.files = files

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        return self._grouped(2)

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        return self._grouped(0)

    @cached_property
    def folders(self) -> set[str]:
        found: set[str] = set()
        for folder in set(map(folder_of, self.files)):
            while folder and folder not in found:
                found.add(folder)
                folder = folder_of(folder)
        return found

    def _grouped(self, part: int) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for path in self.files:
            groups.setdefault(path.rpartition("/")[part], []).append(path)
        return groups


class FileIndex:
    def __init__(self, groups: Groups, read: Callable[[str], bytes]) -> None:
        self._files = groups.files
        self._groups = groups
        self._read = read
        self._texts: dict[str, str] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._files

    def text(self, path: str) -> str:
        """The content of a project file such as `go.mod`."""
        if path not in self._texts:
            self._texts[path] = self._read(path).decode(errors="replace")
        return self._texts[path]

    def ending(self, tail: str) -> list[str]:
        """The files whose paths end with these whole segments."""
        named = self._groups.by_name.get(tail.rpartition("/")[2], [])
        ending = f"/{tail}"
        return sorted(path for path in named if path.endswith(ending) or path == tail)

    def within(self, folder: str, suffix: str) -> list[str]:
        return sorted(path for path in self._groups.by_folder.get(folder, []) if path.endswith(suffix))

    def first(self, base: str, endings: Iterable[str]) -> list[str]:
        """The first of these files that exists, if any does."""
        paths = ((base + ending).lstrip("/") for ending in endings)
        return next(([path] for path in paths if path in self._files), [])

    def above(self, path: str, *names: str) -> str:
        """The nearest file of one of these names in the folders around a path, or ""."""
        while path:
            path = folder_of(path)
            if found := self.first(f"{path}/", names):
                return found[0]
        return ""

    @staticmethod
    def beside(path: str, relative: str) -> str:
        joined = posixpath.normpath(posixpath.join(folder_of(path), relative))
        return "" if joined == "." else joined

    @staticmethod
    def nearest(path: str, candidates: list[str]) -> list[str]:
        """The candidate that shares the most folders with a path. None of them if that is a tie."""
        if len(candidates) < 2:
            return candidates
        folders = path.split("/")[:-1]
        shared = [len(posixpath.commonprefix([folders, each.split("/")[:-1]])) for each in candidates]
        return [candidates[shared.index(max(shared))]] if shared.count(max(shared)) == 1 else []
