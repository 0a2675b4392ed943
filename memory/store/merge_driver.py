"""`sidegraph merge-file`. git runs it once for each file that both sides changed, so it needs no Django."""

import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path, PurePosixPath

from memory import limits
from memory.errors import InvalidInput
from memory.git import merging as git
from memory.git.runner import GitError
from memory.store import merge_files
from memory.store.encoding import Damaged, decode, parse, read_bytes
from memory.store.fields import Fields
from memory.store.layout import SUFFIXES, Folder, Key
from memory.store.merge import Clash, Merge

HELP = "Merge two versions of a store file by what they mean, into OURS. Exit 1 leaves conflict markers."
EXAMPLE = "sidegraph merge-file base.json ours.json theirs.json .sidegraph/decisions/01JB2Y5T7K.json"
# What tells an object's folder, and holds its id, when no path is given.
_SIGNS = (
    ("domain_id", Folder.DOMAINS, "domain_id"),
    ("entity_id", Folder.ENTITIES, "entity_id"),
    ("record_id", Folder.EVENTS, "id"),
    ("statement", Folder.FACTS, "id"),
    ("choice", Folder.DECISIONS, "id"),
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("base", metavar="BASE", type=Path, help="what both sides began with; may be empty")
    parser.add_argument("ours", metavar="OURS", type=Path, help="one side, which the result replaces")
    parser.add_argument("theirs", metavar="THEIRS", type=Path, help="the other side")
    parser.add_argument("path", metavar="PATH", nargs="?", default="", help="its path in the repository")


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        prog="sidegraph merge-file",
        description=HELP,
        epilog=f"example:\n  {EXAMPLE}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    add_arguments(parser)
    return merge_file(**vars(parser.parse_args(arguments)))


def merge_file(base: Path, ours: Path, theirs: Path, path: str = "") -> int:
    """The exit status: 1 if a person must finish the merge."""
    files = (base, ours, theirs)
    try:
        contents = [_content(file) for file in files]
    except Damaged as damage:
        raise InvalidInput(f"Nothing was merged, because {damage}.") from None
    if own := _own_side(path, files, contents):
        ours.write_bytes(own)
        return 0
    try:
        sides, cause = _by_meaning([decode(content) for content in contents], path)
    except Damaged as damage:
        sides, cause = contents, str(damage)
    if not cause:
        ours.write_bytes(sides[1])
        return 0
    result, is_clean = git.merge_lines(*sides)
    ours.write_bytes(result)
    if not is_clean:
        print(f"sidegraph: {path or str(ours)!a} is left to you: {ascii(cause)[1:-1]}.", file=sys.stderr)
    return int(not is_clean)


def _content(file: Path) -> bytes:
    try:
        return b"" if file.is_char_device() else read_bytes(file, limits.PACK_FILE_BYTES)
    except Damaged as damage:
        raise Damaged(f"of {file}: {damage}") from None


def _own_side(path: str, files: Sequence[Path], contents: list[bytes]) -> bytes:
    """git takes a packed file and a similar new one for a rename, and would merge the two."""
    file = PurePosixPath(path)
    if file.parent.name == Folder.BINDINGS:
        is_own = _own_bindings(file, files) if contents[0] else []
    else:
        ids = list(map(_identity, contents))
        is_own = [uid == file.stem for uid in ids] if ids[0] and ids[0] in ids[1:] else []
    if is_own not in ([False, True, False], [False, False, True]):
        return b""
    print(
        f"sidegraph: git took {path!a} for a new name of a file that one side packed. Both are kept as that "
        "side has them; the other side's events and successors still count.",
        file=sys.stderr,
    )
    return contents[is_own.index(True)]


def _own_bindings(path: PurePosixPath, files: Sequence[Path]) -> list[bool]:
    """Bindings hold no id, so only history tells which versions are this record's. Empty if in doubt."""
    has_held = partial(git.has_held, Path.cwd())
    with suppress(GitError):
        if not has_held(str(path), files[0]) and has_held(str(path.parent), files[0]):
            return [False, *(has_held(str(path), side) for side in files[1:])]
    return []


def _identity(content: bytes) -> str:
    """The id in a loose file. Empty for any other."""
    with suppress(Damaged):
        return PurePosixPath(_path_by_content(parse(decode(content)))).stem
    return ""


def _by_meaning(texts: list[str], path: str) -> tuple[list[bytes], str]:
    """The base and the sides with all that can be merged done, and why they still differ, if they do."""
    in_store = _path_in_store(path, texts[1])
    clashes: list[Clash] = []

    def keep_ours(clash: Clash) -> object:
        clashes.append(clash)
        return clash.ours

    merge = Merge(keep_ours)
    ours = merge_files.merged(merge, in_store, *texts).encode()
    if path and not all(_has_both_verdicts(path, in_store, key) for key in merge.opposed):
        raise Damaged("one side accepts what the other rejects; `sidegraph ratify` settles that")
    if not clashes:
        return [ours] * 3, ""
    theirs = merge_files.merged(Merge(attrgetter("theirs")), in_store, *texts).encode()
    base = b""
    with suppress(Damaged):
        base = merge_files.merged(Merge(attrgetter("base")), in_store, *texts).encode()
    return [base, ours, theirs], f"both sides changed `{clashes[0].field[:40]}`"


def _path_in_store(path: str, ours: str) -> str:
    if path:
        file = PurePosixPath(path.replace("\\", "/"))
        is_in_folder = file.parent.name in SUFFIXES and file.suffix
        return f"{file.parent.name}/{file.name}" if is_in_folder else file.name
    value = parse(ours)
    if isinstance(value, list):
        return Key(Folder.BINDINGS, "any").path
    return _path_by_content(value)


def _path_by_content(value: object) -> str:
    fields = Fields(value)
    return next((Key(folder, fields.id(name)).path for sign, folder, name in _SIGNS if fields.get(sign)), "")


def _has_both_verdicts(path: str, in_store: str, key: Key) -> bool:
    """Events keep a record contested after its file is merged. The peer writes none, so its markers stay."""
    events = f"{path[: -len(in_store)]}{Folder.EVENTS}"
    try:
        added = git.patches_mentioning(Path.cwd(), events, f'"record_id": "{key.id}"')
    except GitError:
        return False
    return all(f'+  "verdict": "{verdict}"' in added for verdict in ("accept", "reject"))
