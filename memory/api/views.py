"""Thin views: find the repository, check the arguments, call an action or a recall."""

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from memory.actions import upkeep
from memory.api import shapes
from memory.api.access import actor_of
from memory.api.base import MemoryView, described
from memory.api.fields import Arguments, Choice, Count, Many, Switch
from memory.api.prompts import PROMPTS, Prompt, PromptArguments
from memory.api.tools import TOOLS, Tool
from memory.api.tools.registry import Call
from memory.models import Role
from memory.models.access import Scope
from memory.recall import records
from memory.store import schema
from memory.store.events import Actor

_MOST_RECORDS = 500


class Tools(MemoryView):
    @described("list_tools", shapes.many(shapes.having(name=shapes.TEXT, input_schema=shapes.OBJECT)))
    def get(self, request: Request) -> Response:
        """The tools, as the MCP server offers them."""
        return Response([tool.describe() for tool in TOOLS.values()])


class Prompts(MemoryView):
    @described(
        "list_prompts", shapes.many(shapes.having(name=shapes.TEXT, arguments=shapes.many(shapes.OBJECT)))
    )
    def get(self, request: Request) -> Response:
        """The prompts, as the MCP server offers them: one for each task type."""
        return Response([prompt.describe() for prompt in PROMPTS.values()])


class Repositories(MemoryView):
    @described("list_repositories", shapes.many(shapes.REPOSITORY))
    def get(self, request: Request) -> Response:
        """Every checkout that Sidegraph has been used in."""
        return Response(list(self.repositories().filter(parent=None).values("slug", "name", "root")))


class Records(MemoryView):
    class Query(Arguments):
        status = Many(Choice(schema.STATUSES), "Only these statuses, with commas between.", commas=True)
        limit = Count(f"Up to {_MOST_RECORDS}.", default=100)
        offset = Count("How many to pass over.", default=0)

    @described(
        "list_records",
        shapes.having(count=shapes.COUNT, results=shapes.many(shapes.RECORD)),
        parameters=[
            OpenApiParameter("status", str),
            OpenApiParameter("limit", int),
            OpenApiParameter("offset", int),
        ],
    )
    def get(self, request: Request, slug: str) -> Response:
        """Decisions and facts, oldest first."""
        query = self.Query.checked(request.query_params.dict())
        found = records.list_records(self.repository(slug), statuses=query["status"])
        page = found[query["offset"] : query["offset"] + min(query["limit"], _MOST_RECORDS)]
        return Response({"count": found.count(), "results": records.record_objects(page)})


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
        return Response(upkeep.sync(self.repository(slug), **self.Options.checked(request.data)))


class Refresh(MemoryView):
    role = Role.REVIEWER

    @described("refresh", shapes.having(queued=shapes.SWITCH), status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Queue a refresh of the code graph. Without a broker it is done when this returns."""
        from memory.tasks import request_refresh

        report = request_refresh(self.repository(slug).pk)
        return Response({"queued": report is None, **(report or {})}, 202)


def view_of(tool: Tool) -> type[APIView]:
    class ToolView(MemoryView):
        role = Role.READER if tool.read_only else Role.CONTRIBUTOR
        scope = Scope.READ if tool.read_only else Scope.PROPOSE

        @described(tool.name, tool.result, tool.arguments, description=tool.description, tags=["tools"])
        def post(self, request: Request, slug: str) -> Response:
            repository, arguments = self.repository(slug), tool.arguments.checked(request.data)
            # Asking git for the user's name takes a process, which a read can do without.
            by = Actor("", "") if tool.read_only else actor_of(request, repository)
            return Response(tool.run(Call(repository, by), **arguments))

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
