"""Moving records out of loose files: into the archive, or in a store of format 2 into its shards."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

from memory import system
from memory.actions import privacy
from memory.errors import InvalidInput, NotAllowed, StoreUnavailable
from memory.git import branches, status, tracking
from memory.git.layout import Layout, find_layout
from memory.git.runner import TIMEOUT_SECONDS
from memory.models import Domain, Record, Repository, StoreFile
from memory.recall.text import echo
from memory.store import packs, snapshots, times, writer
from memory.store.encoding import Damaged
from memory.store.layout import Folder, Key, key_of
from memory.store.packing import Packer, Plan, shard_count
from memory.store.standing import OPEN
from memory.sync import freshness, inbound
from memory.sync.writing import require_checkout

SETTLED_DAYS = 7
_MOST_DAYS = 100_000


class Refused(NotAllowed):
    """Compaction does not suit this store, branch or flag. Nothing was changed."""


def compact(
    repository: Repository,
    *,
    older_than: int | None = None,
    settled_days: int | None = None,
    any_branch: bool = False,
    dry_run: bool = False,
) -> Plan:
    """Packs are on disk before any file is removed, so a killed run loses nothing, and the next ends it."""
    require_checkout(repository, "compact")
    store = repository.store_path
    if older_than is not None and older_than < 0:
        raise InvalidInput(f"--older-than is {older_than}.", fix="Give a number of days from 0.")
    # The repository that holds the files, which for a linked store is not the project's.
    layout = None if privacy.is_private(repository.root_path) else find_layout(store)
    with system.locked(store):
        freshness.catch_up(repository, everything=True)
        try:
            if count := shard_count(store):
                days = _check_folding(layout, older_than, settled_days, any_branch)
                plan = _plan_folding(repository, layout, count, days)
            elif settled_days is not None or any_branch:
                raise Refused(
                    "--settled-days and --any-branch are for a store with shards, and this one has none.",
                    fix="Leave them out; --older-than limits what is archived.",
                )
            else:
                plan = _plan_archiving(repository, layout, older_than)
        except Damaged as damage:
            raise StoreUnavailable(
                f"`format` or `.gitattributes` in {store} is unusable: {damage}.", fix="Restore it from git."
            ) from None
        if layout:
            _check_not_ignored(layout, store, plan)
        if not dry_run:
            _carry_out(repository, plan)
    return plan


def _plan_archiving(repository: Repository, layout: Layout | None, older_than: int | None) -> Plan:
    decisions = Record.objects.filter(repository=repository, type="decision").exclude(file_status__in=OPEN)
    domains = Domain.objects.filter(repository=repository).exclude(file_status__in=OPEN)
    ends = {Key(Folder.DECISIONS, uid): end for uid, end in decisions.values_list("uid", "valid_to")}
    ends |= {Key(Folder.DOMAINS, uid): None for uid in domains.values_list("uid", flat=True)}
    reasons = {}
    if older_than is not None:
        latest = _days_ago(older_than)
        for key, end in ends.items():
            if end is None or end > latest:
                reasons[key.path] = "it ended too recently" if end else "it does not say when it ended"
    reasons |= _hindrances(repository, layout)
    keys = [key for key in _loose(repository, (Folder.DECISIONS, Folder.DOMAINS)) if key in ends]
    return Packer(repository.store_path, lambda path: reasons.get(path, "")).archive(keys)


def _check_folding(layout: Layout | None, older_than: int | None, days: int | None, any_branch: bool) -> int:
    if older_than is not None:
        raise Refused("--older-than is for a store without shards.", fix="Use --settled-days.")
    days = SETTLED_DAYS if days is None else days
    if days < 0:
        raise Refused(f"--settled-days is {days}.", fix="Give a number of days from 0.")
    if days and layout is None:
        raise Refused("git does not hold this store, so no file has an age.", fix="Use --settled-days 0.")
    if layout and not any_branch:
        _check_default_branch(layout)
    return days


def _check_default_branch(layout: Layout) -> None:
    """Two branches that both rewrite the shards would conflict."""
    default = branches.list_branches(layout.top, timeout=TIMEOUT_SECONDS).default
    name = default.removeprefix(branches.LOCAL).removeprefix(branches.ORIGIN)
    if not name or branches.current_branch(layout.top) != name:
        raise Refused(
            f"Shards are written on the default branch, which is {echo(name) or 'not known'}.",
            fix="Switch to it, or pass --any-branch.",
        )


def _plan_folding(repository: Repository, layout: Layout | None, count: int, days: int) -> Plan:
    store, reasons = repository.store_path, _hindrances(repository, layout)
    committed = tracking.as_committed(store) if layout else set()
    recent = tracking.landed_after(store, _days_ago(days)) if days else set()

    def hindrance(path: str) -> str:
        if path in reasons or layout is None:
            return reasons.get(path, "")
        if path not in committed:
            return "it is not committed as it stands"
        return "it has not settled" if path in recent else ""

    return Packer(store, hindrance).fold(_loose(repository, packs.SHARD_FOLDERS.values()), count)


def _hindrances(repository: Repository, layout: Layout | None) -> dict[str, str]:
    """The files that someone still has to look at, or that a merge will change."""
    store = repository.store_path
    reasons: dict[str, str] = {}
    if layout:
        reasons |= dict.fromkeys(tracking.edited_elsewhere(store), "a branch that is not merged changes it")
        reasons |= dict.fromkeys(tracking.unmerged(store), "its merge is not finished")
    for model in (Record, Domain):
        rows = model.objects.filter(repository=repository)
        contested = {
            uid for pair in rows.filter(contested=True).values_list("uid", "supersedes") for uid in pair
        }
        for uids, reason in (
            (rows.filter(edited=True).values_list("uid", flat=True), "it was edited since its review"),
            (contested - {""}, "it is contested, or its successors are"),
        ):
            reasons |= {
                Key(folder, uid).path: reason for uid in uids for folder in packs.SHARD_FOLDERS.values()
            }
    return reasons | dict(inbound.damaged_files(repository))


def _loose(repository: Repository, folders: Iterable[Folder]) -> list[Key]:
    rows = StoreFile.objects.filter(repository=repository, folder__in=[folder.value for folder in folders])
    return sorted(filter(None, map(key_of, map("/".join, rows.values_list("folder", "name")))))


def _days_ago(days: int) -> datetime:
    return times.now() - timedelta(days=min(days, _MOST_DAYS))


def _check_not_ignored(layout: Layout, store: Path, plan: Plan) -> None:
    """Rules such as `archive/` and `*.jsonl` are common. The commit would delete records, and add no pack."""
    folder = store.resolve().relative_to(layout.top)
    paths = [(folder / path).as_posix() for path in plan.writes]
    rules = status.ignore_rules(layout.top, paths, timeout=TIMEOUT_SECONDS) if paths else {}
    if rules and tracking.tracked(store):
        path, rule = min(rules.items())
        raise Refused(
            f"git would never commit {path}: line {rule.line} of {rule.file} is `{echo(rule.pattern)}`.",
            fix="Narrow that rule, and try again.",
        )


def _carry_out(repository: Repository, plan: Plan) -> None:
    try:
        writer.check_writable(repository.store_path)
        if plan.removals:
            snapshots.take(repository.project, "before compact")
        writer.write(repository.store_path, plan.writes)
        for path in writer.remove(repository.store_path, plan.removals):
            del plan.removals[path]
            plan.kept[path] = "it changed meanwhile"
    except OSError as error:
        raise StoreUnavailable(
            f"The store could not be written: {error.strerror}.",
            fix="No record is lost. Remove the cause, and run this again.",
        ) from None
    freshness.catch_up(repository, everything=True)
