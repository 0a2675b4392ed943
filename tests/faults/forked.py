"""A repository used by real processes, each forked from one that has loaded Django."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from typing import NamedTuple

from tests.support.checkout import CHARGE, SHOP
from tests.support.installed import PROJECT, Installed


class Done(NamedTuple):
    returncode: int
    stdout: str
    stderr: str


class Ended(NamedTuple):
    was_killed: bool
    points: list[str]  # The write points that it came to.
    steps: list[Done]


def adding(title, *anchors):
    text = ("--kind", "gotcha", "--context", f"Why: {title}.", "--choice", f"Do: {title}.")
    return "add", title, *text, *(f"--anchor={anchor}" for anchor in anchors or [CHARGE]), "--json"


def outputs(steps):
    assert all(step.returncode == 0 for step in steps), [step for step in steps if step.returncode]
    return [step.stdout for step in steps]


@contextmanager
def fork_server(folder, database):
    place = Installed.create(folder / "warm")
    place.commit({"warm.py": "def warm():\n    return 1\n"})
    place.home.mkdir()
    shutil.copy(database, place.home)
    with subprocess.Popen(
        [sys.executable, "-m", "tests.faults.fork_server"],
        cwd=place.root,
        env=place.env | {"PYTHONPATH": str(PROJECT)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        yield server


class Forked(Installed):
    server = None
    job_options = {}

    @classmethod
    def shop(cls, root, server, database):
        checkout = cls.create(root)
        checkout.server = server
        checkout.home.mkdir(mode=0o700)
        shutil.copy(database, checkout.home)
        checkout.write(SHOP)
        checkout.do(("init",))
        checkout.commit()
        return checkout

    @property
    def database(self):
        return self.home / "mirror.sqlite3"

    def sql(self, *statements):
        """The rows of the last one."""
        with closing(sqlite3.connect(self.database, isolation_level=None)) as database:
            return [database.execute(statement).fetchall() for statement in statements][-1]

    def tear_page(self, name):
        """Lose the second half of a table's or an index's first page, as a failing disk can."""
        ((size,),) = self.sql("PRAGMA wal_checkpoint(TRUNCATE)", "PRAGMA page_size")
        ((page,),) = self.sql(f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
        with self.database.open("r+b") as file:
            file.seek(page * size - size // 2)
            file.write(bytes(size // 2))

    def at_once(self, jobs, **options):
        """A process for each list of steps."""
        common = {"cwd": str(self.root), "env": self.env, **self.job_options, **options}
        print(json.dumps([{"steps": steps, **common} for steps in jobs]), file=self.server.stdin, flush=True)
        results = json.loads(self.server.stdout.readline())
        assert all(result["status"] in (0, -signal.SIGKILL) for result in results)
        return [
            Ended(bool(result["status"]), result["point"], [Done(*step) for step in result["done"]])
            for result in results
        ]

    def do(self, *steps, **options):
        """What each step printed. They run in one process, and must succeed."""
        return outputs(self.at_once([steps], **options)[0].steps)

    def kill(self, step, point, after_seconds=0):
        return self.at_once([[step]], kill_at=point, after_seconds=after_seconds)[0]

    def decide(self, title, *anchors, flags=()):
        return json.loads(self.do((*adding(title, *anchors), *flags))[0])["id"]
