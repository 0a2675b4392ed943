"""A gotcha for each revert that gives a reason, still stands, and is about code that is still there."""

from collections import Counter
from collections.abc import Collection, Generator
from contextlib import closing
from datetime import timedelta

from memory import limits, progress
from memory.exchange.history import revert_messages
from memory.exchange.history.leads import (
    MOST_ANCHORS,
    TITLE_CHARACTERS,
    Lead,
    is_own_code,
    is_under,
    shortened,
)
from memory.exchange.history.revert_messages import Message, without_number
from memory.git import reverts
from memory.git.history import merge_base
from memory.git.objects import Objects
from memory.git.reverts import Commit, FileChange
from memory.git.runner import GitError
from memory.graph.parses import Source
from memory.graph.places import Place
from memory.sync.code import Code

SOURCE = "revert-import"
# A revert of more than this is a retreat from a project, and no gotcha about some code.
MOST_FILES = 25
_REASON_CHARACTERS = 900
# A shorter line, such as `return None`, is everywhere.
_TELLING_LINE = 16
_AGE_PER_POINT = timedelta(days=3 * 365)
_SHORTEST_ID = 7


class LeftOut(Exception):
    """The message is why, as a clause."""


def candidates(code: Code, left_out: Counter[str], *, seconds: float = 0) -> list[Message]:
    """Judged by their messages alone, best first."""
    commits = (
        reverts.undoing_commits(code.repository.root_path, code.head, seconds=seconds) if code.head else []
    )
    messages = list(map(revert_messages.read, commits))
    undone = _undone(messages)
    kept = []
    for message in messages:
        if message.commit.id in undone:
            left_out["the change came back"] += 1
        elif message.weight:
            kept.append(message)
        elif message.is_declared and len(message.commit.parents) == 1:
            left_out["no lasting reason is given"] += 1
    newest = max((message.commit.at for message in kept), default=None)
    return sorted(
        kept,
        key=lambda each: (
            ((newest or each.commit.at) - each.commit.at) / _AGE_PER_POINT - each.weight,
            each.commit.id,
        ),
    )


def find(code: Code, prefixes: Collection[str], left_out: Counter[str]) -> Generator[Lead, None, None]:
    """Best first. A candidate's diff is read only when the caller asks for one more."""
    found, seen = candidates(code, left_out), set()
    with closing(Objects(code.repository.root_path)) as objects, progress.step("Reading reverts") as report:
        for number, message in enumerate(found):
            report(number, len(found))
            try:
                lead = _lead(code, objects, message)
            except LeftOut as why:
                left_out[str(why)] += 1
            except GitError:
                left_out["this clone lacks its history"] += 1
            else:
                if lead.title in seen or message.reason in seen:
                    left_out["another revert says the same"] += 1
                elif any(is_under(place.path, prefixes) for place in lead.anchors):
                    seen |= {lead.title, message.reason}
                    yield lead


def _undone(messages: list[Message]) -> set[str]:
    """The reverts that a later commit undoes or lands again, unless that was undone in turn. Newest first."""
    undone: set[str] = set()
    named: set[str] = set()
    subjects: set[str] = set()
    for message in messages:
        commit = message.commit
        spellings = {commit.id[:length] for length in range(_SHORTEST_ID, len(commit.id) + 1)}
        if spellings & named or {without_number(commit.subject), message.undone} & subjects:
            undone.add(commit.id)
            continue
        named.update(message.targets)
        if revert_messages.is_redoing(commit) and len(commit.parents) == 1:
            subjects.add(
                without_number(commit.subject.partition('"')[2].rpartition('"')[0]) or commit.subject
            )
    return undone


