from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from memory.actions.restoring import Restoration, restore
from memory.errors import InvalidInput, NotFound, StoreUnavailable
from memory.management.base import Verb, add_json_flag
from memory.recall.text import counted, echo, one_line
from memory.store import marker, snapshots, times
from memory.store.encoding import Json
from memory.store.layout import Project, find_project
from memory.store.secrets import redacted
from memory.store.snapshots import Snapshot
from memory.sync import database_snapshots
from memory.sync.database_snapshots import DatabaseSnapshot

_LATEST = "latest"
_FLAGS = {"list": (), "take": ("reason", "database"), "restore": ("force", "dry_run")}


class Command(Verb):
    """It never prepares the database: a migration that fails is the very reason to restore one."""

    help = "Take, list and restore snapshots of the store's files and of the database."
    example = "sidegraph snapshot restore latest --dry-run"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", nargs="?", choices=list(_FLAGS), default="list", help="(default: list)")
        about = f"to restore: a name from the list, the start of one, or `{_LATEST}` for the store's newest"
        parser.add_argument("name", nargs="?", default="", metavar="NAME", help=about)
        parser.add_argument("--reason", default="", metavar="TEXT", help="take: what the list says of it")
        parser.add_argument("--database", action="store_true", help="take: of the database, not the store")
        parser.add_argument(
            "--force",
            action="store_true",
            help="restore: even if records, events or the database's rows leave",
        )
        parser.add_argument("--dry-run", action="store_true", help="restore: list what would change")
        add_json_flag(parser, "the result")

    def handle(self, *args: Any, action: str, name: str, repo: Path, db: str, **options: Any) -> None:
        for other, flags in _FLAGS.items():
            if other != action and (flag := next((flag for flag in flags if options[flag]), "")):
                raise InvalidInput(
                    f"--{flag.replace('_', '-')} is for `snapshot {other}`.", fix="Leave it out."
                )
        if name and action != "restore":
            raise InvalidInput(f"`snapshot {action}` takes no name.", fix="`take --reason TEXT` labels one.")
        self.as_json = options["as_json"]
        if action == "take":
            self._take(None if options["database"] else find_project(repo, db), options["reason"])
            return
        project = _project_if_any(repo, db)
        found = [*(snapshots.listed(project) if project else ()), *database_snapshots.listed()]
        if action == "list":
            lines = [_line(snapshot) for snapshot in found]
            self._answer(list(map(_as_json, found)), lines or ["There is no snapshot yet."])
        elif isinstance(chosen := _named(name, found), DatabaseSnapshot):
            self._restore_database(chosen, force=options["force"], dry_run=options["dry_run"])
        elif project:
            done = restore(project, chosen, force=options["force"], dry_run=options["dry_run"])
            result = vars(done) | {"snapshot": chosen.name, "undo": done.undo and done.undo.name}
            self._answer(result, _restoration_lines(chosen, done, dry_run=options["dry_run"]))

    def _take(self, project: Project | None, reason: str) -> None:
        taken: Snapshot | DatabaseSnapshot
        if project:
            marker.check(project.store)
            taken = snapshots.take(project, reason or "by hand", is_manual=True)
        else:
            taken = database_snapshots.take(f"by hand {redacted(reason)}")
        self._answer(_as_json(taken), [f"Took snapshot {taken.name}."])

    def _restore_database(self, snapshot: DatabaseSnapshot, *, force: bool, dry_run: bool) -> None:
        loss = f"Accounts, tokens and pending changes go back to {snapshot.taken_at:%Y-%m-%d %H:%M} UTC."
        if dry_run:
            self._answer({"snapshot": snapshot.name, "undo": None}, [f"Would replace the database. {loss}"])
            return
        if not force:
            raise InvalidInput(
                f"This replaces the database of every repository here. {loss} No record changes.",
                fix="Stop `sidegraph serve`, agents and the team site, and then pass --force.",
            )
        undo = database_snapshots.restore(snapshot)
        lines = [f"Restored the database from {snapshot.name}.", *_undoing(undo)]
        self._answer({"snapshot": snapshot.name, "undo": undo and undo.name}, lines)

    def _answer(self, value: object, lines: list[str]) -> None:
        if self.as_json:
            self.say_json(value)
        else:
            self.say("\n".join(lines))


def _project_if_any(repo: Path, db: str) -> Project | None:
    """A team site has a database, and no checkout."""
    try:
        return find_project(repo, db)
    except StoreUnavailable:
        if repo != Path():
            raise
        return None


def _named(typed: str, found: list[Snapshot | DatabaseSnapshot]) -> Snapshot | DatabaseSnapshot:
    fix, wanted = "`sidegraph snapshot list` shows the names.", typed.strip().lower()
    if not wanted:
        raise InvalidInput("Name the snapshot to restore.", fix=fix)
    if wanted == _LATEST:
        matches = [snapshot for snapshot in found if isinstance(snapshot, Snapshot)][:1]
        if matches:
            return matches[0]
    named = [snapshot for snapshot in found if snapshot.name.lower().startswith(wanted)]
    if len(named) > 1:
        raise InvalidInput(f"{len(named)} snapshots start with `{echo(typed)}`.", fix=fix)
    if not named:
        raise NotFound(f"No snapshot here is named `{echo(typed)}`.", fix=fix)
    return named[0]


def _as_json(snapshot: Snapshot | DatabaseSnapshot) -> Json:
    facts = {"name": snapshot.name, "taken_at": times.write(snapshot.taken_at), "reason": snapshot.reason}
    if isinstance(snapshot, Snapshot):
        return facts | {"of": "store", "files": snapshot.file_count, "path": str(snapshot.store)}
    return facts | {"of": "database", "path": str(snapshot.file)}


def _line(snapshot: Snapshot | DatabaseSnapshot) -> str:
    size = f"  {counted(snapshot.file_count, 'file')}" if isinstance(snapshot, Snapshot) else ""
    return f"{snapshot.name}{size}  {one_line(snapshot.reason)}"


def _restoration_lines(snapshot: Snapshot, done: Restoration, *, dry_run: bool) -> list[str]:
    if not (done.written or done.removed):
        return [f"The store is as {snapshot.name} has it."]
    written, removed = counted(len(done.written), "file"), len(done.removed)
    leaving = (
        f"{counted(len(done.records_leaving), 'record')} and {counted(len(done.events_leaving), 'event')}"
    )
    if dry_run:
        return [
            *(one_line(f"write {path}") for path in done.written),
            *(one_line(f"remove {path}") for path in done.removed),
            f"Would write {written} and remove {removed:,}; {leaving} would leave.",
        ]
    return [
        f"Restored {snapshot.name}: wrote {written} and removed {removed:,}; {leaving} left.",
        *_undoing(done.undo),
    ]


def _undoing(undo: Snapshot | DatabaseSnapshot | None) -> list[str]:
    return [f"To undo this: `sidegraph snapshot restore {undo.name} --force`."] if undo else []
