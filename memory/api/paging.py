"""`limit` and `offset` for a list over HTTP. The headers say what is left, so a bare array stays one."""

from typing import NamedTuple

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from memory.api.fields import Arguments, Count

MOST_ROWS = 500
_WHOLE_NUMBER = {"type": "integer", "minimum": 0, "maximum": 2**31}
PARAMETERS = [
    OpenApiParameter("limit", _WHOLE_NUMBER, description=f"Up to {MOST_ROWS}."),
    OpenApiParameter("offset", _WHOLE_NUMBER, description="How many to pass over."),
    OpenApiParameter("X-Total-Count", int, "header", response=[200], description="In all pages."),
    OpenApiParameter("Link", str, "header", response=[200], description="The next page and the one before."),
]


class Paged(Arguments):
    limit = Count(default=None)
    offset = Count(default=0)


class Window(NamedTuple):
    limit: int
    offset: int
    total: int

    @classmethod
    def of(cls, request: Request, total: int, *, usual: int = 100) -> "Window":
        asked = Paged.checked({name: request.query_params.get(name) for name in ("limit", "offset")})
        return cls(
            usual if asked["limit"] is None else min(asked["limit"], MOST_ROWS), asked["offset"], total
        )

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def headers(self, request: Request) -> dict[str, str]:
        offsets = {}
        if self.limit and self.rows.stop < self.total:
            offsets["next"] = self.rows.stop
        if self.limit and self.offset:
            offsets["prev"] = max(self.offset - self.limit, 0)
        links = ", ".join(
            f'<{replace_query_param(request.get_full_path(), "offset", offset)}>; rel="{relation}"'
            for relation, offset in offsets.items()
        )
        return {"X-Total-Count": str(self.total)} | ({"Link": links} if links else {})
