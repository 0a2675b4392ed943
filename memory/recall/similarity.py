"""How alike two texts are, by the words that they share. No Django, and no model."""

import math
import re
import unicodedata
from collections import Counter

# From this score on, two records are worth reading as one.
NEAR_DUPLICATE = 0.6

Words = Counter[str]

_MOST_CHARACTERS = 4000
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
# Chinese and Japanese put no space between words, so each of their characters counts as one.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|es|ed|[esy])$")
_FILLERS = frozenset(
    "a an and are as at be but by do does for from has have if in into is it its of on or so than that the "  # noqa: SIM905
    "then this to was we when which will with".split()
)


def words_of(text: str) -> Words:
    """Identifiers are taken apart, and common English endings are dropped."""
    spaced = _HUMP.sub(" ", unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS])).casefold()
    return Counter(_ENDING.sub("", word) for word in _WORD.findall(spaced) if word not in _FILLERS)


def similarity(one: Words, other: Words) -> float:
    """From 0 to 1: the cosine, with a repeated word counting for less each time."""
    shared = sum(math.sqrt(count * other[word]) for word, count in one.items())
    return shared / math.sqrt(one.total() * other.total()) if shared else 0.0
