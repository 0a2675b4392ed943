"""Restoring a database, through the installed command, on SQLite and on a private PostgreSQL."""

import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext
from pathlib import Path

import pytest

from memory.errors import InvalidInput
from memory.store import marker
from memory.sync import database_snapshots
from tests.support import services
from tests.support.checkout import CHARGE
from tests.support.installed import PROJECT

SECRET = "open-sesame-1234"


def manage(installed, *arguments):
    command = [sys.executable, PROJECT / "manage.py", *arguments]
    return subprocess.run(command, env=installed.env, capture_output=True, text=True)


@pytest.mark.parametrize("server", [nullcontext, services.postgres], ids=["sqlite", "postgresql"])
def test_a_migration_that_loses_data_is_undone(installed, server):
    def accounts_after(statement):
        script = f"{statement}; print(*User.objects.order_by('pk').values_list('username', flat=True))"
        return manage(installed, "shell", "--verbosity=0", "--command", script).stdout.split()

    with server() as url:
        installed.env |= {"SIDEGRAPH_DATABASE_URL": url} if url else {}
        marker.create(installed.store)
        uid = installed.add(f"The word is {SECRET}", CHARGE)
        assert accounts_after("User.objects.create(username='zoë')") == ["zoë"]
        assert "Snapshot database-" in manage(installed, "migrate", "auth", "zero").stderr
        (snapshot,) = installed.json("snapshot")
        assert Path(snapshot["path"]).stat().st_mode & 0o777 == 0o600

        assert "To undo this" in installed.run("snapshot", "restore", snapshot["name"], "--force")

        assert accounts_after("User.objects.create(username='next')") == ["zoë", "next"]
        assert f"still in {snapshot['path']}" in installed.run("redact", uid, "--text", SECRET)

        Path(snapshot["path"]).write_bytes(Path(snapshot["path"]).read_bytes()[:9000])
        assert "not restored" in installed.attempt("snapshot", "restore", snapshot["name"], "--force").stderr
        assert accounts_after("pass") == ["zoë", "next"]


def test_without_a_snapshot_nothing_is_migrated_unless_that_is_switched_off(installed):
    def has_sessions():
        with closing(sqlite3.connect(installed.home / "mirror.sqlite3")) as database:
            return bool(
                database.execute("SELECT 1 FROM sqlite_master WHERE name='django_session'").fetchall()
            )

    (installed.home / "snapshots").write_text("in the way")

    assert "was not migrated" in manage(installed, "migrate", "sessions", "zero").stderr and has_sessions()
    installed.env["SIDEGRAPH_DATABASE_SNAPSHOTS"] = "off"
    assert manage(installed, "migrate", "sessions", "zero").returncode == 0 and not has_sessions()


def test_restoring_the_database_takes_force(shop, settings, tmp_path):
    settings.SIDEGRAPH_HOME = tmp_path
    folder = database_snapshots.location()
    folder.mkdir(parents=True)
    (folder / "database-20260102T030405.000000-by-hand.sqlite3").touch()

    with pytest.raises(InvalidInput, match=r"go back to 2026-01-02 03:04 UTC.*--force"):
        shop.command("snapshot", "restore", "database-2026")
