"""The installed hook, as a host runs it. Whatever happens, it prints one JSON object and exits 0."""

import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from memory import system
from memory.store import usage
from sidegraph_site.clients.hooks import api, entry
from tests.support.checkout import CHARGE
from tests.support.host import InstalledSession, Session
from tests.support.installed import SCRIPTS

FILE = "shop/payments.py"


@pytest.fixture
def ready(installed):
    installed.env.pop("CLAUDE_PROJECT_DIR", None)
    installed.run("init", "--no-hooks")
    installed.uid = installed.add("At most ≤ 5", CHARGE)
    installed.commit()
    return installed


def hook(checkout, *arguments, given=b"", **options):
    options = {"cwd": checkout.root, "env": checkout.env} | options
    done = subprocess.run([*checkout.program, *arguments], input=given, capture_output=True, **options)
    assert done.returncode == 0 and b"Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


def test_bad_input_and_bad_flags_are_met_with_silence(ready):
    InstalledSession(ready).start()
    odd_tools = (
        {"tool_name": "Read", "tool_input": {"file_path": "\ud83d\0", "offset": [], "limit": 1e99}},
        {"tool_name": ["Edit"], "tool_input": 5, "cwd": 7, "session_id": {}, "hook_event_name": []},
        {
            "tool_name": "Edit",
            "tool_input": {"edits": [1, None], "file_path": "x" * 100_000},
            "cwd": "/absent",
        },
    )
    inputs = (b"", b"\xff\xfe\x00", b"[]", b"{", b"[" * 100_000, b" " * 20_000_000)

    for given in (*inputs, *(json.dumps(payload).encode() for payload in odd_tools)):
        for event in ("pre-tool-use", "prompt", "stop"):
            assert hook(ready, "hook", event, given=given) == {}
    for arguments in ((), ("dance",), ("stop", "--host"), ("stop", "--host", "emacs"), ("stop", "--fast")):
        assert hook(ready, "hook", *arguments) == {}


def test_with_no_repository_or_no_store_each_hook_is_silent_and_writes_nothing(installed, tmp_path):
    installed.forget_home()
    (plain := tmp_path / "plain").mkdir()
    for folder in (plain, installed.root):
        payload = {"session_id": "1", "prompt": FILE, "tool_name": "Read", "tool_input": {"file_path": FILE}}
        for event in entry.EVENTS:
            assert hook(installed, "hook", event, given=json.dumps(payload).encode(), cwd=folder) == {}
    assert not installed.home.exists() and not (installed.root / ".git/sidegraph").exists()


def test_a_fresh_clone_s_first_hooks_deliver_once_among_them(ready, tmp_path):
    clone = ready.clone(tmp_path / "clone")
    trap = "raise SystemExit('the project was imported')"
    clone.write({"memory/__init__.py": trap})
    clone.env |= {"PYTHONIOENCODING": "ascii", "PYTHONPATH": str(clone.root)}
    clone.home.mkdir()
    shutil.copy(ready.home / "mirror.sqlite3", clone.home)
    session = InstalledSession(clone)

    with ThreadPoolExecutor(4) as pool:
        said = list(pool.map(session.read, [FILE] * 4))

    assert sum("Do: At most ≤ 5." in text for text in said) == 1


def test_a_warm_tool_hook_imports_nothing_slow(ready):
    session = InstalledSession(ready)
    session.start()
    edit = {"file_path": FILE, "old_string": "return receipt", "new_string": "pass"}
    payload = json.dumps(session.common | {"tool_name": "Edit", "tool_input": edit})

    def imported(*arguments, **options):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", *arguments],
            env=ready.env,
            capture_output=True,
            text=True,
            **options,
        )
        return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    said, modules = imported(str(SCRIPTS / "sidegraph"), "hook", "pre-tool-use", input=payload)

    assert ready.uid in said
    slow = {"django", "pathlib", "typing", "dataclasses", "subprocess", "hashlib", "sqlite3", "argparse"}
    assert slow & (modules - imported("-c", "pass")[1]) == set()


def test_a_held_lock_delays_only_what_is_new(ready):
    session = InstalledSession(ready)
    session.start()
    with system.locked(ready.store):
        assert ready.uid in session.read(FILE)
    uid = ready.add("Later", CHARGE)
    ready.edit(uid, consequences="So that the mirror is behind.")

    with system.locked(ready.store):
        assert session.read(FILE) == ""
        assert "systemMessage" not in session.send("session-start")
    assert uid in session.read(FILE)


def test_a_busy_database_is_not_waited_for_or_taken_for_a_broken_store(ready):
    ready.edit(ready.uid, consequences="So that the mirror is behind.")
    read = json.dumps({"tool_name": "Read", "tool_input": {"file_path": FILE}})
    command = [*ready.program, "hook", "pre-tool-use"]

    with closing(sqlite3.connect(ready.home / "mirror.sqlite3")) as database:
        database.execute("BEGIN IMMEDIATE")
        done = subprocess.run(
            command, input=read, cwd=ready.root, env=ready.env, capture_output=True, text=True
        )

    assert json.loads(done.stdout) == {} and "holds the database" in done.stderr
    assert ready.uid in InstalledSession(ready).read(FILE)


def test_past_its_deadline_the_hook_gives_up_and_the_worker_finishes(ready, monkeypatch):
    monkeypatch.setenv("SIDEGRAPH_HOME", str(ready.home))
    monkeypatch.setattr(api, "DEADLINE_SECONDS", 0.001)
    assert Session(ready).read(FILE) == ""

    monkeypatch.setattr(api, "DEADLINE_SECONDS", 100)
    assert ready.uid in Session(ready).read(FILE)


def test_the_peer_s_names_and_its_way_of_finding_the_project(ready, tmp_path):
    ready.env |= {"CLAUDE_PROJECT_DIR": str(ready.root), "SIDEGRAPH_HOST": "codex"}
    read = json.dumps({"tool_name": "Grep", "tool_input": {"path": FILE, "pattern": "x"}})

    ready.program = [str(SCRIPTS / "sidegraph-session-start")]
    assert "get_task_context" in str(hook(ready, cwd=tmp_path))
    ready.program = [str(SCRIPTS / "sidegraph-pre-tool-use")]
    assert ready.uid in str(hook(ready, given=b"\xef\xbb\xbf" + read.encode(), cwd=tmp_path))


def test_usage_holds_ids_and_paths_but_no_prompt_or_code_and_can_be_turned_off(ready):
    session = InstalledSession(ready)
    session.prompt(f"A private thought about {CHARGE}")
    session.edit("shop/cart.py", "self.net", "self.private")
    log = Path(usage.log_file(str(ready.root), str(ready.store)))

    entries = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(entry["route"], entry["records"], entry["bare"]) for entry in entries] == [
        *(("prompt", [ready.uid], []), ("edit", [], ["shop/cart.py"]))
    ]
    assert not any(b"private" in file.read_bytes() for file in log.parent.rglob("*") if file.is_file())
    ready.env |= {"SIDEGRAPH_TELEMETRY": "off"}
    assert InstalledSession(ready).read(FILE) and len(log.read_text().splitlines()) == 2
