"""What narrows a search."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q

from memory import limits
from memory.errors import InvalidInput, NotFound
from memory.models import Anchor, Binding, Domain, Repository, SearchEntry
from memory.recall import records, refs
from memory.recall.domains import followed
from memory.recall.text import echo, some_of
from memory.store import schema
from memory.store.encoding import storable
from memory.store.standing import OPEN, Trust
from memory.sync.code import Code

KINDS = (*schema.KINDS, "fact")
ANY_STATUS = "any"
STATUSES = (*schema.STATUSES, ANY_STATUS)
TRUSTS = tuple(trust.value for trust in Trust)


@dataclass(frozen=True)
class Filters:
    """An empty one lets everything through, except that with no `status` a record must be open."""

    kind: Collection[str] = ()
    status: Collection[str] = ()
    trust: Collection[str] = ()
    paths: Sequence[str] = ()
    domain: str = ""

    def __post_init__(self) -> None:
        for name, allowed in (("kind", KINDS), ("status", STATUSES), ("trust", TRUSTS)):
            if unknown := [value for value in getattr(self, name) if value not in allowed]:
                raise InvalidInput(f"`{echo(unknown[0])}` is not a {name}.", fix=f"Use {', '.join(allowed)}.")
        if len(self.paths) > limits.SEEDS:
            raise InvalidInput(
                f"There are {len(self.paths)} paths; the limit is {limits.SEEDS}.", fix="Give fewer."
            )

    @property
    def wants_symbols(self) -> bool:
        return not (self.kind or self.status or self.trust)


class Scope:
    """The filters as one repository reads them."""

    def __init__(self, code: Code, filters: Filters) -> None:
        repository = code.repository
        self.repository, self.filters = repository, filters
        self._paths = [_inside(repository, path) for path in filters.paths]
        self._domains = _domain_and_below(repository, filters.domain) if filters.domain.strip() else []
        self._domain_paths = [
            path
            for domain in followed(code, self._domains)
            for path in (*domain.path_prefixes, *(seed["file_path"] for seed in domain.seed_anchors))
            if path
        ]

    def rows(self, *, by_standing: bool) -> Any:
        """For a past moment or from another repository, standing differs, and the caller applies it."""
        filters, rows = self.filters, records.rows(self.repository)
        if filters.kind:
            rows = rows.filter(kind__in=["" if kind == "fact" else kind for kind in filters.kind])
        if by_standing and filters.status and ANY_STATUS not in filters.status:
            rows = rows.filter(status__in=filters.status)
        if by_standing and filters.trust:
            rows = rows.filter(trust__in=filters.trust)
        if self._paths:
            rows = rows.filter(_anchored_under(self._paths))
        if self._domains:
            labels = [f"domain:{domain.slug}" for domain in self._domains]
            bound = Binding.objects.filter(record=OuterRef("key"), entity__canonical_name__in=labels)
            rows = rows.filter(_anchored_under(self._domain_paths) | Q(Exists(bound)))
        return rows

    def files(self) -> Any:
        """The entries of the source files in it."""
        rows = SearchEntry.objects.all()
        for paths in (self._paths or ["."], self._domain_paths if self._domains else ["."]):
            rows = _under(rows, "subject", paths)
        return rows


def _inside(repository: Repository, typed: str) -> str:
    if (path := refs.inside(repository.root, storable(typed))) is None:
        raise InvalidInput(f"`{echo(typed)}` is outside the repository.", fix="Give a path from its root.")
    return path


def _anchored_under(paths: list[str]) -> Q:
    return Q(Exists(_under(Anchor.objects.filter(record=OuterRef("key")), "path", paths)))


def _under(rows: Any, column: str, paths: list[str]) -> Any:
    if "." in paths:
        return rows
    starts = ((f"{column}__under", path) for path in paths)
    return rows.filter(Q((f"{column}__in", paths), *starts, _connector=Q.OR))


def _domain_and_below(repository: Repository, slug: str) -> list[Domain]:
    domains = list(Domain.objects.filter(repository=repository))
    slugs = {domain.uid: domain.slug for domain in domains}
    current = [domain for domain in domains if domain.status in OPEN]
    wanted, names = {slug.strip().lower()}, sorted({domain.slug for domain in current})
    if not wanted <= set(names):
        fix = f"The domains are {some_of(names, 20)}." if names else "This repository has none yet."
        raise NotFound(f"There is no domain `{echo(slug)}`.", fix=fix)
    while below := {each.slug for each in current if slugs.get(each.parent_id) in wanted} - wanted:
        wanted |= below
    return [domain for domain in current if domain.slug in wanted]
