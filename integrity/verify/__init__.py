"""Whether a store's files keep the format's rules. It reads the files alone: no database, and no Django."""

from pathlib import Path

from integrity.verify import consistency, inventory, top_files
from integrity.verify.report import Code, Report, Violation
from memory.errors import StoreUnavailable
from memory.store import marker
from memory.store.layout import Project

__all__ = ["Code", "Report", "Violation", "verify"]


def verify(project: Project, against: str | None = None) -> Report:
    """With `against`, also what was deleted or rewritten since this line of history left that revision."""
    report = Report(shown_path(project))
    if not project.store.is_dir():
        marker.check(project.store)
    try:
        if top_files.check(project.store, report):
            stock = inventory.take(project, report)
            consistency.check(stock, report)
            if against is not None:
                from integrity.verify import history

                history.check(stock, against, report)
    except OSError as error:
        raise StoreUnavailable(
            f"{error.filename or project.store} cannot be read: {error.strerror}.",
            fix="Give yourself access to it.",
        ) from None
    return report


def shown_path(project: Project) -> str:
    """The store, as the paths in a report begin."""
    store: Path = project.store
    return (store.relative_to(project.root) if store.is_relative_to(project.root) else store).as_posix()
