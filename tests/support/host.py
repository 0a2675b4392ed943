"""An agent host's side of the hooks: it sends the payloads that Claude Code does, unless told otherwise."""

import json
import time
import uuid

from sidegraph_site.clients.hooks import entry

TICK_SECONDS = 0.03
NATIVE = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool-use": "PreToolUse",
    "post-tool-use": "PostToolUse",
    "subagent-start": "SubagentStart",
    "stop": "Stop",
}


def settle():
    """A change in the current tick of the file system's clock is never trusted to be the last."""
    time.sleep(TICK_SECONDS)


def context_of(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


class Session:
    """Calls the hook in this process."""

    def __init__(self, checkout, **common):
        self.checkout = checkout
        self.common = {"session_id": str(uuid.uuid4()), "cwd": str(checkout.root), **common}

    def raw(self, event, payload, host="claude"):
        settle()
        return json.loads(json.dumps(entry.answer(event, host, payload)))

    def send(self, event, host="claude", **payload):
        return self.raw(event, {**self.common, "hook_event_name": NATIVE[event], **payload}, host)

    def subagent(self, name):
        return type(self)(self.checkout, **self.common, agent_id=name)

    def start(self, source="startup"):
        return context_of(self.send("session-start", source=source))

    def prompt(self, text):
        return context_of(self.send("prompt", prompt=text))

    def call(self, tool, host="claude", **arguments):
        return self.send("pre-tool-use", host, tool_name=tool, tool_input=arguments)

    def read(self, path, **lines):
        return context_of(self.call("Read", file_path=str(self.checkout.root / path), **lines))

    def try_edit(self, path, old, new=None):
        change = {"old_string": old, "new_string": f"{old}  # changed" if new is None else new}
        return self.call("Edit", file_path=str(self.checkout.root / path), **change)

    def edit(self, path, old, new=None):
        return context_of(self.try_edit(path, old, new))

    def really_edit(self, path, old, new):
        said = self.edit(path, old, new)
        self.checkout.replace(path, old, new)
        return said

    def write(self, path, content):
        return context_of(self.call("Write", file_path=str(self.checkout.root / path), content=content))

    def shell(self, command):
        return context_of(self.call("Bash", command=command))

    def stop(self, **payload):
        return self.send("stop", **payload).get("reason", "")


class InstalledSession(Session):
    """Calls the installed command."""

    def raw(self, event, payload, host="claude"):
        settle()
        text = json.dumps(payload)
        return json.loads(self.checkout.run("hook", event, "--host", host, stdin=None, input=text))
