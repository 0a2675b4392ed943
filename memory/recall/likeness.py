"""Whether two records seem to say the same, or the opposite. It goes by their words, so it only suggests."""

import re
from typing import NamedTuple

from memory.recall.similarity import NEAR_DUPLICATE, Words, similarity, words_of

_SAME_SUBJECT = 0.45
_NEGATION = re.compile(
    r"\b(?:never|not|no|cannot|avoid\w*|forbid\w*|stop|without|disabl\w+|ban(?:s|ned)?)\b|n['’]t\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)*")
_NO_SUBJECT = words_of("never not no cannot don t avoid stop without always must should use enable disable")


class Gist(NamedTuple):
    advice: Words
    title: Words
    rejected: Words
    is_negative: bool
    numbers: frozenset[str]

    @classmethod
    def of(cls, title: str, choice: str, rejected: str) -> "Gist":
        advice = f"{title}\n{choice}"[:4000]
        numbers = frozenset(_NUMBER.findall(advice))
        return cls(
            _subject(advice), _subject(title), _subject(rejected), bool(_NEGATION.search(title)), numbers
        )


class Likeness(NamedTuple):
    kind: str  # conflict or duplicate
    score: float
    why: str


def _subject(text: str) -> Words:
    kept = words_of(text).items()
    return Words({word: count for word, count in kept if word not in _NO_SUBJECT and not word.isdigit()})


def compare(one: Gist, other: Gist) -> Likeness | None:
    score = similarity(one.advice, other.advice)
    if score >= _SAME_SUBJECT and similarity(one.title, other.title) >= _SAME_SUBJECT:
        if one.is_negative != other.is_negative:
            return Likeness("conflict", score, "They have one subject, and only one of them says no.")
        if one.numbers - other.numbers and other.numbers - one.numbers:
            return Likeness("conflict", score, "They have one subject, and give different numbers.")
    for chooser, rejecter in ((one, other), (other, one)):
        clash = similarity(chooser.title, rejecter.rejected) if not chooser.is_negative else 0
        if clash >= _SAME_SUBJECT and clash > similarity(chooser.title, rejecter.title):
            return Likeness("conflict", clash, "One chooses what the other rejected.")
    return Likeness("duplicate", score, "They say nearly the same.") if score >= NEAR_DUPLICATE else None
