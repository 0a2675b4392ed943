"""A team that switches has the peer's entries replaced."""

import tomllib

import pytest

UVX = ["uvx", "--from", "git+https://example.com/sidegraph.git@main"]
STOP = "sidegraph hook stop --host claude 2>/dev/null || exit 0"


def stop_commands_after_install(project, line):
    handlers = [{"type": "command", "command": each} for each in (line, "./lint.sh")]
    project.write_json(".claude/settings.json", {"hooks": {"Stop": [{"hooks": handlers}]}})
    said = project.run("install", "claude")
    groups = project.json(".claude/settings.json")["hooks"]["Stop"]
    return [each["command"] for group in groups for each in group["hooks"]], said


@pytest.mark.parametrize(
    "line",
    [
        "sidegraph-stop",
        '"$CLAUDE_PROJECT_DIR"/.venv/bin/sidegraph-stop',
        f'cd "${{CLAUDE_PROJECT_DIR}}" && SIDEGRAPH_DIR=.sidegraph {" ".join(UVX)} sidegraph-stop',
        "sh -c 'cd \"$(git rev-parse --show-toplevel || pwd)\" && exec uv run sidegraph-stop' || echo '{}'",
    ],
)
def test_the_peers_hook_is_replaced_and_shown(project, line):
    commands, said = stop_commands_after_install(project, line)

    assert commands == ["./lint.sh", STOP]
    assert "The peer's hook leaves .claude/settings.json" in said and "sidegraph-stop" in said


@pytest.mark.parametrize(
    "line", ["make test && sidegraph-stop", "./sidegraph-stop.sh", "grep sidegraph-stop log"]
)
def test_a_hook_that_does_other_work_stays(project, line):
    assert stop_commands_after_install(project, line)[0] == [line, "./lint.sh", STOP]


def test_the_peers_server_becomes_ours_and_keeps_its_variables(project):
    kept = {"type": "stdio", "env": {"SIDEGRAPH_DIR": "docs/memory"}}
    peers = kept | {"command": UVX[0], "args": [*UVX[1:], "sidegraph-mcp"]}
    project.write_json(".mcp.json", {"mcpServers": {"sidegraph": peers, "old": {"command": "sidegraph-mcp"}}})

    project.run("install", "claude")

    ours = kept | {"command": "sidegraph", "args": ["mcp"]}
    assert project.json(".mcp.json") == {"mcpServers": {"sidegraph": ours}}


def test_the_peers_server_is_replaced_in_toml(project):
    table = '[mcp_servers.sidegraph]\ncommand = "sidegraph-mcp"\nenv_vars = ["MINE"]\n'
    after = '\n# The database\n[mcp_servers.db]\ncommand = "db"\n'
    project.write({".codex/config.toml": (table + after).replace("\n", "\r\n").encode()})

    project.run("install", "codex")

    text = project.text(".codex/config.toml")
    entry = tomllib.loads(text)["mcp_servers"]["sidegraph"]
    assert (entry["command"], entry["args"]) == ("sidegraph", ["mcp"])
    assert entry["env_vars"][:2] == ["MINE", "SIDEGRAPH_URL"]
    assert text.endswith(after.replace("\n", "\r\n")) and text.count("\n") == text.count("\r\n")


def test_the_peers_plugin_is_turned_off_in_the_project(project):
    project.write_json(
        ".claude/settings.json", {"enabledPlugins": {"sidegraph@sidegraph": True, "a@b": True}}
    )

    project.run("install", "claude")

    assert project.json(".claude/settings.json")["enabledPlugins"] == {
        "sidegraph@sidegraph": False,
        "a@b": True,
    }


def test_the_peers_plugin_in_a_persons_own_settings_is_only_named(project, home):
    home.write({".codex/config.toml": '[plugins."sidegraph@sidegraph"]\nenabled = true\n'})
    before = home.tree()

    assert "~/.codex/config.toml enables the peer's plugin" in project.run("install", "codex")
    assert home.tree() == before


def test_uninstall_leaves_the_peer_alone(project):
    project.write_json(".mcp.json", {"mcpServers": {"sidegraph": {"command": "sidegraph-mcp"}}})
    project.write_json(
        ".claude/settings.json", {"hooks": {"Stop": [{"hooks": [{"command": "sidegraph-stop"}]}]}}
    )

    assert "Nothing to change" in project.run("uninstall", "claude")
