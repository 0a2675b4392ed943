"""The installed command, as a shell runs it."""

import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory.errors import SidegraphError
from sidegraph_site.clients.launcher import VERBS
from sidegraph_site.settings.database import chosen
from sidegraph_site.team import saved
from tests.support.checkout import CHARGE
from tests.support.installed import PROJECT, SCRIPTS

ADD = ("add", "Title", "--kind", "gotcha", "--context", "Why.", "--choice", "Do.")
ARGUMENTS = {
    "add": ADD[1:],
    "context": ["x"],
    "anchor": ["x", "--add", "x"],
    **dict.fromkeys(("show", "confirm", "retire", "redact", "blame"), ("x",)),
    **dict.fromkeys(("search", "changes", "trace", "flag", "handoff", "audience"), ("x",)),
    "remind": ["x", "never"],
    "export": ["jsonl"],
    # Its list is of the database's snapshots too, and so works anywhere.
    "snapshot": ["take"],
    **dict.fromkeys(("install", "uninstall"), ("claude",)),
}
# A host or git runs these, and each has its own way of not failing them.
RUN_BY_PROGRAMS = ("hook", "prepare-commit-msg", "merge-file")
OF_A_TEAM_SITE = ("team", "remote", "role", "token", "digest")
ONLY_PRINT = ("completion", "migrate", "require")
# The MCP server starts anyway, so that the agent is told. The others fail as the peer's do.
STATUSES = {"mcp": 0, **dict.fromkeys(("stats", "export-adr", "export-okf", "viz"), 2)}


@pytest.fixture
def ready(installed):
    installed.run("init", "--no-hooks")
    return installed


