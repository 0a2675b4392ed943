"""Running a tool for whoever sent a request, with that caller's rights."""

from typing import Any

from rest_framework.request import Request

from memory.api import pending
from memory.api.access import LocalCaller, actor_of, repository_for, require_scope
from memory.api.tools import TOOLS, Tool
from memory.api.tools.registry import Call
from memory.recall import access
from memory.store.events import Actor


def tools_for(request: Request) -> list[Tool]:
    """An agent is not offered what its token can never call."""
    token = access.token_of(request.user)
    return [
        tool
        for tool in TOOLS.values()
        if not token or (tool.scope in token.scopes and access.has_role(request.user, tool.role))
    ]


def run_tool(tool: Tool, request: Request, slug: str, data: Any = None) -> Any:
    """With the request's body as its arguments, unless `data` is given."""
    require_scope(request.user, tool.role, tool.scope)
    repository = repository_for(request, slug, tool.role)
    arguments = tool.arguments.checked(request.data if data is None else data)
    # Asking git for the user's name takes a process, which a read can do without.
    by = Actor("", "") if tool.read_only else actor_of(request, repository)
    user: Any = request.user
    visible = None if isinstance(user, LocalCaller) else access.visible(user)
    return pending.run(tool, Call(repository, by, visible), arguments)
