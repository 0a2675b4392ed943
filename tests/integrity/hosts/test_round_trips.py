"""A person's own settings survive `install`, and `uninstall` gives back the same bytes."""

import codecs
import json
import random
import tomllib

import pytest

from integrity.hosts import json_text
from integrity.hosts.catalog import HOSTS

THEIRS = {"type": "command", "command": "./lint.sh"}
SETTINGS = {"model": "café", "hooks": {"Stop": [{"hooks": [THEIRS]}], "Notification": []}, "z": [1.50]}
COMMENTED = """\
// Ours, says the team.
{
\t/* the "servers" */
\t"servers": {
\t\t"db": {"url": "http://localhost//x"}, // not /* a block
\t},
\t"inputs": [] // none yet\x20
}
"""
TOML = '# Team settings\nmodel = "x"  # pinned\n\n[mcp_servers.db]\ncommand = "db"\n\n# The end\n'
FILES = [
    *(("claude", ".claude/settings.json", json.dumps(SETTINGS, indent=each)) for each in (None, 0, 4, "\t")),
    ("claude", ".claude/settings.json", json.dumps(SETTINGS, separators=(",", ":"), ensure_ascii=False)),
    *(("claude", ".claude/settings.json", each) for each in ("", "\n", "{}", "{ }\n", "{\n}\n")),
    ("claude", ".claude/settings.json", '{\n  "hooks": {}\n}\n'),
    ("claude", ".claude/settings.json", '{"hooks": {"Stop": []}}'),
    ("claude", ".mcp.json", '{\n    "mcpServers": {}\n}'),
    ("vscode", ".vscode/mcp.json", COMMENTED),
    ("vscode", ".vscode/mcp.json", "// Nothing yet"),
    ("vscode", ".vscode/mcp.json", '{\n  "servers": {\n    // "db": {}\n  }\n}\n'),
    ("gemini", ".gemini/settings.json", '{\n  "theme": "dark" // mine\n}\n'),
    ("opencode", "opencode.jsonc", '{\n  "$schema": "https://opencode.ai/config.json",\n}\n'),
    ("opencode", "opencode.json", '{"$schema": "https://opencode.ai/config.json"}'),
    *(("cursor", ".cursor/hooks.json", each) for each in ("{}", '{"version": 1}', '{"hooks": {"stop": []}}')),
    ("antigravity", ".agents/hooks.json", json.dumps({"lint": {"Stop": [THEIRS]}}, indent=2)),
    *(("codex", ".codex/config.toml", each) for each in (TOML, TOML.rstrip(), "", "[mcp_servers]\n")),
    ("codex", ".codex/config.toml", 'mcp_servers.db.command = "db"\n'),
    ("codex", ".codex/config.toml", 'mcp_servers = {db = {command = "db"}}\n'),
    ("codex", ".codex/config.toml", 'notes = """\n[mcp_servers.sidegraph]\nis to come\n"""\n'),
    *(("codex", "AGENTS.md", each) for each in ("", "\n", "# Rules", "# Rules\n", "# Rules\n\n\n")),
]
SAVED_AS = {
    "utf-8": lambda text: text.encode(),
    "windows": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
}


def holds(larger, smaller):
    if isinstance(smaller, dict):
        kept = [key for key in larger if key in smaller]
        return kept == list(smaller) and all(holds(larger[key], smaller[key]) for key in smaller)
    return larger[: len(smaller)] == smaller if isinstance(smaller, list) else larger == smaller


def assert_round_trip(project, host):
    before = project.tree()
    project.run("install", host)
    installed = project.tree()
    assert "Nothing to change" in project.run("install", host)
    assert project.tree() == installed != before
    project.run("uninstall", host)
    assert project.tree() == before
    return installed


@pytest.mark.parametrize("host", HOSTS)
def test_uninstall_removes_the_files_and_folders_that_install_made(project, host):
    project.write({".github/workflows/ci.yml": "on: push\n"})

    assert_round_trip(project, host)

    assert "Nothing to change" in project.run("uninstall", host)


@pytest.mark.parametrize(("host", "name", "text"), FILES)
def test_a_file_keeps_its_settings_and_comes_back_however_it_was_saved(project, host, name, text):
    installed = {}
    for form, save in SAVED_AS.items():
        project.write({name: save(text)})
        installed[form] = assert_round_trip(project, host)[name]

    plain = installed["utf-8"].decode()
    assert "sidegraph" in plain
    assert installed["utf-16"].decode("utf-16") == installed["latin-1"].decode("latin-1") == plain
    if "\n" in text:
        assert installed["windows"] == SAVED_AS["windows"](plain)
    if not name.endswith(".md"):
        loads = tomllib.loads if name.endswith(".toml") else json_text.loads
        assert holds(loads(plain), loads(text))


