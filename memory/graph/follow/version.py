"""A name for the code that a remembered answer came from, so that an upgrade never reads a stale one."""

import hashlib
from functools import cache
from pathlib import Path

from memory.graph.languages import REGISTRY
from memory.graph.versions import parser_version


@cache
def rules_version() -> str:
    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    parsers = [parser_version(language).encode() for language in sorted(REGISTRY)]
    return hashlib.sha256(b"\0".join(sources + parsers)).hexdigest()[:12]
