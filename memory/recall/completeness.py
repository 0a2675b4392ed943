"""What a list says about itself: whether it is whole, why not, and how to get the rest."""

from memory.store.encoding import Json


def completeness(
    returned: int,
    *,
    matched: int | None = None,
    reason: str = "",
    next: str = "",
    next_offset: int | None = None,
) -> Json:
    """A list is complete unless there is a `reason`. `matched` is None where the whole is unknown."""
    return {
        "complete": not reason,
        "reason": reason or None,
        "next": next or None,
        "matched": returned if matched is None and not reason else matched,
        "returned": returned,
        "next_offset": next_offset,
    }
