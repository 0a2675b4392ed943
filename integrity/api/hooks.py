"""The routes behind the host hooks. They are above `memory` because a session starts with the checks."""

from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response

from memory import limits
from memory.api.base import MemoryView
from memory.api.fields import Arguments, Many, Text
from memory.errors import NotAllowed
from memory.recall import handoffs
from memory.recall.briefing import cards, changes, named, overview
from memory.store.encoding import Json
from memory.sync import freshness
from memory.sync.code import Code

_MOST_CARDS = 150_000


class HookView(MemoryView):
    # They are internal, and describing them would load the schema's generator for every hook.
    schema = None

    def check_permissions(self, request: Request) -> None:
        # They speak of the caller's own working tree, and keep files beside it.
        if not self.is_local:
            raise NotAllowed("The hooks' routes are not served over HTTP.", fix="Run `sidegraph hook`.")


class Known(Arguments):
    known = Many(Text(), "The names of the cards that the caller has.", most=_MOST_CARDS)
    edition = Text("Part of each card's name.", default="")


def _shelf(code: Code, known: list[str], edition: str) -> Json:
    return {"stock": cards.stock(code, set(known), edition), "map": overview.overview(code.repository)}


class Cards(HookView):
    def post(self, request: Request, slug: str) -> Response:
        """What the tool hook says about each path, and the map for a subagent."""
        arguments = Known.checked(request.data)
        return Response(_shelf(freshness.fresh(self.repository(slug), everything=True), **arguments))


class SessionStart(HookView):
    def post(self, request: Request, slug: str) -> Response:
        """The cards and the map, the records on what the branch has changed, and what needs attention."""
        from integrity import notices
        from memory.actions import usage

        repository, arguments = self.repository(slug), Known.checked(request.data)
        branch = changes.Branch(repository)
        code = freshness.fresh(repository, everything=True)
        answer: Json = {"head": code.head}

        def while_git_runs() -> None:
            answer.update(_shelf(code, **arguments), branch=branch.records(code))
            answer["handoff"] = handoffs.for_session(repository)
            usage.fold(repository)

        status = notices.at_session_start(repository, meanwhile=while_git_runs)
        return Response(answer | {"status": status.lines, "notice": status.notice})


class Prompt(HookView):
    class Named(Arguments):
        names = Many(Text(), "Words of the prompt that may be files or symbols.", most=limits.SEEDS)

    def post(self, request: Request, slug: str) -> Response:
        """The records on what the names mean exactly."""
        return Response(named.named(self.repository(slug), **self.Named.checked(request.data)))


class Stop(HookView):
    class Edited(Arguments):
        files = Many(Text(), "The files that the session edited.", most=limits.SEEDS)
        commit = Text("HEAD when it began. Default: HEAD now.", default="")

    def post(self, request: Request, slug: str) -> Response:
        """The records whose code the session changed."""
        arguments = self.Edited.checked(request.data)
        code = freshness.fresh(self.repository(slug), everything=True)
        return Response(changes.in_session(code, **arguments))


VIEWS = {"cards": Cards, "session-start": SessionStart, "prompt": Prompt, "stop": Stop}
urlpatterns = [
    path(f"repositories/<slug:slug>/hooks/{name}/", view.as_view()) for name, view in VIEWS.items()
]
