"""The folder that holds what is private to this machine: the database and the secret key."""

import os
import secrets
from pathlib import Path

from memory import system
from memory.errors import SidegraphError


def prepare() -> Path:
    home = Path(system.home_folder())
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(home, error) from None
    return home


def secret_key(home: Path) -> str:
    """The key that signs sessions. It is made on first use, and only its owner can read it."""
    file = home / "secret-key"
    try:
        if key := _read(file):
            return key
        with system.locked(home):
            if key := _read(file):
                return key
            key = secrets.token_urlsafe(50)
            with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as stream:
                stream.write(key)
            return key
    except OSError as error:
        raise _unusable(home, error) from None


def _read(file: Path) -> str:
    key = file.read_text("ascii", "ignore").strip() if file.exists() else ""
    return key if len(key) >= 50 else ""


def _unusable(home: Path, error: OSError) -> SidegraphError:
    return SidegraphError(
        f"Sidegraph cannot keep its database in {home}: {error.strerror}.",
        fix="Set SIDEGRAPH_HOME to a folder that you can write.",
    )
