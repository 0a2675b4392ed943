"""git's side of merging: registering a driver, the plain merge of lines, and what other branches hold."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from memory.git.layout import find_layout
from memory.git.runner import GitError, read_config, run
from memory.git.status import literal_pattern

DRIVER = "sidegraph"
_LABELS = ("-L", "ours", "-L", "base", "-L", "theirs")


def register(folder: Path, patterns: Sequence[str], program: Path) -> bool:
    """Have `program` merge these files of a folder, in every worktree. True if that was not so already.

    Both settings go under the git directory, so no tracked file changes.
    """
    layout = find_layout(folder)
    if layout is None:
        return False
    settings = {"name": "Sidegraph's merge by meaning", "driver": _command(program)}
    current = read_config(layout.top)
    stale = {
        name: value for name, value in settings.items() if current.get(f"merge.{DRIVER}.{name}") != value
    }
    # git refuses every merge while a driver has a name and no command.
    for name, value in sorted(stale.items()):
        run(layout.top, "config", "--local", "--replace-all", f"merge.{DRIVER}.{name}", value)
    prefix = "".join(f"/{literal_pattern(part)}" for part in folder.resolve().relative_to(layout.top).parts)
    lines = [f"{_quoted(f'{prefix}/{pattern}')} merge={DRIVER}" for pattern in patterns]
    return _add_lines(layout.common_dir / "info" / "attributes", lines) or bool(stale)


def merge_lines(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, bool]:
    """git's own merge, and whether it is free of conflict markers."""
    with TemporaryDirectory() as folder:
        sides = {Path(folder, "ours"): ours, Path(folder, "base"): base, Path(folder, "theirs"): theirs}
        for file, content in sides.items():
            file.write_bytes(content)
        conflicts = 0
        try:
            run(Path.cwd(), "merge-file", *_LABELS, *map(str, sides), config={})
        except GitError as error:
            if not 0 < (conflicts := error.status or 0) < 128:
                raise
        return Path(folder, "ours").read_bytes(), not conflicts


def patches_mentioning(root: Path, folder: str, text: str) -> str:
    """The changes to files under a folder that added this text, on any branch, or on one being merged."""
    return _log_of_all(root, folder, "--format=", "--patch", "--text", f"-S{text}").decode(errors="replace")


def has_held(root: Path, path: str, file: Path) -> bool:
    """Whether any commit has had the content of `file` at this path, or under it."""
    blob = run(root, "hash-object", "--no-filters", "--", str(file), config={}).decode().strip()
    return bool(_log_of_all(root, path, "-m", "--format=%H", "--max-count=1", f"--find-object={blob}"))


def _log_of_all(root: Path, path: str, *options: str) -> bytes:
    # `git merge` names its commits in the environment, and after `git pull URL` no ref holds them.
    merging = [name[8:] for name in os.environ if re.fullmatch(r"GITHEAD_[0-9a-f]{40,64}", name)]
    everywhere = ("--all", "--reflog", "--full-history", "--no-renames")
    return run(root, "log", *everywhere, *options, revisions=merging, paths=[path])


def _command(program: Path) -> str:
    """A program that is gone or fails leaves %A as it was: one side alone. So then git merges the lines."""
    return (
        f'p={shlex.quote(program.as_posix()).replace("%", "%%")}; [ -x "$p" ] || p={DRIVER}; c=$(cksum <%A); '
        '"$p" merge-file -- %O %A %B %P || '
        f'{{ [ "$c" = "$(cksum <%A)" ] && git merge-file --marker-size=%L {" ".join(_LABELS)} %A %O %B; }}'
    )


def _quoted(pattern: str) -> str:
    if not re.search(r'[\s"]', pattern):
        return pattern
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", pattern) + '"'


def _add_lines(file: Path, lines: Sequence[str]) -> bool:
    content = file.read_bytes() if file.exists() else b""
    missing = [line for line in map(os.fsencode, lines) if line not in content.splitlines()]
    if missing:
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as stream:
            stream.write(b"\n" * (content[-1:] not in (b"", b"\n")) + b"\n".join(missing) + b"\n")
    return bool(missing)
