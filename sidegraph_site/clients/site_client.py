"""The MCP server's client on a machine that names a team site."""

import os
from pathlib import Path
from typing import Any

from memory.api.local import LocalClient, Reply, answer_of, tool_named
from memory.api.prompts import PROMPTS
from memory.api.tools import TOOLS
from memory.errors import SidegraphError
from memory.recall.team.section import Wanted, section
from memory.recall.text import printable
from memory.store import discovery
from memory.store.encoding import Json
from memory.sync import freshness
from memory.sync.database import with_database
from memory.uplink import naming, questions
from memory.uplink.failures import Refusal, SiteFailure, Unreachable
from memory.uplink.site import Site

# With no checkout there is no other answer, so the site gets longer than it does beside one.
CALL_SECONDS = 30.0
_PLACE_ARGUMENTS = ("files", "entities", "anchors", "file_path")


class SiteClient(LocalClient):
    """A checkout with a store answers and captures for itself. Without one, the site does."""

    def __init__(self, folder: Path, *, via: str, store: str = "") -> None:
        super().__init__(folder, via=via, store=store)
        self._site = Site.configured()
        self._slug = ""

    def prompt(self, name: str, arguments: Json) -> Reply:
        if self._has_store() or name not in PROMPTS:
            return super().prompt(name, arguments)
        try:
            data = self._site.post(f"prompts/{name}/", arguments, seconds=CALL_SECONDS)
        except SiteFailure as failure:
            return Reply(error=printable(str(failure)))
        return Reply(data, printable(data["text"]))

    def call(self, tool: str, arguments: Json) -> Reply:
        try:
            if not self._has_store():
                return self._forward(tool, arguments)
            return self._queue(arguments) if tool == "list_proposed" else super().call(tool, arguments)
        except SidegraphError as error:
            return Reply(error=printable(str(error)))

    def _has_store(self) -> bool:
        """One that is damaged is still this checkout's: its error is shown, and nothing goes elsewhere."""
        found = discovery.locate(str(self.folder), self.store)
        return bool(found and os.path.lexists(found[1]))

    def _forward(self, name: str, arguments: Json) -> Reply:
        tool, top = tool_named(name), naming.top_of(self.folder)
        if not self._slug:
            which = naming.which(self._site, top)
            self._slug = self._site.post("team/repository/", which, seconds=CALL_SECONDS)["slug"]
        path, given = f"repositories/{self._slug}/tools/{name}/", _from_top(arguments, top)
        try:
            reply = answer_of(tool, self._site.post(path, given, seconds=CALL_SECONDS))
        except Unreachable as failure:
            doubt = "" if tool.read_only else " It may have got this or not: the same call again is safe."
            return Reply(error=f"{failure}{doubt}")
        except Refusal as refusal:
            if refusal.code != "pending":
                self._slug = ""  # Roles and repositories change while a server runs.
                raise
            reply = Reply(text=str(refusal))
        return reply._replace(text=printable(reply.text))

    def _queue(self, arguments: Json) -> Reply:
        """This checkout's queue, and the team's proposals and verdicts that it lacks."""
        repository = with_database(lambda: freshness.open_repository(self.folder, store=self.store))
        asking = questions.about_queue(self._site, repository.root_path)
        own = super().call("list_proposed", arguments)
        if own.error:
            return own
        budget = TOOLS["list_proposed"].arguments.checked(arguments)["budget_chars"]
        team = with_database(lambda: section(repository, asking, budget // 3, Wanted(is_queue=True))).text
        if team and len(own.text) + len(team) + 2 > budget:
            own = super().call("list_proposed", {"budget_chars": max(0, budget - len(team) - 2)})
        text = "\n\n".join(filter(None, (own.text, team)))
        return own if own.error else Reply({"text": text}, text)


def _from_top(value: Any, top: Path | None, *, is_place: bool = False) -> Any:
    """The site's clone is elsewhere, so a path that starts at this machine's root means nothing there."""
    if isinstance(value, dict):
        return {key: _from_top(item, top, is_place=key in _PLACE_ARGUMENTS) for key, item in value.items()}
    if isinstance(value, list):
        return [_from_top(item, top, is_place=is_place) for item in value]
    return value.removeprefix(f"{top}{os.sep}") if top and is_place and isinstance(value, str) else value
