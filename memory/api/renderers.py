"""A team site does not tell where it keeps its clones."""

from typing import Any

from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request

from memory.models import Repository
from memory.recall import server_paths


def note_server_paths(request: Request, repository: Repository) -> None:
    """Many messages name a checkout's folder for its owner, so the answer is cleaned as a whole."""
    if server_paths.are_hidden(repository):
        request.hides_paths_of = repository  # type: ignore[attr-defined]


def hides_paths_of(context: dict[str, Any] | None) -> Repository | None:
    return getattr((context or {}).get("request"), "hides_paths_of", None)


class DiscreetJSONRenderer(JSONRenderer):
    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None
    ) -> bytes:
        if repository := hides_paths_of(renderer_context):
            data = _from_the_top(data, repository)
        return super().render(data, accepted_media_type, renderer_context)


def _from_the_top(data: Any, repository: Repository) -> Any:
    if isinstance(data, str):
        return server_paths.from_the_top(data, repository)
    if isinstance(data, dict):
        return {key: _from_the_top(value, repository) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_from_the_top(value, repository) for value in data]
    return data
