"""Where a record or a confirmation comes from: its author, and the state of git at the time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial

from memory import system
from memory.actions.drafts import Scrubber
from memory.git import config_files
from memory.git.layout import find_layout
from memory.git.state import normalise_remote, observe, observing
from memory.models import Remote, Repository
from memory.store import schema
from memory.store.encoding import Json
from memory.store.secrets import redacted
from memory.sync import listing
from memory.sync.writing import Change

_begun: ContextVar[Callable[[], Json] | None] = ContextVar("begun", default=None)
_last_state: dict[str, Json] = {}


def observed(repository: Repository) -> Json:
    """What git says of the checkout now, whatever the caller claims."""
    if repository.is_hosted:
        state = _fetched(repository)
    else:
        state = (_begun.get() or partial(observe, repository.root_path, repository.store_prefix))()
    return state | {name: redacted(state[name]) for name in ("subject", "branch") if name in state}


@contextmanager
def observing_meanwhile(repository: Repository) -> Iterator[None]:
    """git looks at the checkout while the block does its other work, and `observed` takes the result."""
    with nullcontext() if repository.is_hosted else _observing(repository) as result:
        before = _begun.set(result)
        try:
            yield
        finally:
            _begun.reset(before)


@contextmanager
def _observing(repository: Repository) -> Iterator[Callable[[], Json]]:
    """`git status` grows with the store, so writes with no change to the checkout between them share one."""
    inputs = _inputs_of_status(repository)
    if inputs and (kept := _last_state.get(inputs)):
        yield lambda: kept
        return
    with observing(repository.root_path, repository.store_prefix) as result:

        def keeping() -> Json:
            state = result()
            if inputs and "unreadable" not in state:
                _last_state.clear()
                _last_state[inputs] = state
            return state

        yield keeping


def _inputs_of_status(repository: Repository) -> str:
    """A value that changes when git's answer may, or "" where not every file is watched."""
    files, layout = listing.remembered(repository), find_layout(repository.root_path)
    if not (layout and files.is_watched_in_full) or listing.is_outdated(repository, files, ()):
        return ""
    settings = config_files.contents(repository.root_path)
    # With reftable, HEAD is a placeholder, and the branch is in that folder.
    branch = [system.stamp(layout.git_dir / name) for name in ("HEAD", "reftable")]
    return repr((repository.pk, files.version, branch, settings)) if settings else ""


def _fetched(repository: Repository) -> Json:
    """A hosted work tree is one commit of a branch, and git would call it detached."""
    remote = Remote.objects.get(pk=repository.home_id)
    state = {"branch": repository.branch or remote.default_branch, "commit": repository.commit}
    return state | {"subject": "", "worktree": "", "remote": normalise_remote(remote.url), "dirty_count": 0}


def provenance_of(change: Change, draft: object, scrubber: Scrubber, source: str, commit: str) -> Json:
    author, session = (scrubber.optional(name, getattr(draft, name)) for name in ("author", "session_id"))
    return dict.fromkeys(schema.PROVENANCE) | {
        "source": scrubber.required("source", source),
        "author": ("" if change.by.proposes_only else author) or change.by.name or None,
        "session_id": session or None,
        "commit": commit or None,
    }
