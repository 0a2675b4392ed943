"""The `format` file, which says whether this release may open a store, and creating a store."""

import re
import shlex
from pathlib import Path

from memory import system
from memory.errors import StoreUnavailable
from memory.store import config, writer
from memory.store.encoding import Damaged, read_text
from memory.store.layout import DEFAULT_NAME, SUFFIXES, Folder

MARKER = "sidegraph-store 0.6.0\n"
NEWEST_FORMAT = 2
# The newest release of the peer whose files are known to be read correctly.
NEWEST_PEER = (0, 18)
STAMPING = "stamping_live_since"
# No record of a new store is older than the stamping of ratifiers. With no date, two `init`s agree.
_STAMPED_FROM_THE_START = "1970-01-01T00:00:00+00:00\n"
_OWN_NAMES = {*SUFFIXES, config.FILE, STAMPING, "index.db"}


def check(store: Path) -> None:
    """Refuse a store that is absent, or that this release could misread."""
    if not store.is_dir():
        if store.is_symlink() or store.exists():
            raise StoreUnavailable(
                f"{store} is not a folder.", fix="Repair the link, or move it aside and run `sidegraph init`."
            )
        _refuse_if_left_out(store)
        raise StoreUnavailable(f"There is no store at {store}.", fix="Run `sidegraph init` to create one.")
    marker = store / "format"
    if not marker.exists():
        strangers = {entry.name for entry in store.iterdir() if entry.name[0] != "."} - _OWN_NAMES
        if strangers and store.name != DEFAULT_NAME and not (store / Folder.DECISIONS).is_dir():
            raise StoreUnavailable(
                f"{store} holds other files, and no store.", fix="Name a store, or a new folder."
            )
        return
    try:
        text = read_text(marker).lower()
    except Damaged as damage:
        raise StoreUnavailable(f"{marker} is unusable: {damage}.", fix="Restore it from git.") from None
    # A merge can leave several markers in the file; the newest decides.
    formats = [int(major) for major in re.findall(r"sidegraph-store\s+(\d{1,9})\.\d+", text)]
    if not formats:
        raise StoreUnavailable(
            f"{marker} does not name a store format.",
            fix=f"Restore it from git; a new store has `{MARKER.strip()}` there.",
        )
    required = re.findall(r"requires-sidegraph\s*>=\s*(\d{1,9})\.(\d{1,9})", text)
    if max(formats) > NEWEST_FORMAT or any((int(a), int(b)) > NEWEST_PEER for a, b in required):
        raise StoreUnavailable(
            f"{store} has a newer format ({' '.join(text.split())[:80]}) than this release can read.",
            fix="Upgrade Sidegraph. Nothing was changed.",
        )


def create(store: Path) -> bool:
    """Give a store the files that it lacks. True if it is new."""
    if not store.is_symlink() and not store.exists():
        _refuse_if_left_out(store)
        store.mkdir(parents=True, exist_ok=True)
    check(store)
    with system.locked(store):
        holds_files = any((store / folder).exists() for folder in SUFFIXES)
        is_new = not holds_files and not (store / "format").exists()
        wanted = {".gitignore": "index.db*\n*.tmp\n"}
        if is_new:
            wanted[config.FILE] = config.TEMPLATE
            # The peer would add this on first use, and so dirty the checkout.
            wanted[STAMPING] = _STAMPED_FROM_THE_START
        wanted["format"] = MARKER
        writer.write(store, {name: text for name, text in wanted.items() if not (store / name).exists()})
    return is_new


def _refuse_if_left_out(store: Path) -> None:
    """A new store in its place would be committed over the team's settings."""
    from memory.git import layout, sparse  # Whoever has a store needs no git here.

    if sparse.left_out(store) and (found := layout.find_layout(store)):
        folder = shlex.quote(store.resolve().relative_to(found.top).as_posix())
        raise StoreUnavailable(
            f"This sparse checkout leaves out the store {store}.",
            fix=f"Run `git sparse-checkout add {folder}` in {found.top}.",
        )
