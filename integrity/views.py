"""What machines watch."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request

from integrity import liveness
from memory.api.base import MemoryView

_WORDS = {True: "up", False: "down", None: "unknown"}


@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """200 when all that this set-up needs is up. It tells nothing else, so it needs no sign-in."""
    parts = liveness.parts()
    words = {name: _WORDS[is_up] for name, is_up in parts.items()}
    return JsonResponse(words, status=200 if all(parts.values()) else 503)


class _WhateverIsAccepted(BaseContentNegotiation):
    def select_renderer(self, *args: object, **kwargs: object) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type


class Metrics(MemoryView):
    """For the repositories that the caller may read. Only a refusal is JSON."""

    schema = None
    content_negotiation_class = _WhateverIsAccepted

    def get(self, request: Request) -> HttpResponse:
        from integrity.metrics import exposition

        return HttpResponse(
            exposition(list(self.repositories())), content_type="text/plain; version=0.0.4; charset=utf-8"
        )
