"""Decision documents: ADRs in Markdown, reStructuredText and AsciiDoc. The parsers load on first use."""

from pathlib import Path

from memory.exchange.report import Report
from memory.models import Repository
from memory.store.events import Actor


def survey(repository: Repository) -> list[tuple[str, int]]:
    """The folders that hold decision documents with no record yet, and how many each has."""
    from memory.exchange.documents import surveying

    return [(folder, len(paths)) for folder, paths in surveying.not_imported(repository).items()]


def import_folder(repository: Repository, path: str | Path, *, by: Actor) -> Report:
    """`path` is from the root. Of a folder that `survey` lists, this takes only the collection."""
    from memory.exchange.documents import finding, importing, surveying

    paths = surveying.collections(repository).get(Path(path).as_posix())
    paths = paths or finding.files_under(repository, [repository.root_path / path])
    return importing.import_documents(repository, paths, by=by)
