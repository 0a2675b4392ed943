"""For a real worker: a refresh that does what the files in its repository's folder say."""

import time
from dataclasses import replace

from memory import progress
from memory.errors import LockHeld
from memory.models import TaskRun
from memory.tasks import application, runs


def follow_script(repository):
    folder = repository.root_path
    with (folder / "starts").open("a") as starts:
        starts.write(".")
    with progress.step("Waiting") as report:
        report(3, 3)
        while (folder / "hold").exists():
            time.sleep(0.02)
    if (folder / "stumble").exists():
        (folder / "stumble").unlink()
        raise LockHeld("Not now.")


application.discover()
runs._declared = {TaskRun.Job.REFRESH: replace(runs._declared[TaskRun.Job.REFRESH], work=follow_script)}
runs.job(TaskRun.Job.SCAN, name="tests.hasty", seconds=1)(follow_script)