def test_outside_a_repository_or_with_no_store_each_verb_says_what_to_do(installed, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    for verb in VERBS.keys() - {*RUN_BY_PROGRAMS, *OF_A_TEAM_SITE, *ONLY_PRINT}:
        arguments = (verb, *ARGUMENTS.get(verb, ()))
        lost = installed.attempt(*arguments, cwd=outside)
        assert "not inside a git repository" in lost.stderr and "--repo" in lost.stderr
        assert (verb, lost.returncode, lost.stdout) == (verb, STATUSES.get(verb, 1), "")
    for verb in ("add", "context", "list", "serve", "mcp"):
        assert "Run `sidegraph init`" in installed.attempt(verb, *ARGUMENTS.get(verb, ())).stderr
    assert installed.status() == [] and not list(outside.iterdir())


def test_a_folder_of_other_files_is_not_taken_for_a_store(installed):
    for verb in (ADD, ["init"]):
        assert "holds other files" in installed.attempt(*verb, "--db", "shop").stderr
    assert installed.status() == []


def test_an_empty_store_folder_marks_a_project_outside_git_or_inside_a_larger_repository(installed, tmp_path):
    for project in (tmp_path / "plain", installed.root / "shop"):
        (project / ".sidegraph").mkdir(parents=True)
        installed.run("init", cwd=project)
        assert (project / ".sidegraph/format").exists()


def test_a_mistyped_verb_or_flag_exits_2_with_a_hint(installed):
    verb, flag = installed.attempt("ratfy"), installed.attempt(*ADD, "--kind", "hunch")

    assert (verb.returncode, flag.returncode) == (2, 2)
    assert "Did you mean `ratify`" in verb.stderr and "gotcha" in flag.stderr


def test_it_works_from_a_subfolder_through_manage_py_and_by_the_peer_s_names(ready, tmp_path):
    added = ready.run(*ADD, "--anchor", "payments.py::charge", "--propose", cwd=ready.root / "shop")
    assert f"Anchored to {CHARGE}" in added
    uid = added.split()[0]

    ready.program = [sys.executable, str(PROJECT / "manage.py")]
    assert json.loads(ready.run("sync", "--json", "--repo", str(ready.root), cwd=tmp_path))["records"] == 1
    ready.program = [str(SCRIPTS / "sidegraph-ratify")]
    assert uid in ready.run("--db", ".sidegraph")


def test_only_a_verdict_at_a_terminal_is_a_review(ready):
    scripted, typed = (ready.add(title, CHARGE, "--propose") for title in ("Scripted", "Typed"))

    assert "does not count as a person's review" in ready.attempt("ratify", "--accept", scripted).stderr
    ours, terminal = pty.openpty()
    command = [*ready.program, "ratify", "--accept", typed]
    subprocess.run(command, cwd=ready.root, env=ready.env, stdin=terminal, stdout=terminal, check=True)
    os.close(terminal), os.close(ours)

    assert [(each["status"], each["trust"]) for each in ready.json("list")] == [
        *(("accepted", "unreviewed"), ("accepted", "reviewed"))
    ]
    assert ready.attempt("ratify", "--accept", "absent").returncode == 1


def test_a_project_s_own_packages_and_settings_do_not_reach_it(installed):
    trap = "raise SystemExit('the project was imported')"
    installed.write({"memory/__init__.py": trap, "integrity.py": trap, "their_settings.py": trap})
    installed.env |= {
        "PYTHONPATH": str(installed.root),
        "DJANGO_SETTINGS_MODULE": "their_settings",
        "DATABASE_URL": "nonsense://",
        "CELERY_BROKER_URL": "nonsense://",
        "CELERY_CONFIG_MODULE": "their_settings",
    }

    installed.run("init")

    assert installed.add("Works", CHARGE) in installed.run("context", CHARGE)


def test_an_ascii_console_works_and_files_stay_utf_8(ready):
    ready.env |= {"PYTHONIOENCODING": "ascii"}

    uid = ready.add("At most ≤ 5", CHARGE)

    assert "At most \\u2264 5" in ready.run("context", CHARGE)
    assert ready.json("show", uid)["title"] == ready.stored(uid)["title"] == "At most ≤ 5"


@pytest.mark.parametrize("harm", ["deleted", "overwritten", "cut short", "scribbled on"])
def test_a_lost_or_corrupt_database_is_rebuilt(ready, harm):
    ready.add("Kept", CHARGE)
    before = ready.json("list"), ready.run("context", CHARGE)
    database = ready.home / "mirror.sqlite3"
    content = database.read_bytes()
    database.unlink()
    harmed = {
        "overwritten": b"not a database" * 999,
        "cut short": content[: len(content) // 2],
        "scribbled on": content[:65536] + b"\xa5" * (len(content) - 65536),
    }
    if harm in harmed:
        database.write_bytes(harmed[harm])

    with ready.stays_untouched():
        assert (ready.json("list"), ready.run("context", CHARGE)) == before


def test_a_read_only_checkout_is_read_and_a_write_waits_until_it_can_be_done(ready):
    uid = ready.add("Kept", CHARGE)
    (ready.home / "mirror.sqlite3").unlink()
    ready.without_root_rights()
    subprocess.run(["chmod", "-R", "a-w", ready.root], check=True)
    try:
        assert uid in ready.run("context", CHARGE)
        for _ in range(2):
            refused = ready.attempt(*ADD, "--anchor", CHARGE)
            assert refused.returncode == 1 and "waits as pending change" in refused.stderr
        assert [change["outcome"] for change in ready.json("sync")["out"]] == ["waiting"]
    finally:
        subprocess.run(["chmod", "-R", "u+w", ready.root], check=True)

    assert [change["outcome"] for change in ready.json("sync")["out"]] == ["written"]
    assert "Title: Do." in ready.run("context", CHARGE)


def test_first_starts_that_write_at_once_lose_nothing(ready):
    (ready.home / "mirror.sqlite3").unlink()

    with ThreadPoolExecutor(6) as pool:
        uids = list(pool.map(lambda number: ready.add(f"Point {number % 5}", CHARGE), range(6)))

    assert uids[0] == uids[5]
    assert {record["id"] for record in ready.json("list")} == set(uids)
    assert len(set(uids)) == 5 and len(list(ready.store.glob("entities/*"))) == 1


@pytest.mark.parametrize(
    ("name", "value"), [("SIDEGRAPH_DATABASE_URL", "mysql://x"), ("SIDEGRAPH_HOME", "/dev/null/home")]
)
def test_a_bad_setting_is_named(installed, name, value):
    installed.env[name] = value

    refused = installed.attempt("init")

    assert refused.returncode == 1 and name in refused.stderr


def test_nothing_makes_the_commit_message_hook_abort_a_commit(installed):
    installed.env["SIDEGRAPH_HOME"] = "/dev/null/home"

    assert "SIDEGRAPH_HOME" in installed.attempt("prepare-commit-msg", "message").stderr
    for arguments in (["message"], ["--no-such-flag"], []):
        assert installed.attempt("prepare-commit-msg", *arguments).returncode == 0


def test_init_says_at_once_if_git_would_ignore_the_records(installed):
    assert "store-ignored" not in installed.attempt("init").stderr
    installed.write({".gitignore": "[0-9]*\n"})

    assert "store-ignored" in installed.attempt("init").stderr


def test_snapshot_is_of_a_team_site_s_database_once_its_settings_are_sourced(installed, tmp_path):
    shutil.copytree(installed.home, site := tmp_path / "team")
    replaced = {"SIDEGRAPH_HOME": (str(site), str(installed.home))}
    installed.env |= {"SIDEGRAPH_HOME": str(site), saved.CHOSEN: json.dumps(replaced)}

    assert installed.json("snapshot", "take", "--database")["path"].startswith(str(site))


@pytest.mark.parametrize("anchor", ["payments.py::Gateway.charge", "gone.py::charge", "nothing", "total"])
def test_add_gives_the_command_that_corrects_a_mistaken_anchor(shop, anchor):
    said = shop.command(*ADD, "--anchor", anchor)

    correction = re.search(r"To correct the anchor: `sidegraph (.*)`", said)[1]
    shop.command(*shlex.split(correction.replace("PATH::Name", CHARGE)))

    assert shop.places(said.split()[0]) == [f"live {CHARGE}"]


def test_postgresql_without_its_driver_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setenv("SIDEGRAPH_DATABASE_URL", "postgresql:///memory")
    for driver in ("psycopg", "psycopg2"):
        monkeypatch.setitem(sys.modules, driver, None)

    with pytest.raises(SidegraphError, match="the `postgres` extra"):
        chosen(tmp_path)
