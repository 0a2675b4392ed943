"""Creating a store, and bringing the mirror and the code graph up to date."""

from collections import Counter
from pathlib import Path

from django.db.models import Count, Q

from memory import system
from memory.actions import outbox
from memory.errors import StoreUnavailable
from memory.git import clones
from memory.graph import grammars
from memory.graph.places import State
from memory.models import Anchor, Domain, Repository
from memory.recall import records
from memory.recall.domains import followed
from memory.store import marker
from memory.store.encoding import Json
from memory.store.layout import find_project
from memory.sync import ahead, anchors, database, freshness, hosted, inbound, memos, refreshes, tables
from memory.sync.code import Code


def initialise(start: Path, *, store: str = "") -> tuple[Repository, bool]:
    """The repository around a folder, and whether its store is new."""
    project = find_project(start, store)
    try:
        is_new = marker.create(project.store)
    except OSError as error:
        raise StoreUnavailable(
            f"The store {project.store} cannot be created: {error.strerror}.",
            fix="Use a checkout that you can write.",
        ) from None
    return freshness.register(project), is_new


def sync(repository: Repository, *, dry_run: bool = False, force: bool = False) -> Json:
    """Out, pending changes become files; then in, changed files (with `force`, all) become rows."""
    repository.refresh_from_db()
    if force and not dry_run and not repository.is_hosted:
        database.require_whole()
        inbound.forget_stamps(repository)
    pushed = outbox.push(repository, dry_run=dry_run)
    pulled = inbound.pull(repository, everything=True, dry_run=dry_run)
    return {
        "dry_run": dry_run,
        "out": pushed,
        "in": {name: pulled.files[name] for name in ("added", "changed", "removed")},
        "records": records.rows(repository).count(),
        "problems": records.problem_objects(repository, pulled.problems)
        if dry_run
        else records.problems(repository),
    }


def refresh(repository: Repository) -> Json:
    """Parse every source file that has changed, and follow every anchor."""
    with refreshes.remembering_failure(repository):
        code, parsed = _refresh_clone(repository) if repository.is_hosted else _refresh_checkout(repository)
        memos.prune()
    graphify = code.tree.graphify
    return {
        "files": len(code.tree.files),
        "source_files": len(code.listing.parse_keys),
        "parsed": parsed,
        "anchors": anchor_counts(repository),
        "problems": [graphify.problem] if graphify and parsed and graphify.problem else [],
    }


def _refresh_checkout(repository: Repository) -> tuple[Code, int]:
    with ahead.parsing_meanwhile(repository):
        freshness.catch_up(repository, everything=True)
    code = anchors.listed(repository, everything=True)
    waiting = code.unindexed()
    if waiting:
        # A parsing process that lacks a grammar would only say that the files are empty.
        grammars.require_for(waiting)
        code.index(waiting)
    anchors.located(repository)
    return code, len(waiting)


def _refresh_clone(repository: Repository) -> tuple[Code, int]:
    """A work tree that is not what the rows follow from, and a branch's, are for the next sync."""
    parsed = 0
    if repository.store_path.is_dir() and not repository.parent_id:
        with system.locked(repository.store_path):
            repository.refresh_from_db()
            if clones.is_at(repository.root_path, repository.commit):
                parsed = hosted.advance(repository, repository.commit)
    return freshness.fresh(repository), parsed


def anchor_counts(repository: Repository) -> dict[str, int]:
    rows = Anchor.objects.filter(repository=repository).values_list("state").annotate(count=Count("*"))
    return dict(rows.order_by("state"))


def sync_anchors(repository: Repository, *, force: bool = False) -> Json:
    """Follow every anchor, and report in the peer's terms. It writes nothing to the store."""
    before = repository.tree_marks.get("head")
    versions = repository.store_version, repository.tree_version
    if force and not repository.is_hosted:
        tables.unguarded(Anchor, repository).update(stale=True)
    code = freshness.fresh(repository)
    unusual = Anchor.objects.filter(~Q(state=State.LIVE.value), repository=repository).order_by("written")
    outcomes = {
        (state, written): f"now at {path}::{name}".removesuffix("::") if state == State.MOVED else "not found"
        for state, written, path, name in unusual.values_list("state", "written", "path", "name")
    }
    orphans = records.rows(repository).in_force().filter(orphaned=True, type="decision").order_by("key")
    domains = list(Domain.objects.filter(repository=repository, status="accepted"))
    # Following can be slow, so it is left to the domains that seem empty.
    emptied = followed(code, [domain for domain in domains if not any(map(domain.covers, code.tree.files))])
    return {
        "synced": force or versions != (repository.store_version, repository.tree_version),
        "from_version": before or None,
        "to_version": code.head or None,
        "counts": anchor_counts(repository),
        "repointed": sum(state == State.MOVED for state, _ in outcomes),
        "outcomes": [
            {"status": state, "canonical_name": written, "detail": detail}
            for (state, written), detail in outcomes.items()
        ],
        "stale_decisions": [
            {"id": uid, "title": title} for uid, title in orphans.values_list("uid", "title")
        ],
        "empty_domains": sorted(
            domain.slug for domain in emptied if not any(map(domain.covers, code.tree.files))
        ),
        "slug_conflicts": sorted(
            slug for slug, count in Counter(domain.slug for domain in domains).items() if count > 1
        ),
        # These concern the peer's communities, which each rebuild renumbers. Our domains are code.
        "overbroad_domains": [],
        "domains_refreshed": 0,
        "domain_failures": [],
        "snapshot_splits": [],
    }
