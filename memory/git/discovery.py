"""Finding a work tree without running git. The tool hook imports this, so paths are plain strings."""

import os


def find_work_tree(start: str) -> tuple[str, str, str] | None:
    """The top of the innermost work tree around `start`, its own git directory, and the shared one."""
    folder = os.path.realpath(start)
    while True:
        if git_dir := _git_dir(folder):
            shared = first_line(f"{git_dir}/commondir")
            return folder, git_dir, _resolve(git_dir, shared) if shared else git_dir
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def first_line(path: str) -> str:
    return os.fsdecode(read(path).partition(b"\n")[0].rstrip(b"\r"))


def read(path: str) -> bytes:
    """One of git's own files. Empty if it is absent, or is no regular file."""
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as stream:
            return stream.read()
    except (OSError, ValueError):
        return b""


def _git_dir(folder: str) -> str:
    marker = os.path.join(folder, ".git")
    if (pointer := first_line(marker)).startswith("gitdir:"):
        marker = _resolve(folder, pointer.removeprefix("gitdir:").strip())
    return marker if first_line(f"{marker}/HEAD") else ""


def _resolve(folder: str, path: str) -> str:
    return os.path.realpath(os.path.join(folder, path.replace("\0", "")))
