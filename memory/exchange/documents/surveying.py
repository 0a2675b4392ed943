"""What a repository has that could be imported. Only files in likely places are opened."""

from contextlib import suppress

from memory.exchange.documents import finding, profiles
from memory.exchange.documents.document import Skipped
from memory.git.files import list_files
from memory.models import Repository
from memory.recall import records
from memory.sync import freshness


def collections(repository: Repository) -> dict[str, list[str]]:
    return finding.collections(repository, list_files(repository.root_path, repository.store_prefix))


def not_imported(repository: Repository) -> dict[str, list[str]]:
    """By folder: the documents that would give a first record."""
    folders = collections(repository)
    if not folders:
        return {}
    freshness.catch_up(repository)
    rows = list(records.rows(repository).filter(type="decision").values_list("uid", "source", "title"))
    ids, sources = {row[0] for row in rows}, {row[1] for row in rows}
    present = {path for paths in folders.values() for path in paths}
    # A document that was renamed still has its record, under the old path.
    moved = {title for _, source, title in rows if "." in source and source not in present}
    found: dict[str, list[str]] = {}
    for folder, paths in sorted(folders.items()):
        for path in (path for path in paths if path not in sources):
            with suppress(Skipped):
                document = finding.load(repository.root_path, path, profiles.named(""))
                if document.title not in moved and not (document.exported and document.exported.id in ids):
                    found.setdefault(folder, []).append(path)
    return found
