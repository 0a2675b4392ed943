"""When a candidate is the same symbol. The less there is around it to go by, the more alike it must be."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from math import inf
from typing import NamedTuple

from memory.graph.fingerprints import Fingerprint, similarity
from memory.graph.follow.names import is_nearer, last_part
from memory.graph.follow.snapshots import Code
from memory.graph.places import Place, State

# Sizes, in distinct words and pairs of words.
TRIVIAL = 8  # Below: `pass`, `return None`, a number. Any two of these look the same.
DISTINCT = 12  # From here, an exact copy means something.
SUBSTANTIAL = 20  # From here, a likeness means something.

# Likeness, from 0 to 1.
EXACT = 1.0
NEAR_COPY = 0.85
CLOSE = 0.72
ALIKE = 0.6
RELATED = 0.5  # Code in the same place that is less alike than this may be a stranger.
FAINT = 0.4
TRACE = 0.25  # Unrelated code in one project is rarely more alike than this.
HINT = 0.08  # What each hint of a rename takes off the likeness that is needed.

MARGIN = 0.1  # Of score, by which a winner must lead.
CANDIDATES_SHOWN = 5

_FAMILIES = {"method": "function", "field": "constant", "type": "class"}
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_CONVENTIONAL = re.compile(
    r"__\w+__|constructor|init(ialize)?|main|new|log(ger)?|(to_?)?s(tring)?|error|equals|hash(code)?", re.I
)


class Verdict(NamedTuple):
    """What one change did to a symbol or a file."""

    state: State
    place: Place
    why: str = ""
    confidence: float = 0.0
    candidates: tuple[Place, ...] = ()


@dataclass(frozen=True)
class Evidence:
    place: Place
    likeness: float
    size: int
    kind: str
    same_name: bool = False
    similar_name: bool = False
    common: bool = False  # Others have this name or this body too.
    sole: bool = False  # Nothing else of this name left or arrived.
    members: bool = False  # A class that has most of the old one's methods.
    stayed: bool = False  # In the same class or file as before.
    same_file: bool = False
    carried: bool = False  # In the class or file that its own became.
    same_owner: bool = False  # In a class of the same name.
    inherited: bool = False  # In a base class of its old one, or in a subclass.
    company: bool = False  # Its siblings went there too.
    neighbours: int = 0  # Of the two beside it, how many are the same.
    callers: bool = False  # Code that used the old name now uses the new one.
    vocabulary: bool = False  # It has most of the words that set the old code apart from its surroundings.

    @property
    def needed(self) -> float:
        return self._needed_by_a_namesake() if self.same_name else self._needed_under_another_name()

    @property
    def is_enough(self) -> bool:
        return self.likeness >= self.needed

    @property
    def is_successor(self) -> bool:
        """Whether it has the old one's place in all but spelling."""
        named = self.same_name or (self.members and self.similar_name)
        return named and (self.stayed or self.carried) and self.size >= DISTINCT and self.likeness >= ALIKE

    @property
    def score(self) -> float:
        """For ranking candidates that are each good enough alone."""
        return (
            self.likeness
            + 0.15 * (self.likeness == EXACT)
            + (0.3 if self.same_name else 0.11 * self.similar_name)
            + (0.3 if self.stayed or self.carried else 0.15 * (self.company or self.inherited))
            + 0.6 * (self.same_name and self.carried)
            + 0.15 * (self.same_owner and not self.stayed)
            + 0.055 * self.neighbours
            + 0.15 * self.callers
            + 0.11 * self.vocabulary
        )

    def verdict(self) -> Verdict:
        reasons = {
            "the same name": self.same_name,
            "what enclosed it went there too": self.carried,
            "the two classes are related by inheritance": self.inherited,
            "its siblings went there too": self.company and not self.carried,
            "the same methods": self.members,
            "the same neighbours": self.neighbours == 2,
            "its callers use the new name": self.callers,
            "its own vocabulary": self.vocabulary,
        }
        why = "; ".join([describe(self.likeness), *(reason for reason, holds in reasons.items() if holds)])
        return Verdict(State.MOVED, self.place, why, confidence(0.5 + self.score / 3, self.likeness == EXACT))

    def _needed_by_a_namesake(self) -> float:
        if self.carried or (self.stayed and not self.common):
            return 0.0
        if self.members and not self.common:
            return TRACE
        if self.inherited or self.same_owner:
            return FAINT if self.size >= DISTINCT else ALIKE
        if self.company:
            return FAINT if self.size >= DISTINCT and not self.common else ALIKE
        if self.vocabulary and not self.common and self.kind != "method":
            return FAINT
        if (self.sole or self.same_file) and not self.common and self.size >= DISTINCT:
            return RELATED
        if self.size >= SUBSTANTIAL:
            return NEAR_COPY if self.common else ALIKE
        if self.common:
            return inf
        if self.size >= DISTINCT:
            return CLOSE
        # A name at the top of a file is chosen to stand alone; a member's is not.
        return EXACT if self.kind == "constant" or (self.kind != "method" and self.size >= TRIVIAL) else inf

    def _needed_under_another_name(self) -> float:
        at_home = self.stayed or self.carried
        near = self.neighbours == 2 if at_home else self.company or self.same_file
        hints = self.similar_name + 2 * self.callers + near
        if at_home and self.members and self.similar_name and self.size >= DISTINCT:
            return FAINT
        if at_home and self.callers and self.neighbours == 2 and self.size >= SUBSTANTIAL:
            return TRACE
        if self.size >= SUBSTANTIAL:
            return max((CLOSE if at_home else NEAR_COPY) - HINT * (hints + 2.5 * self.vocabulary), FAINT)
        if self.size < TRIVIAL:
            return EXACT if hints >= (2 if at_home else 3) else inf
        if hints >= 2:
            return CLOSE if at_home else NEAR_COPY
        if self.size >= DISTINCT and at_home and hints:
            return NEAR_COPY
        unique = self.size >= DISTINCT and not self.common
        return EXACT if unique or (at_home and (hints or self.neighbours)) else inf


