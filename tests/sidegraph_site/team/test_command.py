"""`sidegraph team` runs every part on this machine, and Ctrl-C stops them all."""

import json
import re
import signal
import sqlite3
import subprocess
import urllib.request
from contextlib import closing, suppress
from pathlib import Path

from sidegraph_site.team.processes import free_port
from tests.support import services


def started_for(installed):
    """The processes that inherited this test's home, wherever they went."""
    found = []
    for file in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if file.readlink().is_relative_to(installed.home):
                found.append((file.parent / "cmdline").read_text())
    return found


def announcement(process):
    lines = ""
    while "manage.py" not in lines:
        line = process.stdout.readline()
        assert line, "it ended"
        lines += line
    return lines


def status_of(url):
    try:
        with urllib.request.urlopen(url) as answer:
            return answer.status
    except urllib.error.HTTPError as refusal:
        return refusal.code


def in_shell(installed, script):
    return subprocess.check_output(["sh", "-ec", script], cwd=installed.root, env=installed.env, text=True)


def slugs_on_laptop(installed):
    with closing(sqlite3.connect(installed.home / "mirror.sqlite3")) as database:
        return " ".join(slug for [slug] in database.execute("SELECT slug FROM memory_repository"))


def test_it_runs_all_parts_stops_them_and_keeps_the_data(installed, tmp_path):
    (
        services.postgres_server(tmp_path),
        services.redis_server(tmp_path),
    )  # Each skips or fails if it is absent.
    site = f"http://127.0.0.1:{(port := free_port())}"

    with installed.started("team", "--port", str(port)) as team:
        said = announcement(team)
        assert re.search(r"Sign in as admin with the password \S{20} ", said) and f"{site}/" in said
        services.wait_until(lambda: status_of(f"{site}/healthz") == 200, "the worker")
        assert status_of(f"{site}/static/admin/css/base.css") == 200
        running = " ".join(started_for(installed))
        assert all(part in running for part in ("postgres", "redis-server", "gunicorn", "worker", "beat"))
        assert "already" in installed.attempt("team").stderr
        made = installed.attempt("token", "create", "admin", "--name", "from-elsewhere")
        assert (made.returncode, "No team site" in made.stderr) == (0, False)
        sourced = f". {said.rpartition(': . ')[2]} {installed.program[0]}"
        assert "from-elsewhere" in in_shell(installed, f"{sourced} token list")
        snapshot = json.loads(in_shell(installed, f"{sourced} snapshot take --database --json"))["name"]
        installed.run("token", "create", "admin", "--name", "too-late")
        # A person's own checkout stays out of the site's database.
        in_shell(installed, f"{sourced} init </dev/null")
        assert "shop" in slugs_on_laptop(installed)

        team.send_signal(signal.SIGINT)
        assert team.wait() == 0
        assert started_for(installed) == []

    assert "No team site" in installed.attempt("token", "list").stderr
    with installed.started("team", "--services-only") as team:
        announcement(team)
        assert "gunicorn" not in " ".join(started_for(installed))
        in_shell(installed, f"{sourced} snapshot restore {snapshot} --force")
        tokens = installed.run("token", "list")
        assert "from-elsewhere" in tokens and "too-late" not in tokens
        team.send_signal(signal.SIGINT)
        assert team.wait() == 0
    with installed.started("team", "--port", "0") as team:
        assert "password" not in announcement(team)
    # That was a kill, which no handler sees.
    services.wait_until(lambda: started_for(installed) == [], "the servers to end")


def test_a_missing_program_is_named_with_the_way_to_get_it(installed):
    installed.env |= {"PATH": "/nonexistent", "SIDEGRAPH_DATABASE_URL": "postgresql://127.0.0.1:1/none"}

    refused = installed.attempt("team", "--port", "0")

    assert refused.returncode == 1
    assert "apt install redis-server" in refused.stderr and "SIDEGRAPH_BROKER_URL" in refused.stderr
