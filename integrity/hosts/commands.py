"""The command line of a hook, and whose a command line is."""

import re
from enum import Enum, auto

from integrity.hosts.catalog import NAME

_VERBS = "session-start|prompt|pre-tool-use|post-tool-use|subagent-start|stop"
_CALL = re.compile(rf"(?<![\w-]){NAME}(?:\.exe)?[\"']?\s+(?:hook\s+({_VERBS})|mcp)(?![\w-])")
_PEERS_CALL = re.compile(rf"(?<![\w-]){NAME}-(?:mcp|{_VERBS})(?:\.exe)?(?![\w./-])")
# What people put around a call, to guard it or to set it up.
_LEAD = re.compile(
    r"""(?:[\s(){}'"]|(?:(?:ba|z)?sh\s+-l?c|env|exec|if|then|else|\w+=(?:"[^"]*"|\S*))(?!\S))*"""
)
_GUARD = re.compile(r"(?:cd|exit|true|echo|printf|export|command\s+-v|test|\[|fi)(?![\w./-])")
_RUNNER = re.compile(r"(?:\S*[/\\])?(?:uvx?|pipx|poetry|pdm)(?:\.exe)?\s")


class Owner(Enum):
    OURS = auto()
    CUSTOM = auto()  # A person's own way to start us, such as `uv run sidegraph`. It stays as it is.
    PEER = auto()
    OTHER = auto()


def hook_command(verb: str, host: str) -> str:
    """Silent where Sidegraph is not installed. Codex asks for approval again whenever this text changes."""
    return f"{NAME} hook {verb} --host {host} 2>/dev/null || exit 0"


def owner_of(command: str) -> Owner:
    """A line that also does other work is never ours to remove."""
    steps = re.split(r"&&|\|\|?|[;\n]", re.sub(r"\$\([^()]*\)", "_", command))
    work = [
        step for step in (_LEAD.sub("", step, count=1) for step in steps) if step and not _GUARD.match(step)
    ]
    if work and all(map(_calls_the_peer, work)):
        return Owner.PEER
    if work and all(map(_CALL.match, work)) and command.startswith((NAME, "command -v")):
        return Owner.OURS
    return Owner.CUSTOM if any(map(_CALL.search, work)) else Owner.OTHER


def verb_of(command: str) -> str:
    found = _CALL.search(command)
    return (found and found[1]) or ""


def mentions_us(text: str) -> bool:
    """For text that may not parse."""
    return any(found[1] for found in _CALL.finditer(text))


def mentions_the_peer(text: str) -> bool:
    return bool(_PEERS_CALL.search(text))


def line_of(entry: object) -> str:
    """What a hook's or a server's entry runs, whichever way its host divides the words."""
    if not isinstance(entry, dict):
        return ""
    parts = (entry.get("command"), entry.get("args"))
    words = (word for part in parts for word in (part if isinstance(part, list) else [part]))
    return " ".join(word for word in words if isinstance(word, str))


def _calls_the_peer(step: str) -> bool:
    return mentions_the_peer(step if _RUNNER.match(step) else step.split()[0])
