import json
import shlex
import shutil
import subprocess

import pytest

from integrity.checks import Inspection, Outcome, Surface, run_checks
from integrity.checks.host_hooks_broken import host_hooks_broken
from integrity.hosts.catalog import HOSTS

CLAUDES = ".claude/settings.json"
PLUGIN = ".opencode/plugins/sidegraph.js"


def problem(shop):
    return host_hooks_broken(Inspection(shop.repository, Surface.SESSION))


def carry_out(shop, fix):
    for step in fix.split(" && "):
        program, *arguments = shlex.split(step)
        if program == "sidegraph":
            shop.command(*arguments)
        else:
            subprocess.run(step, shell=True, check=True)


def changed(name, change):
    def damage(shop):
        settings = json.loads((shop.root / name).read_text())
        change(settings)
        shop.write({name: json.dumps(settings)})

    return damage


def written(name, text):
    return lambda shop: shop.write({name: text})


def replaced(name, old, new):
    return lambda shop: shop.write({name: (shop.root / name).read_text().replace(old, new, 1)})


def added_to_stop(command):
    return changed(CLAUDES, lambda each: each["hooks"]["Stop"].append({"hooks": [{"command": command}]}))


def test_it_is_quiet_where_no_host_is_connected(shop, monkeypatch):
    server = '{"mcpServers": {"sidegraph": {"command": "sidegraph", "args": ["mcp"]}}}'
    shop.write({".mcp.json": server, CLAUDES: "{ broken", ".codex/hooks.json": '{"x": "sidegraph-stop"}'})
    repository = shop.repository
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")

        assert host_hooks_broken(Inspection(repository, Surface.SESSION)) is None


def test_it_is_quiet_after_install_and_after_uninstall(shop):
    for verb in ("install", "uninstall"):
        for host in HOSTS:
            shop.command(verb, host)
            assert problem(shop) is None


@pytest.mark.parametrize(
    ("host", "damage", "said"),
    [
        ("claude", written(CLAUDES, "{ broken"), f"{CLAUDES} cannot be used"),
        ("claude", written(CLAUDES, '{"hooks": {"Stop": 1}}'), "`hooks.Stop` is not a list"),
        ("claude", written(".mcp.json", "]"), ".mcp.json cannot be used"),
        ("gemini", written(".gemini/settings.json", "{"), ".gemini/settings.json cannot be used"),
        ("claude", written(CLAUDES, None), "missing in"),
        ("cursor", changed(".cursor/hooks.json", lambda each: each["hooks"].pop("stop")), "hooks.json: stop"),
        (
            "codex",
            replaced(".codex/hooks.json", " || exit 0", ""),
            "outdated in .codex/hooks.json: SessionStart",
        ),
        ("claude", replaced(CLAUDES, "Read|Edit", "Edit"), f"outdated in {CLAUDES}: PreToolUse"),
        ("claude", added_to_stop("sidegraph hook stop --host claude 2>/dev/null || exit 0"), "doubled in"),
        ("claude", added_to_stop("uvx --from sidegraph sidegraph-stop"), "doubled in"),
        (
            "claude",
            changed(CLAUDES, lambda each: each.update(enabledPlugins={"sidegraph@x": True})),
            "plugin",
        ),
        (
            "claude",
            written(".claude/settings.local.json", '{"disableAllHooks": true}'),
            "turns the hooks off",
        ),
        ("codex", replaced(".codex/config.toml", "[", "[features]\nhooks = false\n["), "`features.hooks`"),
        ("vscode", written(".vscode/settings.json", '{"chat.useHooks": false,}'), "`chat.useHooks`"),
        ("antigravity", replaced(".agents/hooks.json", '"Stop"', '"enabled": false, "Stop"'), "hooks off"),
        (
            "gemini",
            replaced(".gemini/settings.json", "{", '{"hooksConfig": {"disabled": ["sidegraph hook stop"]},'),
            "`hooksConfig.disabled`",
        ),
        ("opencode", written(PLUGIN, None), f"missing: {PLUGIN}"),
        ("opencode", replaced(PLUGIN, "20000", "2"), f"outdated: {PLUGIN}"),
    ],
)
def test_it_names_the_fault_and_its_fix_clears_it(shop, host, damage, said):
    shop.command("install", host)
    damage(shop)

    found = problem(shop)

    assert said in found.message and HOSTS[host].title in found.message
    carry_out(shop, found.fix)
    assert problem(shop) is None


def test_the_fix_keeps_a_broken_file_and_an_earlier_one(shop):
    shop.command("install", "claude")
    shop.write({CLAUDES: "{ second", f"{CLAUDES}.broken": "{ first"})

    carry_out(shop, problem(shop).fix)

    assert {file.read_text() for file in shop.root.glob(f"{CLAUDES}.broken*")} == {"{ first", "{ second"}


def test_a_command_that_is_not_on_the_path_is_put_there(shop, home, monkeypatch):
    shop.command("install", "codex")
    home.root.mkdir()
    (home.root / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(home.root))

    found = problem(shop)

    assert "not on the PATH" in found.message
    pasted = subprocess.check_output(f'{found.fix}; printf %s "$PATH"', shell=True, text=True)
    monkeypatch.setenv("PATH", pasted)
    assert problem(shop) is None


def test_a_persons_own_switch_is_named_unless_the_project_overrides_it(shop, home):
    shop.command("install", "claude")
    home.write({CLAUDES: '{"disableAllHooks": true}'})

    assert f"~/{CLAUDES} turns the hooks off" in problem(shop).message and problem(shop).fix == ""
    shop.write({".claude/settings.local.json": '{"disableAllHooks": false}'})
    assert problem(shop) is None


@pytest.mark.parametrize(
    ("host", "variable", "file", "text"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json", '{"disableAllHooks": true}'),
        ("codex", "CODEX_HOME", "config.toml", "[features]\nhooks = false\n"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
    ],
)
def test_a_persons_settings_are_read_where_the_host_reads_them(
    shop, home, monkeypatch, host, variable, file, text
):
    shop.command("install", host)
    monkeypatch.setenv(variable, str(home.root / "moved"))
    home.write({f".{host}/{file.rpartition('/')[2]}": text})
    assert problem(shop) is None

    home.write({f"moved/{file}": text})
    assert f"${variable}/{file} turns the hooks off" in problem(shop).message and problem(shop).fix == ""


def test_a_mark_that_the_host_cannot_read_is_named(shop):
    shop.command("install", "codex")
    replaced(".codex/hooks.json", "{", "\ufeff{")(shop)

    assert "until you remove its byte order mark" in problem(shop).message


def test_it_is_in_the_registry(shop):
    shop.command("install", "opencode")
    shop.write({PLUGIN: None})

    outcomes = {result.check: result.outcome for result in run_checks(shop.repository)}

    assert outcomes["host-hooks-broken"] is Outcome.FOUND


def test_it_does_not_run_when_a_hosts_folder_may_not_be_read(installed):
    installed.run("init", "--no-hooks")
    installed.run("install", "claude")
    (installed.root / ".claude").chmod(0)
    installed.without_root_rights()

    report = json.loads(installed.attempt("doctor", "--json").stdout)

    (installed.root / ".claude").chmod(0o755)
    assert "host-hooks-broken" in json.dumps(report["skipped"])
