"""Listing domains."""

from collections.abc import Collection

from memory.models import Domain, Repository
from memory.recall.paging import Page
from memory.store.encoding import Json
from memory.sync import freshness


def list_domains(
    repository: Repository,
    page: Page,
    *,
    statuses: Collection[str] = (),
    query: str = "",
    ids: Collection[str] = (),
) -> Json:
    """`member_count` is the number of files that a domain covers."""
    code = freshness.fresh(repository, everything=True)
    domains = sorted(
        Domain.objects.filter(repository=repository), key=lambda domain: (domain.slug, domain.uid)
    )
    slugs = {domain.uid: domain.slug for domain in domains}
    matching = [
        domain
        for domain in domains
        if (not statuses or domain.status in statuses)
        and (not ids or domain.uid in ids or domain.slug in ids)
        and query.casefold() in f"{domain.slug} {domain.title} {domain.summary}".casefold()
    ]
    rows = [
        {
            "id": domain.uid,
            "slug": domain.slug,
            "title": domain.title,
            "summary": domain.summary,
            "status": domain.status,
            "trust": domain.trust,
            "member_count": sum(map(domain.covers, code.tree.files)),
            "path_prefixes": domain.path_prefixes,
            "seed_anchor_count": len(domain.seed_anchors),
            "parent_slug": slugs.get(domain.parent_id),
            "child_slugs": [
                child.slug for child in domains if child.is_open and slugs.get(child.parent_id) == domain.slug
            ],
        }
        for domain in matching[: page.rows]
    ]
    return page.cut("domains", rows, len(matching))
