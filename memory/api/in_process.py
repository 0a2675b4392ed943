"""Calling a view of the API from inside the same process, with no socket."""

import io
import json
from collections.abc import Callable
from typing import Any

from django.core.handlers.wsgi import WSGIRequest

from memory.api.access import LocalCaller
from memory.errors import SidegraphError


def request(view: Callable[..., Any], method: str, data: Any, *, via: str, **route: Any) -> Any:
    """The view's response."""
    body = json.dumps(data, ensure_ascii=False).encode("utf-8", "backslashreplace")
    environment = {
        "REQUEST_METHOD": method,
        "CONTENT_TYPE": "application/json",
        "CONTENT_LENGTH": len(body),
        "wsgi.input": io.BytesIO(body),
    }
    made = WSGIRequest(environment)
    made.local_caller = LocalCaller(via)  # type: ignore[attr-defined]
    return view(made, **route)


def post(view: Callable[..., Any], data: Any, *, via: str, **route: Any) -> dict[str, Any]:
    """The view's answer. A refusal is raised as the error that caused it."""
    response = request(view, "POST", data, via=via, **route)
    if response.exception:
        raise getattr(response, "cause", None) or SidegraphError(response.data["error"]["message"])
    return dict(response.data)
