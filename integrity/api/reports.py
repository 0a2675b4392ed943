"""A laptop reports its health and usage counts."""

import re
from datetime import date
from typing import Any

from django.urls import path
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from integrity.checks.results import Outcome, Severity
from integrity.laptops.payload import LONGEST_MACHINE, MOST_COUNTS, MOST_IDS
from integrity.laptops.receiving import receive
from memory.api.base import described
from memory.api.fields import Argument, Arguments, Choice, Count, Many, Text
from memory.api.shapes import TEXT, having
from memory.api.team import TAGS, TeamView, Which
from memory.models import Role
from memory.models.access import Scope
from memory.recall.text import one_line
from memory.store.encoding import Json
from memory.store.layout import ID

_MOST_CHECKS = 100


class _Matching(Text):
    def __init__(self, pattern: str, about: str = "", **options: Any) -> None:
        super().__init__(about, **options)
        self.pattern = re.compile(pattern, re.ASCII)

    def to_internal_value(self, data: Any) -> str:
        if not self.pattern.fullmatch(value := super().to_internal_value(data)):
            raise ValidationError(f"It must match {self.pattern.pattern}.")
        return value

    def shape(self) -> Json:
        return {"type": "string", "pattern": f"^{self.pattern.pattern}$"}


class _Day(Text):
    def to_internal_value(self, data: Any) -> Any:
        try:
            return date.fromisoformat(super().to_internal_value(data))
        except ValueError:
            raise ValidationError("Give a date, such as 2026-03-01.") from None

    def shape(self) -> Json:
        return {"type": "string", "format": "date"}


class _Nested(Argument):
    def __init__(self, arguments: type[Arguments]) -> None:
        super().__init__()
        self._arguments, self._reader = arguments, arguments()

    def to_internal_value(self, data: Any) -> Json:
        return dict(self._reader.to_internal_value(data))

    def shape(self) -> Json:
        return self._arguments.json_schema()


class _Check(Arguments):
    id = _Matching("[a-z][a-z0-9-]{0,59}", "The check's id.")
    state = Choice([Outcome.CLEAN.value, Outcome.NOT_RUN.value, *map(str, Severity)], "What it found.")


class _Count(Arguments):
    day = _Day("In UTC.")
    route = _Matching("[a-z][a-z-]{0,31}", "The hook, `tool` or `command`.")
    record = _Matching(ID.pattern, "The record that was delivered. With none, calls are counted.", default="")
    count = Count("The day's total.")


class _Report(Which):
    machine = Text("Its host name.")
    checkout = _Matching("[0-9a-f]{8,32}", "The same in each report of one checkout.")
    version = _Matching("[0-9][0-9A-Za-z.+!-]{0,39}", "Of Sidegraph.")
    checks = Many(_Nested(_Check), "The state of each check.", most=_MOST_CHECKS)
    uncommitted = Many(
        _Matching(ID.pattern), "Ids of records. Absent if unknown.", most=MOST_IDS, default=None
    )
    unmerged = Many(_Matching(ID.pattern), "Those committed to other branches.", most=MOST_IDS, default=None)
    omitted = Count("How many ids did not fit.", default=0)
    usage = Many(_Nested(_Count), "Every count that the checkout keeps.", most=MOST_COUNTS)


class Reports(TeamView):
    role = Role.CONTRIBUTOR
    scope = Scope.REPORT

    @described("report", having(slug=TEXT, name=TEXT), _Report, tags=TAGS)
    def post(self, request: Request) -> Response:
        """Keep a checkout's health and usage counts, in place of its last report."""
        report = _Report.checked(request.data)
        repository = self.meant(report)
        report |= {
            "machine": one_line(report["machine"], LONGEST_MACHINE),
            "checks": {check["id"]: check["state"] for check in report["checks"]},
            "omitted": min(report["omitted"], 10**9),
        }
        receive(repository, request.user, **report)
        return Response({"slug": repository.pk, "name": repository.name})


urlpatterns = [path("team/reports/", Reports.as_view())]
