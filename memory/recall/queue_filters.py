"""Narrowing the review queues, and the values that they can be narrowed by."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from memory.models import Anchor, Binding, Domain, Event, Record, Repository
from memory.store import schema
from memory.store.events import EventType
from memory.store.standing import OPEN

KINDS = (*schema.KINDS, "fact", "domain", "request")
# Suggestions come from this many of the newest records. Any other value can still be typed.
_SAMPLED = 300


@dataclass(frozen=True)
class Filters:
    """An empty value lets all through."""

    branch: str = ""  # The branch at capture, or the unmerged branch that the item is on.
    kind: str = ""
    domain: str = ""  # A slug.
    author: str = ""

    def records(self, rows: Any) -> Any:
        if self.kind:
            rows = rows.filter(Q(type="fact") if self.kind == "fact" else Q(kind=self.kind))
        if self.author:
            rows = rows.filter(author=self.author)
        if self.branch:
            captures = _captures().filter(
                repository=OuterRef("repository"), record_id=OuterRef("uid"), branch=self.branch
            )
            rows = rows.filter(Q(repository__branch=self.branch) | Exists(captures))
        return rows.filter(self._in_domain()) if self.domain else rows

    def requests(self, rows: Any) -> Any:
        if self.kind not in ("", "request"):
            return rows.none()
        if self.domain:
            about = Record.objects.filter(repository=OuterRef("repository"), uid=OuterRef("record_id"))
            rows = rows.filter(Exists(about.filter(self._in_domain())))
        return rows.filter(**_given(by=self.author, repository__branch=self.branch))

    def domains(self, rows: Any) -> Any:
        if self.kind not in ("", "domain"):
            return rows.none()
        return rows.filter(**_given(author=self.author, slug=self.domain, repository__branch=self.branch))

    def _in_domain(self) -> Q:
        """Labelled with it, or on code that it covers: a domain can be younger than its records."""
        covered = Q(pk__in=())
        for domain in Domain.objects.filter(slug=self.domain, status__in=OPEN):
            paths = Q(path__in=[*domain.path_prefixes, *(seed["file_path"] for seed in domain.seed_anchors)])
            for prefix in domain.path_prefixes:
                paths |= Q(path__isnull=False) if prefix == "." else Q(path__under=prefix)
            covered |= paths & (
                Q(repository=domain.repository_id) | Q(repository__parent=domain.repository_id)
            )
        labels = Binding.objects.filter(record=OuterRef("pk"), entity__canonical_name=f"domain:{self.domain}")
        return Q(Exists(labels)) | Q(Exists(Anchor.objects.filter(covered, record=OuterRef("pk"))))


def _given(**values: str) -> dict[str, str]:
    return {name: value for name, value in values.items() if value}


def _captures() -> Any:
    # Without the cast, the name that it is compared with would be read as JSON.
    branch = Cast(KT("details__git__branch"), TextField())
    return Event.objects.filter(type=EventType.CAPTURED).annotate(branch=branch)


def suggestions(repositories: Sequence[Repository]) -> dict[str, list[str]]:
    """Values worth offering for `branch`, `domain` and `author`."""
    slugs = [repository.pk for repository in repositories]
    records = Record.objects.filter(repository__in=slugs).order_by("-valid_from")
    sample = [
        row
        for status in OPEN
        for row in records.filter(status=status).values_list("uid", "author")[:_SAMPLED]
    ]
    captures = _captures().filter(repository__in=slugs, record_id__in=[uid for uid, _ in sample])
    values = {
        "branch": {*captures.values_list("branch", flat=True), *(each.branch for each in repositories)},
        "domain": set(
            Domain.objects.filter(repository__in=slugs, status__in=OPEN).values_list("slug", flat=True)
        ),
        "author": {author for _, author in sample},
    }
    return {name: sorted(str(value) for value in found if value) for name, found in values.items()}
