"""What to tell a person about an install or an uninstall."""

from collections.abc import Iterator

from integrity.hosts.draft import Draft
from memory.recall.text import one_line


def changes(draft: Draft, *, dry_run: bool = False) -> Iterator[str]:
    for file in draft.changed():
        action = "Created" if file.before is None else "Removed" if file.text is None else "Updated"
        yield file.diff() if dry_run else f"{action} {file.name}"
    yield from draft.notes


def refusals(draft: Draft) -> Iterator[str]:
    for name, cause in draft.left_alone.items():
        yield one_line(f"Left {name} alone: {cause}. Put that right, and run the command again.")
