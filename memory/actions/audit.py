"""Adding to the audit trail."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from memory.models import Repository
from memory.models.access import AuditEntry
from memory.recall.text import echo, some_of
from memory.store.events import Actor

_LONGEST = 1000
_MOST_IDS = 20


@dataclass
class Origin:
    """Who sent the request that is being served."""

    address: str = ""
    user: Any = None  # Django's, which reads the session only when it is looked at.
    via: str = "pages"


_origin: ContextVar[Origin | None] = ContextVar("origin", default=None)


@contextmanager
def serving(origin: Origin) -> Iterator[None]:
    before = _origin.set(origin)
    try:
        yield
    finally:
        _origin.reset(before)


def identify(user: Any, via: str) -> None:
    """From here on, this request's entries are in this name."""
    if origin := _origin.get():
        origin.user, origin.via = user, via


def address() -> str:
    return (_origin.get() or Origin()).address


def audit(
    action: str, subject: object = "", *, repository: Repository | None = None, detail: str = "", by: str = ""
) -> None:
    """Add an entry, such as `audit("remote added", url, repository=repository)`. Secrets are blanked.

    In a request, who and from where are known. Outside one, it is in the name of `by`.
    """
    origin = _origin.get() or Origin(via="command")
    account = origin.user.get_username() if origin.user else ""
    AuditEntry.objects.create(
        actor=echo(account or by, _LONGEST),
        via=echo(origin.via, _LONGEST),
        address=origin.address,
        action=action,
        subject=echo(subject, _LONGEST),
        detail=echo(detail, _LONGEST),
        # A branch's row goes when the branch is merged.
        repository_id=repository.home_id if repository else None,
        repository_name=repository.name if repository else "",
    )


def audit_change(
    *, repository: Repository, by: Actor, summary: str, about: Collection[str], is_pending: bool, **_: Any
) -> None:
    """Every verdict and write comes by here. What a laptop's own clients write is told by the store alone."""
    if _origin.get() or repository.is_hosted:
        records = some_of(sorted(filter(None, about)), _MOST_IDS)
        detail = " ".join(filter(None, [records, repository.branch and f"on the branch {repository.branch}"]))
        action = "change queued" if is_pending else "change written"
        # Outside a request the site writes by itself, as after a merge, and nobody ran a command.
        with serving(_origin.get() or Origin(via=by.via)):
            audit(action, summary, repository=repository, detail=detail, by=by.name)
