"""Private instances of PostgreSQL and Redis, from this machine's programs: on loopback, with a password."""

import os
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

from memory import system
from memory.errors import SidegraphError
from sidegraph_site.team.processes import HOST, Server, free_port, listens

_USER = "sidegraph"


class ProgramMissing(SidegraphError):
    def __init__(self, name: str, package: str, setting: str) -> None:
        super().__init__(
            f"{name} is not installed.",
            fix=f"Install it (on Debian, `apt install {package}`), or set {setting}.",
        )


def postgres_programs() -> Path | None:
    """Debian keeps them off the PATH."""
    if found := shutil.which("initdb"):
        return Path(found).resolve().parent
    releases = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((file.parent for file in releases), key=lambda folder: float(folder.parent.name), default=None)


class Postgres(Server):
    """Its data stays in `folder` from one start to the next. `settings` are the server's own."""

    def __init__(self, folder: Path, password: str, **settings: str) -> None:
        if not (programs := postgres_programs()):
            raise ProgramMissing("PostgreSQL", "postgresql", "SIDEGRAPH_DATABASE_URL")
        self._folder, self._programs, self._password, self._port = folder, programs, password, free_port()
        self._settings = {
            "listen_addresses": HOST,
            "port": self._port,
            "unix_socket_directories": "",
        } | settings
        self.url = f"postgresql://{_USER}:{password}@{HOST}:{self._port}/postgres"
        # SIGINT does not wait for the clients to leave.
        super().__init__(
            "PostgreSQL",
            [],
            is_ready=self._answers,
            stop_signal=signal.SIGINT,
            log=folder.with_suffix(".log"),
        )

    def start(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(self._folder, os.O_RDONLY)
        try:
            folder, self.options = self._as_its_user(descriptor)
            if not (self._folder / "data").exists():
                self._create(folder)
            settings = [f"--{name}={value}" for name, value in self._settings.items()]
            self.command = [self._programs / "postgres", "-D", f"{folder}/data", *settings]
            super().start()
        finally:
            os.close(descriptor)

    def _as_its_user(self, descriptor: int) -> tuple[str, dict[str, Any]]:
        """The path to give the programs, and how to run them."""
        if not (unprivileged := system.unprivileged_user()):
            return str(self._folder), {}
        # PostgreSQL refuses root. Another user cannot pass through root's home, but can use an open folder.
        user, group = unprivileged
        os.chown(descriptor, user, group)
        identity = {"user": user, "group": group, "extra_groups": []}
        return f"/dev/fd/{descriptor}", identity | {"pass_fds": [descriptor], "cwd": "/"}

    def _create(self, folder: str) -> None:
        """Under another name first, so that a start that is interrupted leaves no half of a database."""
        shutil.rmtree(self._folder / "new", ignore_errors=True)
        system.replace_file(self._folder / "password", self._password.encode(), mode=0o644)
        options = ["-U", _USER, "-A", "scram-sha-256", f"--pwfile={folder}/password", "-E", "UTF8"]
        options += ["--locale=C.UTF-8", *(["--no-sync"] if self._settings.get("fsync") == "off" else [])]
        command = [str(self._programs / "initdb"), "-D", f"{folder}/new", *options]
        done = subprocess.run(command, capture_output=True, text=True, **self.options)
        (self._folder / "password").unlink()
        if done.returncode:
            raise SidegraphError(
                f"initdb failed: {done.stderr.strip()}", fix="Or set SIDEGRAPH_DATABASE_URL."
            )
        (self._folder / "new").rename(self._folder / "data")

    def _answers(self) -> bool:
        import psycopg

        try:
            psycopg.connect(self.url, connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis(Server):
    """It keeps nothing on disk: every job is a row in the database too."""

    def __init__(self, folder: Path, password: str) -> None:
        if not shutil.which("redis-server"):
            raise ProgramMissing("Redis", "redis-server", "SIDEGRAPH_BROKER_URL")
        port, file = free_port(), folder / "redis.conf"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        settings = f'bind {HOST}\nport {port}\nsave ""\nrequirepass {password}\n'
        system.replace_file(file, settings.encode(), mode=0o600)
        self.url = f"redis://:{password}@{HOST}:{port}/0"
        super().__init__(
            "Redis",
            ["redis-server", file],
            is_ready=lambda: listens(port),
            log=folder / "redis.log",
            cwd=folder,
        )
