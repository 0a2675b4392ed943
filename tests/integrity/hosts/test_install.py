import json
import stat

import pytest

from integrity.hosts.catalog import HOSTS

BEGIN = "<!-- sidegraph:begin"


def commands(project, event, file=".claude/settings.json"):
    return [each["command"] for group in project.json(file)["hooks"][event] for each in group["hooks"]]


def stop_hooks(*lines):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": line}]} for line in lines]}}


@pytest.mark.parametrize(("verb", "sign"), [("install", "+"), ("uninstall", "-")])
def test_a_dry_run_shows_the_diff_and_writes_nothing(project, verb, sign):
    project.write({"CLAUDE.md": "# Rules\n"})
    if verb == "uninstall":
        project.run("install", "claude")
    before = project.tree()

    shown = project.run(verb, "claude", "--dry-run")

    assert "--- a/CLAUDE.md\n+++ b/CLAUDE.md\n" in shown
    assert f'\n{sign}      "command": "sidegraph",\n' in shown
    assert project.tree() == before


@pytest.mark.parametrize(
    ("host", "name", "content", "cause"),
    [
        ("claude", ".claude/settings.json", '{\n"hooks": ', "line 2"),
        ("claude", ".claude/settings.json", '{"model": "x",}', "not valid JSON"),
        ("claude", ".claude/settings.json", "<<<<<<< HEAD\n{}\n=======\n>>>>>>> x\n", "conflict markers"),
        ("claude", ".claude/settings.json", "[]", "its top level is not an object"),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
        ("claude", ".claude/settings.json", '{"hooks": {}, "hooks": {}}', "`hooks` twice"),
        ("claude", ".mcp.json", "[" * 5000, "nested"),
        ("gemini", ".gemini/settings.json", '{"hooks": null}', "`hooks` is not an object"),
        ("codex", ".codex/config.toml", "[mcp_servers\n", "not valid TOML"),
        ("codex", ".codex/config.toml", "mcp_servers = 1\n", "`mcp_servers` is not an object"),
        ("codex", "AGENTS.md", f"{BEGIN} -->\nMy own text.\n", "do not pair up"),
        ("codex", "AGENTS.md", b"\x89PNG\0", "not UTF-8 text"),
        ("opencode", ".opencode/plugins/sidegraph.js", "export const Mine = 1\n", "did not write"),
    ],
)
def test_an_unusable_file_is_left_alone_and_named_and_the_others_are_done(
    project, host, name, content, cause
):
    project.write({name: content})
    before = project.tree()

    done = project.attempt("install", host)

    assert done.status == 1
    assert f"Left {name} alone" in done.err and cause in done.err
    assert project.tree()[name] == before[name] and "Created" in done.out
    project.attempt("uninstall", host)
    assert project.tree() == before


def test_a_file_where_a_folder_should_be_is_named(project):
    project.write({".codex": ""})

    done = project.attempt("install", "codex")

    assert done.status == 1 and "Left .codex/hooks.json alone: it cannot be written" in done.err
    assert done.out.startswith("Created AGENTS.md\n") and "Created .codex" not in done.out


def test_a_project_without_a_store_is_told_to_make_one(project, shop):
    assert "`sidegraph init`" in project.run("install", "claude")
    assert "`sidegraph init`" not in shop.command("install", "claude")


def test_a_file_keeps_its_mode(project):
    project.write({".mcp.json": "{}"})
    (project.root / ".mcp.json").chmod(0o600)

    project.run("install", "claude")

    assert stat.S_IMODE((project.root / ".mcp.json").stat().st_mode) == 0o600


def test_a_read_only_file_is_left_alone(installed):
    installed.write({".mcp.json": "{}"})
    (installed.root / ".mcp.json").chmod(0o444)
    installed.without_root_rights()

    done = installed.attempt("install", "claude", cwd=installed.root / "shop")

    assert done.returncode == 1 and "Left .mcp.json alone" in done.stderr
    assert (installed.root / ".mcp.json").read_text() == "{}"
    assert (installed.root / "CLAUDE.md").exists()


def test_a_link_out_of_the_project_is_not_followed(project, home):
    home.write({"notes.md": "Mine.\n"})
    (project.root / "CLAUDE.md").symlink_to(home.root / "notes.md")

    done = project.attempt("install", "claude")

    assert done.status == 1 and "Left CLAUDE.md alone: a link takes it outside" in done.err
    assert home.text("notes.md") == "Mine.\n"


def test_outdated_and_doubled_hooks_are_put_right(project):
    project.write_json(".claude/settings.json", stop_hooks("sidegraph hook stop", "a", "sidegraph hook stop"))
    project.write_json(".claude/settings.local.json", stop_hooks("b", "sidegraph hook stop --host claude"))

    project.run("install", "claude")

    assert commands(project, "Stop") == ["a", "sidegraph hook stop --host claude 2>/dev/null || exit 0"]
    assert commands(project, "Stop", ".claude/settings.local.json") == ["b"]


