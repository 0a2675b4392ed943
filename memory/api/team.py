"""The routes for remote clients: what the site adds to a checkout's answers, and what stands in for one."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response

from memory import limits
from memory.api import shapes
from memory.api.base import MemoryView, described
from memory.api.fields import Anchor, Arguments, Many, Switch, Text
from memory.api.shapes import COUNT, SWITCH, TEXT, having, many
from memory.graph.places import Place
from memory.models import Repository
from memory.recall import access, refs
from memory.recall.briefing.overview import overview
from memory.recall.team import gathering
from memory.recall.team.choosing import chosen
from memory.recall.team.lag import Lag
from memory.recall.team.news import Entry, Verdict
from memory.store import usage
from memory.store.encoding import Json
from memory.uplink.naming import MOST_REMOTES

TAGS = ["remote clients"]
_MOST_CONSTRAINTS = 50


def _shape_of(kind: type[Entry | Verdict]) -> Json:
    """A field with a default is left out when it is empty."""
    shape = having(**{name: SWITCH if type is bool else TEXT for name, type in kind.__annotations__.items()})
    return shape | {"required": [name for name in kind._fields if name not in kind._field_defaults]}


_NAMED = {"slug": TEXT, "name": TEXT}
_LAG = {"is_behind": SWITCH, "behind_since": shapes.MAYBE_TEXT}
_NEWS = having(
    verdicts=many(_shape_of(Verdict)),
    last_ending=TEXT,
    records=many(_shape_of(Entry)),
    more=many(TEXT),
    uncounted=COUNT,
    external=many(_shape_of(Entry)),
    more_external=COUNT,
    **_LAG,
)


class Which(Arguments):
    repository = Text("The repository's slug or name.", default="")
    remotes = Many(Text(), "Or else a checkout's remotes, each as host/path.", most=MOST_REMOTES)


class TeamView(MemoryView):
    def meant(self, arguments: Json, *, or_only: bool = False) -> Repository:
        """It takes the arguments of `Which` out."""
        name, remotes = arguments.pop("repository"), arguments.pop("remotes")
        return self.repository(chosen(self.readable(), name, remotes, or_only=or_only).pk)

    def readable(self) -> QuerySet[Repository]:
        user: Any = self.request.user
        return self.repositories() if self.is_local else access.visible(user)


class Choice(TeamView):
    @described("choose_repository", having(**_NAMED), Which, tags=TAGS)
    def post(self, request: Request) -> Response:
        """The repository that is meant. With neither argument, the caller's only one."""
        repository = self.meant(Which.checked(request.data), or_only=True)
        return Response({"slug": repository.pk, "name": repository.name})


class News(TeamView):
    class Question(Which):
        places = Many(Anchor(), "Code. A folder's path ends in a slash.", most=limits.SEEDS)
        queue = Switch("Every proposal, whatever its code.")

    @described("team_news", _NEWS, Question, tags=TAGS)
    def post(self, request: Request) -> Response:
        """What a checkout may lack: recent verdicts, records on some code, and other repositories'."""
        question = self.Question.checked(request.data)
        refs.check(question["places"], "places", limits.SEEDS)
        repository = self.meant(question)
        if question["queue"]:
            news = gathering.in_queue(repository)
        else:
            places = [Place(ref.path, ref.name) for ref in question["places"]]
            news = gathering.on_code(repository, self.readable(), places)
        return Response(news.as_json() | Lag.of(repository).as_json())


class Briefing(TeamView):
    @described(
        "team_briefing",
        having(**_NAMED, **_LAG, text=TEXT, constraints=many(shapes.OBJECT), more=COUNT, waiting=TEXT),
        Which,
        tags=TAGS,
    )
    def post(self, request: Request) -> Response:
        """What a session with no checkout starts with: the domains, and the rules that always hold."""
        repository = self.meant(Which.checked(request.data), or_only=True)
        found = overview(repository)
        shown, rest = found["constraints"][:_MOST_CONSTRAINTS], found["constraints"][_MOST_CONSTRAINTS:]
        usage.note(repository.root, repository.store, "session-start", records=[note["id"] for note in shown])
        named = {"slug": repository.pk, "name": repository.name}
        lag = Lag.of(repository).as_json()
        return Response(found | named | lag | {"constraints": shown, "more": len(rest)})


urlpatterns = [
    path("team/repository/", Choice.as_view()),
    path("team/news/", News.as_view()),
    path("team/briefing/", Briefing.as_view()),
]
