"""A database with the tables of release 0.1 is migrated by the next command, and keeps what only it holds."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing

from tests.support.checkout import CHARGE
from tests.support.installed import PROJECT, environment

SAVE = "from memory.models import Decision; Decision.objects.update(consequences='Saved by a script.')"


def test_a_database_of_release_0_1(installed):
    def manage(*arguments):
        subprocess.run([sys.executable, PROJECT / "manage.py", *arguments], env=installed.env, check=True)

    installed.run("init")
    uid = installed.add("Kept", CHARGE)
    installed.edit(uid, context="It was password: " + "hunter2")
    before = installed.json("list")
    manage("shell", "--command", SAVE)
    manage("migrate", "memory", "0001")
    with closing(sqlite3.connect(installed.home / "mirror.sqlite3")) as database:
        database.execute("PRAGMA user_version = 1")

    assert installed.json("list") == before
    # Both show that the files were read again, and that the database was not simply replaced.
    problems = {problem["check"] for problem in installed.json("doctor")["problems"]}
    assert {"secret-in-store", "pending-changes"} <= problems


def outline(file):
    """Each table's columns and constraints, and each index, in no order; and the rows of Django's own."""
    with closing(sqlite3.connect(file)) as database:
        definitions = database.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
        return (
            {name: sorted(re.split(r", | \(", sql.removesuffix(")"))) for name, sql in definitions},
            sorted(database.execute("SELECT app, name FROM django_migrations")),
            sorted(database.execute("SELECT codename FROM auth_permission")),
        )


def test_a_new_database_is_the_one_that_the_migrations_make(empty_database, tmp_path):
    subprocess.run([sys.executable, PROJECT / "manage.py", "migrate"], env=environment(tmp_path), check=True)

    assert outline(empty_database) == outline(tmp_path / "mirror.sqlite3")
