"""TypeScript without JSX: the rules for JavaScript, and help for the grammar."""

import re

from memory.graph.languages import javascript


def _prepare(source: bytes) -> bytes:
    """With no semicolon before it, the grammar reads `<T>(a: T): T` as part of the member above."""
    source = source.replace(b"export type * ", b"export * ")
    if not re.search(rb"\n[ \t]*+<", source):
        return source
    lines = source.split(b"\n")
    previous = b""
    for index, line in enumerate(lines):
        code = line.strip()
        if re.match(rb"<(?:[A-Z]|const |$)", code) and re.search(rb"(?:[\w\])}'\"]|(?<!=)>)$", previous[-2:]):
            lines[index] = b";" + line
        if code and not code.startswith((b"//", b"/*", b"*")):
            previous = code.partition(b" //")[0].rstrip()
    return b"\n".join(lines)


LANGUAGE = javascript.LANGUAGE._replace(prepare=_prepare)
