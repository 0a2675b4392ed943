"""The ids that git gives to contents, worked out without git."""

import hashlib
from collections.abc import Iterable


def blob_id(content: bytes) -> str:
    """As in a SHA-1 repository."""
    return of_chunks(len(content), [content])


def of_chunks(size: int, chunks: Iterable[bytes], algorithm: str = "sha1") -> str:
    digest = hashlib.new(algorithm, b"blob %d\0" % size, usedforsecurity=False)
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def is_blob(content: bytes, blob: str) -> bool:
    """Whether git stores this content under that id. A checkout may have turned a text's LF into CRLF."""
    algorithm = "sha256" if len(blob) == 64 else "sha1"

    def matches(data: bytes) -> bool:
        return of_chunks(len(data), [data], algorithm) == blob

    return matches(content) or (b"\0" not in content and matches(content.replace(b"\r\n", b"\n")))
