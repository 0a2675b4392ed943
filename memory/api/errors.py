"""Every refusal has one shape: {"error": {"code", "message"}}."""

from collections.abc import Iterator
from typing import Any

from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from memory.actions.throttling import TooManyRequests
from memory.actions.tokens import BadToken
from memory.api.renderers import hides_paths_of
from memory.errors import Conflict, InvalidInput, NotAllowed, NotFound, SidegraphError, StoreUnavailable
from memory.recall import server_paths
from memory.recall.text import one_line
from memory.store.secrets import redacted
from memory.sync.writing import ChangePending

_STATUSES = {
    InvalidInput: 400,
    BadToken: 401,
    NotAllowed: 403,
    NotFound: 404,
    Conflict: 409,
    TooManyRequests: 429,
    StoreUnavailable: 503,
    ChangePending: 202,
}


def respond(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, SidegraphError):
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
        status = 413 if error.code == "too-large" else status
        repository = hides_paths_of(context)
        message = server_paths.without(str(error), repository) if repository else str(error)
        refusal = Response(_body(error.code, message), status, headers=_headers(error))
        refusal.cause = error  # type: ignore[attr-defined]
        return refusal
    response = exception_handler(error, context)
    if response is not None:
        is_invalid = isinstance(error, exceptions.ValidationError)
        code = "invalid" if is_invalid else str(getattr(error, "default_code", "error")).replace("_", "-")
        response.data = _body(code, explain(response.data if is_invalid else response.data["detail"]))
    return response


def _headers(error: SidegraphError) -> dict[str, str]:
    if isinstance(error, TooManyRequests):
        return {"Retry-After": str(error.seconds)}
    return {"WWW-Authenticate": 'Bearer realm="Sidegraph"'} if isinstance(error, BadToken) else {}


def explain(detail: Any) -> str:
    """A serializer's nested errors as sentences that each name their argument."""
    return " ".join(list(_sentences(detail, ""))[:10])


def _sentences(detail: Any, argument: str) -> Iterator[str]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            step = "" if key == "non_field_errors" else f"[{key}]" if isinstance(key, int) else f".{key}"
            yield from _sentences(inner, argument + step)
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, argument)
    else:
        yield f"`{argument.lstrip('.')[:80]}`: {detail}" if argument else str(detail)


def _body(code: str, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": one_line(redacted(message), 2000)}}
