"""A repository used from outside, through the installed `sidegraph` command."""

import json
import os
import shutil
import subprocess
import sysconfig
from contextlib import contextmanager
from pathlib import Path

from tests.support.store import WithStore

SCRIPTS = Path(sysconfig.get_path("scripts"))
PROJECT = Path(__file__).parents[2]
PATIENCE = 120


def environment(home):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SIDEGRAPH_")}
    # An installed wheel has its bytecode, so a checkout gets to keep its own too.
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    return inherited | {"SIDEGRAPH_HOME": str(home), "SIDEGRAPH_MODEL": "off"}


class Installed(WithStore):
    def __init__(self, root):
        super().__init__(root)
        self.home = self.root.with_name(f"{self.root.name}-home")
        self.program = [str(SCRIPTS / "sidegraph")]
        self.env = environment(self.home)

    def forget_home(self):
        """As on a machine where Sidegraph has never run."""
        shutil.rmtree(self.home)

    def attempt(self, *arguments, **options):
        options = {"cwd": self.root, "env": self.env, "stdin": subprocess.DEVNULL} | options
        done = subprocess.run(
            [*self.program, *arguments], capture_output=True, encoding="utf-8", timeout=PATIENCE, **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def run(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def add(self, title, anchor, *options):
        text = ("--kind", "gotcha", "--context", f"Why: {title}.", "--choice", f"Do: {title}.")
        return self.json("add", title, *text, "--anchor", anchor, *options)["id"]

    @contextmanager
    def started(self, *arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(
            [*self.program, *arguments], cwd=self.root, env=self.env, encoding="utf-8", **pipes | options
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def serving(self):
        """Yields the sign-in link."""
        with self.started("serve", "--port", "0", "--no-browser") as server:
            yield server.stdout.readline().strip()

    def without_root_rights(self):
        """Root can write what is read-only, unless it gives up that right."""
        if os.geteuid() == 0:
            self.program = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *self.program]
