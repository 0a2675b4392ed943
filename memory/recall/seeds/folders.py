"""The files that a directory stands for."""

from memory.recall.anchored import AnchoredFiles
from memory.recall.seeds.reading import Folder
from memory.sync.code import Code

FILES_READ = 8
# Among more, any eight would be a matter of chance.
MOST_FILES = 24


def read(code: Code, path: str, anchored: AnchoredFiles) -> Folder:
    """The files with the most records come first, and then source files."""
    files = sorted(file for file in code.tree.files if file.startswith(f"{path}/"))
    if len(files) <= FILES_READ:
        return Folder(files, files, {})
    records = anchored.under(path)
    if len(files) > MOST_FILES:
        return Folder(files, [], records)
    ranked = sorted(files, key=lambda file: (-records.get(file, 0), not code.is_graphed(file)))
    return Folder(files, ranked[:FILES_READ], records)
