"""What every view of the API shares."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.response import Response
from rest_framework.views import APIView

from memory.api import shapes
from memory.api.access import InProcess, MayUseMemory
from memory.api.fields import Arguments
from memory.errors import NotFound
from memory.models import Repository
from memory.store.encoding import Json

Handler = TypeVar("Handler", bound=Callable[..., Response])


def described(
    name: str, result: Json, arguments: type[Arguments] | None = None, *, status: int = 200, **more: Any
) -> Callable[[Handler], Handler]:
    request = {"application/json": arguments.json_schema()} if arguments else None
    responses = {status: result, "default": shapes.ERROR}
    return extend_schema(operation_id=name, request=request, responses=responses, **more)


class MemoryView(APIView):
    authentication_classes = [SessionAuthentication, InProcess]
    permission_classes = [MayUseMemory]
    read_only: ClassVar[bool] = True

    def repository(self, slug: str) -> Repository:
        try:
            return Repository.objects.get(pk=slug)
        except Repository.DoesNotExist:
            raise NotFound("No repository has this slug.", fix="/api/v1/repositories/ lists them.") from None
