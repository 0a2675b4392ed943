"""What is written for each host, against the shape that the host documents."""

import subprocess
import tomllib

import pytest

from integrity.hosts.catalog import HOSTS

SERVER = {"command": "sidegraph", "args": ["mcp"]}
SITE = ("SIDEGRAPH_URL", "SIDEGRAPH_TOKEN", "SIDEGRAPH_REPOSITORY")
EDITOR_ENV = {name: f"${{env:{name}}}" for name in SITE}


def handler(verb, host, timeout):
    command = f"sidegraph hook {verb} --host {host} 2>/dev/null || exit 0"
    return {"type": "command", "command": command, "timeout": timeout}


def grouped(verb, host, timeout, **matcher):
    return [matcher | {"hooks": [handler(verb, host, timeout)]}]


@pytest.mark.parametrize(
    ("host", "file", "matcher"),
    [
        ("claude", ".claude/settings.json", "Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Bash"),
        ("codex", ".codex/hooks.json", "Bash|apply_patch"),
    ],
)
def test_claude_and_codex_are_told_before_the_tool(project, host, file, matcher):
    project.run("install", host)

    assert project.json(file) == {
        "hooks": {
            "SessionStart": grouped("session-start", host, 30),
            "UserPromptSubmit": grouped("prompt", host, 20),
            "PreToolUse": grouped("pre-tool-use", host, 20, matcher=matcher),
            "SubagentStart": grouped("subagent-start", host, 30),
            "Stop": grouped("stop", host, 20),
        }
    }


@pytest.mark.parametrize(
    ("host", "file", "shape"),
    [
        ("claude", ".mcp.json", {"mcpServers": {"sidegraph": SERVER}}),
        ("antigravity", ".agents/mcp_config.json", {"mcpServers": {"sidegraph": SERVER}}),
        ("cursor", ".cursor/mcp.json", {"mcpServers": {"sidegraph": SERVER | {"env": EDITOR_ENV}}}),
        (
            "vscode",
            ".vscode/mcp.json",
            {"servers": {"sidegraph": SERVER | {"type": "stdio", "env": EDITOR_ENV}}},
        ),
        (
            "opencode",
            "opencode.json",
            {
                "$schema": "https://opencode.ai/config.json",
                "mcp": {"sidegraph": {"type": "local", "command": ["sidegraph", "mcp"]}},
            },
        ),
    ],
)
def test_the_mcp_entry(project, host, file, shape):
    project.run("install", host)

    assert project.json(file) == shape


def test_codex_is_told_which_variables_to_pass_on(project):
    project.run("install", "codex")

    entry = tomllib.loads(project.text(".codex/config.toml"))["mcp_servers"]["sidegraph"]
    assert {*SITE, "SIDEGRAPH_HOME"} <= set(entry.pop("env_vars"))
    assert entry == SERVER


def test_gemini_counts_milliseconds_and_is_given_the_token(project):
    project.run("install", "gemini")

    settings = project.json(".gemini/settings.json")
    tools = "read_file|replace|write_file|grep_search|run_shell_command"
    assert settings["hooks"] == {
        "SessionStart": grouped("session-start", "gemini", 30_000),
        "BeforeAgent": grouped("prompt", "gemini", 20_000),
        "AfterTool": grouped("post-tool-use", "gemini", 20_000, matcher=tools),
        "AfterAgent": grouped("stop", "gemini", 20_000),
    }
    assert settings["mcpServers"]["sidegraph"].pop("env")["SIDEGRAPH_TOKEN"] == "$SIDEGRAPH_TOKEN"
    assert settings["mcpServers"] == {"sidegraph": SERVER}


def test_cursor_has_a_version_and_flat_handlers(project):
    def plain(verb, timeout, **matcher):
        return [{"command": handler(verb, "cursor", timeout)["command"], "timeout": timeout} | matcher]

    project.run("install", "cursor")

    assert project.json(".cursor/hooks.json") == {
        "version": 1,
        "hooks": {
            "sessionStart": plain("session-start", 30),
            "postToolUse": plain("post-tool-use", 20, matcher="Read|Write|Grep|Shell"),
            "stop": plain("stop", 20),
        },
    }


def test_vscode_has_a_hook_file_of_its_own(project):
    project.run("install", "vscode")

    assert project.json(".github/hooks/sidegraph.json") == {
        "hooks": {
            "SessionStart": [handler("session-start", "vscode", 30)],
            "PostToolUse": [handler("post-tool-use", "vscode", 20)],
            "SubagentStart": [handler("subagent-start", "vscode", 30)],
            "Stop": [handler("stop", "vscode", 20)],
        }
    }


def test_antigravity_nests_only_its_tool_event(project):
    project.run("install", "antigravity")

    tools = "view_file|replace_file_content|multi_replace_file_content|write_to_file|run_command"
    assert project.json(".agents/hooks.json") == {
        "sidegraph": {
            "PreInvocation": [handler("prompt", "antigravity", 20)],
            "PostToolUse": grouped("post-tool-use", "antigravity", 20, matcher=tools),
            "Stop": [handler("stop", "antigravity", 20)],
        }
    }


def test_opencode_gets_a_plugin(project):
    project.run("install", "opencode")

    assert "export const Sidegraph = async" in project.text(".opencode/plugins/sidegraph.js")


def test_what_is_written_is_the_same_on_every_machine(project, tmp_path, monkeypatch):
    other = type(project).create(tmp_path / "elsewhere")
    for host in HOSTS:
        project.run("install", host)
    monkeypatch.setenv("SIDEGRAPH_TOKEN", "only-mine")
    monkeypatch.setenv("PATH", "")

    notes = [other.run("install", host) for host in HOSTS]

    assert other.tree() == project.tree()
    assert all("not on your PATH" in note for note in notes)


def test_a_teammate_without_sidegraph_sees_nothing_of_a_hook(project):
    project.run("install", "claude")
    command = project.json(".claude/settings.json")["hooks"]["Stop"][0]["hooks"][0]["command"]

    done = subprocess.run(
        ["/bin/sh", "-c", command], env={"PATH": "/nowhere"}, input=b"{}", capture_output=True
    )

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