def _lead(code: Code, objects: Objects, message: Message) -> Lead:
    root, commit = code.repository.root_path, message.commit
    original = _original(code, objects, message)
    changes = [change for change in reverts.changes(root, commit) if is_own_code(code, change.path)]
    if not changes or len(changes) > MOST_FILES:
        raise LeftOut("it changes too many files" if changes else "it changes no code of the project's own")
    gone = {change.path for change in changes if change.path not in code.tree.files}
    gone = {path for path in gone if objects.entry(commit.id, path)}
    renamed = reverts.renamed_since(root, commit.id, code.head, gone) if gone else {}
    today = {change.path: renamed.get(change.path, change.path) for change in changes}
    changes = [change for change in changes if today[change.path] in code.tree.files]
    _require_standing(code, objects, commit, changes, today)
    anchors = _anchors(code, objects, commit, changes, today)

    # A subject that lists several ids says more than the first of them does.
    is_list = len(message.targets) > 1 and message.targets[0] in commit.subject
    undone = message.undone or (without_number(original.subject) if original and not is_list else "")
    reason = shortened(message.reason, _REASON_CHARACTERS)
    what = f"commit {original.id[:12]} of {original.at:%Y-%m-%d}" if original else "an earlier change"
    return Lead(
        key=f"revert {commit.id}",
        source=SOURCE,
        where=commit.id[:12],
        kind="gotcha",
        title=shortened(
            f"Tried and reverted: {undone}" if undone else without_number(commit.subject), TITLE_CHARACTERS
        ),
        context=f"Commit {commit.id[:12]} of {commit.at:%Y-%m-%d} reverted {what}.",
        choice=f"Before the change is made again, deal with why it was reverted: {reason}",
        rejected=shortened(undone, _REASON_CHARACTERS),
        commits=[commit.id, *([original.id] if original else [])],
        anchors=anchors,
        at=commit.at,
    )


def _original(code: Code, objects: Objects, message: Message) -> Commit | None:
    """The commit that it undoes. A rebase or a squash leaves messages that name commits of no branch."""
    root = code.repository.root_path
    for target in filter(None, map(objects.commit, message.targets[:MOST_FILES])):
        if merge_base(root, target, message.commit.id) == target:
            original = reverts.read_commit(root, target)
            if revert_messages.read(original).is_declared:
                raise LeftOut("it brings a change back")
            return original
    if not message.is_declared:
        raise LeftOut("it only mentions a revert")
    return None


def _telling(lines: Collection[str]) -> set[str]:
    return {text for line in lines if len(text := " ".join(line.split())) >= _TELLING_LINE}


def _lines_of(content: bytes) -> set[str]:
    return _telling(content.decode(errors="replace").split("\n"))


def _require_standing(
    code: Code, objects: Objects, commit: Commit, changes: list[FileChange], today: dict[str, str]
) -> None:
    """Messages do not always say that a change came back, but the code does."""
    taken_out = back = restored = still_there = 0
    for change in changes:
        entry = objects.entry(commit.id, change.path)
        then = _lines_of(objects.blob(entry.id, limits.SOURCE_BYTES)) if entry else set()
        now = _lines_of(code.tree.read(today[change.path]))
        removed, added = _telling(change.removed) - then, _telling(change.added) - _telling(change.removed)
        taken_out, back = taken_out + len(removed), back + len(removed & now)
        restored, still_there = restored + len(added), still_there + len(added & now)
    if back * 2 > taken_out:
        raise LeftOut("the change came back")
    if not changes or still_there * 3 < restored:
        raise LeftOut("its code is gone or rewritten")


def _anchors(
    code: Code, objects: Objects, commit: Commit, changes: list[FileChange], today: dict[str, str]
) -> list[Place]:
    """The symbols with the most reverted lines that are still there; failing any, the files."""
    symbols: Counter[Place] = Counter()
    files: Counter[Place] = Counter()
    functions: set[Place] = set()
    had_symbols = False
    for change in changes:
        if not (entry := objects.entry(commit.id, change.path)):
            continue
        source, path = Source(change.path, entry.id), today[change.path]
        outlines = code.tree.parses.outlines(
            [source], lambda each: objects.blob(each.blob, limits.SOURCE_BYTES + 1)
        )
        now = code.tree.outline(path)
        for line in change.lines[: limits.ANCHORS]:
            symbol = outlines[source].at_line(line)
            had_symbols |= symbol is not None
            if symbol is None:
                files[Place(path)] += 1
            elif now.get(symbol.name):
                symbols[Place(path, symbol.name)] += 1
                if symbol.kind in ("function", "method"):
                    functions.add(Place(path, symbol.name))
    if not symbols and (had_symbols or not files):
        raise LeftOut("its code is gone or rewritten")
    # Beside functions, types and constants only went along; and a class would bring the record to all of it.
    ranked = [place for place, _ in (symbols or files).most_common()]
    return ([place for place in ranked if place in functions] or ranked)[:MOST_ANCHORS]
