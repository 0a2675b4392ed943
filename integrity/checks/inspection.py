"""What the checks of one run share."""

import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from integrity.checks.results import CannotTell
from memory.git.layout import find_layout
from memory.git.runner import GitError, read_config

if TYPE_CHECKING:
    from memory.models import Repository

STALE_DAYS = 30
GIT_SECONDS = 2.0
_FALSE = ("false", "no", "off", "0")


class Inspection:
    def __init__(self, repository: "Repository", *, seconds: float, stale_days: int = STALE_DAYS) -> None:
        self.repository = repository
        self.root: Path = repository.root_path
        self.store: Path = repository.store_path
        self.layout = find_layout(self.root)  # Of the project, wherever a link takes its store.
        self.stale_days = stale_days  # From this age on, a proposal is a finding.
        self._began = time.monotonic()
        self._seconds = seconds
        self._configs: dict[Path, dict[str, str] | GitError] = {}
        self._lock = threading.Lock()

    def seconds_left(self, *, grace: float = 0.0) -> float:
        """Of the whole run."""
        return max(0.0, self._began + self._seconds + grace - time.monotonic())

    def git_seconds_left(self) -> float:
        """The timeout for a check's next git command."""
        return max(0.0, self._began + min(GIT_SECONDS, self._seconds) - time.monotonic())

    def git_config(self, top: Path | None = None) -> dict[str, str]:
        """git's settings for the project, or for another work tree. They are read once for all checks."""
        if top is None:
            if self.layout is None:
                raise CannotTell("The project is not in a git repository.")
            top = self.layout.top
        with self._lock:
            if top not in self._configs:
                try:
                    self._configs[top] = read_config(top, timeout=self.git_seconds_left())
                except GitError as error:
                    self._configs[top] = error
        if isinstance(config := self._configs[top], GitError):
            raise config
        return config

    def is_private(self) -> bool:
        """Whether `init --private` keeps the store out of git on purpose."""
        return bool(self.layout) and self.git_config().get("sidegraph.private", "no").lower() not in _FALSE
