"""Counting and timing a team site's requests, for /metrics."""

import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from prometheus_client import Histogram

_SECONDS = Histogram(
    "sidegraph_request_seconds",
    "Requests, by the pattern of their route and the class of their status.",
    ["route", "status"],
    buckets=(0.01, 0.03, 0.1, 0.3, 1, 3, 10),
)


class TimedRequests:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        began = time.perf_counter()
        response = self.get_response(request)
        # The pattern names no repository, and a caller cannot make up new ones.
        route = request.resolver_match.route if request.resolver_match else "unknown"
        _SECONDS.labels(f"/{route}", f"{response.status_code // 100}xx").observe(time.perf_counter() - began)
        return response
