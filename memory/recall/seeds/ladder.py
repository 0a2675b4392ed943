"""The readings of a seed, from the surest to the least sure. The first that finds anything decides."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

from memory.graph.places import Place, Target
from memory.recall import refs
from memory.recall.anchored import AnchoredFiles
from memory.recall.refs import Ref, Resolution
from memory.recall.seeds import folders, members, spelling
from memory.recall.seeds.moves import Moves
from memory.recall.seeds.reading import REMOVED, UNLISTED, Lead, Reading
from memory.store import names
from memory.sync.code import Code

_FILE_URL = re.compile(r"file://(?:localhost)?(?:/(?=[A-Za-z]:))?")
_ONE_COLON = re.compile(r"(.+\.\w+):(?!L\d)([^\W\d][\w.]*(?:\(\))?)")
_MOST_NAMESAKES_OPENED = 24


def paths_of(root: str, seeds: list[Ref]) -> set[str]:
    """The files to check on disk before these are read."""
    typed = [Ref(ref.path.strip() or ref.name) for ref in map(_plain, seeds)]
    # Where the file system takes any letter case, a misspelling would be listed as one more file.
    return {
        path
        for path in refs.paths_of(root, typed)
        if spelling.is_on_disk(root, path) or not os.path.lexists(f"{root}/{path}")
    }


def read(code: Code, seeds: list[Ref], anchored: AnchoredFiles) -> list[Reading]:
    ladder = _Ladder(code)
    return [
        replace(reading, folder=folders.read(code, reading.meant.place.path, anchored))
        if reading.meant.target is Target.DIRECTORY and not reading.meant.problem
        else reading
        for reading in map(ladder.climb, seeds)
    ]


def _plain(ref: Ref) -> Ref:
    """Other ways to write the same: a `file://` URL, `PATH:Name`, and a path in the place of a name."""
    path, name = ref.path.strip(), ref.name.strip()
    if not path and re.search(r"[/\\].*\.\w+(?:$|[:#])|\.\w+(?::|#L)\d+$", name):
        path, name, _ = Ref.read(name)
    if url := _FILE_URL.match(path):
        path = unquote(path[url.end() :])
    if not name and (parts := _ONE_COLON.fullmatch(path)):
        path, name = parts.groups()
    return Ref(path, name)


class _Ladder:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.root = code.repository.root
        self.moves = Moves(code)

    @cached_property
    def paths(self) -> list[str]:
        return [*self.code.tree.files, *self.code.tree.folders]

    def climb(self, ref: Ref) -> Reading:
        code = self.code
        plain = ref if ref.path in code.tree.files else _plain(ref)
        literal = refs.resolve(code, plain)
        typed = refs.inside(self.root, plain.path or plain.name)
        if typed is None:
            return self._outside(Reading(ref, literal), plain)
        path, line = (typed, "") if typed in code.tree.files else _without_line(typed)
        name = plain.name if plain.path else ""
        if plain.path and path != "." and not self._is_listed(path) and spelling.is_on_disk(self.root, path):
            return self._unlisted(ref, Ref(path + line, name), path)
        if literal.problem == "name-not-found" and not plain.path and self._is_listed(path):
            literal = refs.resolve(code, Ref(path))
        reading = Reading(ref, literal)
        if not literal.problem:
            return self._found(reading, path, name)
        if literal.problem == "name-not-in-file":
            return self._take(reading, _first(self._for_symbol(literal.place)))
        if literal.problem == "ambiguous" or self._is_listed(path):
            return reading
        if literal.problem == "file-not-found":
            name = literal.place.name
            reading = Reading(ref, replace(literal, place=Place(path, name)))
        is_path = self._is_path(plain.path or plain.name, path)
        return self._take(reading, _first(self._for_missing(Place(path, name), line, is_path)))

    def _is_listed(self, path: str) -> bool:
        return path in self.code.tree.files or path in self.code.tree.folders

    def _found(self, reading: Reading, path: str, name: str) -> Reading:
        """`refs` also takes a file by its last name, and a name in any case. Here, that is a guess."""
        found = reading.literal
        if found.target is Target.FILE and found.place.path != path:
            why = "nothing else has that name"
        elif found.place.name and found.place.path != path and _differs_in_case(name or path, found.place):
            why = "the letter case differs"
        else:
            return reading
        literal = Resolution(found.ref, Target.FILE, Place(path), "file-not-found")
        return Reading(reading.ref, literal, found, why)

    def _outside(self, reading: Reading, plain: Ref) -> Reading:
        """`/shop/cart.py` may be meant from the root. Any other path may be another project's file."""
        typed, line = _without_line(names.normal_path(plain.path or plain.name))
        if os.path.lexists(os.path.join(self.root, typed)):  # noqa: PTH118
            return reading
        if self._is_listed(path := typed.lstrip("/")):
            place = self._inside(Place(path), plain.name if plain.path else "", line)
            return self._take(reading, Lead((place,), "taken from the repository's root"))
        namesakes = spelling.with_the_same_ending(self.code.tree.files, typed)
        return replace(
            reading, literal=replace(reading.literal, candidates=namesakes.places if namesakes else ())
        )

    def _unlisted(self, ref: Ref, plain: Ref, path: str) -> Reading:
        """What is on disk is never swapped for a namesake. Only a link leads elsewhere."""
        real = refs.inside(self.root, os.path.realpath(f"{self.root}/{path}"))
        if real and self._is_listed(real):
            return Reading(ref, refs.resolve(self.code, plain._replace(path=real + plain.path[len(path) :])))
        return Reading(ref, Resolution(plain, Target.FILE, Place(path), "file-not-found"), why=UNLISTED)

    def _for_symbol(self, place: Place) -> Iterator[Lead | None]:
        yield self.moves.recorded(place)
        yield members.inherited(self.code, place)
        yield self.moves.in_history(place)

    def _for_missing(self, place: Place, line: str, is_path: bool) -> Iterator[Lead | None]:
        path, name = place
        if name:
            yield self.moves.recorded(place)
        file = _first(self._for_path(path, is_path))
        if name and is_path and not (file and self._holding(file.places, name)):
            # The symbol may have left its file, or outlived it.
            yield self.moves.in_history(place)
        yield file and self._narrowed(file, name, line)
        if "/" not in path:
            yield members.inherited(self.code, Place("", f"{path}::{name}" if name else path))

    def _for_path(self, path: str, is_path: bool) -> Iterator[Lead | None]:
        """History is slow to search, so it is asked only where the spelling leaves doubt."""
        paths = self.paths
        yield self.moves.recorded(Place(path))
        yield spelling.in_another_case(paths, path)
        prefixed = spelling.with_another_prefix(paths, path)
        if prefixed and len(prefixed.places) == 1:
            yield prefixed
        yield spelling.as_module(self.code.tree.files, path)
        past = self.moves.in_history(Place(path)) if is_path else None
        yield past
        yield self.moves.of_its_symbols(path)
        if not (past and past.why == REMOVED):
            yield prefixed or spelling.with_the_same_ending(paths, path)

    def _is_path(self, typed: str, path: str) -> bool:
        """Whether it has the form of a path, and not only of a name."""
        suffix = os.path.splitext(path)[1]  # noqa: PTH122
        has_known_suffix = bool(suffix) and any(file.endswith(suffix) for file in self.code.tree.files)
        return "/" in typed or "\\" in typed or has_known_suffix

    def _narrowed(self, lead: Lead, name: str, line: str) -> Lead:
        """From files to the symbol that the seed names in them."""
        places = self._holding(lead.places, name) or lead.places
        if len(places) != 1:
            return lead._replace(places=places)
        return lead._replace(places=(self._inside(places[0], name, line),))

    def _holding(self, files: tuple[Place, ...], name: str) -> tuple[Place, ...]:
        if not name or len(files) > _MOST_NAMESAKES_OPENED:
            return ()
        return tuple(file for file in files if self.code.tree.find(file.path, name))

    def _inside(self, file: Place, name: str, line: str) -> Place:
        return Place(file.path, name or refs.resolve(self.code, Ref(file.path + line)).place.name)

    def _take(self, reading: Reading, lead: Lead | None) -> Reading:
        if not lead or not lead.places:
            return replace(reading, why=lead.why if lead else "")
        if len(lead.places) > 1:
            return _ambiguous(reading, lead.places)
        guess = refs.resolve(self.code, Ref(*lead.places[0]))
        if guess.problem == "ambiguous":
            return _ambiguous(reading, guess.candidates)
        if guess.problem == "name-not-in-file":
            further = _first(self._for_symbol(guess.place))
            if further and len(further.places) == 1:
                guess, lead = refs.resolve(self.code, Ref(*further.places[0])), further
        return replace(reading, guess=guess, why=lead.why)


def _first(leads: Iterable[Lead | None]) -> Lead | None:
    """The first that leads anywhere; else the last that had something to say."""
    last = None
    for last in filter(None, leads):
        if last.places:
            break
    return last


def _ambiguous(reading: Reading, candidates: tuple[Place, ...]) -> Reading:
    return Reading(reading.ref, replace(reading.literal, problem="ambiguous", candidates=candidates))


def _without_line(path: str) -> tuple[str, str]:
    found = refs.AT_LINE.fullmatch(path)
    return (found[1], path[found.end(1) :]) if found else (path, "")


def _differs_in_case(typed: str, found: Place) -> bool:
    words, theirs = re.findall(r"\w+", typed), re.findall(r"\w+", found.name)
    return any(
        one != other and one.casefold() == other.casefold()
        for one, other in zip(words[::-1], theirs[::-1], strict=False)
    )
