"""What a sparse checkout has not put on the disk. Such a file is absent here, and is not gone."""

from pathlib import Path

from memory.git.layout import find_layout
from memory.git.runner import GitError, fields, run


def left_out(folder: Path) -> set[str]:
    """By their paths from the folder, which need not exist. Only a sparse checkout pays for asking git."""
    layout = find_layout(folder)
    if layout is None or not (layout.git_dir / "info" / "sparse-checkout").exists():
        return set()
    inside = folder.resolve().relative_to(layout.top)
    try:
        listing = run(layout.top, "ls-files", "-z", "-t", paths=[inside.as_posix()], config={})
    except GitError:
        return set()
    tag = "S " + "".join(f"{part}/" for part in inside.parts)
    return {entry.removeprefix(tag) for entry in fields(listing) if entry.startswith(tag)}
