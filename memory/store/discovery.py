"""Finding a project and its store. The tool hook imports this, so paths are plain strings."""

import os
import zlib

from memory import system
from memory.git.discovery import find_work_tree

DEFAULT_NAME = ".sidegraph"
# In the private folder: the answers that the hooks keep.
SHELF = "shelf"


def locate(start: str, store: str = "") -> tuple[str, str] | None:
    """The root and the store of the project around a folder. The store may not exist yet.

    The nearest store wins, but never one beyond the repository's top: that belongs to another project.
    """
    name = store or os.environ.get("SIDEGRAPH_DIR") or os.environ.get("SIDEGRAPH_DB") or DEFAULT_NAME
    wanted = os.path.expanduser(name)
    if wanted.endswith(".db"):  # The peer's older setting named a database inside the store.
        wanted = os.path.dirname(wanted)
    folder, work_tree = os.path.realpath(start), find_work_tree(start)
    top = work_tree[0] if work_tree else None
    if os.path.isabs(wanted):
        return top or folder, wanted
    while not (folder == top or os.path.lexists(os.path.join(folder, wanted))):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder, os.path.join(folder, wanted)


def private_folder(root: str, store: str) -> str:
    """For what one checkout keeps to itself: under its git directory, if it has one that can be written."""
    name = short_hash(f"{root}\0{os.path.normpath(store)}")
    work_tree = find_work_tree(root)
    if work_tree and os.access(work_tree[1], os.W_OK):
        return os.path.join(work_tree[1], "sidegraph", name)
    return os.path.join(system.home_folder(), "checkouts", name)


def short_hash(text: str) -> str:
    """Fit for a file's name. Importing `hashlib` would add a tenth to the tool hook's time."""
    content = text.encode("utf-8", "backslashreplace")
    return f"{zlib.crc32(content):08x}{zlib.crc32(content[::-1]):08x}"
