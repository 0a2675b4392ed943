"""Our marked block inside a hook. Every byte around it belongs to someone else, and stays as it is."""

import re
from pathlib import PurePosixPath

from integrity.git_hooks.helper import SCRIPT_PATH

# It sets no variable, reads no input and cannot fail, so the rest of the hook runs as it would without it.
CALL = (
    f'sh "$(git rev-parse --git-common-dir 2>/dev/null)/{SCRIPT_PATH}" "$@" </dev/null >/dev/null 2>&1 || :'
)

_BEGIN = b"# >>> sidegraph refresh >>>"
_END = b"# <<< sidegraph refresh <<<"
_NOTE = b"# Refreshes the code graph in the background. `sidegraph init --remove-hooks` removes this %b."
_OUR_FILE, _THEIR_FILE = _NOTE % b"file", _NOTE % b"block"
_SHEBANG = b"#!/bin/sh\n"
_MARKER = re.compile(rb"^[ \t]*(%b|%b)[ \t\r]*$" % (_BEGIN, _END), re.MULTILINE)
_SHELLS = ("sh", "ash", "bash", "dash", "ksh", "mksh", "zsh")
# Python and Node programs that start as a shell script, only to run themselves again.
_POLYGLOT = re.compile(rb"""[^\n]*\n(?:'''|\"\"\"|["'](?::|exec|true)["'])""")
_COMMENT = re.compile(rb"(?:^|[\s;])#.*", re.MULTILINE)
_DIRECT_CALL = re.compile(rb"""\bsidegraph["']?[ \t]+refresh\b""")
_OTHER_TOOLS = {
    "the `sidegraph` package": re.compile(rb"^# >>> sidegraph graph refresh >>>", re.MULTILINE),
    "Graphify": re.compile(rb"^# graphify-[a-z-]*hook-start", re.MULTILINE),
}


class LeftAlone(Exception):
    """A hook cannot be changed safely. The message is the cause, as a clause."""


def new_hook() -> bytes:
    return _SHEBANG + _block(_OUR_FILE) + b"\n"


def with_block(hook: bytes) -> bytes:
    """The block comes right after the shebang, where no `exit` or `exec` can skip it."""
    span = _span(hook)
    if b"\r\n" in hook:
        raise LeftAlone("it has CRLF line endings")
    if not _is_shell_script(hook):
        raise LeftAlone("it is not a shell script")
    if span:
        note = _OUR_FILE if _OUR_FILE in hook[span] else _THEIR_FILE
        return hook[: span.start] + _block(note) + hook[span.stop :]
    shebang, line_end, rest = hook.partition(b"\n")
    return shebang + b"\n" + _block(_THEIR_FILE) + line_end + rest


def without_block(hook: bytes) -> bytes | None:
    """The hook as it was before. None if we created it, and nobody has added to it."""
    span = _span(hook)
    if span is None:
        return hook
    rest = hook[: span.start - 1] + hook[span.stop :] if span.start else hook[span.stop + 1 :]
    return None if rest == _SHEBANG and _OUR_FILE in hook[span] else rest


def has_marker(hook: bytes) -> bool:
    return bool(_MARKER.search(hook))


def calls_helper(hook: bytes) -> bool:
    return SCRIPT_PATH.encode() in _COMMENT.sub(b"", hook)


def calls_refresh(hook: bytes) -> bool:
    """Whether the hook runs `sidegraph refresh` in a way of its own."""
    return bool(_DIRECT_CALL.search(_COMMENT.sub(b"", hook)))


def other_tools(hook: bytes) -> set[str]:
    """The tools whose own blocks rebuild Graphify's graph from this hook."""
    return {tool for tool, marker in _OTHER_TOOLS.items() if marker.search(hook)}


def _block(note: bytes) -> bytes:
    return b"\n".join((_BEGIN, note, CALL.encode(), _END))


def _span(hook: bytes) -> slice | None:
    markers = list(_MARKER.finditer(hook))
    if not markers:
        return None
    if [marker[1] for marker in markers] != [_BEGIN, _END]:
        raise LeftAlone("the `sidegraph refresh` markers in it are damaged")
    return slice(markers[0].start(), markers[1].end())


def _is_shell_script(hook: bytes) -> bool:
    if not hook.startswith(b"#!") or _POLYGLOT.match(hook):
        return False
    words = hook[2:].partition(b"\n")[0].decode("latin-1").split()
    names = (PurePosixPath(word).name for word in words if word[0] != "-" and "=" not in word)
    return next((name for name in names if name != "env"), "") in _SHELLS
