"""Whether the site is behind its remote. Then its silence about a record means nothing, and it says so."""

from datetime import datetime, timedelta
from typing import NamedTuple

from memory.models import Remote, Repository
from memory.store import times
from memory.store.encoding import Json
from memory.store.fields import Fields

# Fetches are minutes apart, so after this long nothing is starting them.
OVERDUE = timedelta(days=1)


class Lag(NamedTuple):
    is_behind: bool = False
    since: datetime | None = None  # None if the site has never had the repository.

    @classmethod
    def of(cls, repository: Repository) -> "Lag":
        remote = Remote.objects.filter(pk=repository.parent_id or repository.pk).first()
        if remote is None:
            return cls()
        if not (remote.mirrored_at and remote.fetched_at):
            return cls(remote.is_failing or remote.state == Remote.State.NEW)
        if remote.state == Remote.State.FAILED:  # What it fetched since may not have been read.
            return cls(True, remote.mirrored_at)
        is_behind = remote.is_cut_off or times.now() - remote.fetched_at > OVERDUE
        return cls(True, remote.fetched_at) if is_behind else cls()

    @classmethod
    def read(cls, fields: Fields) -> "Lag":
        return cls(fields.get("is_behind") is True, fields.time("behind_since"))

    def as_json(self) -> Json:
        return {"is_behind": self.is_behind, "behind_since": self.since and times.write(self.since)}

    @property
    def warning(self) -> str:
        if not self.is_behind:
            return ""
        if self.since is None:
            return "The team site has not fetched this repository yet, so it knows nothing of it."
        return (
            f"The team site has not caught up with its remote since {self.since:%Y-%m-%d %H:%M} UTC, "
            "so it lacks anything pushed later."
        )
