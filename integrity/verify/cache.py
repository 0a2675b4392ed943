"""What the last run learned of each valid file, kept outside the checkout's tracked files."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory import limits, system
from memory.store import discovery
from memory.store.layout import Project

Results = dict[str, list[Any]]  # By path: the file's stamp, and its rows.


def load(project: Project) -> Results:
    with suppress(OSError):
        seal, _, body = _file(project).read_bytes().partition(b"\n")
        if seal == _seal(body):
            results: Results = json.loads(body)
            return results
    return {}


def save(project: Project, results: Results) -> None:
    """Where nothing can be written, the next run simply reads everything again."""
    file, body = _file(project), json.dumps(results, separators=(",", ":")).encode()
    temporary = file.with_suffix(f".{os.getpid()}.tmp")
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(b"%b\n%b" % (_seal(body), body))
            temporary.replace(file)
        finally:
            temporary.unlink(missing_ok=True)


def _file(project: Project) -> Path:
    return Path(discovery.private_folder(str(project.root), os.path.normpath(project.store)), "verified")


def _seal(body: bytes) -> bytes:
    """Broken by damage to the cache, and by any change to the code that decides what is valid."""
    folders = (Path(__file__).parent, Path(discovery.__file__).parent)
    sources = sorted([Path(limits.__file__), *(file for folder in folders for file in folder.glob("*.py"))])
    return hashlib.sha256(" ".join(map(system.stamp, sources)).encode() + body).hexdigest().encode()
