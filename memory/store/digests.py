"""Digests of what a record says. Reviews in users' stores hold these, so `of` must never change."""

import hashlib
import unicodedata
from collections.abc import Iterable
from json.encoder import encode_basestring_ascii


def of(parts: list[str]) -> str:
    """The SHA-256 of `json.dumps(parts)`, which this spells out faster."""
    return hashlib.sha256(f"[{', '.join(map(encode_basestring_ascii, parts))}]".encode()).hexdigest()


def with_anchors(text_digest: str, entity_ids: Iterable[str]) -> str:
    """What a review covers. Entities stand for the anchors, so following or pinning code changes nothing."""
    return of([text_digest, *sorted(set(entity_ids))])


def repeat_key(*texts: str) -> str:
    """Equal for texts that differ only in letter case, spacing or a closing full stop."""
    folded = (" ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!") for text in texts)
    return hashlib.sha256("\n".join(folded).encode()).hexdigest()[:32]
