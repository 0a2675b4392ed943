"""The team site that the environment names, and asking it one thing under a deadline."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from memory import system
from memory.store.discovery import short_hash
from memory.store.encoding import Json
from memory.switches import setting
from memory.uplink import transport
from memory.uplink.failures import Unreachable, too_slow

# What a checkout's own answer waits for the site at most, from the moment of asking.
GLANCE_SECONDS = 1.5
# After a failure that cost time, the site is left alone for this long.
REST_SECONDS = 60
_NOTICEABLE_SECONDS = 0.5


class Site:
    def __init__(self, url: str, token: str, repository: str = "") -> None:
        self._url, self._token, self.repository = url, token, repository

    @classmethod
    def configured(cls) -> "Site":
        """What is wrong with the settings shows when it is asked."""
        return cls(setting("URL"), setting("TOKEN"), setting("REPOSITORY"))

    def post(self, path: str, data: Json, *, seconds: float) -> Any:
        """The answer of a route under /api/v1/. Raises SiteFailure."""
        return Asking(lambda: self._send(path, data, seconds), seconds).answer()

    def glance(self, path: str, question: Callable[[], Json], *, seconds: float = 0) -> "Asking":
        """Begin a request that the caller can do without. `question` runs beside the caller too."""
        seconds = seconds or GLANCE_SECONDS
        if cause := self._resting():
            return Asking(lambda: _raise(Unreachable(cause)), seconds)
        return Asking(lambda: self._send(path, question(), seconds), seconds, on_delay=self._rest)

    def _send(self, path: str, data: Json, seconds: float) -> Any:
        return transport.post(self._url, self._token, path, data, seconds)

    @property
    def _mark(self) -> Path:
        """A file, so that the hooks and every MCP server on this machine learn from each other."""
        return Path(system.home_folder(), f"site-down-{short_hash(self._url)}.json")

    def _rest(self, failure: Unreachable) -> None:
        with suppress(OSError):
            self._mark.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            system.replace_file(self._mark, json.dumps({"at": time.time(), "cause": failure.cause}).encode())

    def _resting(self) -> str:
        with suppress(OSError, ValueError, LookupError, TypeError):
            mark = json.loads(self._mark.read_bytes())
            if 0 <= time.time() - mark["at"] < REST_SECONDS:
                return f"{mark['cause']} It is asked again within {REST_SECONDS} seconds."
        return ""


class Asking:
    """A request in a thread that can be left behind: no socket's timeout bounds DNS, or a slow drip."""

    def __init__(
        self, send: Callable[[], Any], seconds: float, on_delay: Callable[[Unreachable], None] | None = None
    ) -> None:
        self._seconds, self._on_delay, self._began = seconds, on_delay, time.monotonic()
        self._ending: tuple[Any, Exception | None, float] | None = None
        self._thread = Thread(target=self._run, args=[send], daemon=True)
        self._thread.start()

    def answer(self) -> Any:
        """Raises SiteFailure."""
        self._thread.join(max(0.0, self._began + self._seconds - time.monotonic()))
        answer, error, took = self._ending or (None, too_slow(self._seconds), self._seconds)
        if (
            isinstance(error, Unreachable)
            and self._on_delay
            and took >= min(_NOTICEABLE_SECONDS, self._seconds)
        ):
            self._on_delay(error)
        return _raise(error) if error else answer

    def _run(self, send: Callable[[], Any]) -> None:
        try:
            self._ending = send(), None, 0.0
        except Exception as error:
            self._ending = None, error, time.monotonic() - self._began


def _raise(error: Exception) -> Any:
    raise error
