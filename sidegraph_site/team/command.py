"""`sidegraph team`. It runs without Django, because it makes the settings that Django needs."""

import hashlib
import os
import shlex
import signal
import subprocess
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from memory import system
from memory.errors import LockHeld, SidegraphError, installing_extra
from sidegraph_site import home, ports
from sidegraph_site.team import saved, servers
from sidegraph_site.team.processes import HOST, Server, free_port
from sidegraph_site.team.services import Postgres, Redis

HELP = (
    "Run a team site on this machine: the web server, a worker and beat, with a private PostgreSQL and "
    "Redis unless their URLs are set. Ctrl-C stops them all."
)
EXAMPLE = "sidegraph team --port 9000"
USUAL_PORT = 8744


def add_arguments(parser: ArgumentParser) -> None:
    ports.add_argument(parser, USUAL_PORT)
    about = "start only the private PostgreSQL and Redis, and migrate nothing: to restore the database"
    parser.add_argument("--services-only", action="store_true", help=about)


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        prog="sidegraph team",
        description=HELP,
        epilog=f"example:\n  {EXAMPLE}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    add_arguments(parser)
    run(**vars(parser.parse_args(arguments)))
    return 0


def run(port: int | None, *, services_only: bool = False) -> None:
    if lacking := [name for name in ("gunicorn", "psycopg") if not find_spec(name)]:
        raise SidegraphError(f"A team site needs {' and '.join(lacking)}.", fix=installing_extra("team"))
    home.prepare()
    folder = saved.folder()
    (folder / saved.LOCK).mkdir(mode=0o700, parents=True, exist_ok=True)
    _on_stop_signals(signal.default_int_handler)
    with ExitStack() as running:
        try:
            running.enter_context(system.locked(folder / saved.LOCK, patience=0))
        except LockHeld:
            raise SidegraphError(
                f"A team site is running from {folder} already.", fix="Stop it first."
            ) from None
        try:
            started = _start(running, folder, _port(port), services_only=services_only)
            while True:
                time.sleep(0.5)
                for server in started:
                    server.check()
        except KeyboardInterrupt:
            print("Stopping.", flush=True)
        finally:
            # A second Ctrl-C, or make passing on the first, must not leave some of them running.
            _on_stop_signals(signal.SIG_IGN)


def _on_stop_signals(handler: "signal._HANDLER") -> None:
    for name in system.STOP_SIGNALS:
        signal.signal(signal.Signals[name], handler)


def _port(wanted: int | None) -> int:
    ports.check(wanted)
    port = free_port(USUAL_PORT if wanted is None else wanted)
    if wanted and port != wanted:
        raise SidegraphError(f"Port {wanted} cannot be used.", fix="Choose another --port.")
    return port


def _start(running: ExitStack, folder: Path, port: int, *, services_only: bool) -> list[Server]:
    given = {name: value for name, value in os.environ.items() if name.startswith("SIDEGRAPH_") and value}
    key = home.secret_key(folder)
    settings = {"SIDEGRAPH_SITE_URL": f"http://{HOST}:{port}", "SIDEGRAPH_SECRET_KEY": key} | given
    settings["SIDEGRAPH_HOME"] = str(folder)
    password = hashlib.sha256(f"services {key}".encode()).hexdigest()
    kinds = {"SIDEGRAPH_DATABASE_URL": (Postgres, "postgres"), "SIDEGRAPH_BROKER_URL": (Redis, "redis")}
    private = {name: kind(folder / own, password) for name, (kind, own) in kinds.items() if name not in given}
    settings |= {name: running.enter_context(service).url for name, service in private.items()}
    file = saved.save(settings, given)
    sourcing = f"Before a manage.py command for this site, run: . {shlex.quote(str(file))}"
    if services_only:
        print(f"Only the site's services run. Ctrl-C stops them.\n{sourcing}", flush=True)
        return [*private.values()]

    environment = dict(os.environ) | settings
    prepared = subprocess.run([*servers.PYTHON, "-m", "sidegraph_site.team.first_start"], env=environment)
    if prepared.returncode:
        raise SidegraphError("The site was not started.")
    own = [servers.worker(environment), servers.beat(environment), servers.web(environment, port)]
    for server in own:
        running.enter_context(server)
    print(f"The site is at {settings['SIDEGRAPH_SITE_URL']}/. Ctrl-C stops it.")
    print("In another terminal, add a repository: sidegraph remote add URL")
    print(sourcing, flush=True)
    return [*private.values(), *own]
