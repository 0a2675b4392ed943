"""The tools and prompts of the API, for a client in the same process."""

from pathlib import Path
from typing import Any, NamedTuple

from django.urls import resolve

from memory.api import in_process, shapes
from memory.api.access import LocalCaller
from memory.api.prompts import PROMPTS
from memory.api.tools import TOOLS
from memory.errors import NotFound, SidegraphError
from memory.recall.text import as_json, echo
from memory.sync import freshness
from memory.sync.database import with_database


class Reply(NamedTuple):
    data: Any = None
    text: str = ""  # The same for a model to read: a tool's prose, or else compact JSON.
    error: str = ""


class LocalClient:
    def __init__(self, folder: Path, *, via: str, store: str = "") -> None:
        self.folder, self.store, self.caller = folder, store, LocalCaller(via)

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
        """The repository is found anew each time, so a store that appears later is used at once."""

        def run() -> Reply:
            repository = freshness.open_repository(self.folder, store=self.store)
            reply = self._request("POST", f"/repositories/{repository.pk}/tools/{tool}/", arguments)
            if reply.error:
                return reply
            is_prose = TOOLS[tool].result is shapes.PROSE
            return Reply(reply.data, reply.data["text"] if is_prose else as_json(reply.data))

        try:
            if tool not in TOOLS:
                raise NotFound(f"There is no tool `{echo(tool)}`.", fix=f"The tools are {', '.join(TOOLS)}.")
            return with_database(run)
        except SidegraphError as error:
            return Reply(error=str(error))

    def _request(self, method: str, path: str, data: dict[str, Any]) -> Reply:
        match = resolve(path, "memory.api.urls")
        response = in_process.request(match.func, method, data, via=self.caller.via, **match.kwargs)
        return Reply(error=response.data["error"]["message"]) if response.exception else Reply(response.data)
