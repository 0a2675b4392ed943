import pytest

from integrity.hosts.offer import offer_hosts, set_ratify_policy

PEERS = {".mcp.json": '{"mcpServers": {"sidegraph": {"command": "uvx", "args": ["sidegraph-mcp"]}}}'}


@pytest.fixture
def offer(project, home, monkeypatch):
    """Everything said and asked, for a person who agrees to the questions that hold `agrees_to`."""
    monkeypatch.setenv("PATH", str(home.root / "bin"))

    def run(agrees_to=None):
        lines = []

        def ask(question):
            lines.append(question)
            return agrees_to in question

        offer_hosts(project.root, ask=agrees_to and ask, say=lines.append)
        return "\n".join(lines)

    return run


def test_with_no_host_it_says_how_to_connect_one(offer):
    assert offer("Connect").startswith("To connect an agent, run `sidegraph install HOST`.")


def test_without_a_terminal_it_names_the_hosts_and_writes_nothing(project, home, offer):
    project.write({"GEMINI.md": "", **PEERS})
    home.write({"bin/codex": ""})
    (home.root / "bin/codex").chmod(0o755)
    before = project.tree()

    assert offer().splitlines() == [
        "Found Claude Code. To replace the peer's entries there, run `sidegraph install claude`.",
        "Found Codex. To connect it, run `sidegraph install codex`.",
        "Found Gemini CLI. To connect it, run `sidegraph install gemini`.",
    ]
    assert project.tree() == before


def test_only_the_host_that_is_agreed_to_is_connected_and_it_is_not_offered_again(project, offer):
    project.write({"GEMINI.md": "", ".cursorrules": ""})

    assert "Created .cursor/hooks.json" in offer("Cursor")

    assert ".gemini" not in project.tree()
    assert offer("Cursor").startswith("Cursor is connected.\nConnect Gemini CLI?")


def test_the_peers_entries_are_replaced_only_with_consent(project, offer):
    project.write(PEERS)

    offer("nothing")
    assert project.text(".mcp.json") == PEERS[".mcp.json"]
    offer("Replace its entries?")
    assert project.json(".mcp.json")["mcpServers"]["sidegraph"] == {"command": "sidegraph", "args": ["mcp"]}


def test_a_ratify_policy_is_set_once_and_never_overwritten(project):
    project.write_json(".claude/settings.json", {"env": {"A": "b"}})

    assert "Set SIDEGRAPH_RATIFY_POLICY=auto-all" in set_ratify_policy(project.root, "auto-all")
    assert "keeps" in set_ratify_policy(project.root, "manual")

    assert project.json(".claude/settings.json") == {"env": {"A": "b", "SIDEGRAPH_RATIFY_POLICY": "auto-all"}}


def test_a_ratify_policy_is_not_forced_into_a_broken_file(project):
    project.write({".claude/settings.json": "{"})

    assert "Left .claude/settings.json alone" in set_ratify_policy(project.root, "manual")
    assert project.text(".claude/settings.json") == "{"
