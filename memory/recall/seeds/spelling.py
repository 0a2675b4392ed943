"""The paths that a mistyped path can mean. Whole segments must match: nothing goes by similarity."""

import os
import unicodedata
from collections.abc import Callable, Iterable
from itertools import takewhile

from memory.graph.places import Place
from memory.recall.seeds.reading import Lead

# Every folder may have one of these, so the name alone says nothing about which was meant.
_COMMON_STEMS = frozenset({"__init__", "__main__", "conftest", "index", "main", "mod", "readme"})
_PACKAGE_STEMS = ("/__init__", "/index", "/mod")


def is_on_disk(root: str, path: str) -> bool:
    """Whether something has this very path, even where the file system takes any letter case."""
    if not os.path.lexists(f"{root}/{path}"):
        return False
    if path == path.swapcase() or not os.path.lexists(f"{root}/{path.swapcase()}"):
        return True
    parts = path.split("/")
    try:
        return all(part in os.listdir("/".join((root, *parts[:depth]))) for depth, part in enumerate(parts))  # noqa: PTH208
    except OSError:
        return True


def in_another_case(paths: Iterable[str], typed: str) -> Lead | None:
    folded = _folded(typed)
    return _lead([path for path in paths if _folded(path) == folded], "the letter case differs")


def with_another_prefix(paths: Iterable[str], typed: str) -> Lead | None:
    """One path is the end of the other: a prefix was left out, or made up."""
    found = _longest_endings(paths, typed)
    if not any(_ends_with(path, typed) or _ends_with(typed, path) for path in found):
        return None
    if "/" in typed and "/" not in found[0] and _is_common(typed):
        return None
    return _lead(found, "no other path ends like that" if "/" in typed else "nothing else has that name")


def with_the_same_ending(paths: Iterable[str], typed: str) -> Lead | None:
    """The two paths begin differently, and may share no more than the last name."""
    found = _longest_endings(paths, typed)
    if found and _is_common(typed) and _shared(found[0], typed, _folded) == 1:
        return None
    return _lead(found, "no other path ends like that; pass over this if yours is new")


def as_module(files: Iterable[str], typed: str) -> Lead | None:
    """`flask.config` or `flask/config`: a file without its extension."""
    tail = "/" + (typed if "/" in typed else typed.replace(".", "/"))
    if tail.count("/") < 2:
        return None
    endings = (tail, *(tail + stem for stem in _PACKAGE_STEMS))
    found = [path for path in files if f"/{path}".rpartition(".")[0].endswith(endings)]
    return _lead(found, "no other module has that name")


def _lead(paths: list[str], why: str) -> Lead | None:
    return Lead(tuple(map(Place, sorted(paths))), why) if paths else None


def _longest_endings(paths: Iterable[str], typed: str) -> list[str]:
    """Those that end in the most segments of `typed`. Among them, the right letter case wins."""
    name = _folded(typed.rpartition("/")[2])
    scores = {
        path: (_shared(path, typed, _folded), _shared(path, typed, str))
        for path in paths
        if _folded(path.rpartition("/")[2]) == name
    }
    best = max(scores.values(), default=None)
    return [path for path, score in scores.items() if score == best]


def _shared(one: str, other: str, fold: Callable[[str], str]) -> int:
    pairs = zip(*(reversed(fold(path).split("/")) for path in (one, other)), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _ends_with(path: str, ending: str) -> bool:
    return _folded(f"/{path}").endswith(_folded(f"/{ending}"))


def _is_common(path: str) -> bool:
    return path.rpartition("/")[2].partition(".")[0].lower() in _COMMON_STEMS


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
