"""What each host calls things: its payload as one kind of event, and a reply in its shape."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

_CLAUDE = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool-use": "PreToolUse",
    "post-tool-use": "PostToolUse",
    "subagent-start": "SubagentStart",
    "stop": "Stop",
}
# The events at which each host passes our text on. At any other, a record would count as given and be lost.
_HEARD = {
    "claude": _CLAUDE,
    "codex": _CLAUDE,
    "opencode": _CLAUDE,  # Our plugin speaks for it.
    "vscode": {name: native for name, native in _CLAUDE.items() if name != "prompt"},
    "gemini": {
        "session-start": "SessionStart",
        "prompt": "BeforeAgent",
        "post-tool-use": "AfterTool",
        "stop": "AfterAgent",
    },
    "cursor": {"session-start": "sessionStart", "post-tool-use": "postToolUse", "stop": "stop"},
    "antigravity": {"prompt": "PreInvocation", "stop": "Stop"},
}
HOSTS = tuple(_HEARD)
_CAN_REFUSE = ("claude", "codex")


class Reply:
    def __init__(self, text: str = "", *, notice: str = "", refuses: bool = False) -> None:
        self.text = text  # For the model.
        self.notice = notice  # For the person.
        self.refuses = refuses


class Event:
    def __init__(self, name: str, host: str, payload: Json) -> None:
        self.name, self.payload = name, payload
        self.host = _sender(payload) if host == "claude" else host
        self.is_heard = name in _HEARD.get(self.host, ())
        self.can_refuse = name == "pre-tool-use" and self.host in _CAN_REFUSE
        transcript = text_in(payload, "transcript_path", "transcriptPath")
        self.session = (
            text_in(payload, "session_id", "sessionId", "sessionID", "conversation_id", "conversationId")
            or transcript
        )
        # Subagents share their parent's session id, and so can Codex's threads.
        self.agent = f"{os.path.basename(transcript)} {text_in(payload, 'agent_id')}"

    @property
    def folders(self) -> list[str]:
        """Where the agent is, and then the other folders that its session is about."""
        roots = self.payload.get("workspace_roots") or self.payload.get("workspacePaths")
        named = (
            text_in(self.payload, "cwd", "directory"),
            *(roots if isinstance(roots, list) else ()),
            os.environ.get("CLAUDE_PROJECT_DIR"),
        )
        return [folder for folder in named[:20] if isinstance(folder, str) and folder] or [os.getcwd()]

    @property
    def tool(self) -> tuple[str, Json]:
        """Its name and its arguments."""
        call = self.payload.get("toolCall")
        call = call if isinstance(call, dict) else self.payload
        arguments = call.get("tool_input") or call.get("args")
        if isinstance(arguments, str):
            arguments = json.loads(arguments) if arguments.startswith("{") else {"command": arguments}
        return text_in(call, "tool_name", "tool", "name"), arguments if isinstance(arguments, dict) else {}

    @property
    def is_continuation(self) -> bool:
        """Whether the agent is stopping after a hook kept it going, or because it was interrupted."""
        payload = self.payload
        return bool(payload.get("stop_hook_active") or payload.get("loop_count")) or (
            payload.get("status") in ("aborted", "error")
        )


def text_in(values: Json, *names: str) -> str:
    return next((value for name in names if isinstance(value := values.get(name), str) and value), "")


def _sender(payload: Json) -> str:
    """Cursor and VS Code run Claude Code's hooks too. Nothing is said to a sender that is not known."""
    if "conversation_id" in payload or "cursor_version" in payload or "conversationId" in payload:
        return ""
    if (payload.get("hook_event_name") or "Stop") not in _CLAUDE.values():
        return ""
    return "vscode" if "timestamp" in payload else "claude"


def output(event: Event, reply: Reply) -> Json:
    if event.name == "stop":
        return _keep_going(event.host, reply.text) if reply.text else {}
    if event.host in ("cursor", "antigravity"):
        # Neither has a way to address the person, so the model is asked to.
        told = "\n\n".join(filter(None, (reply.text, reply.notice and f"Tell the user: {reply.notice}")))
        if event.host == "cursor":
            return {"additional_context": told} if told else {}
        return {"injectSteps": [{"ephemeralMessage": told}]} if told else {}
    result: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.text:
        said = (
            {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
            if reply.refuses
            else {"additionalContext": reply.text}
        )
        result["hookSpecificOutput"] = {"hookEventName": _HEARD[event.host][event.name], **said}
    return result


def _keep_going(host: str, reason: str) -> Json:
    if host == "cursor":
        return {"followup_message": reason}
    if host == "vscode":
        return {"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": reason}}
    return {"decision": "continue" if host == "antigravity" else "block", "reason": reason}
