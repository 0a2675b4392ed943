"""What the review queues hold for each repository, its branches' proposals included."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memory.models import Repository
from memory.recall.queues import Queue, Queues


@dataclass
class Backlog:
    counts: Counter[Queue] = field(default_factory=Counter)
    since: datetime | None = None  # When the oldest proposal was made.

    def add(self, counts: Mapping[Queue, int], since: datetime | None) -> None:
        self.counts.update(counts)
        self.since = min(filter(None, (self.since, since)), default=None)

    @property
    def waiting(self) -> int:
        return self.counts[Queue.PROPOSED]

    @property
    def others(self) -> list[tuple[Queue, int]]:
        """The queues beside the proposals that hold something."""
        return [
            (queue, self.counts[queue]) for queue in Queue if self.counts[queue] and queue != Queue.PROPOSED
        ]


def backlogs(repositories: Sequence[Repository]) -> dict[str, Backlog]:
    """By the slug of each that has no parent, in a fixed number of queries."""
    queues = Queues(repositories)
    counts, oldest = queues.counts(), queues.oldest(Queue.PROPOSED)
    found: dict[str, Backlog] = {}
    for repository in repositories:
        backlog = found.setdefault(repository.parent_id or repository.pk, Backlog())
        backlog.add(counts[repository.pk], oldest.get(repository.pk))
    return found
