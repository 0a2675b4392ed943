"""A repository's health, as `doctor`, `verify` and `stats` print it with --json. None of these repairs."""

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from integrity import stats
from integrity.api.tools import VERIFIED, VIOLATIONS
from integrity.checks.inspection import STALE_DAYS
from integrity.doctor import diagnose
from integrity.verify import verify
from memory.api import shapes
from memory.api.base import MemoryView, described
from memory.api.fields import Arguments, Count, Text
from memory.api.shapes import MAYBE_TEXT, TEXT, having, many
from memory.errors import InvalidInput
from memory.store.layout import Project

_TAGS = ["health"]
_AGAINST = OpenApiParameter("against", str)
_HEALTH = having(
    clean=shapes.SWITCH,
    violations=VIOLATIONS,
    findings=many(having(code=TEXT, path=TEXT, detail=TEXT, record_id=MAYBE_TEXT, record_type=MAYBE_TEXT)),
    skipped=many(TEXT),
    skipped_reasons=shapes.OBJECT,
    problems=many(having(check=TEXT, severity=TEXT, message=TEXT, fix=TEXT)),
)
_STATS = having(
    repo=TEXT,
    window_days=shapes.COUNT,
    telemetry_enabled=shapes.SWITCH,
    health=many(having(check=TEXT, severity=TEXT, summary=TEXT, fix=TEXT)),
    **dict.fromkeys(
        ("activation", "delivery_evidence", "reach", "memory", "graph", "anchors"), shapes.OBJECT
    ),
)


class Compared(Arguments):
    against = Text("Also report what was deleted or rewritten since this revision.", default=None)


class ComparingView(MemoryView):
    def project(self, slug: str, against: str | None) -> Project:
        repository = self.repository(slug)
        # It walks the history of the site's clone in this request, at a cost that the caller chooses.
        if against is not None and repository.is_hosted:
            raise InvalidInput(
                "`against` cannot be used on a hosted repository.",
                fix="Run `sidegraph verify --against` in a clone.",
            )
        return repository.project


class Health(ComparingView):
    class Query(Compared):
        stale_days = Count("A proposal older than this is a finding.", default=STALE_DAYS)

    @described("health", _HEALTH, parameters=[_AGAINST, OpenApiParameter("stale_days", int)], tags=_TAGS)
    def get(self, request: Request, slug: str) -> Response:
        """Violations, findings, and each check that found a problem or did not run."""
        query = self.Query.checked(request.query_params.dict())
        return Response(diagnose(self.project(slug, query["against"]), **query).as_json())


class Verify(ComparingView):
    @described("verify", VERIFIED, parameters=[_AGAINST], tags=_TAGS)
    def get(self, request: Request, slug: str) -> Response:
        """Where the store's files break the format's rules."""
        query = Compared.checked(request.query_params.dict())
        return Response(verify(self.project(slug, query["against"]), **query).as_json())


class Stats(MemoryView):
    class Query(Arguments):
        window = Count("The days of use to count.", default=stats.WINDOW_DAYS)

    @described("stats", _STATS, parameters=[OpenApiParameter("window", int)], tags=_TAGS)
    def get(self, request: Request, slug: str) -> Response:
        """Health, size and use. What is not known is null."""
        return Response(
            stats.report(self.repository(slug), **self.Query.checked(request.query_params.dict()))
        )
