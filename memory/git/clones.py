"""The team site's own clones: making, repairing and checking them out. Nothing here uses the network."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from memory import system
from memory.git.branches import ORIGIN
from memory.git.runner import TIMEOUT_SECONDS, GitError, GitTimeout, Process

VERDICTS_BRANCH = "sidegraph/verdicts"
KEPT = "refs/sidegraph/kept/"

_SLOW_SECONDS = 900.0
_MOST_PACKS = 50
_MARK = "sidegraph-clone"
# These hold usage counts and the branches' work trees, which no fetch brings back.
_SPARED = ("sidegraph", "worktrees")
# Without `symlinks`, a link is checked out as a small file that holds its target, and leads nowhere.
_CONFIG = """\
[core]
\trepositoryformatversion = 1
\tbare = false
\tsymlinks = false
\tautocrlf = false
\tsparseCheckout = false
\tlogAllRefUpdates = false
\tprotectHFS = true
\tprotectNTFS = true
\thooksPath = {nowhere}
[extensions]
\tobjectformat = {object_format}
[remote "origin"]
\turl = "{url}"
"""
# It outranks every .gitattributes, so a file is checked out as the bytes of its blob.
_ATTRIBUTES = "* -text !eol !filter -ident !working-tree-encoding !diff !merge\n"


def confined_to(root: Path) -> dict[str, str]:
    """Given a damaged clone, git would otherwise go on to any repository around the site's folder."""
    return {"GIT_CEILING_DIRECTORIES": str(root.resolve().parent)}


def is_clone(root: Path) -> bool:
    return (root / ".git" / _MARK).is_file()


def prepare(root: Path, url: str, object_format: str) -> None:
    """Make the clone, or put right what a killed worker left. The caller holds the clone's lock."""
    git_dir = root / ".git"
    if not (is_clone(root) and _opens(root, object_format)):
        discard(root)
        _git(root, "init", "--quiet", "--template=", f"--object-format={object_format}")
    quoted = url.replace("\\", "\\\\").replace('"', '\\"')
    config = _CONFIG.format(nowhere=os.devnull, object_format=object_format, url=quoted)
    (git_dir / "info").mkdir(exist_ok=True)
    for name, text in {"config": config, "info/attributes": _ATTRIBUTES, _MARK: ""}.items():
        system.replace_file(git_dir / name, text.encode())
    unlock(root)


def unlock(root: Path) -> None:
    """Under the clone's lock no git is writing, so whatever lock file git has is a dead process's."""
    leftovers = ("*.lock", "refs/**/*.lock", "worktrees/*/*.lock", "objects/pack/tmp_*", "gc.pid")
    for pattern in leftovers:
        for file in list((root / ".git").glob(pattern)):
            file.unlink(missing_ok=True)


def discard(root: Path) -> None:
    """Forget all that was fetched. The work tree stays, for whoever is reading it."""
    git_dir = root / ".git"
    for entry in list(git_dir.iterdir()) if git_dir.is_dir() else [git_dir]:
        if entry.name not in _SPARED:
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink(missing_ok=True)


def is_sound(root: Path) -> bool:
    """Slow: it reads every object."""
    try:
        _git(root, "fsck", "--no-dangling", "--no-progress", "--no-reflogs", timeout=_SLOW_SECONDS)
    except GitError as error:
        return isinstance(error, GitTimeout)
    return is_clone(root)


def refs(root: Path, prefix: str) -> dict[str, str]:
    """The commit of each ref, by what follows the prefix."""
    listing = os.fsdecode(_git(root, "for-each-ref", "--format=%(objectname) %(refname)", prefix))
    rows = (line.partition(" ") for line in listing.split("\n")[:-1])
    return {ref.removeprefix(prefix): commit for commit, _, ref in rows}


def tips(root: Path) -> dict[str, str]:
    """The remote's branches, as the last fetch or push left them."""
    return {name: commit for name, commit in refs(root, ORIGIN).items() if name != "HEAD"}


def set_ref(root: Path, ref: str, commit: str) -> None:
    set_refs(root, {ref: commit})


def set_refs(root: Path, commits: Mapping[str, str]) -> None:
    """An empty commit removes the ref."""
    orders = (f"update {ref}\0{to}\0\0" if to else f"delete {ref}\0\0" for ref, to in commits.items())
    if commits:
        _git(root, "update-ref", "--no-deref", "-z", "--stdin", given=os.fsencode("".join(orders)))


def name_default(root: Path, branch: str) -> None:
    _git(root, "symbolic-ref", f"{ORIGIN}HEAD", f"{ORIGIN}{branch}")


def descends(root: Path, commit: str, ancestor: str) -> bool:
    """False, too, if the clone lacks either."""
    try:
        _git(root, "merge-base", "--is-ancestor", ancestor, commit)
    except GitError:
        return False
    return True


def check_out(root: Path, commit: str) -> None:
    """Make the work tree this commit's, with nothing changed and nothing added."""
    _git(root, "read-tree", "--reset", "-u", commit, timeout=_SLOW_SECONDS)
    set_ref(root, "HEAD", commit)
    _git(root, "clean", "-ffdxq", timeout=_SLOW_SECONDS)


def is_at(root: Path, commit: str) -> bool:
    """Whether the work tree is exactly this commit's."""
    try:
        status = _git(root, "status", "--porcelain=v2", "--branch", "--untracked-files=normal").split(b"\n")
    except GitError:
        return False
    return f"# branch.oid {commit}".encode() in status and all(line[:1] in b"#" for line in status)


def attach(root: Path, folder: Path, commit: str) -> None:
    """Give a folder the clone's history, with HEAD at a commit and no file checked out.

    These are the files of `git worktree add`, which refuses a folder that is not empty.
    """
    own = root / ".git" / "worktrees" / folder.name
    own.mkdir(parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {"commondir": "../..", "gitdir": folder / ".git", "HEAD": commit}.items():
        system.replace_file(own / name, os.fsencode(f"{text}\n"))
    system.replace_file(folder / ".git", os.fsencode(f"gitdir: {own}\n"))


def detach(root: Path, folder: Path) -> None:
    for each in (root / ".git" / "worktrees" / folder.name, folder):
        shutil.rmtree(each, ignore_errors=True)


def tidy(root: Path) -> None:
    """Each fetch adds a pack, and git slows down with many."""
    if len(list(root.glob(".git/objects/pack/*.pack"))) > _MOST_PACKS:
        _git(root, "gc", "--quiet", timeout=_SLOW_SECONDS)


def _opens(root: Path, object_format: str) -> bool:
    try:
        return _git(root, "rev-parse", "--show-object-format").decode().strip() == object_format
    except GitError:
        return False


def _git(
    root: Path, command: str, *options: str, given: bytes | None = None, timeout: float = TIMEOUT_SECONDS
) -> bytes:
    # The clone's attributes name no filter, so there is none to switch off.
    # `_CONFIG` and `unlock` know refs as files, whatever format a newer git or its user prefers.
    variables = confined_to(root) | {"GIT_DEFAULT_REF_FORMAT": "files"}
    process = Process(root, command, *options, config={}, piped=given is not None, variables=variables)
    return process.output(timeout=timeout, given=given)
