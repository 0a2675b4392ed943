"""The questions that a checkout puts to the team site while it makes its own answer."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memory import limits
from memory.git import changes
from memory.git.runner import GitError
from memory.store.encoding import Json, storable
from memory.uplink.naming import which
from memory.uplink.site import Asking, Site

# A session's own start takes about this long, so little of it is spent waiting.
START_SECONDS = 2.5


def about_code(site: Site, root: Path, places: Iterable[tuple[str, str]]) -> Asking:
    """Each place is a path, which ends in a slash for a folder, and a symbol's name or ""."""
    return _news(site, root, lambda: {"places": _listed(places)})


def about_branch(site: Site, root: Path, store: Path) -> Asking:
    """About the whole repository, and the files that this branch has changed."""

    def question() -> Json:
        paths = ["."]
        with suppress(GitError):
            prefix = store.relative_to(root).as_posix() if store.is_relative_to(root) else ""
            paths += changes.on_branch(root, prefix)
        return {"places": _listed((path, "") for path in paths)}

    return _news(site, root, question, START_SECONDS)


def about_queue(site: Site, root: Path) -> Asking:
    return _news(site, root, lambda: {"queue": True})


def _news(site: Site, root: Path, question: Callable[[], Json], seconds: float = 0) -> Asking:
    return site.glance("team/news/", lambda: which(site, root) | question(), seconds=seconds)


def _listed(places: Iterable[tuple[str, str]]) -> list[Json]:
    fitting = (place for place in places if max(map(len, place)) <= limits.NAME_CHARACTERS)
    return [{"file_path": storable(path), "name": name} for path, name in islice(fitting, limits.SEEDS)]
