"""MCP over streamable HTTP, for an agent with no checkout. Each request stands alone, and has a token."""

import json
import logging
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.urls import re_path
from rest_framework.exceptions import APIException
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request

from memory import limits
from memory.actions.tokens import BadToken
from memory.api.access import BearerToken
from memory.api.base import MemoryView
from memory.api.calling import run_tool, tools_for
from memory.api.errors import respond
from memory.api.local import Client, Reply, answer_of, tool_named
from memory.api.parsers import TooLarge
from memory.api.renderers import DiscreetJSONRenderer
from memory.errors import NotAllowed, SidegraphError
from memory.recall.team.choosing import chosen
from memory.store.encoding import Json
from memory.sync.writing import ChangePending

# The SDK is given no other header, so it never sees the token.
_PASSED_ON = ("accept", "content-type", "mcp-")
logger = logging.getLogger("django.request")


class _Caller(Client):
    """The tools, with the rights of one request's token."""

    def __init__(self, view: MemoryView, slug: str) -> None:
        self._view, self._slug = view, slug

    def tools(self) -> list[Json]:
        return [tool.describe() for tool in tools_for(self._view.request)]

    def call(self, tool: str, arguments: Json) -> Reply:
        try:
            named, how = tool_named(tool), "Connect to /mcp/SLUG/, with"
            slug = self._slug or chosen(self._view.repositories(), or_only=True, how=how).pk
            return answer_of(named, self._as_sent(run_tool(named, self._view.request, slug, arguments)))
        except ChangePending as pending:
            return Reply(text=self._as_sent(str(pending)))
        except (SidegraphError, APIException) as error:
            refusal: Any = respond(error, self._view.get_exception_handler_context())
            return Reply(error=self._as_sent(refusal.data)["error"]["message"])
        except Exception as error:
            logger.exception("The tool %s failed.", tool)
            return Reply(error=f"The site failed with {type(error).__name__}. Its log has the details.")

    def _as_sent(self, data: Any) -> Any:
        """As the API would send it, without the paths of the site's clone."""
        return json.loads(DiscreetJSONRenderer().render(data, None, self._view.get_renderer_context()))


class _TokenAlone(BearerToken):
    """A cookie is never enough, so no page elsewhere can borrow a person's session."""

    def authenticate(self, request: Request) -> tuple[Any, Any]:
        _check_origin(request)
        if found := super().authenticate(request):
            return found
        raise BadToken("This needs a token.", fix="Send the header `Authorization: Bearer TOKEN`.")


class _AlwaysJson(BaseContentNegotiation):
    """For our own refusals. What a client accepts is for the SDK to judge."""

    def select_parser(self, request: Request, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class Endpoint(MemoryView):
    authentication_classes = [_TokenAlone]
    content_negotiation_class: Any = _AlwaysJson
    # With no sessions there is no stream to GET, and nothing to DELETE.
    http_method_names = ["post"]
    schema = None

    def post(self, request: Request, slug: str = "") -> HttpResponse:
        # Importing the SDK takes most of a second, which only a process that serves it should pay.
        from sidegraph_site.clients import mcp_server

        caller = _Caller(self, slug and self.repository(slug).pk)
        headers = {
            name: value for name, value in request.headers.items() if name.lower().startswith(_PASSED_ON)
        }
        status, answered, content = mcp_server.answer_over_http(caller, headers, _body(request))
        return HttpResponse(content, status=status, headers=answered)


def _check_origin(request: Request) -> None:
    """Only a browser sends one, and a page of another site has no business here."""
    origin = request.headers.get("Origin")
    own = settings.SIDEGRAPH_SITE_URL or f"{request.scheme}://{request.get_host()}"
    if origin is not None and origin.lower() != own.lower():
        raise NotAllowed("Requests from another site's page are refused.", fix="Send no Origin header.")


def _body(request: Request) -> bytes:
    # Django reads nothing of a chunked body. A server that marks its end lets it be read whole.
    is_chunked = not request.META.get("CONTENT_LENGTH") and request.META.get("wsgi.input_terminated")
    body: bytes = (request.META["wsgi.input"] if is_chunked else request._request).read(
        limits.REQUEST_BYTES + 1
    )
    if len(body) > limits.REQUEST_BYTES:
        raise TooLarge(
            f"The request is over the limit of {limits.REQUEST_BYTES // 2**20} MB.", fix="Split it."
        )
    return body


endpoint = Endpoint.as_view()
# A redirect to the address with its slash would lose the body.
urlpatterns = [re_path(r"^$", endpoint, name="mcp"), re_path(r"^(?P<slug>[-\w]+)/?$", endpoint, name="mcp")]
