"""The routes behind the host hooks. They are above `memory` because a session starts with the checks."""

from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response

from memory import limits
from memory.api import shapes
from memory.api.base import MemoryView, described
from memory.api.fields import Arguments, Many, Text
from memory.recall.briefing import cards, changes, named, overview
from memory.store.encoding import Json
from memory.sync import freshness
from memory.sync.code import Code

_MOST_CARDS = 150_000
_NOTES = shapes.many(
    shapes.having(id=shapes.TEXT, version=shapes.TEXT, title=shapes.TEXT, advice=shapes.TEXT)
)
_SHELF = {"stock": shapes.having(names=shapes.OBJECT, cards=shapes.OBJECT), "map": shapes.OBJECT}
_TAGS = ["hooks"]


class Known(Arguments):
    known = Many(Text(), "The names of the cards that the caller has.", most=_MOST_CARDS)
    edition = Text("Part of each card's name.", default="")


def _shelf(code: Code, request: Request) -> Json:
    arguments = Known.checked(request.data)
    stock = cards.stock(code, set(arguments["known"]), arguments["edition"])
    return {"stock": stock, "map": overview.overview(code.repository)}


class Cards(MemoryView):
    @described("hook_cards", shapes.having(**_SHELF), Known, tags=_TAGS)
    def post(self, request: Request, slug: str) -> Response:
        """What the tool hook says about each path, and the map for a subagent."""
        return Response(_shelf(freshness.fresh(self.repository(slug), everything=True), request))


class SessionStart(MemoryView):
    @described(
        "hook_session_start",
        shapes.having(**_SHELF, branch=shapes.OBJECT, status=shapes.many(shapes.TEXT), notice=shapes.TEXT),
        Known,
        tags=_TAGS,
    )
    def post(self, request: Request, slug: str) -> Response:
        """The cards and the map, the records on what the branch has changed, and what needs attention."""
        from integrity import notices
        from memory.actions import usage

        repository = self.repository(slug)
        branch = changes.Branch(repository)
        code = freshness.fresh(repository, everything=True)
        status = notices.at_session_start(code.repository)
        usage.fold(code.repository)
        start = {
            "head": code.head,
            "branch": branch.records(code),
            "status": status.lines,
            "notice": status.notice,
        }
        return Response(_shelf(code, request) | start)


class Prompt(MemoryView):
    class Named(Arguments):
        names = Many(Text(), "Words of the prompt that may be files or symbols.", most=limits.SEEDS)

    @described("hook_prompt", shapes.having(wanted=_NOTES, nearby=_NOTES), Named, tags=_TAGS)
    def post(self, request: Request, slug: str) -> Response:
        """The records on what the names mean exactly."""
        return Response(named.named(self.repository(slug), **self.Named.checked(request.data)))


class Stop(MemoryView):
    class Edited(Arguments):
        files = Many(Text(), "The files that the session edited.", most=limits.SEEDS)
        commit = Text("HEAD when it began. Default: HEAD now.", default="")

    @described("hook_stop", shapes.having(changed=_NOTES), Edited, tags=_TAGS)
    def post(self, request: Request, slug: str) -> Response:
        """The records whose code the session changed."""
        arguments = self.Edited.checked(request.data)
        code = freshness.fresh(self.repository(slug), everything=True)
        return Response(changes.in_session(code, **arguments))


VIEWS = {"cards": Cards, "session-start": SessionStart, "prompt": Prompt, "stop": Stop}
urlpatterns = [
    path(f"repositories/<slug:slug>/hooks/{name}/", view.as_view()) for name, view in VIEWS.items()
]
