"""Which of the options that a document weighed were turned down."""

import re
from typing import NamedTuple

from memory.exchange.documents.outline import Outline, Section, plain
from memory.exchange.documents.vocabulary import folded

_LABEL = r"(?:option|alternative|solution|approach|opcion|alternativa|variante)"
_CHOSEN = re.compile(
    r"(?:chosen (?:option|solution|alternative)s?|option (?:choisie|retenue)|gew[aä]hlte (?:option|l[oö]sung)"
    r"|opci[oó]n (?:elegida|seleccionada))(?: is| was)?[*_\s:]*(.{1,300})",
    re.IGNORECASE,
)
_BECAUSE = re.compile(r",?\s(?:because|since|parce qu|car\b|weil|porque)|\.\s", re.IGNORECASE)
_MARKED = re.compile(
    r"[(\[]\W{0,2}(?:chosen|selected|accepted|retenue?|choisie?|gew[aä]hlt|elegid[oa]|seleccionad[oa])\W{0,2}[)\]]",
    re.IGNORECASE,
)
# What follows one of these is not what was chosen.
_AGAINST = re.compile(
    r"\b(?:not?|never|don t|won t|instead|rather|over|than|without|against|avoid|drop|remove|reject\w*|stop"
    r"|pas|plutot|au lieu|nicht|kein\w*|statt|anstatt|sin|en lugar|en vez)\b.*"
)
_REPLACED = re.compile(r"\b(?:replace|from|migrate|remplace\w*) .*?(?:\b(?:with|by|to|par)\b|$)")
_MOST_OPTIONS = 50


class Option(NamedTuple):
    name: str
    start: int
    end: int


def options_in(outline: Outline, section: Section) -> list[Option]:
    """Its subsections, or else the entries of its list."""
    inner = [each for each in outline.sections if each.parent is section]
    if len(inner) > 1:
        return [Option(each.title, each.start, each.end) for each in inner[:_MOST_OPTIONS]]
    items = [item for item in outline.items if section.body <= item.start < section.own_end]
    return [
        Option(plain(re.sub(r"^\s*(?:[-*+]|\d+[.)])\s+", "", outline.lines[item.start])), *item)
        for item in items[:_MOST_OPTIONS]
    ]


def chosen_among(options: list[Option], choice: str) -> Option | None:
    """The one that the choice names. None unless exactly one fits."""
    marked = [option for option in options if _MARKED.search(option.name)]
    if len(marked) == 1:
        return marked[0]
    named = _CHOSEN.search(choice)
    sentence = _BECAUSE.split(plain(named[1] if named else choice[:300].partition("\n\n")[0]))[0]
    said = folded(sentence)
    if not named:
        said = _REPLACED.sub("", _AGAINST.sub("", said))
    labels = set(re.findall(rf"\b{_LABEL}s? (\d+|[a-h])\b", said))
    if len(labels) > 1 or re.search(rf"\b{_LABEL}s \w+ (?:and )?(?:\d|[a-h])\b", said):
        return None
    tests = (
        lambda option: said in _names(option),
        lambda option: bool(labels) and _label(option, options) in labels,
        lambda option: any(f" {name} " in f" {said} " for name in _names(option)),
        lambda option: bool(named and said) and f" {said} " in f" {folded(option.name)} ",
    )
    for test in tests:
        if fitting := list(filter(test, options)):
            return fitting[0] if len(fitting) == 1 else None
    return None


def _names(option: Option) -> set[str]:
    """Its name, with and without a label before it and a description after it."""
    bare = re.sub(rf"(?i)^(?:{_LABEL} ?\w{{1,2}}\b|\d+[.)])\W*", "", option.name)
    short = re.split(r"\s[-–—(]|: ", bare)[0]
    return {folded(name) for name in (option.name, bare, short)} - {""}


def _label(option: Option, options: list[Option]) -> str:
    found = re.match(rf"(?:{_LABEL} )?(\d+|[a-h])\b", folded(option.name))
    return found[1] if found else str(options.index(option) + 1)


def names_one(choice: str) -> bool:
    """Whether the choice picks from a list, which then holds more than what was turned down."""
    return bool(_CHOSEN.search(choice) or re.search(rf"\b{_LABEL} (?:\d+|[b-h])\b", folded(choice[:300])))
