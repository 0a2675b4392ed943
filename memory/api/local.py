"""The tools and prompts of the API, for a client in the same process."""

from pathlib import Path
from typing import Any, NamedTuple

from django.urls import resolve

from memory.api import in_process, shapes
from memory.api.prompts import PROMPTS
from memory.api.tools import TOOLS, Tool
from memory.errors import NotFound, SidegraphError
from memory.recall.text import as_json, echo
from memory.sync import freshness
from memory.sync.database import with_database


class Reply(NamedTuple):
    data: Any = None
    text: str = ""  # The same for a model to read: a tool's prose, or else compact JSON.
    error: str = ""


class Client:
    """What an MCP server needs. The prompts are the same for every caller and every repository."""

    via = "mcp"

    def tools(self) -> list[dict[str, Any]]:
        return list(self._request("GET", "/tools/", {}).data)

    def prompts(self) -> list[dict[str, Any]]:
        return list(self._request("GET", "/prompts/", {}).data)

    def prompt(self, name: str, arguments: dict[str, Any]) -> Reply:
        if name not in PROMPTS:
            return Reply(error=f"There is no prompt `{echo(name)}`. The prompts are {', '.join(PROMPTS)}.")
        reply = self._request("POST", f"/prompts/{name}/", arguments)
        return reply if reply.error else reply._replace(text=reply.data["text"])

    def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        raise NotImplementedError

    def _request(self, method: str, path: str, data: dict[str, Any]) -> Reply:
        match = resolve(path, "memory.api.urls")
        response = in_process.request(match.func, method, data, via=self.via, **match.kwargs)
        return Reply(error=response.data["error"]["message"]) if response.exception else Reply(response.data)


class LocalClient(Client):
    def __init__(self, folder: Path, *, via: str, store: str = "") -> None:
        self.folder, self.store, self.via = folder, store, via

    def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        """The repository is found anew each time, so a store that appears later is used at once."""

        def run(named: Tool) -> Reply:
            repository = freshness.open_repository(self.folder, store=self.store)
            reply = self._request("POST", f"/repositories/{repository.pk}/tools/{tool}/", arguments)
            return reply if reply.error else answer_of(named, reply.data)

        try:
            named = tool_named(tool)
            return with_database(lambda: run(named))
        except SidegraphError as error:
            return Reply(error=str(error))


def tool_named(name: str) -> Tool:
    if name not in TOOLS:
        raise NotFound(f"There is no tool `{echo(name)}`.", fix=f"The tools are {', '.join(TOOLS)}.")
    return TOOLS[name]


def error_text(tool: str, error: str) -> str:
    """The peer's `add_anchors` alone words a refusal as JSON, and its callers parse that."""
    return as_json({"error": error}) if tool == "add_anchors" else error


def answer_of(tool: Tool, data: Any) -> Reply:
    return Reply(data, data["text"] if tool.result is shapes.PROSE else as_json(data))
