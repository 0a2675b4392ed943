"""The errors that people see. Each edge (command, API, page) shows them without a traceback."""


class SidegraphError(Exception):
    """Something went wrong for a known cause; `fix` says what to do about it."""

    code = "error"

    def __init__(self, cause: str, *, fix: str = "") -> None:
        super().__init__(f"{cause} {fix}".strip())
        self.cause = cause
        self.fix = fix


class InvalidInput(SidegraphError):
    code = "invalid"


class NotFound(SidegraphError):
    code = "not-found"


class NotAllowed(SidegraphError):
    code = "not-allowed"


class Conflict(SidegraphError):
    """The record is not in the state that the caller expected."""

    code = "conflict"


class StoreUnavailable(SidegraphError):
    """There is no store, or it cannot be used now."""

    code = "store-unavailable"


class LockHeld(StoreUnavailable):
    """Another process is at work. Nothing is wrong with the store."""


def installing_extra(name: str) -> str:
    """A fix. It names no package, because the index has none of ours, and anyone could publish one."""
    return (
        f"Install the `{name}` extra: in Sidegraph's clone, run `pipx install --force '.[{name}]'`, "
        "or the like with uv or pip."
    )
