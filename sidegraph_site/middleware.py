import logging
from collections.abc import Callable
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect

from memory.errors import SidegraphError
from memory.recall.text import one_line
from memory.sync import database


class ReadyDatabase:
    """The database can be deleted, damaged or restarted while the pages are being served."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path == "/healthz":
            return self.get_response(request)
        try:
            return database.with_database(lambda: self.get_response(request))
        except SidegraphError as error:
            return _unavailable(request, error)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if database.set_aside_if_damaged(error):
            # The session went with the database.
            return redirect("admin:login")
        return _unavailable(request, error) if isinstance(error, OperationalError | InterfaceError) else None


def _unavailable(request: HttpRequest, error: Exception) -> HttpResponse:
    """The cause goes to the log alone: it names the database's host."""
    logging.getLogger("django.request").error("%s", one_line(str(error), 500))
    message = "The database does not answer. No record is lost. Try again in a moment."
    options: dict[str, Any] = {"status": 503, "headers": {"Retry-After": "10"}}
    if request.path.startswith(("/api/", "/mcp/")):
        response: HttpResponse = JsonResponse(
            {"error": {"code": "unavailable", "message": message}}, **options
        )
    else:
        response = HttpResponse(message, content_type="text/plain", **options)
    return response


class ContentSecurityPolicy:
    """Only our own files: no inline script or style, and no request to another host."""

    POLICY = (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", self.POLICY)
        return response
