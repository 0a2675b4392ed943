"""What every view of the API shares."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.response import Response
from rest_framework.views import APIView

from memory.api import shapes
from memory.api.access import BearerToken, InProcess, LocalCaller, MayUseMemory, Session, repository_for
from memory.api.fields import Arguments
from memory.models import Repository, Role
from memory.models.access import Scope
from memory.recall import access
from memory.store.encoding import Json

Handler = TypeVar("Handler", bound=Callable[..., Response])


def described(
    name: str, result: Json, arguments: type[Arguments] | None = None, *, status: int = 200, **more: Any
) -> Callable[[Handler], Handler]:
    request = {"application/json": arguments.json_schema()} if arguments else None
    responses = {status: result, "default": shapes.ERROR}
    return extend_schema(operation_id=name, request=request, responses=responses, **more)


class MemoryView(APIView):
    """A view declares the role that it needs in its repository, and the scope that a token must have."""

    authentication_classes = [InProcess, BearerToken, Session]
    permission_classes = [MayUseMemory]
    role: ClassVar[Role] = Role.READER
    scope: ClassVar[Scope] = Scope.READ

    @property
    def is_local(self) -> bool:
        user: Any = self.request.user
        return isinstance(user, LocalCaller)

    def repositories(self) -> QuerySet[Repository]:
        """Those in which the caller has this view's role, their branches' rows included."""
        return Repository.objects.all() if self.is_local else access.visible(self.request.user, self.role)

    def repository(self, slug: str) -> Repository:
        return repository_for(self.request, slug, self.role)
