"""The questions that a checkout puts to the team site while it makes its own answer."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory import limits
from memory.git import changes
from memory.git.runner import GitError
from memory.store.encoding import Json, storable
from memory.uplink.naming import which
from memory.uplink.site import Site

# A session's own start takes about this long, so little of it is spent waiting.
START_SECONDS = 2.5

# Each is a path, which ends in a slash for a folder, and a symbol's name or "".
Places = Iterable[tuple[str, str]]


class Question:
    """A request that is under way. With no `places`, it is about the queue."""

    def __init__(
        self, site: Site, root: Path, places: Callable[[], Places] | None, seconds: float = 0
    ) -> None:
        self.unasked = 0  # How many places did not fit. It is known once the answer is.

        def body() -> Json:
            return which(site, root) | ({"places": self._fitting(places())} if places else {"queue": True})

        self._asking = site.glance("team/news/", body, seconds=seconds)

    def answer(self) -> Any:
        """Raises SiteFailure."""
        return self._asking.answer()

    def _fitting(self, places: Places) -> list[Json]:
        wanted = dict.fromkeys(places)
        fitting = [place for place in wanted if max(map(len, place)) <= limits.NAME_CHARACTERS][
            : limits.SEEDS
        ]
        self.unasked = len(wanted) - len(fitting)
        return [{"file_path": storable(path), "name": name} for path, name in fitting]


def about_code(site: Site, root: Path, places: Places) -> Question:
    return Question(site, root, lambda: places)


def about_branch(site: Site, root: Path, store: Path) -> Question:
    """About the whole repository, and the files that this branch has changed."""

    def places() -> Places:
        paths = ["."]
        with suppress(GitError):
            prefix = store.relative_to(root).as_posix() if store.is_relative_to(root) else ""
            paths += changes.on_branch(root, prefix)
        return [(path, "") for path in paths]

    return Question(site, root, places, START_SECONDS)


def about_queue(site: Site, root: Path) -> Question:
    return Question(site, root, None)
