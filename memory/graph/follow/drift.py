"""Whether an anchor's own code has changed, how, and in how many commits."""

import difflib

from memory.git import history
from memory.graph.fingerprints import Fingerprint, comparable
from memory.graph.follow.imprints import Imprint, text_hash
from memory.graph.follow.snapshots import Code, Snapshot
from memory.graph.follow.timeline import Timeline
from memory.graph.places import Place

COMMITS_READ = 300  # If more have touched the file, the count is unknown.


def against_imprint(now: Code, imprint: Imprint) -> bool | None:
    if now.blob == imprint.blob or (now.place.name and text_hash(now) == imprint.text):
        return False
    return _differs(imprint.code, now)


def against_code(now: Code, then: Code) -> bool | None:
    if now.blob == then.blob or (now.lines and now.lines == then.lines and now.place.name):
        return False
    return _differs(then.fingerprint, now)


def unified_diff(then: Code, now: Code | None) -> str | None:
    """None for a binary file, and for one too large to read."""
    if any(code.snapshot.is_large(code.place.path) for code in (then, now) if code):
        return None
    if not then.lines and then.snapshot.read(then.place.path):
        return None
    old, new = _without_last_break(then.lines), _without_last_break(now.lines if now else [])
    lines = difflib.unified_diff(
        old, new, str(then.place), str(now.place) if now else "/dev/null", lineterm=""
    )
    return "".join(f"{line}\n" for line in lines)


def count_changes(timeline: Timeline, start: str, places: list[Place], captured: str) -> int | None:
    """Commits after `start` that changed the code, which has been at each of `places` in turn.

    The commit that first brought it to the digest `captured` is not a change since capture.
    """
    paths = sorted({place.path for place in places})
    commits = history.commits_touching(timeline.root, start, timeline.head, paths, COMMITS_READ + 1)
    if len(commits) > COMMITS_READ or timeline.shallow.intersection(commits):
        return None
    count = 0
    for commit in reversed(commits):
        parents = timeline.objects.parents(commit)
        olds = _present(timeline.at(parents[0]), places) if parents else []
        news = _present(timeline.at(commit), places)
        # While two of the places are taken, the code is at whichever did not stay as it was.
        changed = [old for old in olds if all(against_code(new, old) is not False for new in news)]
        if not changed or not news:
            continue
        if captured and any(new.fingerprint and new.fingerprint.digest == captured for new in news):
            count, captured = 0, ""
        elif not all(new.snapshot.outline(new.place.path).has_errors for new in news):
            count += 1
    return count


def _present(snapshot: Snapshot, places: list[Place]) -> list[Code]:
    return [code for place in places if (code := snapshot.code(place))]


def _differs(then: Fingerprint | None, now: Code) -> bool | None:
    current = now.fingerprint
    if not then or not current:
        return None
    if then.digest == current.digest:
        return False
    return True if comparable(then, current) and not now.snapshot.outline(now.place.path).has_errors else None


def _without_last_break(lines: list[str]) -> list[str]:
    return lines[:-1] if lines[-1:] == [""] else lines