def test_comments_stay_where_they_were_and_new_lines_follow_the_indentation(project):
    project.write({".vscode/mcp.json": COMMENTED.encode()})

    project.run("install", "vscode")

    text = project.text(".vscode/mcp.json")
    assert text.startswith(
        COMMENTED[: COMMENTED.index("\t},")] + '\t\t"sidegraph": {\n\t\t\t"type": "stdio",'
    )
    assert text.endswith("\t\t},\n" + COMMENTED[COMMENTED.index("\t},") :])


def test_a_teammate_can_uninstall_in_their_own_clone(project, tmp_path):
    project.commit({".mcp.json": "{}", "AGENTS.md": "", ".cursor/hooks.json": '{"version": 1, "hooks": {}}'})
    before = project.tree()
    for host in HOSTS:
        project.run("install", host)
    project.commit()
    clone = project.clone(tmp_path / "clone")

    for host in HOSTS:
        clone.run("uninstall", host)

    assert clone.tree() == before


def test_what_a_person_adds_later_stays(project):
    project.write({"AGENTS.md": "# Rules\n", ".codex/config.toml": 'model = "x"\n'})
    project.run("install", "codex")
    hooks = project.json(".codex/hooks.json")
    hooks["hooks"]["Stop"][0]["hooks"].append(THEIRS)
    hooks["hooks"]["PreToolUse"].insert(0, {"hooks": [THEIRS]})
    project.write_json(".codex/hooks.json", hooks)
    approval = '\n[mcp_servers.sidegraph.tools.ratify]\napproval_mode = "prompt"\n'
    other = '\n# Our database\n[mcp_servers.db]\ncommand = "db"\n'
    project.write({".codex/config.toml": project.text(".codex/config.toml") + approval + other})
    project.write({"AGENTS.md": project.text("AGENTS.md") + "\nBe brief.\n"})

    project.run("uninstall", "codex")

    left = {"hooks": {"PreToolUse": [{"hooks": [THEIRS]}], "Stop": [{"hooks": [THEIRS]}]}}
    assert project.text(".codex/hooks.json") == json.dumps(left, indent=2) + "\n"
    assert project.text(".codex/config.toml") == 'model = "x"\n' + other
    assert project.text("AGENTS.md") == "# Rules\n\nBe brief.\n"


def test_cursor_keeps_its_version_for_hooks_that_a_person_added_later(project):
    project.run("install", "cursor")
    text = project.text(".cursor/hooks.json").replace('"stop"', '"afterFileEdit": [{"command": "a"}], "stop"')
    project.write({".cursor/hooks.json": text})

    project.run("uninstall", "cursor")

    assert project.json(".cursor/hooks.json") == {
        "version": 1,
        "hooks": {"afterFileEdit": [{"command": "a"}]},
    }


def test_a_comment_beside_our_entry_stays(project):
    entry = '"sidegraph": {"command": "sidegraph", "args": ["mcp"]}'
    project.write({".vscode/mcp.json": f'{{"servers": {{ // memory\n  {entry}}}}}'})

    project.run("uninstall", "vscode")

    assert project.text(".vscode/mcp.json") == '{"servers": { // memory\n}}'


def made_up_json(chance, keys):
    """An object in which these keys may lead anywhere, spaced and commented at random."""

    def gap():
        return "".join(chance.choices(["", " ", "\n", "\n\n  ", "\t", " // a, ]\n", "/* } */"], k=2))

    members = [f'"other"{gap()}:{gap()}"}},//"'] * chance.randrange(2)
    if keys and chance.random() < 0.7:
        inner = made_up_json(chance, keys[1:]) if keys[1:] else f"[{gap()}{chance.choice(['', '{}'])}{gap()}]"
        members.insert(chance.randrange(2), f'"{keys[0]}":{gap()}{inner}')
    body = ",".join(gap() + member + gap() for member in members)
    return "{" + body + chance.choice(["", ","] if members else [""]) + gap() + "}"


def test_any_spacing_comes_back(project):
    chance = random.Random(1)
    for _ in range(60):
        text = made_up_json(chance, ("hooks", "Stop"))
        project.write({".github/hooks/sidegraph.json": text.encode()})

        installed = assert_round_trip(project, "vscode")[".github/hooks/sidegraph.json"]

        assert holds(json_text.loads(installed.decode()), json_text.loads(text))
