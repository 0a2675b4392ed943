"""What the last run learned, kept outside the checkout's tracked files. Stamps tell if it holds."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory import limits, system
from memory.store import discovery
from memory.store.layout import Project

VALID_FILES = "verified-files"  # By path: the file's stamp, and its rows.
CLEAN_STORE = "verified-store"  # The digest of all stamps when nothing at all was wrong.


def load(project: Project, name: str) -> Any:
    """None if it is absent, damaged, or from other code."""
    with suppress(OSError):
        seal, _, body = _file(project, name).read_bytes().partition(b"\n")
        if seal == _seal(body):
            return json.loads(body)
    return None


def save(project: Project, name: str, value: object) -> None:
    """Where nothing can be written, the next run simply reads everything again."""
    file, body = _file(project, name), json.dumps(value, separators=(",", ":")).encode()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        system.replace_file(file, b"%b\n%b" % (_seal(body), body))


def digest_of(stamps: dict[str, str]) -> str:
    return hashlib.sha256(os.fsencode("\0".join((*stamps, *stamps.values())))).hexdigest()


def _file(project: Project, name: str) -> Path:
    return Path(discovery.private_folder(str(project.root), os.path.normpath(project.store)), name)


def _seal(body: bytes) -> bytes:
    """Broken by damage to the cache, and by any change to the code that decides what is valid."""
    folders = (Path(__file__).parent, Path(discovery.__file__).parent)
    sources = sorted([Path(limits.__file__), *(file for folder in folders for file in folder.glob("*.py"))])
    return hashlib.sha256(" ".join(map(system.stamp, sources)).encode() + body).hexdigest().encode()
