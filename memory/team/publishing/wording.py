"""A commit's message and its people. Hosts obey what a message says, so record text is disarmed first."""

import re
import unicodedata
from urllib.parse import urlsplit

from django.conf import settings

from memory.git.commits import Identity
from memory.models import PendingChange
from memory.recall.text import echo
from memory.sync.staged import files_of

# On each commit of `sidegraph/verdicts`: the commit of the default branch that it builds on.
BASE_TRAILER = "Sidegraph-Base"

# Mentions, issue numbers, `[skip ci]` and `***NO_CI***` need these very characters. Their doubles read alike.
_DOUBLES = str.maketrans("#@[]*", "\uff03\uff20\uff3b\uff3d\uff0a")
_TICKET = re.compile(r"(?<=[^\W_])-(?=\d)")  # GH-12, PROJ-12
_EMAIL = re.compile(r"[A-Za-z0-9._%+'-]{1,64}@[A-Za-z0-9.-]{1,189}")
_WAYS = {"admin": "in the team site's pages", "api": "through the API", "mcp": "through MCP"}


def site() -> Identity:
    return Identity("Sidegraph", f"sidegraph@{_host()}")


def author_of(change: PendingChange) -> Identity:
    name = echo(re.sub("[<>]", " ", _seen(change.author)), 100)
    email = change.author_email.strip()
    return Identity(
        name if any(map(str.isalnum, name)) else "Unnamed",
        email if _EMAIL.fullmatch(email) else f"noreply@{_host()}",
    )


def message_of(change: PendingChange, *, base: str = "") -> str:
    """Every line starts with words of ours and every quote ends in a mark, so none can be a trailer."""
    events = [file.value for file in files_of(change) if file.is_event]
    reason = next((event["reason"] for event in reversed(events) if event.get("reason")), "")
    way = _WAYS.get(change.author_via, "on the team site")
    sentences = [
        change.title and f'It is about "{inert(change.title, 200)}".',
        reason and f'The reason given is "{inert(reason, 500)}".',
        change.awaits_merge and f'The proposal comes from the branch "{inert(change.branch, 200)}".',
        f"By {inert(author_of(change).name, 100)}, {way}.",
    ]
    return message(inert(change.summary, 100), "\n".join(each for each in sentences if each), base=base)


def message(subject: str, body: str, *, base: str = "") -> str:
    return "\n\n".join(filter(None, [subject, body, base and f"{BASE_TRAILER}: {base}"])) + "\n"


def inert(text: str, limit: int) -> str:
    """One line that closes no issue, calls nobody and skips no check."""
    line = _TICKET.sub("\u2011", echo(_seen(text), limit).translate(_DOUBLES))
    return line.replace("://", ":\u2215\u2215").replace("skip-checks", "skip\u2011checks")


def _seen(text: str) -> str:
    """Without the characters that take no room."""
    return "".join(each for each in text[:4000] if unicodedata.category(each) != "Cf")


def _host() -> str:
    return urlsplit(settings.SIDEGRAPH_SITE_URL).hostname or "localhost"
