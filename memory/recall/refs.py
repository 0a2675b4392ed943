"""What a typed seed or anchor points at. What could mean several things is reported, never guessed."""

import difflib
import os
import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from memory import limits
from memory.errors import InvalidInput
from memory.graph.places import Place, Target
from memory.store import names
from memory.store.encoding import storable
from memory.sync.code import Code

MOST_CANDIDATES = 8
_DEEPEST_MODULE = 12
AT_LINE = re.compile(r"(.+?)(?::L?|#L)(\d{1,9})(?:[:-]L?\d+)?")


class Ref(NamedTuple):
    """As typed. Either part may be empty."""

    path: str = ""
    name: str = ""
    relation: str = "affects"

    def __str__(self) -> str:
        return str(Place(self.path, self.name))

    @classmethod
    def read(cls, text: str) -> "Ref":
        """`PATH`, `PATH::Name` or `Name`. A lone word is tried as a path, then as a name."""
        path, _, name = text.strip().partition("::")
        return cls(path, name)


@dataclass(frozen=True)
class Resolution:
    ref: Ref
    target: Target
    place: Place  # For what was not found, the place that was looked at.
    # Empty if found; else ambiguous, outside-repository, file-not-found, name-not-in-file or name-not-found.
    problem: str = ""
    candidates: tuple[Place, ...] = ()

    @property
    def is_usable(self) -> bool:
        """Whether it names one place, even if nothing is there yet."""
        return self.problem not in ("ambiguous", "outside-repository")

    @property
    def shown_candidates(self) -> list[str]:
        return [str(place) for place in self.candidates[:MOST_CANDIDATES]]

    def explain(self) -> str:
        cause = {
            "ambiguous": "it could mean several things",
            "outside-repository": "it is outside the repository",
            "file-not-found": "there is no such file",
            "name-not-in-file": "that file has no such symbol",
            "name-not-found": "no file or symbol has that name",
        }[self.problem]
        shown = ", ".join(self.shown_candidates)
        more = len(self.candidates) - MOST_CANDIDATES
        return cause + (f". Candidates: {shown}" if shown else "") + (f" and {more} more" if more > 0 else "")


def check(refs: list[Ref], argument: str, limit: int) -> None:
    if len(refs) > limit:
        raise InvalidInput(f"`{argument}` has {len(refs)} entries; the limit is {limit}.", fix="Send fewer.")
    for ref in refs:
        if not (ref.path.strip() or ref.name.strip()):
            raise InvalidInput(f"An entry of `{argument}` is blank.", fix="Give a path, a name, or both.")
        if max(len(ref.path), len(ref.name)) > limits.NAME_CHARACTERS:
            raise InvalidInput(
                f"An entry of `{argument}` is over the limit of {limits.NAME_CHARACTERS} characters."
            )


def inside(root: str, typed: str) -> str | None:
    """A typed path as one from the root, or None if it leads out of the repository."""
    path = names.normal_path(storable(typed))
    if path.startswith("/") or PureWindowsPath(path).drive:
        given = Path(path)
        for file in (given, Path(os.path.realpath(given.parent), given.name), Path(os.path.realpath(given))):
            if given.is_absolute() and file.is_relative_to(root):
                return file.relative_to(root).as_posix()
        return None
    return None if path == ".." or path.startswith(("../", "~/")) else path


def paths_of(root: str, refs: list[Ref]) -> set[str]:
    """The files to check on disk before these are resolved."""
    paths = {path for ref in refs if (path := inside(root, ref.path))}
    return paths | {found[1] for path in paths if (found := AT_LINE.fullmatch(path))}


