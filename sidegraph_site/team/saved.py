"""The settings that `sidegraph team` leaves for commands in other terminals."""

import json
import os
import shlex
from contextlib import suppress
from pathlib import Path

from memory import system
from memory.errors import LockHeld

FILE, LOCK = "settings.sh", "running"
# As JSON: for each setting that `sidegraph team` chose itself, its value and the one that it replaced.
CHOSEN = "SIDEGRAPH_TEAM_CHOSE"


def folder() -> Path:
    """Apart from the laptop's own database and key."""
    return Path(system.home_folder(), "team")


def save(settings: dict[str, str], given: dict[str, str]) -> Path:
    chosen = {name: (value, given.get(name)) for name, value in settings.items() if value != given.get(name)}
    exported = settings | {CHOSEN: json.dumps(chosen)}
    lines = (f"export {name}={shlex.quote(value)}\n" for name, value in sorted(exported.items()))
    system.replace_file(folder() / FILE, "".join(lines).encode(errors="surrogateescape"), mode=0o600)
    return folder() / FILE


def leave() -> None:
    """Undo the sourcing of the file, so that a person's own checkout does not turn up on the site."""
    with suppress(ValueError, TypeError, AttributeError):
        for name, (value, before) in json.loads(os.environ.pop(CHOSEN, "{}")).items():
            if os.environ.get(name) == value:
                del os.environ[name]
                os.environ.update({name: before} if before else {})


def enter() -> bool:
    """Take the settings of the site that runs on this machine, unless another is named. False if none is."""
    before = dict(os.environ)
    leave()  # The private servers get other ports at each start.
    if CHOSEN not in before and before.get("SIDEGRAPH_SITE_URL"):
        return True
    if _is_running():
        words = shlex.split(os.fsdecode((folder() / FILE).read_bytes()))
        os.environ.update(word.partition("=")[::2] for word in words if "=" in word)
        return True
    os.environ.update(before)
    return CHOSEN in before


def _is_running() -> bool:
    if not ((folder() / FILE).is_file() and (folder() / LOCK).is_dir()):
        return False
    try:
        with system.locked(folder() / LOCK, patience=0):
            return False
    except LockHeld:
        return True
