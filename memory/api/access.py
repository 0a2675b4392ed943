"""Who is calling, and whether they may."""

from dataclasses import dataclass
from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from memory.git.files import user_name
from memory.models import Repository
from memory.store.events import Actor


@dataclass(frozen=True)
class LocalCaller:
    """A client in this process. It can write the store's files anyway, so it needs no account."""

    via: str
    is_authenticated = True


class InProcess(BaseAuthentication):
    """Reads an attribute of the request object, which nothing sent over HTTP can set."""

    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        caller = getattr(request._request, "local_caller", None)
        return (caller, None) if isinstance(caller, LocalCaller) else None


class MayUseMemory(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        user: Any = request.user
        if isinstance(user, LocalCaller):
            return True
        permission = "memory.view_decision" if view.read_only else "memory.change_decision"
        return bool(user.is_staff and user.has_perm(permission))


def actor_of(request: Request, repository: Repository) -> Actor:
    """Never a person: the API cannot know that anyone read the text."""
    user: Any = request.user
    if isinstance(user, LocalCaller):
        return Actor(user_name(repository.root_path), user.via)
    return Actor(user.get_full_name() or user.get_username(), "api")
