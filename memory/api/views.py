"""Thin views: find the repository, check the arguments, call an action or a recall."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from memory.actions import upkeep
from memory.api import paging, shapes
from memory.api.base import MemoryView, described
from memory.api.calling import run_tool, tools_for
from memory.api.fields import Arguments, Choice, Many, Switch
from memory.api.prompts import PROMPTS, Prompt, PromptArguments
from memory.api.tools import Tool
from memory.errors import Conflict, NotFound
from memory.models import Role
from memory.recall import records, server_paths
from memory.store import schema
from memory.sync import freshness


class Tools(MemoryView):
    @described("list_tools", shapes.many(shapes.having(name=shapes.TEXT, input_schema=shapes.OBJECT)))
    def get(self, request: Request) -> Response:
        """The tools, as the MCP server offers them."""
        return Response([tool.describe() for tool in tools_for(request)])


class Prompts(MemoryView):
    @described(
        "list_prompts", shapes.many(shapes.having(name=shapes.TEXT, arguments=shapes.many(shapes.OBJECT)))
    )
    def get(self, request: Request) -> Response:
        """The prompts, as the MCP server offers them: one for each task type."""
        return Response([prompt.describe() for prompt in PROMPTS.values()])


class Repositories(MemoryView):
    @described("list_repositories", shapes.many(shapes.REPOSITORY), parameters=paging.PARAMETERS)
    def get(self, request: Request) -> Response:
        """Those in which the caller has a role. On a team site, `root` is empty."""
        found = self.repositories().filter(parent=None)
        window = paging.Window.of(request, found.count(), usual=paging.MOST_ROWS)
        listed = [
            {"slug": each.pk, "name": each.name, "root": "" if server_paths.are_hidden(each) else each.root}
            for each in found[window.rows]
        ]
        return Response(listed, headers=window.headers(request))


class Records(MemoryView):
    class Query(paging.Paged):
        status = Many(Choice(schema.STATUSES), "Only these statuses, with commas between.", commas=True)

    @described(
        "list_records",
        shapes.having(count=shapes.COUNT, results=shapes.many(shapes.RECORD)),
        parameters=[OpenApiParameter("status", str), *paging.PARAMETERS],
    )
    def get(self, request: Request, slug: str) -> Response:
        """Decisions and facts, oldest first."""
        query, repository = self.Query.checked(request.query_params.dict()), self.repository(slug)

        def answer() -> Response:
            found = records.list_records(repository, statuses=query["status"])
            window = paging.Window.of(request, found.count())
            page = {"count": window.total, "results": records.record_objects(found[window.rows])}
            return Response(page, headers=window.headers(request))

        return freshness.steadily(repository, answer)


class OneRecord(MemoryView):
    @described("show_record", shapes.RECORD)
    def get(self, request: Request, slug: str, record_id: str) -> Response:
        """One record with its evidence, events, moves and drift."""
        return Response(records.show(self.repository(slug), record_id))


class Sync(MemoryView):
    role = Role.REVIEWER

    class Options(Arguments):
        dry_run = Switch("Say what would be done, and do nothing.")

    @described("sync", shapes.SYNCED, Options)
    def post(self, request: Request, slug: str) -> Response:
        """Write pending changes to the files, then read changed files into the mirror."""
        repository = self.repository(slug)
        if repository.is_hosted:
            raise Conflict(
                "The site syncs a hosted repository itself, after each fetch.", fix="Push to its remote."
            )
        return Response(upkeep.sync(repository, **self.Options.checked(request.data)))


class Refresh(MemoryView):
    role = Role.REVIEWER

    @described("refresh", shapes.having(queued=shapes.SWITCH), status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Queue a refresh of the code graph. Without a broker it is done when this returns."""
        from memory.tasks import request_refresh

        report = request_refresh(self.repository(slug).pk)
        return Response({"queued": report is None, **(report or {})}, 202)


class NoSuchRoute(MemoryView):
    """So that a mistyped address is refused in the same shape as everything else."""

    schema = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise NotFound("The API has no such route.", fix="/api/v1/schema/ lists them.")


def view_of(tool: Tool) -> type[APIView]:
    class ToolView(MemoryView):
        role, scope = tool.role, tool.scope

        @described(tool.name, tool.result, tool.arguments, description=tool.description, tags=["tools"])
        def post(self, request: Request, slug: str) -> Response:
            return Response(run_tool(tool, request, slug))

    return ToolView


def view_of_prompt(prompt: Prompt) -> type[APIView]:
    class PromptView(MemoryView):
        @described(
            f"prompt_{prompt.name.replace('-', '_')}",
            shapes.having(description=shapes.TEXT, text=shapes.TEXT),
            PromptArguments,
            description=prompt.description,
            tags=["prompts"],
        )
        def post(self, request: Request) -> Response:
            text = prompt.text(**PromptArguments.checked(request.data))
            return Response({"description": prompt.description, "text": text})

    return PromptView
