"""Rows to files: writing the changes that wait in the outbox. One that no longer fits is never forced."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.db import transaction

from memory import system
from memory.actions import maintain, review
from memory.actions.audit import audit
from memory.actions.capture import capture
from memory.actions.domains import propose_domain
from memory.actions.drafts import DecisionDraft, DomainDraft, FactDraft
from memory.errors import Conflict, InvalidInput, NotFound, SidegraphError
from memory.git.files import user_name
from memory.models import Domain, PendingChange, Record, Repository
from memory.recall.refs import Ref
from memory.store import landing, writer
from memory.store.encoding import Json
from memory.store.events import Actor
from memory.sync import freshness, outgoing, staged, writing


def push(repository: Repository, *, dry_run: bool = False) -> list[Json]:
    """Each pending change, with its outcome: written, conflict, waiting, or in a dry run would-write."""
    changes = repository.pending_changes.all()
    if repository.is_hosted:  # Its files are the publisher's. A script's save becomes such a change here.
        changes = changes.filter(files__isnull=True)
    if not changes.exists():
        return []
    results = []
    with system.locked(repository.store_path), writing.collecting():
        for pending in changes:
            result: Json = {
                "id": pending.pk,
                "summary": pending.summary,
                "outcome": "written",
                "detail": None,
            }
            try:
                _write(repository, pending, dry_run=dry_run)
            except OSError as error:
                result |= {"outcome": "waiting", "detail": f"The store cannot be written: {error.strerror}."}
            except SidegraphError as error:
                result |= {"outcome": "conflict", "detail": str(error)}
            if dry_run:
                result["outcome"] = result["outcome"].replace("written", "would-write")
            elif result["outcome"] == "written":
                pending.delete()
            elif result["outcome"] == "conflict":
                PendingChange.objects.filter(pk=pending.pk).update(conflict=result["detail"])
            results.append(result)
    return results


def discard(repository: Repository, number: int) -> str:
    """Give up a pending change, and return its summary."""
    return withdraw(repository, number).summary


def withdraw(repository: Repository, number: int, *, by: Actor | None = None) -> PendingChange:
    """Take back a change before it reaches the files. One in a pull request is taken out of it."""
    with _held(repository, number) as change:
        if change.is_being_pushed:
            raise Conflict(
                f"Change {number} is being pushed, so it may be published already.",
                fix="Look again once the remote has answered.",
            )
        if change.is_in_pull_request:
            change.is_withdrawn = True
            change.save(update_fields=["is_withdrawn"])
            outgoing.announce(repository)
        elif change.state == PendingChange.State.PUBLISHED:
            raise Conflict(
                f"Change {number} is published, in {change.commit[:10]}.",
                fix="Take it back on the record's page, or revert that commit.",
            )
        else:
            PendingChange.objects.filter(pk=number).delete()
        audit("change withdrawn", change.summary, repository=change.repository, by=by.name if by else "")
    return change


def retry(repository: Repository, number: int) -> PendingChange:
    """Have a failed change looked at again. It is still written only if its record is as it was seen."""
    with _held(repository, number) as change:
        if change.state == PendingChange.State.PUBLISHED:
            raise Conflict(f"Change {number} is published already.")
        if change.conflict and (newer := outgoing.in_flight_for(repository, change.about)):
            raise outgoing.InFlight(newer)
        change.state, change.error, change.conflict = PendingChange.State.PENDING, "", ""
        change.save(update_fields=["state", "error", "conflict"])
        audit("change retried", change.summary, repository=change.repository)
        if repository.is_hosted:
            outgoing.announce(repository)
    return change


def forget(repository: Repository, number: int) -> PendingChange:
    """Drop the copy of a published change, so that rewriting history to remove it does not bring it back."""
    with _held(repository, number) as change:
        if not change.landed_at:
            raise Conflict(f"Change {number} is not in the default branch.", fix="Withdraw it instead.")
        PendingChange.objects.filter(pk=number).delete()
        audit("change forgotten", change.summary, repository=change.repository)
    return change


@contextmanager
def _held(repository: Repository, number: int) -> Iterator[PendingChange]:
    """A change that the publisher cannot pick up until the block ends."""
    with transaction.atomic():
        outgoing.hold_outbox(repository)
        change = repository.home.pending_changes.filter(pk=number).first()
        if change is None:
            where = "The outbox in the admin" if repository.is_hosted else "`sidegraph sync --dry-run`"
            raise NotFound(f"There is no pending change {number}.", fix=f"{where} lists them.")
        yield change


def _write(repository: Repository, pending: PendingChange, *, dry_run: bool) -> None:
    writer.check_writable(repository.store_path)
    if pending.saved:
        _write_saved(
            repository,
            pending.saved,
            Actor(pending.author or user_name(repository.root_path), "script"),
            dry_run,
        )
        return
    if not dry_run:
        freshness.catch_up(repository)
    files = {}
    for file in pending.files or ():
        state = staged.state_of(repository, file["path"])
        if state == staged.text_state(file["text"]):
            continue  # An earlier sync wrote it, and was stopped.
        if state not in (file["before"], staged.text_state(landing.stand_in(file["text"]))):
            raise Conflict(
                f"{file['path']} has changed since.", fix="Make the change again, and discard this one."
            )
        files[file["path"]] = file["text"]
    if not dry_run:
        writing.write_files(repository, files)


def _write_saved(repository: Repository, saved: Json, by: Actor, dry_run: bool) -> None:
    """A script's `save()`. It has an agent's rights, and a change of text becomes a successor."""
    uid, fields = saved["id"], dict(saved["fields"])
    if not dry_run:
        freshness.catch_up(repository, records=[uid])
    row = (Domain if saved["type"] == "domain" else Record).objects.filter(pk=repository.key(uid)).first()
    seen = saved["seen"]
    status = fields.pop("status", seen["status"] if seen else "proposed")
    if seen and not (row and row.digest == seen["digest"] and _fits(row, seen["status"], status, fields)):
        raise Conflict(
            f"{uid} has changed since it was loaded.", fix="Load and save it again, or discard this change."
        )
    if status not in ("proposed", "accepted", "rejected", "dropped", "deprecated") or (
        seen and not fields and status == "proposed"
    ):
        raise InvalidInput(f"A script cannot make a {saved['type']} {status}.", fix="Discard this change.")
    if dry_run:
        return
    # A new record is there already if an earlier sync wrote it, and was stopped before it could say so.
    if fields and (seen or not row):
        values = {name: getattr(row, name) for name in row.WRITABLE} | fields if row else fields
        uid = _write_new(
            repository, saved["type"], values, by, status, old=uid if row else "", uid="" if row else uid
        )
    if status == "accepted" and (not fields or saved["type"] == "domain"):
        review.accept(repository, uid, by=by)
    elif status in ("rejected", "dropped"):
        review.reject(repository, uid, by=by)
    elif status == "deprecated":
        maintain.retire(repository, uid, by=by)


def _fits(row: Record | Domain, seen: str, wanted: str, fields: Json) -> bool:
    """Whether its status is what the script saw, or the work of a stopped sync of this change."""
    if row.status == seen:
        return True
    if not fields:
        return row.status == wanted or (row.status, wanted) == ("deprecated", "rejected")
    successors = type(row).objects.filter(repository=row.repository_id, supersedes=row.uid)
    return any(all(getattr(each, name) == fields[name] for name in fields) for each in successors)


def _write_new(
    repository: Repository, type_name: str, values: Json, by: Actor, status: str, *, old: str, uid: str
) -> str:
    def texts(*names: str) -> Json:
        return {name: str(values.get(name) or "") for name in (*names, "author")}

    if type_name == "domain":
        seeds = [
            Ref(seed.get("file_path") or "", seed.get("name") or "")
            for seed in values.get("seed_anchors", ())
        ]
        prefixes = values.get("path_prefixes", ())
        domain = DomainDraft(**texts("slug", "title", "summary"), path_prefixes=prefixes, seed_anchors=seeds)
        return propose_domain(repository, replace(domain, supersedes=old), by=by, uid=uid).id
    draft: DecisionDraft | FactDraft
    if type_name == "fact":
        draft = FactDraft(
            statement=str(values.get("title") or ""), supports=values.get("supports", ()), **texts("source")
        )
    else:
        draft = DecisionDraft(
            **texts("title", "kind", "context", "choice", "rejected", "consequences", "layer")
        )
    draft = replace(draft, supersedes=old or values.get("supersedes", ""))
    propose = status not in ("accepted", "deprecated")
    return capture(repository, draft, by=by, propose=propose, source="script", uid=uid).id
