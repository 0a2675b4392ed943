"""How old things are."""

from datetime import UTC, datetime

from ulid import ULID

from memory.store import times

DAY_SECONDS = 24 * 60 * 60
_EARLIEST = datetime(2020, 1, 1, tzinfo=UTC).timestamp()


def days_since(moment: float) -> int:
    return max(0, int((times.now().timestamp() - moment) // DAY_SECONDS))


def made_at(uid: str) -> float | None:
    """The time in an id. None unless it is a ULID from 2020 on, and at most a day ahead of the clock."""
    try:
        moment = ULID.from_str(uid.upper()).timestamp
    except ValueError:
        return None
    return moment if _EARLIEST <= moment <= times.now().timestamp() + DAY_SECONDS else None
