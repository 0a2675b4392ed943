"""`sidegraph hook EVENT`: one JSON object in, one out, and exit status 0 whatever happens."""

from __future__ import annotations

import json
import sys
from contextlib import suppress

from memory import limits
from memory.switches import is_off, switch
from sidegraph_site.clients.hooks import dialects
from sidegraph_site.clients.hooks.dialects import Event, Reply

EVENTS = ("session-start", "prompt", "pre-tool-use", "post-tool-use", "subagent-start", "stop")
# Not a host's event: the git hooks run it, so that the next tool call finds the shelf current.
WARM = "warm"
# The peer's switches. Each silences its events with `off`.
_SWITCHES = {
    "pre-tool-use": "GREP_NUDGE",
    "post-tool-use": "GREP_NUDGE",
    "prompt": "AGENT_BRIEF",
    "subagent-start": "SUBAGENT_BRIEF",
    "stop": "CAPTURE_NUDGE",
}
_MOST_DRAINED_BYTES = 256 * 1024 * 1024


def main(arguments: list[str]) -> None:
    try:
        payload = _read_payload()
        output = answer(*_parse(arguments), payload)
    except (Exception, KeyboardInterrupt) as error:
        # Silence costs one record; a failure can block the host's tool call or prompt.
        output = {}
        with suppress(Exception):
            print(f"sidegraph hook: {type(error).__name__}: {str(error)[:200]!a}", file=sys.stderr)
    with suppress(OSError), open(1, "wb", closefd=False) as stdout:
        stdout.write(f"{json.dumps(output)}\n".encode())


def answer(name: str, host: str, payload: dialects.Json) -> dialects.Json:
    if name in _SWITCHES and is_off(_SWITCHES[name]):
        return {}
    event = Event(name, host, payload)
    if event.host == "antigravity":
        from sidegraph_site.clients.hooks.relay import relayed

        return dialects.output(event, relayed(event, _handle))
    return dialects.output(event, _handle(event)) if event.is_heard or name == WARM else {}


def _handle(event: Event) -> Reply:
    if event.name.endswith("tool-use"):
        from sidegraph_site.clients.hooks.tool_use import around_tool

        return around_tool(event)
    from sidegraph_site.clients.hooks import project, prompt, start, stop

    handlers = {
        "session-start": start.session_start,
        "subagent-start": start.subagent_start,
        WARM: start.warm,
        "prompt": prompt.on_prompt,
        "stop": stop.at_stop,
    }
    found = project.of_session(event)
    if event.name == "session-start":
        start.forget_elsewhere(found, event)
        if not found:
            return start.without_store(event)
    try:
        return handlers[event.name](found, event) if found else Reply()
    except OSError as error:
        if not found or event.name != "session-start":
            raise
        # Every hook of the session will be silent, and this is the one chance to say why.
        said = (
            f"Sidegraph: its hooks are off, because {found.private} cannot be written: {error.strerror}. "
            "No record is lost, and get_task_context still answers."
        )
        return Reply(said, notice=said)


def _parse(arguments: list[str]) -> tuple[str, str]:
    """argparse is slow to import, and its usage error is the exit status that blocks a host."""
    words = [word for argument in arguments for word in argument.lower().split("=", 1)]
    host = switch("HOST") or "claude"
    if "--host" in words[:-1]:
        position = words.index("--host")
        host = words[position + 1]
        del words[position : position + 2]
    if len(words) != 1 or words[0] not in (*EVENTS, WARM) or host not in dialects.HOSTS:
        raise ValueError(f"use {'|'.join(EVENTS)} [--host {'|'.join(dialects.HOSTS)}]")
    return words[0], host


def _read_payload() -> dialects.Json:
    if sys.stdin is None or sys.stdin.isatty():
        return {}
    content = sys.stdin.buffer.read(limits.REQUEST_BYTES + 1)
    if len(content) > limits.REQUEST_BYTES:
        # A host that is still writing would take a closed pipe for a failure.
        for _ in range(_MOST_DRAINED_BYTES // limits.REQUEST_BYTES):
            if not sys.stdin.buffer.read(limits.REQUEST_BYTES):
                break
        raise ValueError(f"the input is over the limit of {limits.REQUEST_BYTES // 2**20} MB")
    text = content.decode(json.detect_encoding(content), "replace")
    payload = json.loads(text, strict=False) if text.strip() else {}
    if not isinstance(payload, dict):
        raise ValueError("the input is not a JSON object")
    return payload
