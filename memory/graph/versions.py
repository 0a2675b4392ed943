"""Names for the code that a result came from, so that an upgrade never reads a stale one."""

import hashlib
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from memory import limits
from memory.graph.languages import REGISTRY

_HERE = Path(__file__).parent
_EXTRACTION = ("content", "extract", "fingerprints", "reader", "symbols", "syntax", "tokens")


def package_folder(package: str) -> Path | None:
    """Where a package is installed, found without importing it."""
    spec = find_spec(package) if package else None
    return Path(spec.origin).parent if spec and spec.origin else None


@cache
def _installed(site: Path) -> dict[str, str]:
    # importlib.metadata takes longer to import than a whole warm answer.
    names = [name for name in os.listdir(site) if name.endswith(".dist-info")]  # noqa: PTH208
    return dict(name.removesuffix(".dist-info").lower().rpartition("-")[::2] for name in sorted(names))


@cache
def wheel_version(package: str) -> str:
    folder = package_folder(package)
    if not folder:
        return ""
    if version := _installed(folder.parent).get(package):
        return version
    return _digest([file.read_bytes() for file in sorted(folder.glob("_binding*")) if file.is_file()])


def grammar_version(language: str) -> str:
    """The same on every machine that has the same grammar: `python-0.25.0`."""
    wheel = REGISTRY[language].wheel
    return f"{wheel.removeprefix('tree_sitter_')}-{wheel_version(wheel)}" if wheel else language


@cache
def _code_version() -> str:
    # Languages borrow from each other, so a change to one counts for all.
    files = [*(_HERE / f"{name}.py" for name in _EXTRACTION), *sorted(_HERE.glob("languages/*.py"))]
    return _digest([file.read_bytes() for file in files])


@cache
def parser_version(language: str) -> str:
    """Changes with the grammar, with tree-sitter, and with our own code."""
    versions = [_code_version(), wheel_version("tree_sitter"), str(limits.SOURCE_BYTES)]
    if language:
        versions.append(grammar_version(language))
    return _digest([version.encode() for version in versions])


def _digest(pieces: list[bytes]) -> str:
    return hashlib.sha256(b"\0".join(pieces)).hexdigest()[:12]
