"""The repositories that a team site fetches."""

import os

from memory.errors import SidegraphError
from memory.git.addresses import TRANSPORTS


def _transports() -> tuple[str, ...]:
    names = (os.environ.get("SIDEGRAPH_GIT_TRANSPORTS") or "https,ssh").lower().replace(",", " ").split()
    if not names or set(names) - set(TRANSPORTS):
        raise SidegraphError(
            "SIDEGRAPH_GIT_TRANSPORTS names a transport that the site does not use.",
            fix=f"List some of {', '.join(TRANSPORTS)}, with commas between.",
        )
    return tuple(names)


def _number(name: str, default: int) -> int:
    text = os.environ.get(name) or str(default)
    if not (text.isdecimal() and len(text) <= 4):
        raise SidegraphError(f"{name} is not a whole number below 10,000.", fix=f"Unset it for {default}.")
    return int(text)


SIDEGRAPH_GIT_TRANSPORTS = _transports()
# For each repository, how many branches' records are mirrored; and for how long after a branch is deleted.
SIDEGRAPH_MOST_BRANCHES = _number("SIDEGRAPH_MOST_BRANCHES", 100)
SIDEGRAPH_BRANCHES_KEPT_DAYS = _number("SIDEGRAPH_BRANCHES_KEPT_DAYS", 30)
