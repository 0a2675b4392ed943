"""A file's bytes as text, if they are text."""

import codecs

from memory import limits

_MINIFIED_LINE = 1000
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def as_utf8(content: bytes) -> bytes | None:
    """Valid UTF-8 with no byte order mark and plain line ends. None for binary content."""
    for mark, encoding in _BOMS:
        if content.startswith(mark):
            content = content.decode(encoding, errors="replace").encode()
            break
    if b"\0" in content[:8000]:  # The test that git makes.
        return None
    content = content.removeprefix(codecs.BOM_UTF8)
    if not content.isascii():
        try:
            content.decode()
        except UnicodeDecodeError:
            content = content.decode("latin-1").encode()
    return content.replace(b"\r\n", b"\n")


def source_text(content: bytes, *, prose: bool = False) -> bytes | None:
    """The text to parse. None for a file that is too large, binary or minified."""
    source = as_utf8(content) if len(content) <= limits.SOURCE_BYTES else None
    if source is None or prose:
        return source
    # One long literal does not make a file minified: the long lines must be most of it, and be code.
    long = [line for line in source.split(b"\n") if len(line) > _MINIFIED_LINE]
    size = sum(map(len, long))
    statements = sum(line.count(b";") + line.count(b"{") for line in long)
    return None if size * 2 > len(source) and statements * 200 > size else source
