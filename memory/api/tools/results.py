"""What a write did, under the peer's keys."""

from memory.actions import privacy
from memory.actions.amendments import Outcome
from memory.actions.binding import Bound
from memory.actions.capture import Written
from memory.models import Repository
from memory.recall.text import echo
from memory.store.encoding import Json
from memory.store.schema import CODE_TIER


def commit_hint(repository: Repository) -> Json:
    if repository.is_hosted or not (folder := privacy.folder_to_commit(repository)):
        return {}
    return {"commit_hint": f"Only this checkout knows this so far: commit {folder}/ along with your change."}


def entity(bound: Bound) -> Json:
    return {"entity_id": bound.entity_id, "canonical_name": bound.canonical_name, "tier": CODE_TIER}


def trouble(bound: Bound) -> Json:
    resolution = bound.resolution
    return {
        "name": echo(resolution.ref.name or resolution.ref.path),
        "reason": resolution.problem,
        "candidates": resolution.shown_candidates,
        "candidate_count": len(resolution.candidates),
    }


def anchor_report(anchors: list[Bound]) -> Json:
    return {
        "anchors": [
            {
                "given": echo(bound.resolution.ref),
                "resolved_to": None if bound.resolution.problem else str(bound.resolution.place),
                "state": bound.resolution.problem or "live",
            }
            for bound in anchors
        ],
        "anchors_skipped": [trouble(bound) for bound in anchors if not bound.resolution.is_usable],
        "anchors_orphaned": [
            entity(bound) | trouble(bound)
            for bound in anchors
            if bound.entity_id and bound.resolution.problem
        ],
    }


def wrote(repository: Repository, written: Written) -> Json:
    return {
        "id": written.id,
        "status": written.status,
        **({"supersedes": written.supersedes} if written.supersedes else {}),
        "bindings": len(written.entities),
        "entities": written.entities,
        **anchor_report(written.anchors),
        "redactions": written.redactions,
        "notes": written.notes,
        **commit_hint(repository),
    }


def told(repository: Repository, outcome: Outcome) -> Json:
    return {
        "record_id": outcome.record_id,
        "status": outcome.status,
        "event_id": outcome.event_id or None,
        "redactions": outcome.redactions,
        "notes": outcome.notes,
        **(commit_hint(repository) if outcome.event_id else {}),
    }


def drafted(status: str, written: Written | None, reason: str = "") -> Json:
    return {
        "status": status,
        "reason": reason or (" ".join(written.notes) if written else "") or None,
        "redactions": written.redactions if written else 0,
        "ratified_by": (written.ratified_by if written else "") or None,
        # A proposal is accepted in the same write that creates it, so that step cannot fail alone.
        "auto_ratify_error": None,
    }
