"""Whether a store's files keep the format's rules. It reads the files alone: no database, and no Django."""

from integrity.verify import cache, consistency, inventory, top_files
from integrity.verify.report import Code, Report, Violation
from memory.errors import StoreUnavailable
from memory.store import marker
from memory.store.layout import Project

__all__ = ["Code", "Report", "Violation", "verify"]


def verify(project: Project, against: str | None = None) -> Report:
    """With `against`, also what was deleted or rewritten since this line of history left that revision."""
    report = Report(_shown_path(project))
    if not project.store.is_dir():
        marker.check(project.store)
    try:
        if top_files.check(project.store, report):
            _check_objects(project, against, report)
    except OSError as error:
        raise StoreUnavailable(
            f"{error.filename or project.store} cannot be read: {error.strerror}.",
            fix="Give yourself access to it.",
        ) from None
    return report


def _check_objects(project: Project, against: str | None, report: Report) -> None:
    listing = inventory.list_files(project.store)
    digest = cache.digest_of(listing.stamps)
    if against is None and cache.load(project, cache.CLEAN_STORE) == digest:
        return
    stock = inventory.take(project, listing, report)
    consistency.check(stock, report)
    if stock.is_remembered and not report.violations:
        cache.save(project, cache.CLEAN_STORE, digest)
    if against is not None:
        from integrity.verify import history

        history.check(stock, against, report)


def _shown_path(project: Project) -> str:
    """The store, as the paths in a report begin."""
    store = project.store
    return (store.relative_to(project.root) if store.is_relative_to(project.root) else store).as_posix()
