"""What the laptops' reports say, held against what the site knows now."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from integrity.checks.evidence.ages import made_at
from integrity.checks.results import Outcome, Severity
from integrity.models.reports import SHOWN_DAYS, LaptopReport
from memory.models import Record, Repository
from memory.store import times
from memory.sync.tables import among


class Laptop(NamedTuple):
    """One checkout. Its lists hold ids that the site does not know, and are None if it could not tell."""

    person: str
    machine: str
    version: str
    reported_at: datetime
    uncommitted: list[str] | None
    unpushed: list[str] | None
    omitted: int  # Ids that did not fit in its report. The site may know some of them.
    problems: list[tuple[str, str]]  # Each check's id and severity, worst first.
    not_run: list[str]

    @property
    def unshared(self) -> list[str]:
        return [*(self.uncommitted or ()), *(self.unpushed or ())]

    @property
    def oldest(self) -> datetime | None:
        """When the oldest record that only this checkout has was written."""
        moment = min(filter(None, map(made_at, self.unshared)), default=None)
        return datetime.fromtimestamp(moment, self.reported_at.tzinfo) if moment else None


def laptops(repositories: Iterable[Repository]) -> dict[str, list[Laptop]]:
    """By slug, the checkouts that reported lately, those with the most unshared records first."""
    reports = list(
        LaptopReport.objects.filter(
            repository__in=[repository.pk for repository in repositories],
            reported_at__gte=times.now() - timedelta(days=SHOWN_DAYS),
        )
        .select_related("user", "repository")
        .order_by("-reported_at")
    )
    known = _known(reports)
    found = defaultdict(list)
    for report in reports:
        found[report.repository_id].append(_laptop(report, known[report.repository_id]))
    return {slug: sorted(each, key=lambda laptop: -len(laptop.unshared)) for slug, each in found.items()}


def unshared_count(reporting: Collection[Laptop]) -> int | None:
    """How many records nobody has pushed. None if no laptop could tell."""
    if all(laptop.uncommitted is None and laptop.unpushed is None for laptop in reporting):
        return None
    return len({uid for laptop in reporting for uid in laptop.unshared})


def _known(reports: list[LaptopReport]) -> dict[str, set[str]]:
    """Of the reported ids, those on a repository's default branch or on one of its others."""
    keys = {
        report.repository.key(uid)
        for report in reports
        for uid in (*(report.uncommitted or ()), *(report.unmerged or ()))
    }
    on_default = among(Record.objects.values_list("repository", "uid"), "key", keys)
    on_branches = Record.objects.filter(repository__parent__in={report.repository_id for report in reports})
    known: dict[str, set[str]] = defaultdict(set)
    for slug, uid in (*on_default, *on_branches.values_list("repository__parent", "uid")):
        known[slug].add(uid)
    return known


def _laptop(report: LaptopReport, known: set[str]) -> Laptop:
    def unknown(uids: list[str] | None) -> list[str] | None:
        return None if uids is None else [uid for uid in uids if uid not in known]

    checks = sorted(report.checks.items())
    return Laptop(
        person=report.user.get_full_name() or report.user.get_username(),
        machine=report.machine,
        version=report.version,
        reported_at=report.reported_at,
        uncommitted=unknown(report.uncommitted),
        unpushed=unknown(report.unmerged),
        omitted=report.omitted,
        problems=[check for severity in reversed(Severity) for check in checks if check[1] == severity],
        not_run=[check for check, outcome in checks if outcome == Outcome.NOT_RUN],
    )
