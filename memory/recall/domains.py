"""Listing domains, and following their code when it moves."""

from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from copy import copy

from memory.git.objects import Objects
from memory.git.runner import GitError
from memory.graph.places import FOUND, Origin, Place, Target
from memory.models import Domain, Repository
from memory.recall.paging import Page
from memory.store import names
from memory.store.encoding import Json
from memory.store.layout import Folder, Key
from memory.sync import anchors, freshness
from memory.sync.code import Code

# Of the files that have left one domain's folders. Each costs a search of the history.
MOST_FILES_FOLLOWED = 200


def open_domains(repository: Repository) -> list[Domain]:
    return [domain for domain in _all(repository) if domain.is_open]


def followed(code: Code, domains: Sequence[Domain]) -> list[Domain]:
    """Copies that also cover the places to which their code has moved. They are for reading only.

    What moves into the written paths of another domain belongs to that one.
    """
    departed = [
        (number, origin) for number, domain in enumerate(domains) for origin in _departed(code, domain)
    ]
    if not departed:
        return list(domains)
    with anchors.following(code) as follower:
        locations = follower.locate([origin for _, origin in departed])
    copies = list(map(copy, domains))
    for (number, origin), location in zip(departed, locations, strict=True):
        domain, old, new = copies[number], origin.place.path, location.place.path
        is_taken = any(other.is_open and other.covers(new) and not other.covers(old) for other in domains)
        if location.state in FOUND and not (is_taken or domain.covers(new)):
            domain.path_prefixes = [*domain.path_prefixes, new]
    return copies


def _departed(code: Code, domain: Domain) -> list[Origin]:
    """What the domain held when it was written, and is no longer in its place. Folders come first."""
    repository, tree, commit = code.repository, code.tree, domain.provenance.get("commit") or ""
    if repository.parent_id:  # A branch on a site lacks most files.
        return []
    prefixes = [path for path in domain.path_prefixes if path != "."]
    # The follower tells a folder from a file by itself.
    gone = [Place(path) for path in prefixes if path not in tree.files and path not in tree.folders]
    if commit and (folders := [path for path in prefixes if path not in tree.files]):
        with suppress(GitError), closing(Objects(repository.root_path)) as objects:
            held = {
                path for folder in folders for path in objects.files(commit, folder, repository.store_prefix)
            }
            gone += map(Place, sorted(path for path in held if path not in tree.files)[:MOST_FILES_FOLLOWED])
    for seed in domain.seed_anchors:
        _, place = names.described(seed["name"], seed["file_path"])
        is_here = tree.find(*place) if place.name else place.path in tree.files or place.path in tree.folders
        if place.path not in ("", ".") and not is_here:
            gone.append(place)
    store = repository.store_prefix
    file = f"{store}/{Key(Folder.DOMAINS, domain.uid).path}" if store else ""
    return [
        Origin(Target.SYMBOL if place.name else Target.FILE, place, commit, record_file=file)
        for place in dict.fromkeys(gone)
    ]


def list_domains(
    repository: Repository,
    page: Page,
    *,
    statuses: Collection[str] = (),
    query: str = "",
    ids: Collection[str] = (),
) -> Json:
    code = freshness.fresh(repository, everything=True)
    domains = _all(repository)
    matching = [
        domain
        for domain in domains
        if (not statuses or domain.status in statuses)
        and (not ids or domain.uid in ids or domain.slug in ids)
        and query.casefold() in f"{domain.slug} {domain.title} {domain.summary}".casefold()
    ]
    return page.cut("domains", _rows(code, matching[: page.rows], domains), len(matching))


def all_open(code: Code) -> list[Json]:
    return _rows(code, open_domains(code.repository), _all(code.repository))


def _all(repository: Repository) -> list[Domain]:
    return sorted(Domain.objects.filter(repository=repository), key=lambda domain: (domain.slug, domain.uid))


def _rows(code: Code, shown: list[Domain], domains: list[Domain]) -> list[Json]:
    """`member_count` is the number of files that a domain covers today."""
    slugs = {domain.uid: domain.slug for domain in domains}
    today = {each.uid: each for each in followed(code, [each for each in domains if each.is_open])}
    return [
        {
            "id": domain.uid,
            "slug": domain.slug,
            "title": domain.title,
            "summary": domain.summary,
            "status": domain.status,
            "trust": domain.trust,
            "member_count": sum(map(today.get(domain.uid, domain).covers, code.tree.files)),
            "path_prefixes": domain.path_prefixes,
            "followed_paths": today.get(domain.uid, domain).path_prefixes[len(domain.path_prefixes) :],
            "seed_anchor_count": len(domain.seed_anchors),
            "parent_slug": slugs.get(domain.parent_id),
            "child_slugs": [
                child.slug for child in domains if child.is_open and slugs.get(child.parent_id) == domain.slug
            ],
        }
        for domain in shown
    ]
