"""An MCP host: the official client, for tests that are not asynchronous, or line by line."""

import json
import sys
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.support.checkout import Refused

OPENING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


class Agent(NamedTuple):
    portal: Any
    client: Client

    def call(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        if result.is_error:
            raise Refused(result.content[0].text)
        return result.content[0].text

    def tools(self):
        return self.portal.call(self.client.list_tools).tools


@contextmanager
def connected(checkout, **options):
    server = StdioServerParameters(
        command=checkout.program[0], args=["mcp"], cwd=checkout.root, env=checkout.env
    )
    client = Client(stdio_client(server, errlog=sys.__stderr__), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


@contextmanager
def connected_over_http(url, token, **options):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120, trust_env=False)
    client = Client(streamable_http_client(url, http_client=http), **options)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(http),
        portal.wrap_async_context_manager(client),
    ):
        yield Agent(portal, client)


def send(server, number, method, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params, **({"id": number} if number else {})}
    print(json.dumps(message), file=server.stdin, flush=True)


@contextmanager
def opened(checkout, **options):
    with checkout.started("mcp", **options) as server:
        send(server, "open", "initialize", **OPENING)
        assert receive(server)["result"]["serverInfo"]["name"] == "sidegraph"
        send(server, None, "notifications/initialized")
        yield server


def receive(server):
    return json.loads(server.stdout.readline())
