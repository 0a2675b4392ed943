"""Who is calling, and whether they may."""

from dataclasses import dataclass
from typing import Any

from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from memory.actions import audit, throttling, tokens
from memory.api.renderers import note_server_paths
from memory.errors import NotAllowed
from memory.git.files import user_name
from memory.models import Repository, Role
from memory.models.access import Scope
from memory.recall import access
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


class BearerToken(BaseAuthentication):
    """`Authorization: Bearer sgt_…`. It comes before the session, so a cookie beside it adds no rights."""

    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            return None
        # A proxy that signs people in may pass a token of its own along.
        if not secret.strip().startswith(tokens.PREFIX) and request._request.user.is_authenticated:
            return None
        try:
            user = tokens.present_token(secret.strip())
        except tokens.BadToken as refusal:
            # A good token is never held up by the bad ones of its neighbours.
            throttling.spend("bad-token", throttling.caller(), refusal="Too many tokens were refused.")
            audit.identify(None, "api")
            audit.audit("token refused", refusal.cause)
            raise
        audit.identify(user, f"token {user.presented_token}")
        return user, user.presented_token


class Session(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        if found := super().authenticate(request):
            audit.identify(found[0], "api")
        return found


class MayUseMemory(BasePermission):
    """What holds whatever the repository, so that a refusal here tells nothing about one."""

    def has_permission(self, request: Request, view: Any) -> bool:
        user: Any = request.user
        if isinstance(user, LocalCaller) or not user.is_authenticated:
            return bool(user.is_authenticated)
        token = access.token_of(user)
        caller = ("token", token.pk) if token else ("user", user.pk)
        throttling.spend("api", *caller, refusal="There were too many requests.")
        require_scope(user, view.role, view.scope)
        access.require(user, Role.READER)
        return True


def require_scope(user: Any, role: Role, scope: Scope) -> None:
    """A session has every scope."""
    if not (token := access.token_of(user)):
        return
    if role > Role.CONTRIBUTOR:
        access.require(user, role)
    if scope not in token.scopes:
        raise NotAllowed(f"This token lacks the scope `{scope}`.", fix="Make one that has it.")


def repository_for(request: Request, slug: str, role: Role) -> Repository:
    user: Any = request.user
    if not isinstance(user, LocalCaller):
        repository = access.repository_for(user, slug, role)
        note_server_paths(request, repository)
        return repository
    if local := Repository.objects.filter(pk=slug).first():
        return local
    raise access.no_such_repository()


def actor_of(request: Request, repository: Repository) -> Actor:
    """Never a person: the API cannot know that anyone read the text."""
    user: Any = request.user
    if isinstance(user, LocalCaller):
        return Actor(user_name(repository.root_path), user.via)
    return Actor(
        user.get_full_name() or user.get_username(),
        "api",
        email=user.email,
        proposes_only=not access.has_role(user, Role.REVIEWER, repository),
    )
