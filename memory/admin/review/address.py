"""Which queue a reviewer is in, and how it is filtered. Every link and form of the screen keeps that."""

from dataclasses import asdict, dataclass, fields
from typing import Self
from urllib.parse import urlencode

from django.http import HttpRequest
from django.urls import reverse

from memory import limits
from memory.admin.site import shown_repositories
from memory.errors import NotFound
from memory.models import Repository
from memory.recall import access, queues
from memory.recall.queue_filters import Filters
from memory.recall.queues import Item, Queue, Queues


@dataclass(frozen=True)
class Address:
    queue: Queue
    repository: str
    filters: Filters

    @classmethod
    def of(cls, request: HttpRequest, item: Item | None = None) -> Self:
        """Without a queue of its own, it is the one that the item waits in."""
        named = request.GET.get("queue", "")
        if named and named not in tuple(Queue):
            raise NotFound("There is no such queue.", fix=f"Use one of {', '.join(Queue)}.")
        queue = Queue(named or (item and queues.queue_of(item)) or Queue.PROPOSED)
        typed = {
            each.name: request.GET.get(each.name, "").strip()[: limits.NAME_CHARACTERS]
            for each in fields(Filters)
        }
        if slug := request.GET.get("repository", ""):
            access.repository_for(request.user, slug)
        return cls(queue, slug, Filters(**typed))

    @property
    def parameters(self) -> dict[str, str]:
        values = {"queue": self.queue.value, "repository": self.repository, **asdict(self.filters)}
        return {name: value for name, value in values.items() if value}

    @property
    def is_filtered(self) -> bool:
        return len(self.parameters) > 1

    def url(self, item: Item | str | None = None, *, route: str = "admin:review", **more: str) -> str:
        key = {"item": item if isinstance(item, str) else item.pk} if item else {}
        return f"{reverse(route)}?{urlencode(self.parameters | more | key)}"

    @property
    def bulk_url(self) -> str:
        return self.url(route="admin:review-bulk")

    def repositories(self, request: HttpRequest) -> list[Repository]:
        return shown_repositories(request, only=self.repository)

    def queues(self, request: HttpRequest) -> Queues:
        return Queues(self.repositories(request), self.filters)


def items_for(request: HttpRequest, keys: list[str]) -> list[Item]:
    """In the order given. What the user may not see is left out, like what does not exist."""
    readable = {repository.pk for repository in shown_repositories(request)}
    found = {item.pk: item for item in queues.items(keys) if item.repository_id in readable}
    return [found[key] for key in dict.fromkeys(keys) if key in found]


def item_for(request: HttpRequest, key: str) -> Item:
    if found := items_for(request, [key]):
        return found[0]
    raise NotFound("No record, domain or request has this key.")