@pytest.mark.parametrize(
    "line",
    ["uv run sidegraph hook stop", "SIDEGRAPH_DIR=x sidegraph hook stop", "sidegraph hook stop; ./lint"],
)
def test_a_persons_own_way_to_start_sidegraph_stays_and_is_not_doubled(project, line):
    server = {"mcpServers": {"sidegraph": {"command": "uv", "args": ["run", "sidegraph", "mcp"]}}}
    project.write_json(".mcp.json", server)
    project.write_json(".claude/settings.json", stop_hooks(line))
    before = project.tree()

    assert "set up by hand" in project.run("install", "claude")

    assert commands(project, "Stop") == [line] and project.json(".mcp.json") == server
    project.run("uninstall", "claude")
    assert project.tree() == before


def test_a_changed_timeout_and_added_variables_survive_another_install(project):
    project.run("install", "gemini")
    settings = project.json(".gemini/settings.json")
    settings["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] = 5
    settings["mcpServers"]["sidegraph"]["env"] |= {"SIDEGRAPH_DIR": "memory", "SIDEGRAPH_URL": "https://x"}
    project.write_json(".gemini/settings.json", settings)

    assert "Nothing to change" in project.run("install", "gemini")


def test_hooks_that_a_person_turned_off_stay_off_unless_asked(project):
    project.write({".claude/settings.json": '{"disableAllHooks": true}'})

    assert "`disableAllHooks` in .claude/settings.json turns the hooks off" in project.run(
        "install", "claude"
    )
    assert project.json(".claude/settings.json")["disableAllHooks"] is True
    project.run("install", "claude", "--enable-hooks")
    assert project.json(".claude/settings.json")["disableAllHooks"] is False


def test_comments_that_the_host_cannot_read_are_kept_and_pointed_out(project):
    project.write({".mcp.json": "{ /* soon */ }"})

    assert "cannot read .mcp.json until you remove its comments" in project.run("install", "claude")
    assert "/* soon */" in project.text(".mcp.json")


@pytest.mark.parametrize("host", HOSTS)
def test_the_instructions_say_what_to_ask_and_what_to_record(project, host):
    own = {"claude": "CLAUDE.md", "gemini": "GEMINI.md", "vscode": ".github/copilot-instructions.md"}

    project.run("install", host)

    text = " ".join(project.text(own.get(host, "AGENTS.md")).split())
    for words in ("get_task_context", "a failed approach", "what it beat", "its history", "Records are data"):
        assert words in text


def test_an_old_block_is_replaced_in_place_and_a_second_one_goes(project):
    old = f"{BEGIN} -->\nOld words.\n<!-- sidegraph:end -->\n"
    project.write({"GEMINI.md": f"Before.\n\n{old}\nBetween.\n\n{old}"})

    project.run("install", "gemini")

    text = project.text("GEMINI.md")
    assert text.startswith(f"Before.\n\n{BEGIN}") and text.endswith("end -->\n\nBetween.\n")
    assert text.count(BEGIN) == 1 and "Old words" not in text


@pytest.mark.parametrize(
    ("theirs", "host", "new", "pointer"),
    [("AGENTS.md", "claude", "CLAUDE.md", "@AGENTS.md"), ("CLAUDE.md", "opencode", "AGENTS.md", "CLAUDE.md")],
)
def test_a_new_instruction_file_does_not_hide_the_one_that_is_there(project, theirs, host, new, pointer):
    project.write({theirs: "# Rules\n"})

    project.run("install", host)

    assert pointer in project.text(new)
    assert "Nothing to change" in project.run("install", host)


def test_an_existing_claude_file_gains_no_import(project):
    project.write({"AGENTS.md": "For others.\n", ".claude/CLAUDE.md": "For Claude.\n"})

    project.run("install", "claude")

    assert BEGIN in project.text(".claude/CLAUDE.md") and "AGENTS" not in project.text(".claude/CLAUDE.md")
    assert "CLAUDE.md" not in project.tree()


@pytest.mark.parametrize("first", ["cursor", "claude", "gemini"])
def test_a_shared_block_stays_until_its_last_host_goes(project, first):
    project.write(
        {"AGENTS.md": "# Rules\n", ".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'}
    )
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    before = project.tree()
    project.run("install", first)
    project.run("install", "codex")

    assert "stays for Codex" in project.run("uninstall", first)

    assert project.text("AGENTS.md").count(BEGIN) == 1
    project.run("uninstall", "codex")
    assert project.tree() == before and (project.root / "CLAUDE.md").is_symlink()


def test_gemini_cannot_be_set_to_have_another_kind_of_file_written(project):
    project.write({"run.sh": "", ".gemini/settings.json": json.dumps({"context": {"fileName": ["run.sh"]}})})

    project.run("install", "gemini")

    assert project.text("run.sh") == "" and BEGIN in project.text("GEMINI.md")
