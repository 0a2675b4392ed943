"""What git says about a checkout, in a form that is fit to be committed."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from memory.git.files import untracked_options
from memory.git.layout import Layout, find_layout, head_commit
from memory.git.runner import GitError, Process, as_text, fields, read_config, run

DIRTY_FILES_KEPT = 20
SUBJECT_CHARACTERS = 200
TIMEOUT_SECONDS = 5.0  # A capture is worth more than its git state.

_STATUS = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=no")
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10}
_HOST = r"(?P<host>[\w.-]+|\[[0-9a-f:]+\])"
_URL = re.compile(rf"(?!file:)[a-z][a-z0-9+.-]*://(?:.*@)?{_HOST}(?::\d*)?(?P<path>/[^?#]*)?(?:[?#].*)?")
_SCP = re.compile(rf"(?![a-z]:|file:)(?:[^/]*@)?{_HOST}:(?!:|//)(?P<path>[^?#@]*)")
# `git pull` names its source in the subject of a merge.
_USER_INFO = re.compile(r"(?<=://)\S*@")
_LOCAL_PATH = re.compile(r"""(?<![^\s'"(=`])(?:file://|~?/(?=[^\s/]+/)|[A-Za-z]:[\\/]|\\\\)[^\s'")`]*""")


def observe(root: Path, exclude: str = "") -> dict[str, Any]:
    """The state of the checkout, leaving out the `exclude` directory. Empty outside git. Never raises.

    Always `branch`, `commit`, `subject`, `worktree` and `remote`, each "" if there is none. Then
    `dirty_count`, `dirty_files` and `diffstat`; `unreadable: true` stands for those that git would not give.
    """
    with observing(root, exclude) as result:
        return result()


@contextmanager
def observing(root: Path, exclude: str = "") -> Iterator[Callable[[], dict[str, Any]]]:
    """`observe` in two steps: git starts now, and the function that this gives waits for it."""
    layout = find_layout(root)
    if layout is None:
        yield dict
        return
    state = {
        "branch": "",
        "commit": head_commit(root),
        "subject": "",
        "worktree": as_text(layout.worktree),
        "remote": "",
    }
    asked: tuple[Process, Process] | None = None
    with ExitStack() as running:
        with suppress(GitError):
            state["remote"] = _remote(read_config(root))
            status = running.enter_context(Process(root, "status", *_STATUS, paths=["."], exclude=exclude))
            # Asked of `status`, they would cost a walk through every file of the store.
            options = untracked_options(layout, root, exclude)
            untracked = Process(root, "ls-files", "-z", *options, exclude=exclude, config={})
            asked = status, running.enter_context(untracked)

        def result() -> dict[str, Any]:
            with suppress(GitError):
                if asked:
                    _finish(state, *asked, root, layout, exclude)
                    return state
            return {**state, "unreadable": True}

        yield cache(result)


def normalise_remote(url: str) -> str:
    """`host/owner/name` for every spelling of a remote, without user, password or port. "" if it is local."""
    url = url.strip().lower()
    match = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if match is None:
        return ""
    path = (match["path"] or "").strip("/").removesuffix(".git")
    return f"{match['host']}/{path}".rstrip("/")


def _finish(
    state: dict[str, Any], status: Process, untracked: Process, root: Path, layout: Layout, exclude: str
) -> None:
    """Fill in `state` piece by piece, so that a refusal keeps what was learned before it."""
    if commit := state["commit"]:
        with suppress(GitError):
            state["subject"] = _subject(root, commit)
    listed = status.output(timeout=TIMEOUT_SECONDS)
    state |= _status(
        listed, fields(untracked.output(timeout=TIMEOUT_SECONDS)), root.resolve().relative_to(layout.top)
    )
    changes = b""
    if commit and any(entry[0] in "1u" for entry in fields(listed)):
        options: dict[str, Any] = {
            "revisions": [commit],
            "paths": ["."],
            "exclude": exclude,
            "timeout": TIMEOUT_SECONDS,
        }
        changes = run(root, "diff-index", "--numstat", "-z", **options)
    state["diffstat"] = _diffstat(changes)


def _status(output: bytes, untracked: list[str], folder: Path) -> dict[str, Any]:
    prefix = "".join(f"{part}/" for part in folder.parts)
    branch, dirty = "", set(untracked)
    for entry in fields(output):
        if entry.startswith("# branch.head ") and not entry.endswith(" (detached)"):
            branch = entry.split(" ", 2)[2]
        elif entry[0] in _FIELDS_BEFORE_PATH:
            dirty.add(entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1].removeprefix(prefix))
    kept = [as_text(path) for path in sorted(dirty)[:DIRTY_FILES_KEPT]]
    return {"branch": as_text(branch), "dirty_count": len(dirty), "dirty_files": kept}


def _diffstat(output: bytes) -> dict[str, int]:
    """Lines changed in tracked files. git counts a binary file as "-"."""
    counts = [entry.split("\t", 2) for entry in fields(output)]
    return {
        "insertions": sum(int(added) for added, _, _ in counts if added != "-"),
        "deletions": sum(int(removed) for _, removed, _ in counts if removed != "-"),
    }


def _remote(config: dict[str, str]) -> str:
    urls = [url for key, url in config.items() if key.startswith("remote.") and key.endswith(".url")]
    return as_text(normalise_remote(config.get("remote.origin.url", urls[0] if urls else "")))


@lru_cache(maxsize=64)
def _subject(root: Path, commit: str) -> str:
    output = run(root, "log", "-1", "--format=%s", revisions=[commit], timeout=TIMEOUT_SECONDS)
    subject = _LOCAL_PATH.sub("[path]", _USER_INFO.sub("", output.decode(errors="replace").strip()))
    return subject[:SUBJECT_CHARACTERS]
