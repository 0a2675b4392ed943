"""Making branches merge: the driver, and resolving what was merged without it."""

import sysconfig
from pathlib import Path

from memory.errors import SidegraphError
from memory.git import merging as git
from memory.models import Repository

# What the driver merges, from the store. git merges the lines of `config.toml` well enough.
_PATTERNS = ("*/*.json", "*/*.jsonl", "*/*.shard", "format", "stamping_live_since", ".git[ia]*")


def register_driver(repository: Repository) -> bool:
    """Have git merge the store's files by meaning in this clone. True if that was not so already."""
    program = Path(sysconfig.get_path("scripts"), "sidegraph")
    try:
        return git.register(repository.store_path, _PATTERNS, program)
    except OSError as error:
        raise SidegraphError(
            f"The merge driver cannot be registered in {error.filename}: {error.strerror}.",
            fix="Make that file writable, and run `sidegraph doctor --fix`.",
        ) from None
