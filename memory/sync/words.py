"""Text as search terms. A term holds only letters, digits and their marks, so it is never query syntax."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import Stemmer

# Raise this with any change to the terms that a text gives.
VERSION = "1"

_LONGEST_TERM = 60
# Chinese and Japanese put no space between words, and Korean joins its particles to them.
_UNSPACED = (
    "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f"
)
# Of the scripts from Devanagari to Myanmar, whose vowels are marks and so are not `\w`.
_MARKED = "\u0900-\u0963\u0966-\u0df3\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0edf\u1000-\u103f"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[{_MARKED}])"
_TOKEN = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:['’][a-zA-Z]{{1,2}}\b|\+\+|#(?!\w))?")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HIRAGANA = re.compile("[\u3041-\u3096]+")
_PART = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_OTHER_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "+": "p", "#": "sharp"}
)
_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in (
        (r"(?<=\w{3})([iy])s(?=(?:e|es|ed|er|ers|ing|ation|ations)$)", r"\1z"),
        (r"(?<=\w{3})our(?=(?:s|ed|ing|al|ite)?$)", "or"),
        (r"(?<=^lic|^def|^off)ence", "ense"),
        (r"(?<=\w{3})logue(?=s?$)", "log"),
        (r"(?<=\w{2})tre(?=s?$)", "ter"),
        (r"^artefact", "artifact"),
    )
]
_PAST_FORMS = """
    began:begin begun:begin broke:break broken:break brought:bring built:build caught:catch
    children:child chose:choose chosen:choose found:find froze:freeze frozen:freeze gave:give given:give
    held:hold hid:hide hidden:hide indices:index kept:keep lost:lose made:make meant:mean paid:pay
    ran:run sent:send shown:show spent:spend taken:take threw:throw thrown:throw took:take written:write
    wrote:write
"""
_IRREGULAR = dict(pair.split(":") for pair in _PAST_FORMS.split())
# They carry no subject. English, then the commonest of French, German and Spanish that are not English too.
_FILLER_WORDS = """
    a about again all also am an and any anyone anything are aren as at be because been being both but by
    can cannot could couldn did didn do does doesn doing don each either else for from had has hasn have
    haven having he her here his how i if in into is isn it its itself just may me might more most much
    must my no nor not of on only onto or other our ours out rather shall she should shouldn so some
    someone something such than that the their them then there these they this those to too upon us very
    was wasn we were weren what when where whether which while who whom whose why will with within
    without won would wouldn yet you your au aux avec ce ces cette comment dans de des du elle est et il
    la le les ne nous pas pour pourquoi que quel quelle qui sont sur un une auf das dem den der ein eine
    einen fur im ist mit nicht sind und von warum welche wie wir wird zu como cual el en es las los para
    por se una y
"""
FILLERS = frozenset(_FILLER_WORDS.split())
# "Why", "what", "how", "we" and the particles of Chinese. A pair of characters with one of these is no word.
_UNSPACED_FILLERS = frozenset("的了吗呢吧么什我们怎哪")

_threads = threading.local()


class Token(NamedTuple):
    terms: tuple[str, ...]  # Its parts, in order.
    whole: str = ""  # An identifier of several parts, as one term.
    singles: tuple[str, ...] = ()  # The characters of unspaced text, for a query of only one.


def tokens(text: str) -> list[Token]:
    composed = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return [_token(word) for word in _TOKEN.findall(composed)]


def terms(text: str) -> list[str]:
    """In order, so that neighbours can be matched. Whole identifiers and single characters come last."""
    found = tokens(text)
    extras = [
        term for token in found if token.whole or token.singles for term in (token.whole, *token.singles)
    ]
    return [term for token in found for term in token.terms] + [term for term in extras if term]


@lru_cache(maxsize=100_000)
def _token(word: str) -> Token:
    if _IS_UNSPACED.match(word):
        return _unspaced(word)
    word = re.sub("['’].*", "", word)
    parts = [_plain(part) for part in _PART.split(word) if part]
    if len(parts) == 1 and parts[0] in FILLERS:
        return Token(())
    own = tuple(stem(part) for part in parts if part and part not in FILLERS)
    return Token(own, stem("".join(parts)) if len(parts) > 1 else "")


def _unspaced(run: str) -> Token:
    """Overlapping pairs. Japanese writes its grammar in hiragana, so beside other script that is left out."""
    pieces = [piece for piece in _HIRAGANA.split(run) if piece] or ([run] if len(run) > 2 else [])
    pairs = [
        "".join(pair)
        for piece in pieces
        for pair in (pairwise(piece) if len(piece) > 1 else [(piece,)])
        if _UNSPACED_FILLERS.isdisjoint(pair)
    ]
    return Token(
        tuple(pairs), singles=tuple(letter for piece in pieces if len(piece) > 1 for letter in piece)
    )


def _plain(word: str) -> str:
    """Without case or accents."""
    word = word.casefold()
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    return word.translate(_OTHER_LETTERS)


def stem(word: str) -> str:
    """Of a word in lower case. British and American spellings give the same."""
    word = _IRREGULAR.get(word, word[:_LONGEST_TERM])
    for pattern, american in _BRITISH:
        word = pattern.sub(american, word)
    if not hasattr(_threads, "stemmer"):
        _threads.stemmer = Stemmer.Stemmer("english")  # It keeps state while it works.
    return str(_threads.stemmer.stemWord(word))