def decide(place: Place, accepted: Iterable[Evidence], others: Iterable[Evidence]) -> Verdict:
    """A clear winner among the accepted, or a tie, or a loss with the near misses among the others."""
    ranked = _ranked(accepted)
    if not ranked:
        near = _ranked(each for each in others if each.likeness >= RELATED and each.size >= TRIVIAL)
        return Verdict(State.ORPHANED, place, candidates=_places(near))
    tied = [each for each in ranked if each.score > ranked[0].score - MARGIN]
    tied = [each for each in tied if not any(is_nearer(other.place, each.place, place) for other in tied)]
    tied = [each for each in tied if not any(encloses(other.place, each.place) for other in tied)]
    return tied[0].verdict() if len(tied) == 1 else Verdict(State.AMBIGUOUS, place, candidates=_places(tied))


def displaces(evidence: Evidence, occupant: Code, remaining: float, *, swapped: bool) -> bool:
    """Whether the code went to a candidate although its old place is taken, by code `remaining` alike."""
    if evidence.size < TRIVIAL or evidence.likeness < NEAR_COPY:
        return False
    if swapped:
        return evidence.likeness > remaining
    # What calls the moved code is its wrapper, and is still what the name means.
    is_wrapper = refers_to(occupant, evidence.place) and not is_demoted(evidence.kind, occupant)
    return remaining < RELATED and not is_wrapper


def is_demoted(kind: str, occupant: Code) -> bool:
    """Whether a variable stands where a definition was, as an alias does: `old_name = new_name`."""
    return same_family(occupant.symbol.kind, "constant") and not same_family(kind, "constant")


def refers_to(code: Code, place: Place) -> bool:
    name = re.compile(rf"(?<![^\W_]){re.escape(last_part(place.name))}(?![^\W_])")
    return len(name.findall(code.text)) > len(name.findall(last_part(code.place.name)))


def likeness(a: Fingerprint | None, b: Fingerprint | None) -> float:
    """The share of each one's words and pairs of words that the other has. EXACT only for the same code."""
    if not a or not b:
        return 0.0
    if a.digest == b.digest:
        return EXACT
    overlap = similarity(a, b)
    return min(2 * overlap / (1 + overlap), 0.99)


def size_of(fingerprint: Fingerprint | None) -> int:
    return len(fingerprint.hashes) if fingerprint else 0


def confidence(estimate: float, is_identical: bool) -> float:
    """Only identical code is beyond doubt."""
    return round(min(estimate, 1.0 if is_identical else 0.99), 2)


def describe(alike: float) -> str:
    return "the same code" if alike == EXACT else f"code that is {alike:.0%} alike"


def same_family(kind: str, other: str) -> bool:
    return _FAMILIES.get(kind, kind) == _FAMILIES.get(other, other)


def is_conventional(name: str) -> bool:
    """Whether unrelated code often has this name."""
    return bool(_CONVENTIONAL.fullmatch(name))


@lru_cache(1 << 16)
def plain_name(name: str) -> str:
    """Making a symbol private or public, or changing an overload's parameters, hardly renames it."""
    return "".join(name_parts(name)) + "".join(re.findall(r"\d", name.partition("(")[0])) or name


def spellings(name: str) -> re.Pattern[str]:
    """What finds, in lower-case text, any name with the same `plain_name`."""
    return re.compile(r"[\W\d_]*".join(map(re.escape, "".join(name_parts(name)))))


def are_similar_names(a: str, b: str) -> bool:
    ours = set(name_parts(a))
    theirs = {next((own for own in sorted(ours) if _is_respelt(own, part)), part) for part in name_parts(b)}
    return 2 * len(ours & theirs) > len(ours | theirs) or (
        bool(ours & theirs) and (ours < theirs or theirs < ours)
    )


def encloses(outer: Place, inner: Place) -> bool:
    return outer.path == inner.path and inner.name.startswith(f"{outer.name}.")


def _is_respelt(a: str, b: str) -> bool:
    """`fork` and `forks`, or a misspelling put right."""
    short, long = sorted((a, b), key=len)
    if len(short) > 3 and long.startswith(short):
        return True
    return len(short) > 6 and a[0] == b[0] and SequenceMatcher(None, a, b).ratio() >= NEAR_COPY


@lru_cache(1 << 16)
def name_parts(name: str) -> tuple[str, ...]:
    return tuple(part.lower() for part in _NAME_PARTS.findall(name.partition("(")[0]))


def _ranked(evidence: Iterable[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda each: (-each.score, each.place))


def _places(ranked: list[Evidence]) -> tuple[Place, ...]:
    return tuple(each.place for each in ranked[:CANDIDATES_SHOWN])
