"""A server as a child of this process."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from memory import system
from memory.errors import SidegraphError

HOST = "127.0.0.1"
START_SECONDS = 120.0
STOP_SECONDS = 15.0


class Server:
    """It has a session of its own, so that Ctrl-C reaches only its parent, which stops each in turn."""

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        *,
        is_ready: Callable[[], bool] = lambda: True,
        stop_signal: int = signal.SIGTERM,
        log: Path | None = None,
        **options: Any,
    ) -> None:
        self.name, self.command, self.log, self.options = name, command, log, options
        self.is_ready, self.stop_signal = is_ready, stop_signal
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with open(self.log or os.devnull, "ab") as log:  # noqa: PTH123
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log if self.log else sys.__stderr__,
                stderr=subprocess.STDOUT,
                preexec_fn=system.ending_with_parent(self.stop_signal),
                **system.OWN_GROUP,
                **self.options,
            )
        try:
            self._wait_until_ready()
        except BaseException:
            self.stop()
            raise

    def check(self) -> None:
        if self.process and (status := self.process.poll()) is not None:
            where = f"in {self.log}" if self.log else "above"
            raise SidegraphError(f"{self.name} ended with status {status}.", fix=f"Its messages are {where}.")

    def stop(self) -> None:
        if self.process:
            self.process.send_signal(self.stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(STOP_SECONDS)
            self.kill()

    def kill(self) -> None:
        """At once, with the processes that it forked."""
        if self.process:
            with suppress(ProcessLookupError, PermissionError):
                system.kill_group(self.process)
            self.process.wait()
            self.process = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self.is_ready():
            self.check()
            if time.monotonic() > deadline:
                raise SidegraphError(f"{self.name} did not start within {START_SECONDS:g} seconds.")
            time.sleep(0.05)


def free_port(wanted: int = 0) -> int:
    """`wanted` if it is free, and else any that is."""
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((HOST, wanted))
        except OSError:
            listener.bind((HOST, 0))
        return int(listener.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0
