"""Parsing in other processes.

Plain subprocesses over pipes: forking is unsafe in a threaded server, and multiprocessing refuses to
start from a daemonic Celery worker. A worker ends when its input closes, so none outlives its parent.
"""

import contextlib
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from memory import system
from memory.graph.languages import REGISTRY
from memory.graph.versions import package_folder

MAX_WORKERS = 8

Job = tuple[str, bytes, list[str]]  # A language, a file's content, and the symbols to fingerprint.
Tag = TypeVar("Tag")

# The package is loaded from our own file, whatever else is called `memory` on the path.
_BOOTSTRAP = """
import gc, importlib.util, pickle, sys
spec = importlib.util.spec_from_file_location("memory", sys.argv[1])
sys.modules["memory"] = importlib.util.module_from_spec(spec)
sys.path += sys.argv[2:]
from memory.graph.extract import answer
gc.freeze()
gc.set_threshold(100_000)
answers = []
while True:
    pickle.dump(answers, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    answers = [answer(*job) for job in pickle.load(sys.stdin.buffer)]
"""


def worker_count() -> int:
    return min(system.usable_cores(), MAX_WORKERS)


def command() -> list[str]:
    folders = map(package_folder, ["tree_sitter", *(entry.wheel for entry in REGISTRY.values())])
    sites = dict.fromkeys(str(folder.parent) for folder in folders if folder)
    package = str(Path(__file__).parents[1] / "__init__.py")
    return [sys.executable or "", "-I", "-S", "-c", _BOOTSTRAP, package, *sites]


class _Worker:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None
        self._can_start = True

    def parse(self, jobs: list[Job]) -> list[str | None]:
        """Encoded outlines. None for a file that kills the parser."""
        if not self._process and not self._start():
            from memory.graph.extract import answer

            return [answer(*job) for job in jobs]
        if (answers := self._ask(jobs)) is not None:
            return answers
        return [self.parse([job])[0] for job in jobs] if len(jobs) > 1 else [None]

    def _start(self) -> bool:
        if self._can_start:
            with contextlib.suppress(OSError):
                self._process = subprocess.Popen(
                    self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
            self._can_start = self._ask(None) == []
        return self._can_start

    def _ask(self, jobs: list[Job] | None) -> list[str | None] | None:
        process = self._process
        if not (process and process.stdin and process.stdout):
            return None
        try:
            if jobs is not None:
                pickle.dump(jobs, process.stdin)
                process.stdin.flush()
            answer: list[str | None] = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            return None
        return answer

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with contextlib.suppress(OSError), process:  # Closes the pipes and waits.
                pass


def parse_batches(
    batches: Iterable[tuple[Tag, list[Job]]], count: int
) -> Iterator[tuple[Tag, list[str | None]]]:
    """Each batch's encoded outlines, in order. Batches are drawn in the caller's thread, a few ahead."""
    arguments = command()
    workers = [_Worker(arguments) for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(jobs: list[Job]) -> list[str | None]:
        worker = idle.get()
        try:
            return worker.parse(jobs)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    running: deque[tuple[Tag, Future[list[str | None]]]] = deque()
    try:
        for tag, jobs in batches:
            running.append((tag, threads.submit(run, jobs)))
            if len(running) > 4 * count:
                tag, future = running.popleft()
                yield tag, future.result()
        for tag, future in running:
            yield tag, future.result()
    finally:
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.stop()
