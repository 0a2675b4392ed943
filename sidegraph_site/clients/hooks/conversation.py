"""What a session has done, and what each of its agents has been told."""

from __future__ import annotations

import os
import time
from contextlib import contextmanager, suppress

from memory import system
from memory.store.discovery import short_hash
from sidegraph_site.clients.hooks.project import around, is_home_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sidegraph_site.clients.hooks.dialects import Event, Json
    from sidegraph_site.clients.hooks.project import Project

KEPT_DAYS = 30
_FOLDER = "sessions"
_LOCK_PATIENCE_SECONDS = 1.0


class Conversation:
    def __init__(self, kept: Json, agent: str) -> None:
        self.began: int = kept.get("began", time.time_ns())
        self.commit: str = kept.get("commit", "")  # HEAD when it began.
        self.is_briefed: bool = kept.get("is_briefed", False)
        self.is_reminded: bool = kept.get("is_reminded", False)
        self.queued: str = kept.get("queued", "")  # For a host that takes text only before a model call.
        self.read: set[str] = set(kept.get("read", ()))
        self.edited: set[str] = set(kept.get("edited", ()))
        self._agent, self._agents = agent, kept.get("agents", {})
        # Each holds versions of records, so a record that is rewritten is news again.
        told = (*self._agents.get(agent, ()), (), (), (), ())[:4]
        self.given, self.mentioned, self.refused, self.cut = (set[str](versions) for versions in told)

    def forget(self) -> None:
        """The agent's context is new, or has been summarised."""
        self.given, self.mentioned, self.refused, self.cut = set(), set(), set(), set()

    def kept(self) -> Json:
        told = [sorted(versions) for versions in (self.given, self.mentioned, self.refused, self.cut)]
        return {
            **{
                name: getattr(self, name)
                for name in ("began", "commit", "is_briefed", "is_reminded", "queued")
            },
            "read": sorted(self.read),
            "edited": sorted(self.edited),
            "agents": self._agents | {self._agent: told},
        }


def peek(project: Project, event: Event) -> Conversation:
    return Conversation(project.load(_name(event)) if event.session else {}, _agent(event))


@contextmanager
def held(project: Project, event: Event) -> Iterator[Conversation]:
    """Locked, because hosts run hooks side by side and some run each twice. Saved if the block ends well."""
    if not event.session:
        yield peek(project, event)
        return
    with system.locked(project.folder(_FOLDER), patience=_LOCK_PATIENCE_SECONDS):
        before = project.load(_name(event))
        if not before and (event.name == "session-start" or not is_home_of(project, event)):
            _note_visit(project, event)
        conversation = Conversation(before, _agent(event))
        yield conversation
        if (after := conversation.kept()) != before:
            project.save(_name(event), after)


def visited(event: Event, *, besides: Project | None) -> list[Project]:
    """Each checkout keeps its own conversation, and a session can work in several."""
    try:
        with open(f"{_visits_folder()}/{short_hash(event.session)}", "rb") as visits:
            roots = dict.fromkeys(os.fsdecode(visits.read()).split("\0"))
    except OSError:
        return []
    projects = (around(root) for root in roots if os.path.isdir(root))
    return [each for each in projects if each and not (besides and each.root == besides.root)]


def prune(project: Project) -> None:
    for folder in filter(os.path.isdir, (project.folder(_FOLDER), _visits_folder())):
        with os.scandir(folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    if entry.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                        os.unlink(entry)


def _note_visit(project: Project, event: Event) -> None:
    with suppress(OSError):
        os.makedirs(system.home_folder(), mode=0o700, exist_ok=True)
        os.makedirs(_visits_folder(), exist_ok=True)
        with open(f"{_visits_folder()}/{short_hash(event.session)}", "ab") as visits:
            visits.write(os.fsencode(project.root) + b"\0")


def _visits_folder() -> str:
    return os.path.join(system.home_folder(), _FOLDER)


def _name(event: Event) -> str:
    return f"{_FOLDER}/{short_hash(event.session)}"


def _agent(event: Event) -> str:
    return short_hash(event.agent)
