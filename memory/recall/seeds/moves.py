"""Where the code went that a seed names by its old place."""

import re
import time
from dataclasses import dataclass

from memory.git import departures
from memory.git.runner import GitError
from memory.graph.places import Location, Origin, Place, State, Target
from memory.models import Anchor
from memory.recall.seeds.reading import REMOVED, Lead
from memory.sync import anchors as anchoring
from memory.sync.code import Code

MOST_SEARCHES = 4
# No search begins once the earlier ones have taken this long.
_MOST_SECONDS = 2.0
_MOVED = "it has moved there"


@dataclass
class Moves:
    """For one answer. It searches history only so often, however many seeds are missing."""

    code: Code
    searches_left: int = MOST_SEARCHES
    seconds_spent: float = 0.0

    def recorded(self, place: Place) -> Lead | None:
        """By the anchors that were written on that very place, and have followed it."""
        moved = self._moved_from(place.path)
        found = {now for name, now in moved if f".{name}".endswith(f".{place.name}")}
        return Lead(tuple(sorted(found)), _MOVED) if found else None

    def of_its_symbols(self, path: str) -> Lead | None:
        """Where a file's anchored symbols went, when the file itself cannot be followed."""
        found = {Place(now.path) for _, now in self._moved_from(path)}
        return Lead(tuple(sorted(found)), "its anchored code has moved there") if found else None

    def in_history(self, place: Place) -> Lead | None:
        """Followed as an anchor would be. A lead with no place says what is known instead."""
        if not self.code.head:
            return None
        if not self.searches_left or self.seconds_spent > _MOST_SECONDS:
            return Lead((), "git's history was not searched for it, to save time; ask for it alone")
        self.searches_left -= 1
        began = time.monotonic()
        try:
            location = self._followed(place)
        except GitError:
            return Lead((), "git's history could not be searched for it")
        finally:
            self.seconds_spent += time.monotonic() - began
        if location and location.state == State.MOVED:
            return Lead((location.place,), _MOVED)
        if location and location.state == State.AMBIGUOUS and len(location.candidates) > 1:
            return Lead(location.candidates, _MOVED)
        return Lead((), REMOVED) if location and not place.name else None

    def _moved_from(self, path: str) -> list[tuple[str, Place]]:
        anchors = Anchor.objects.filter(
            repository=self.code.repository, origin_path=path, state=State.MOVED.value
        )
        rows = anchors.values_list("origin_name", "path", "name").distinct()
        return [(origin, Place(path, name)) for origin, path, name in rows]

    def _followed(self, place: Place) -> Location | None:
        """None if recent history never had the place."""
        code, target = self.code, Target.SYMBOL if place.name else Target.FILE
        with anchoring.following(code) as follower:
            (uncommitted,) = follower.locate([Origin(target, place, code.head)])
            if uncommitted.state != State.ORPHANED:
                return uncommitted
            word = "".join(re.findall(r"\w+", place.name.partition("(")[0])[-1:])
            commit = departures.before_last_change(code.tree.root, code.head, place.path, word)
            return follower.locate([Origin(target, place, commit)])[0] if commit else None
