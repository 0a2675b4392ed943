"""`Sidegraph-Decision:` trailers: reading them from a commit message, and suggesting them for one."""

import re
from collections.abc import Mapping

from memory.git.layout import head_commit
from memory.models import Anchor, Repository
from memory.recall import records
from memory.recall.text import counted, one_line
from memory.store.layout import ID, Folder
from memory.sync.tables import among

KEY = "Sidegraph-Decision"
MOST_SUGGESTED = 12
LABEL_CHARACTERS = 60

# Anywhere in the message, and indented too: a squash puts the messages of its commits one after another.
_TRAILER = re.compile(
    rf"^[ \t]*{KEY}[ \t]*:[ \t]*({ID.pattern})(?:[ \t]+(?:—|--)(.*))?[ \t\r]*$", re.MULTILINE | re.IGNORECASE
)
_ANY_TRAILER = re.compile(rb"[\w-]+: \S")
_NAMED = re.compile(rf"{KEY}: *({ID.pattern})", re.IGNORECASE)
# git cuts the message off here.
_SCISSORS = re.compile(rb"^(\S+) -{24} >8 -{24}\r?$", re.MULTILINE)
# What `core.commentChar=auto` chooses from, in order.
_AUTOMATIC_MARKS = b"#;@!$%^&|:"
_END_OF_STATUS = re.compile(rb"^([%b]).*\n\1\n\Z" % re.escape(_AUTOMATIC_MARKS), re.MULTILINE)
# Under these, git would commit our comments with the message.
_KEEPS_COMMENTS = ("verbatim", "whitespace", "scissors")


def named_in(message: str) -> dict[str, str]:
    """The label, which may be empty, of each id."""
    return {uid: label.strip() for uid, label in _TRAILER.findall(message)}


def candidates(repository: Repository, staged: Mapping[str, str]) -> dict[str, str]:
    """The titles by id of the open records that a commit may implement, the likeliest first.

    Those that it adds; those written since the last commit; then those on the files that it changes.
    """
    folders = tuple(f"{repository.store_prefix}/{folder}/" for folder in (Folder.DECISIONS, Folder.FACTS))
    added = {
        repository.key(path.rpartition("/")[2].removesuffix(".json"))
        for path, status in staged.items()
        if status == "A" and path.startswith(folders)
    }
    rows = records.rows(repository).open().values_list("key", "uid", "title", "valid_from")
    head = head_commit(repository.root_path)
    recent = rows.filter(provenance__commit=head) if head else []
    anchors = Anchor.objects.filter(repository=repository).values_list("record_id", flat=True)
    groups = (among(rows, "key", added), recent, among(rows, "key", set(among(anchors, "path", staged))))
    return {
        uid: title
        for group in groups
        for _, uid, title, _ in sorted(group, key=lambda row: (row[3], row[0]), reverse=True)
    }


def with_suggestions(message: bytes, titles: Mapping[str, str], config: Mapping[str, str]) -> bytes:
    """The message with a commented trailer for each record that it does not name yet."""
    scissors = _SCISSORS.search(message)
    own, cut = (message[: scissors.start()], message[scissors.start() :]) if scissors else (message, b"")
    named = {uid.upper() for uid in _NAMED.findall(own.decode("latin-1"))}
    titles = {uid: title for uid, title in titles.items() if uid.upper() not in named}
    if not titles or config.get("commit.cleanup") in _KEEPS_COMMENTS:
        return message
    mark = _comment_mark(message, config)
    lines = [f"{KEY}: {uid} — {one_line(title, LABEL_CHARACTERS)}" for uid, title in titles.items()]
    if more := lines[MOST_SUGGESTED:]:
        lines[MOST_SUGGESTED:] = [f"And {counted(len(more), 'more record')}; `sidegraph list` shows all."]
    lines.insert(0, "Sidegraph suggests these trailers. Uncomment each that this commit carries out.")
    end = b"\r\n" if b"\r\n" in own else b"\n"
    block = b"".join(b"%b %b%b" % (mark, _encoded(line, config), end) for line in lines)
    return _placed(block, own if own.endswith(b"\n") else own + end, mark, end) + cut


def _placed(block: bytes, message: bytes, mark: bytes, end: bytes) -> bytes:
    """An uncommented trailer must be in the last paragraph, together with any others such as a sign-off."""
    lines = message.splitlines(keepends=True)
    written = [number for number, line in enumerate(lines) if line.strip() and not line.startswith(mark)]
    if written and written[-1] > 0 and _ANY_TRAILER.match(lines[written[-1]]):
        return b"".join((*lines[: written[-1] + 1], block, *lines[written[-1] + 1 :]))
    return message + end + block


def _comment_mark(message: bytes, config: Mapping[str, str]) -> bytes:
    """git's own comments show the mark even where it was chosen for this commit alone."""
    if found := _SCISSORS.search(message) or _END_OF_STATUS.search(message):
        return found[1]
    chosen = config.get("core.commentstring") or config.get("core.commentchar") or "#"
    if chosen.lower() != "auto":
        return chosen.encode(errors="surrogateescape")
    taken = {line[:1] for line in message.splitlines()}
    return next((bytes([mark]) for mark in _AUTOMATIC_MARKS if bytes([mark]) not in taken), b"#")


def _encoded(line: str, config: Mapping[str, str]) -> bytes:
    try:
        return line.encode(config.get("i18n.commitencoding", "utf-8"))
    except (LookupError, UnicodeError):
        return line.replace("—", "--").encode("ascii", "replace")
