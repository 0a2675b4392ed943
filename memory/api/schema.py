"""The OpenAPI schema. Its generator is imported late, since every client in a process loads the routes."""

from functools import cache
from typing import Any

from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from memory.api.base import MemoryView


@cache
def _generated() -> Any:
    from drf_spectacular.generators import SchemaGenerator

    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


class Schema(MemoryView):
    schema = None

    def get_renderers(self) -> list[BaseRenderer]:
        from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiYamlRenderer

        return [OpenApiJsonRenderer(), OpenApiYamlRenderer(), *super().get_renderers()]

    def get(self, request: Request) -> Response:
        return Response(_generated())
