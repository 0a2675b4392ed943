"""Proposing a domain: as someone describes it, or from communities of the code graph."""

from collections.abc import Sequence
from dataclasses import replace

from memory import limits
from memory.actions import succession
from memory.actions.binding import entity_for, resolve_all
from memory.actions.capture import AUTO_RATIFIER, Written
from memory.actions.drafts import DomainDraft, Scrubber
from memory.actions.provenance import provenance_of
from memory.actions.repeats import repeat_note
from memory.errors import Conflict, InvalidInput, NotFound
from memory.models import Domain, Repository
from memory.recall import refs, reversals
from memory.recall.orientation.candidates import Candidate
from memory.recall.orientation.naming import Names
from memory.recall.orientation.survey import survey
from memory.recall.refs import Ref
from memory.recall.text import echo
from memory.store import names, schema, times
from memory.store.encoding import Json
from memory.store.events import Actor
from memory.store.layout import Folder, Key
from memory.sync import freshness
from memory.sync.code import Code
from memory.sync.writing import writing


def propose_domain(
    repository: Repository, draft: DomainDraft, *, by: Actor, source: str = "manual", uid: str = ""
) -> Written:
    """A domain always starts as a proposal. One that it supersedes stays in force until it is accepted."""
    scrubber = Scrubber()
    slug = draft.slug.strip().lower()
    if not schema.SLUG.fullmatch(slug) or len(slug) > 100:
        raise InvalidInput(
            f"`slug` is `{echo(draft.slug)}`.",
            fix="Use up to 100 letters, digits and hyphens, as in `order-billing`.",
        )
    text = {
        "title": scrubber.required("title", draft.title),
        "summary": scrubber.required("summary", draft.summary),
    }
    refs.check(list(draft.seed_anchors), "seed_anchors", limits.ANCHORS)
    with writing(repository, by, f"Propose the domain {slug}") as change:
        code = Code(repository, paths=refs.paths_of(repository.root, list(draft.seed_anchors)))
        domains = sorted(Domain.objects.filter(repository=repository), key=lambda domain: domain.uid)
        old = _named(domains, draft.supersedes, "old_slug_or_id") if draft.supersedes else None
        parent = _named(domains, draft.parent_slug, "parent_slug") if draft.parent_slug else None
        for other in reversals.without_restored(repository, domains):
            is_same = (other.slug, other.title, other.summary) == (slug, *text.values())
            if (
                other != old
                and is_same
                and (other.is_open or (source == "agent" and other.status == "dropped"))
            ):
                note = repeat_note(other)
                return Written(
                    other.uid, other.status, is_repeat=True, supersedes=other.supersedes, notes=[note]
                )
        if taken := next(
            (other for other in domains if other.slug == slug and other.is_open and other != old), None
        ):
            raise Conflict(
                f"The domain {taken.uid} has the slug `{slug}`.", fix="Supersede it, or choose another."
            )
        if old and old.status == "superseded":
            raise Conflict(f"{old.uid} is superseded already.", fix=succession.point_to_successor(old))

        written = Written(uid or change.new_id(), "proposed", supersedes=old.uid if old else "")
        extent = _extent(code, draft, scrubber, written)
        if old and not any(extent.values()):
            extent = {"path_prefixes": old.path_prefixes, "seed_anchors": old.seed_anchors}
        if source == "agent" and not (old or by.proposes_only) and change.config.auto_accepts("domain"):
            written.status, written.ratified_by = "accepted", AUTO_RATIFIER
            entity_for(change, f"domain:{slug}", None)
        domain = {
            "domain_id": written.id,
            "slug": slug,
            "status": written.status,
            "parent_id": parent.uid if parent else (old.parent_id if old else "") or None,
            "supersedes": written.supersedes or None,
            "ratified_by": written.ratified_by or None,
            "ratified_at": times.write(change.now) if written.ratified_by else None,
            "provenance": provenance_of(change, draft, scrubber, source, code.head),
        }
        change.create(Key(Folder.DOMAINS, written.id), domain | text | extent)
        written.redactions = scrubber.redactions
    return written


def propose_candidate(repository: Repository, candidate: Candidate, *, by: Actor) -> Written:
    draft = DomainDraft(
        slug=candidate.slug,
        title=candidate.title,
        summary=candidate.summary,
        path_prefixes=candidate.paths,
        seed_anchors=[Ref(*seed) for seed in candidate.seeds],
    )
    return propose_domain(repository, draft, by=by, source="bootstrap")


def with_communities(
    repository: Repository, draft: DomainDraft, ids: Sequence[str]
) -> tuple[DomainDraft, list[str]]:
    """The draft with these communities' paths and central symbols, and a warning for what it cannot hold."""
    if not ids:
        return draft, []
    found = survey(freshness.fresh(repository, everything=True))
    warnings = [
        f"`communities` has {echo(each)}, which was ignored: no community has that id now. "
        "An id changes with its community's files, so call list_domain_candidates again."
        for each in ids
        if each.strip() not in found.by_id
    ]
    files = sorted({path for each in ids if (known := found.by_id.get(each.strip())) for path in known.files})
    naming = Names(found)
    paths = list(dict.fromkeys([*draft.path_prefixes, *naming.paths(files)]))
    if len(paths) > limits.ANCHORS:
        raise InvalidInput(
            f"These communities take {len(paths)} paths to name; the limit is {limits.ANCHORS}.",
            fix="Give path_prefixes, or communities of a finer level.",
        )
    seeds = list(dict.fromkeys([*draft.seed_anchors, *(Ref(*seed) for seed in naming.seeds(files))]))
    return replace(draft, path_prefixes=paths, seed_anchors=seeds[: limits.ANCHORS]), warnings


def _named(domains: list[Domain], slug_or_id: str, argument: str) -> Domain:
    wanted = slug_or_id.strip()
    found = [
        domain
        for domain in domains
        if domain.uid == wanted or (domain.is_open and domain.slug == wanted.lower())
    ]
    if not found:
        raise NotFound(
            f"`{argument}` is `{echo(wanted)}`, which is no open domain.", fix="`list_domains` shows them."
        )
    return min(found, key=lambda domain: domain.status != "accepted")


def prefixes_of(repository: Repository, typed: Sequence[str], scrubber: Scrubber) -> list[str]:
    refs.check([Ref(prefix) for prefix in typed], "path_prefixes", limits.ANCHORS)
    prefixes = [refs.inside(repository.root, scrubber.required("path_prefixes", each)) for each in typed]
    if None in prefixes:
        raise InvalidInput(
            "One of `path_prefixes` is outside the repository.", fix="Give paths from its root."
        )
    return list(dict.fromkeys(filter(None, prefixes)))


def _extent(code: Code, draft: DomainDraft, scrubber: Scrubber, written: Written) -> Json:
    prefixes, seeds = prefixes_of(code.repository, draft.path_prefixes, scrubber), []
    for prefix in prefixes:
        if prefix != "." and prefix not in code.tree.files and prefix not in code.tree.folders:
            written.notes.append(f"No file is under {echo(prefix)}.")
    for seed in resolve_all(code, draft.seed_anchors, scrubber):
        if seed.problem:
            written.notes.append(f"{echo(seed.ref)}: {seed.explain()}.")
        if seed.is_usable:
            seeds.append(
                {"name": names.descriptor_name(seed.target, seed.place), "file_path": seed.place.path or None}
            )
    return {"path_prefixes": prefixes, "seed_anchors": seeds}
