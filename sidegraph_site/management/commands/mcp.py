from pathlib import Path
from typing import Any

from memory.api.local import LocalClient
from memory.errors import SidegraphError
from memory.management.base import Verb
from memory.store import marker
from memory.store.layout import find_project
from memory.switches import setting
from sidegraph_site.clients import mcp_server


class Command(Verb):
    help = "Run the MCP server on stdin and stdout."
    example = "claude mcp add sidegraph -- sidegraph mcp"

    def handle(self, *args: Any, repo: Path, db: str, **options: Any) -> None:
        if setting("URL"):
            from sidegraph_site.clients.site_client import SiteClient

            mcp_server.serve(SiteClient(repo.absolute(), via="mcp", store=db))
            return
        try:
            marker.check(find_project(repo, db).store)
        except SidegraphError as error:
            # The server still starts: a host shows a tool's error to the agent, but not this.
            self.warn(str(error))
        mcp_server.serve(LocalClient(repo.absolute(), via="mcp", store=db))
