"""A team site does not tell where it keeps its clones."""

import json
from typing import Any

from django.conf import settings
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request

from memory.models import Repository


def hides_paths(repository: Repository) -> bool:
    return bool(settings.SIDEGRAPH_SITE_URL) or repository.is_hosted


def note_server_paths(request: Request, repository: Repository) -> None:
    """Many messages name a checkout's folder for its owner, so the answer is cleaned as a whole."""
    if hides_paths(repository):
        request.server_paths = {  # type: ignore[attr-defined]
            repository.store: repository.store_prefix or ".sidegraph",
            f"{repository.root}/": "",
            repository.root: ".",
            str(settings.SIDEGRAPH_HOME): "SIDEGRAPH_HOME",
        }


class DiscreetJSONRenderer(JSONRenderer):
    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None
    ) -> bytes:
        body: bytes = super().render(data, accepted_media_type, renderer_context)
        request = (renderer_context or {}).get("request")
        for path, shown in getattr(request, "server_paths", {}).items():
            body = body.replace(_as_in_json(path), _as_in_json(shown))
        return body


def _as_in_json(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False)[1:-1].encode(errors="replace")
