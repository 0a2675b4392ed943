"""What is remembered of a piece of code: enough to tell if it changed, and to know it again.

Fingerprints are kept for ever in users' repositories. They hold hashes only.
"""

import hashlib
import re
import string
import zlib
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from memory.graph.content import as_utf8

# Raise this whenever the same code would get another digest.
SCHEME = 1
SKETCH_SIZE = 96

# Tokens that stand for structure rather than for text.
OPEN, CLOSE, OWN_NAME, ANNOTATION, END_ANNOTATION = "\x01", "\x02", "\x03", "\x04", "\x05"

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
_VALUES = {digit: value for value, digit in enumerate(_DIGITS)}
_SKETCH = re.compile(r"(?:[A-Za-z0-9_-]{3}){0,1000}")
# So common that they make unrelated code look alike, or come and go with annotations.
_NOISE = frozenset({*"{}[].:=\"'`", "->", "::", "self", "this", OWN_NAME})


@dataclass(frozen=True)
class Fingerprint:
    digest: str  # Equal for the same code, whatever its name, comments and layout.
    size: int  # In tokens.
    sketch: str  # The smallest 18-bit hashes of its words and pairs of words, three characters each.
    grammar: str  # What the digest was made with: `python-0.25.0`, `text` or `binary`.
    scheme: int = SCHEME

    @cached_property
    def hashes(self) -> list[int]:
        digits = [_VALUES[digit] for digit in self.sketch]
        return [a << 12 | b << 6 | c for a, b, c in zip(digits[::3], digits[1::3], digits[2::3], strict=True)]

    def to_json(self) -> dict[str, Any]:
        return {
            "v": self.scheme,
            "grammar": self.grammar,
            "digest": self.digest,
            "size": self.size,
            "sketch": self.sketch,
        }

    @classmethod
    def from_json(cls, data: object) -> "Fingerprint":
        """Raises ValueError if this is not a fingerprint."""
        match data:
            case {
                "v": int(scheme),
                "grammar": str(grammar),
                "digest": str(digest),
                "size": int(size),
                "sketch": str(sketch),
            } if digest and size >= 0 and _SKETCH.fullmatch(sketch):
                return cls(digest, size, sketch, grammar, scheme)
        raise ValueError("This is not a fingerprint.")


def comparable(a: Fingerprint, b: Fingerprint) -> bool:
    """Whether different digests mean different code."""
    return (a.scheme, a.grammar) == (b.scheme, b.grammar)


def similarity(a: Fingerprint, b: Fingerprint) -> float:
    """The share of words and pairs of words that both have: exact for small code, else an estimate."""
    if a.digest == b.digest:
        return 1.0
    ours, theirs = a.hashes, b.hashes
    # A full sketch says nothing of the hashes above its last.
    if ends := [hashes[-1] for hashes in (ours, theirs) if len(hashes) >= SKETCH_SIZE]:
        ours, theirs = ours[: bisect_right(ours, min(ends))], theirs[: bisect_right(theirs, min(ends))]
    shared = len(set(ours).intersection(theirs))
    return shared / (len(ours) + len(theirs) - shared) if shared else 0.0


def fingerprint_tokens(tokens: list[str], grammar: str) -> Fingerprint:
    size = annotated = 0
    words = []
    for token in tokens:
        if token == ANNOTATION:
            annotated += 1
        elif token == END_ANNOTATION:
            annotated -= 1
        elif token[0] not in (OPEN, CLOSE):
            size += 1
            if not annotated and token not in _NOISE:
                words.append(token)
    return Fingerprint(_digest("\0".join(tokens).encode(errors="replace")), size, _sketch(words), grammar)


def fingerprint_text(content: bytes) -> Fingerprint:
    """For a file that is not parsed."""
    text = as_utf8(content)
    if text is None:
        return Fingerprint(_digest(content), len(content), "", "binary")
    tokens = re.findall(r"\w+|\S", text.decode())
    words = [token for token in tokens if token[0].isalnum()]
    return Fingerprint(_digest("\0".join(tokens).encode()), len(tokens), _sketch(words), "text")


def covering(start: Fingerprint, chunks: Iterable[bytes]) -> Fingerprint:
    """For a file too large to read at once: the sketch of its start, and a digest of all of it."""
    digest = hashlib.sha256()
    for chunk in chunks:
        # Git may change the line ends on checkout.
        digest.update(chunk if start.grammar == "binary" else chunk.replace(b"\r", b""))
    return replace(start, digest=digest.hexdigest()[:20])


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def _sketch(words: list[str]) -> str:
    features: Iterable[str] = {*words, *map(" ".join, pairwise(words))}
    # CRC is linear; the multiplication spreads it, so that the smallest hashes are a fair sample.
    hashes = {
        (zlib.crc32(each.encode(errors="replace")) * 0x9E3779B1 & 0xFFFFFFFF) >> 14 for each in features
    }
    smallest = sorted(hashes)[:SKETCH_SIZE]
    return "".join(
        _DIGITS[value >> 12] + _DIGITS[value >> 6 & 63] + _DIGITS[value & 63] for value in smallest
    )