def resolve(code: Code, ref: Ref) -> Resolution:
    name = storable(ref.name.strip())
    if not ref.path.strip():
        if "::" in name and inside(code.repository.root, name.partition("::")[0]) in code.tree.files:
            return resolve(code, Ref.read(name))
        return _by_name(code, ref, name)
    path = inside(code.repository.root, ref.path)
    if path is None:
        return Resolution(ref, Target.FILE, Place(""), "outside-repository")
    files = code.tree.files
    if path not in files and (found := AT_LINE.fullmatch(path)) and found[1] in files:
        path = found[1]
        if not name and (symbol := code.tree.outline(path).at_line(int(found[2]))):
            name = symbol.name
    whole = not name or name == path or names.described(name, path)[0] is not Target.SYMBOL
    if path in files:
        return Resolution(ref, Target.FILE, Place(path)) if whole else _in_file(code, ref, Place(path, name))
    if path == "." or path in code.tree.folders:
        if whole:
            return Resolution(ref, Target.REPOSITORY if path == "." else Target.DIRECTORY, Place(path))
        return _by_name(code, ref, name, under=path)
    if "/" not in ref.path and "\\" not in ref.path:
        # `Flask.run` and `Stack::push` are names, though they have the form of paths.
        as_name = _by_name(code, ref, f"{path}::{name}" if name else path)
        if as_name.problem != "name-not-found" or (
            not name and not code.tree.parses.handles(path) and "." not in path
        ):
            return as_name
    target = (
        Target.SYMBOL if not whole else Target.DIRECTORY if ref.path.strip().endswith("/") else Target.FILE
    )
    place = Place(path, "" if whole else name)
    namesakes = tuple(Place(other, place.name) for other in code.files_named(path.rpartition("/")[2]))
    return Resolution(ref, target, place, "file-not-found", namesakes)


def _in_file(code: Code, ref: Ref, place: Place) -> Resolution:
    found = [Place(place.path, symbol.name) for symbol in code.tree.find(*place)]
    if len(found) > 1:
        return Resolution(ref, Target.SYMBOL, place, "ambiguous", tuple(found))
    if found:
        return Resolution(ref, Target.SYMBOL, found[0])
    outline = code.tree.outline(place.path)
    last = re.split(r"[.:#]", place.name.partition("(")[0])[-1]
    # In a file that we do not parse, the text is all that there is to go by.
    word = rb"(?<!\w)%b(?!\w)" % re.escape(last.encode())
    if last and outline.language in ("", "graphify") and re.search(word, code.tree.read(place.path)):
        return Resolution(ref, Target.SYMBOL, place)
    close = set(
        difflib.get_close_matches(last, {symbol.short_name for symbol in outline.symbols}, cutoff=0.7)
    )
    near = [Place(place.path, symbol.name) for symbol in outline.symbols if symbol.short_name in close]
    return Resolution(ref, Target.SYMBOL, place, "name-not-in-file", (*near, *code.named(place.name)))


def _by_name(code: Code, ref: Ref, name: str, under: str = ".") -> Resolution:
    path = inside(code.repository.root, name)
    if path is None:
        return Resolution(ref, Target.FILE, Place(""), "outside-repository")
    if under == "." and (
        path in code.tree.files or path == "." or ("/" in name and path in code.tree.folders)
    ):
        return resolve(code, Ref(path))
    found = [Place(file) for file in code.files_named(path)] if "." in path else []
    found = [
        place
        for place in found or code.named(name) or _by_module(code, name)
        if under == "." or place.path.startswith(f"{under}/")
    ]
    if len(found) == 1:
        return Resolution(ref, Target.SYMBOL if found[0].name else Target.FILE, found[0])
    return Resolution(
        ref, Target.SYMBOL, Place("", name), "ambiguous" if found else "name-not-found", tuple(found)
    )


def _by_module(code: Code, name: str) -> list[Place]:
    """`flask.app.Flask.run`: a name that starts with the dotted path of its file."""
    parts = name.split(".")
    for split in range(min(len(parts) - 1, _DEEPEST_MODULE), 0, -1):
        module = "/" + "/".join(parts[:split])
        paths = [path for path in code.tree.files if f"/{path}".rpartition(".")[0].endswith(module)]
        rest = ".".join(parts[split:])
        if found := [
            Place(path, symbol.name) for path in sorted(paths) for symbol in code.tree.find(path, rest)
        ]:
            return found
    return []
