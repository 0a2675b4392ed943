"""A name for a community, and the paths and symbols by which a domain can hold its code."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from memory import limits
from memory.graph.files import folder_of, stem_of
from memory.graph.places import Place
from memory.graph.tree import folders_of
from memory.recall.orientation.survey import Survey

SEEDS = 12
_LONGEST_SLUG = 60
# These say where code is kept, and not what it is about.
_EMPTY_WORDS = {"src", "lib", "pkg", "internal", "main", "index", "init", "mod", "java", "com", "org", ""}


class Names:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    @cached_property
    def _sizes(self) -> Counter[str]:
        return Counter(folder for path in self._survey.files for folder in folders_of(path))

    def title(self, files: list[str]) -> str:
        """The folder that is most nearly these files; or else their most central ones."""
        if folder := self._folder(files):
            return folder
        leaders = self.by_rank(files)
        homes = Counter(map(folder_of, files))
        home = min(homes, key=lambda each: (-homes[each], each))
        stems = list(dict.fromkeys(_stem(path) for path in leaders if folder_of(path) == home))
        return f"{home}: {', '.join(stems[:3])}".removeprefix(": ")

    def slugs(self, files: list[str]) -> Iterator[str]:
        """Ever longer, for when the first is taken."""
        folder, leaders = self._folder(files), self.by_rank(files)
        homes = Counter(map(folder_of, files))
        home = folder or min(homes, key=lambda each: (-homes[each], each))
        stems = [_word(_stem(path)) for path in leaders if folder or folder_of(path) == home][:3]
        above = [word for word in map(_word, home.split("/")) if word not in _EMPTY_WORDS]
        first = above[-1:] if folder else [*above[1:][-1:], stems[0]]
        for words in (first, [*above[-2:], *([] if folder else stems[:1])], [*above[-1:], *stems]):
            if slug := "-".join(dict.fromkeys(filter(None, words)))[:_LONGEST_SLUG].strip("-"):
                yield slug

    def paths(self, files: list[str]) -> list[str]:
        """The fewest folders and files that hold just this code."""
        own = Counter(folder for path in files for folder in folders_of(path))
        whole = {folder for folder, count in own.items() if count == self._sizes[folder]}
        paths = (
            next((each for each in folders_of(path)[::-1] if each in whole), path)
            for path in self.by_rank(files)
        )
        return list(dict.fromkeys(paths))

    def seeds(self, files: list[str]) -> list[Place]:
        """The central symbols, which take the domain along when they move to another file."""
        central = self._survey.central(files)
        return [each.place for each in central if len(each.place.name) <= limits.NAME_CHARACTERS][:SEEDS]

    def by_rank(self, files: list[str]) -> list[str]:
        return sorted(files, key=lambda path: (-self._survey.files[path]["rank"], path))

    def _folder(self, files: list[str]) -> str:
        own = Counter(folder for path in files for folder in folders_of(path))
        overlap = {
            folder: count / (len(files) + self._sizes[folder] - count) for folder, count in own.items()
        }
        best = max(overlap, key=lambda folder: (overlap[folder], len(folder), folder), default="")
        return best if overlap.get(best, 0) > 0.5 else ""


def _stem(path: str) -> str:
    stem = stem_of(path)
    return folder_of(path).rpartition("/")[2] or stem if _word(stem) in _EMPTY_WORDS else stem


def _word(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", text).lower()))
