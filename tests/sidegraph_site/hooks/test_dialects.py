"""Each host's documented payloads go in, and its documented shapes come out."""

from unittest.mock import ANY

import pytest

from tests.support.checkout import CHARGE, REFUND

OLD, NEW = "raise TooLate(order.created)", "raise TooLate(order.id)"


def context(event):
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": ANY}}


@pytest.fixture
def file(shop, session):
    shop.git("config", "sidegraph.graphRefresh", "false")
    shop.decide("Key", CHARGE), shop.decide("Window", REFUND)
    shop.commit()
    return str(shop.root / "shop/payments.py")


def edits(root, file):
    """By host: the keys of every payload, those of an edit that is done, and the shape of the answer."""
    claude = {"session_id": "1", "cwd": root}
    snake = {"file_path": file, "old_string": OLD, "new_string": NEW}
    camel = {"filePath": file, "oldString": OLD, "newString": NEW}
    return {
        "claude": (claude, {"tool_name": "MultiEdit", "tool_input": {"file_path": file, "edits": [snake]}}),
        "gemini": (
            claude | {"hook_event_name": "AfterTool", "timestamp": "2026-01-01T00:00:00Z"},
            {"tool_name": "replace", "tool_input": snake | {"file_path": "shop/payments.py"}},
        ),
        "vscode": (
            {"sessionId": "1", "cwd": root},
            {"tool_name": "multi_replace_string_in_file", "tool_input": {"replacements": [camel]}},
        ),
        "cursor": (
            {"conversation_id": "1", "workspace_roots": [root]},
            {"tool_name": "Write", "tool_input": snake},
        ),
        "opencode": ({"sessionID": "1", "directory": root}, {"tool": "edit", "args": camel}),
    }


BLOCK = {"decision": "block", "reason": ANY}
SHAPES = {
    "claude": (context("SessionStart"), context("PostToolUse"), BLOCK),
    "opencode": (context("SessionStart"), context("PostToolUse"), BLOCK),
    "gemini": (context("SessionStart"), context("AfterTool"), BLOCK),
    "vscode": (
        context("SessionStart"),
        context("PostToolUse"),
        {"hookSpecificOutput": BLOCK | {"hookEventName": "Stop"}},
    ),
    "cursor": ({"additional_context": ANY}, {"additional_context": ANY}, {"followup_message": ANY}),
}


@pytest.mark.parametrize("host", SHAPES)
def test_a_session_with_an_edit_that_is_reported_afterwards(shop, session, file, host):
    common, edit = edits(str(shop.root), file)[host]

    start = session.raw("session-start", common, host)
    shop.replace("shop/payments.py", OLD, NEW)
    after, stop = session.raw("post-tool-use", common | edit, host), session.raw("stop", common, host)

    assert (start, after, stop) == SHAPES[host]
    assert "Do: Window." in str(after) and "Do: Key." not in str(after)


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("gemini", "read_file", {"file_path": "shop/payments.py", "start_line": 11, "end_line": 12}),
        ("gemini", "run_shell_command", {"command": "sed -n 11p payments.py", "dir_path": "shop"}),
        ("vscode", "read_file", {"filePath": "shop/payments.py", "startLine": 11, "endLine": 12}),
        ("vscode", "run_in_terminal", {"command": "sed -n 11p shop/payments.py"}),
        ("cursor", "Shell", {"command": "sed -n 11p shop/payments.py"}),
        ("opencode", "read", {"filePath": "shop/payments.py", "offset": 11, "limit": 2}),
    ],
)
def test_each_host_s_reads(session, file, host, tool, arguments):
    said = str(session.send("post-tool-use", host, tool_name=tool, tool_input=arguments))

    assert "Do: Window." in said and "Do: Key." not in said


def test_antigravity_is_told_before_its_next_model_call(shop, session, file):
    common = {"conversationId": "1", "workspacePaths": [str(shop.root)]}
    change = {"TargetFile": file, "TargetContent": OLD, "ReplacementContent": NEW}
    edit = common | {"toolCall": {"name": "replace_file_content", "args": change}}

    def before_the_model():
        steps = session.raw("prompt", common, "antigravity").get("injectSteps", [])
        return "".join(step["ephemeralMessage"] for step in steps)

    assert "get_task_context" in before_the_model() and before_the_model() == ""
    assert session.raw("post-tool-use", edit, "antigravity") == {}
    assert "Do: Window." in before_the_model() and before_the_model() == ""
    assert session.raw("stop", common, "antigravity") == {"decision": "continue", "reason": ANY}


def test_what_a_host_would_drop_is_not_said_and_so_is_not_lost(shop, session, file):
    read = {"tool_name": "Read", "tool_input": {"file_path": file}, "cwd": str(shop.root)}
    cursor = read | {"conversation_id": "1", "hook_event_name": "preToolUse"}
    gemini = read | {"session_id": "2", "hook_event_name": "BeforeTool"}

    for host, payload in (("cursor", cursor), ("gemini", gemini)):
        assert session.raw("pre-tool-use", payload, host) == session.raw("pre-tool-use", payload) == {}
        assert "Do: Key." in str(session.raw("post-tool-use", payload, host))
    assert session.send("prompt", "vscode", prompt=CHARGE) == session.send("subagent-start", "cursor") == {}


def test_vs_code_running_claude_code_s_hooks_as_well_hears_each_thing_once(session, file):
    read = {"tool_name": "read_file", "tool_input": {"filePath": file}, "timestamp": "2026-01-01T00:00:00Z"}

    assert session.send("pre-tool-use", **read) == context("PreToolUse")
    assert session.send("post-tool-use", "vscode", **read) == {}


def test_cursor_is_not_kept_going_twice_or_after_an_interruption(session, file):
    session.edit("shop/payments.py", OLD)

    assert (
        session.send("stop", "cursor", loop_count=1) == session.send("stop", "cursor", status="aborted") == {}
    )


@pytest.mark.parametrize(
    ("switch", "event"),
    [
        *(("GREP_NUDGE", "pre-tool-use"), ("GREP_NUDGE", "post-tool-use"), ("AGENT_BRIEF", "prompt")),
        *(("SUBAGENT_BRIEF", "subagent-start"), ("CAPTURE_NUDGE", "stop")),
    ],
)
def test_the_peer_s_switches(session, file, monkeypatch, switch, event):
    session.edit("shop/cart.py", "self.net")
    payload = {"prompt": CHARGE, "tool_name": "Read", "tool_input": {"file_path": file}}

    monkeypatch.setenv(f"SIDEGRAPH_{switch}", "OFF")
    assert session.send(event, **payload) == {}
    monkeypatch.delenv(f"SIDEGRAPH_{switch}")
    assert session.send(event, **payload)
