"""The settings that a person keeps in git's config: ours, and where git looks for hooks."""

import re
from pathlib import Path

from memory.git.runner import TIMEOUT_SECONDS, GitError, read_config, run

HOOKS_PATH = "core.hookspath"  # git lists keys in lower case.
PRIVATE = "sidegraph.private"
REFRESH = "sidegraph.graphRefresh"

_FALSE = re.compile(r"|false|no|off|[+-]?0+[kmg]?", re.IGNORECASE)
_NOT_SET = 5  # git's exit status for unsetting what is not there.


def read(root: Path, *, timeout: float = TIMEOUT_SECONDS) -> dict[str, str]:
    return read_config(root, timeout=timeout)


def switch(settings: dict[str, str], key: str) -> bool | None:
    """A setting that is on or off; None if nobody has set it."""
    value = settings.get(key.lower())
    return None if value is None else not _FALSE.fullmatch(value)


def set_switch(root: Path, key: str, on: bool) -> None:
    """For this clone and all its worktrees."""
    run(root, "config", "--local", "--replace-all", key, str(on).lower())


def unset(root: Path, key: str) -> None:
    try:
        run(root, "config", "--local", "--unset-all", key)
    except GitError as error:
        if error.status != _NOT_SET:
            raise
