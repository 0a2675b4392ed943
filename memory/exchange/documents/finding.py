"""Which files an import looks at, and reading them."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memory import limits
from memory.errors import InvalidInput, NotFound
from memory.exchange.documents import reading
from memory.exchange.documents.document import Document, Skipped
from memory.exchange.documents.profiles import Profile
from memory.exchange.documents.vocabulary import folded
from memory.git.files import DEPENDENCY_FOLDERS, list_files
from memory.models import Repository
from memory.recall.text import echo
from memory.store import encoding
from memory.store.encoding import Damaged

# Their documents are samples, or somebody else's.
_NOT_OUR_OWN = DEPENDENCY_FOLDERS | {
    *("test", "tests", "__tests__", "testdata", "fixtures", "integration-tests", "e2e-tests"),
    *("examples", "example", "samples", "templates", "third_party", "third-party"),
}


def as_typed(paths: Iterable[Path], folder: Path, repository: Repository) -> list[Path]:
    """Each from the command's folder if it is there, and else from the root or the shell's folder."""
    bases = (folder, repository.root_path, Path.cwd())
    return [next((base / path for base in bases if (base / path).exists()), path) for path in paths]


def files_under(repository: Repository, given: Sequence[Path]) -> list[str]:
    """Each file once, as a path from the root. One that is outside the repository starts with `../`."""
    found: set[str] = set()
    for path in given:
        if not path.exists():
            raise NotFound(f"There is no {echo(path, 300)}.", fix="Give a document, or a folder of them.")
        # A link to a document is left for `load` to judge.
        real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        start = Path(os.path.relpath(real, repository.root_path)).as_posix()
        for name in _walk(real, repository.store_path) if real.is_dir() else ["."]:
            found.add(posixpath.normpath(f"{start}/{name}"))
            if len(found) > limits.DOCUMENTS:
                raise InvalidInput(
                    f"{echo(path, 300)} has more than the limit of {limits.DOCUMENTS:,} files.",
                    fix="Give the folder that holds the decisions.",
                )
    return sorted(found)


def _walk(top: Path, store: Path) -> Iterator[str]:
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=unreadable.append):
        here = Path(folder)
        links = [name for name in folders if (here / name).is_symlink()]
        folders[:] = [
            name
            for name in folders
            if name not in (".git", "node_modules", "__pycache__")
            and here / name != store
            and not os.path.lexists(here / name / "pyvenv.cfg")
        ]
        prefix = here.relative_to(top).as_posix()
        yield from (f"{prefix}/{name}" for name in (*names, *links) if not name.startswith("."))
    yield from (os.path.relpath(error.filename, top) for error in unreadable)


def by_profile(repository: Repository, *profiles: Profile) -> list[str]:
    """The files that these profiles look at when they are given no path."""
    files = list_files(repository.root_path, repository.store_prefix)
    found = {path for profile in profiles for path in filter(profile.covers, files)}
    if not all(profile.globs for profile in profiles):
        found.update(*collections(repository, files).values())
    return sorted(found)


def collections(repository: Repository, files: Iterable[str]) -> dict[str, list[str]]:
    """The documents of each folder that is named for decisions, or that adr-tools was told of."""
    declared = ""
    with suppress(Damaged):
        declared = posixpath.normpath(encoding.read_text(repository.root_path / ".adr-dir").strip())
    found = defaultdict(list)
    for path in filter(reading.markup_of, files):
        *folders, name = path.split("/")
        if declared and path.startswith(f"{declared}/"):
            found[declared].append(path)
        elif _NOT_OUR_OWN.isdisjoint(folders):
            named = (n for n, folder in enumerate(folders, 1) if reading.COLLECTION.fullmatch(folded(folder)))
            if depth := next(named, 0):
                found["/".join(folders[:depth])].append(path)
            elif name[:3].lower() == "adr" and name[3:].lstrip("-_ ")[:1].isdigit():
                found["/".join(folders) or "."].append(path)
    return dict(found)


def load(root: Path, path: str, profile: Profile) -> Document:
    """Raises Skipped."""
    file = root / path
    if file.is_symlink():
        raise Skipped("it is a link; import what it points to")
    if file.is_dir():
        raise Skipped("it is a folder that cannot be read")
    if not reading.markup_of(path):
        raise Skipped("it is not Markdown, reStructuredText or AsciiDoc")
    if encoding.storable(path) != path or len(path) > limits.NAME_CHARACTERS:
        raise Skipped("its name is too long, or is not UTF-8; rename it")
    try:
        with suppress(OSError):
            if file.stat().st_size > limits.DOCUMENT_BYTES:
                raise Skipped(f"it is larger than the limit of {limits.DOCUMENT_BYTES // 1024} KB")
        text = encoding.decode(encoding.read_bytes(file))
        if "\0" in text:
            raise Skipped("it is not text")
        return reading.read(path, text, profile)
    except Damaged as damage:
        raise Skipped(str(damage)) from None
    except RecursionError:
        raise Skipped("it is nested too deeply") from None
