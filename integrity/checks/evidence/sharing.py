"""What git has been given of the store, and what it is told to leave out."""

import os
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from integrity.checks.evidence.ages import made_at
from integrity.checks.inspection import Inspection
from integrity.checks.results import CannotTell
from integrity.holder import Holder, holder_of
from memory.git import status
from memory.store import config
from memory.store.encoding import Json
from memory.store.layout import RECORD_FOLDERS, SUFFIXES, Folder

COMPACTION = "compaction"
_KINDS = (*RECORD_FOLDERS.values(), Folder.BINDINGS, Folder.ENTITIES, Folder.EVENTS)
_FILES_EXPLAINED = 100
_NEXT_FILE = "01ZZZZZZZZZZZZZZZZZZZZZZZZ.json"


class Sharing(NamedTuple):
    holder: Holder
    uncommitted: dict[str, list[float]]  # By kind of file, since when each has waited.
    ignored: dict[str, tuple[str, int, str]]  # By path in the store, the file, line and pattern of the rule.


def require_shared(inspection: Inspection) -> None:
    if inspection.is_private():
        raise CannotTell("The store is private, so git is not meant to share it.")


def of(inspection: Inspection) -> Sharing:
    return inspection.once("sharing", lambda: _gather(inspection))


def _gather(inspection: Inspection) -> Sharing:
    holder = holder_of(inspection.store)
    require_shared(inspection)
    settings = inspection.git_config(holder.layout.top)
    # The sync has just looked at every record's file, which is most of what `git status` would do again.
    kept = inspection.cache.computed(
        "sharing",
        lambda: _ask_git(inspection, holder, settings),
        files=_other_inputs(holder, settings),
        key=[inspection.repository.store_version, settings],
    )
    return Sharing(holder, kept["uncommitted"], kept["ignored"])


def _other_inputs(holder: Holder, settings: dict[str, str]) -> list[Path]:
    layout, store = holder.layout, holder.layout.top / holder.folder
    folders = [store / name for name in SUFFIXES] + [layout.top / up for up in Path(holder.folder).parents]
    personal = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/ignore")
    return [
        *(file for file in sorted(store.iterdir()) if file.name != ".git" and file.name[:8] != "index.db"),
        *(folder / ".gitignore" for folder in folders),
        layout.top / os.path.expanduser(settings.get("core.excludesfile") or personal),  # noqa: PTH111
        layout.common_dir / "info" / "exclude",
        status.index_file(layout),
    ]


def _ask_git(inspection: Inspection, holder: Holder, settings: dict[str, str]) -> Json:
    found = status.unstaged(
        holder.layout, holder.folder, config=settings, timeout=inspection.git_seconds_left()
    )
    inside = len(holder.path("x")) - 1
    new, modified, deleted, ignored = ([path[inside:] for path in paths] for paths in found)
    # A rule can also catch the files that are yet to be written, while those that git has stay tracked.
    names = [
        *(f"{folder}/{_NEXT_FILE}" for folder in Folder if folder != Folder.VERIFICATIONS),
        *islice(filter(_is_needed, ignored), _FILES_EXPLAINED),
    ]
    paths = {holder.path(name): name for name in names}
    if "/" in holder.folder:
        paths[holder.path("..")] = ".."
    rules = status.ignore_rules(holder.layout.top, list(paths), timeout=inspection.git_seconds_left())
    matched = {paths[path].removesuffix(_NEXT_FILE): rule for path, rule in rules.items()}
    return {
        "uncommitted": _waiting_since(inspection.store, new, modified, deleted),
        "ignored": {
            name: (str(rule.file), rule.line, rule.pattern)
            for name, rule in matched.items()
            if name.endswith("/") or f"{name.partition('/')[0]}/" not in matched
        },
    }


def _is_needed(path: str) -> bool:
    """Unlike the peer's index, and what editors and file managers leave about."""
    folder, _, name = path.partition("/")
    if folder in SUFFIXES:
        return not name or (name.endswith(SUFFIXES[folder]) and not name.startswith("."))
    return path in ("format", config.FILE)


def _waiting_since(
    store: Path, new: list[str], modified: list[str], deleted: list[str]
) -> dict[str, list[float]]:
    moments = {path: _modified_at(f"{store}/{path}") for path in modified}
    for path in new:
        folder, _, name = path.partition("/")
        # A stash rewrites a file's times, but not its name. Bindings bear the name of an older record.
        born = (
            made_at(name.removesuffix(".json")) if folder in SUFFIXES and folder != Folder.BINDINGS else None
        )
        moments[path] = born or _modified_at(f"{store}/{path}")
    # Deleting a file touched its folder, so it has been gone for at least that long.
    moments |= {path: _modified_at(f"{store}/{path}".rpartition("/")[0]) for path in deleted}
    packs = [path for path in new if path.startswith("archive/")]
    gone = [path for path in deleted if path.partition("/")[0] in _KINDS]
    compacted = {*packs, *gone} if packs and gone else set()
    by_kind = defaultdict(list)
    for path, moment in moments.items():
        folder = path.partition("/")[0]
        by_kind[COMPACTION if path in compacted else folder if folder in _KINDS else "other"].append(moment)
    return by_kind


def _modified_at(path: str) -> float:
    """Of the nearest folder above, if the path is gone."""
    try:
        return os.lstat(path).st_mtime
    except (FileNotFoundError, NotADirectoryError):
        return _modified_at(str(Path(path).parent))
