"""What the checks of one run share."""

import threading
import time
from collections.abc import Callable, Hashable
from enum import Flag, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from integrity.cache import Cache
from integrity.checks.results import CannotTell, command
from memory.git import settings
from memory.git.layout import find_layout
from memory.store.discovery import DEFAULT_NAME

if TYPE_CHECKING:
    from memory.models import Repository

Value = TypeVar("Value")

STALE_DAYS = 30
GIT_SECONDS = 2.0
SESSION_SECONDS = 2.0
COMMAND_SECONDS = 30.0


class Surface(Flag):
    SESSION = auto()
    DOCTOR = auto()
    STATS = auto()


class Inspection:
    def __init__(
        self,
        repository: "Repository",
        surface: Surface,
        *,
        stale_days: int = STALE_DAYS,
        is_job: bool = False,
    ) -> None:
        self.repository = repository
        self.surface = surface
        self.root: Path = repository.root_path
        self.store: Path = repository.store_path
        self.layout = find_layout(self.root)  # Of the project, wherever a link takes its store.
        self.cache = Cache(self.root, self.store)
        self.stale_days = stale_days  # From this age on, a proposal is a finding.
        self.is_job = is_job  # Nobody waits for a background job, so its git may take the whole run.
        self.seconds = SESSION_SECONDS if surface is Surface.SESSION else COMMAND_SECONDS
        self._began = time.monotonic()
        self._locks: dict[Hashable, threading.Lock] = {}
        self._shared: dict[Hashable, Any] = {}

    def seconds_left(self, *, grace: float = 0.0) -> float:
        """Of the whole run."""
        return max(0.0, self._began + self.seconds + grace - time.monotonic())

    def git_seconds_left(self) -> float:
        """The timeout for a check's next git command."""
        if self.is_job:
            return self.seconds_left()
        return max(0.0, self._began + min(GIT_SECONDS, self.seconds) - time.monotonic())

    def once(self, name: Hashable, compute: Callable[[], Value]) -> Value:
        """Evidence that several checks need. The first to ask gathers it, and the others wait."""
        with self._locks.setdefault(name, threading.Lock()):
            if name not in self._shared:
                try:
                    self._shared[name] = compute()
                except Exception as error:
                    self._shared[name] = error
        value: Value | Exception = self._shared[name]
        if isinstance(value, Exception):
            raise value
        return value

    def git_config(self, top: Path | None = None) -> dict[str, str]:
        """git's settings for the project, or for another work tree."""
        if not (work_tree := top or (self.layout and self.layout.top)):
            raise CannotTell("The project is not in a git repository.")
        return self.once(work_tree, lambda: settings.read(work_tree, timeout=self.git_seconds_left()))

    def is_private(self) -> bool:
        """Whether `init --private` keeps the store out of git on purpose."""
        return bool(self.layout and settings.switch(self.git_config(), settings.PRIVATE))

    def store_path(self, path: str = "") -> str:
        """A file of the store, or the store itself, as people see it from the project's root."""
        return f"{self.repository.store_prefix or self.store}/{path}".removesuffix("/")

    def sidegraph(self, *words: str) -> str:
        """One of our commands, with the options that find this store from anywhere in the checkout."""
        in_subfolder = self.layout and self.root != self.layout.top
        repo = ["--repo", str(self.root)] if in_subfolder else []
        store = ["--db", self.store_path()] if self.store_path() != DEFAULT_NAME else []
        return command("sidegraph", *words, *repo, *store)
