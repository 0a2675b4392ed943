"""Loads Django once, and forks a process for each job: a start of its own would cost ten times the job.

Each line of input is a list of jobs, which run at once. Each line of output has their results.
"""

import gc
import json
import os
import signal
import sys
import tempfile
import time
from contextlib import suppress

from sidegraph_site.clients import launcher

_WARMING = (
    ("init",),
    ("add", "Warm", "--kind", "gotcha", "--context", "Why.", "--choice", "Do.", "--anchor", "warm.py::warm"),
    *(("tool", "get_task_context", {"entities": ["warm.py"]}), ("context", "warm.py")),
    *(("search", "warm"), ("list",), ("verify",), ("ratify",), ("compact",), ("import", "--docs", ".")),
)


def enter(job):
    """Do what the settings did as this process started, for the job's own home."""
    from django.conf import settings
    from django.db import connection

    from sidegraph_site import home

    os.environ.update(job["env"])
    os.chdir(job["cwd"])
    settings.SIDEGRAPH_HOME = home.prepare()
    home.secret_key(settings.SIDEGRAPH_HOME)
    connection.settings_dict["NAME"] = settings.SIDEGRAPH_HOME / "mirror.sqlite3"


def work(job, log, alarm):
    from django.db import connection

    from tests.faults import clock, steps, write_points

    def tell(**news):
        os.write(log.fileno(), f"{json.dumps(news)}\n".encode())

    def reached(point):
        if len(points) == job["kill_at"]:
            if job["after_seconds"]:
                os.write(alarm, b"!")
            else:
                os.kill(os.getpid(), signal.SIGKILL)
        points.append(point)
        tell(point=point)

    points = []
    if "kill_at" in job:
        write_points.watch(reached)
    if "days_ahead" in job:
        clock.move(job["days_ahead"])
    if "haste" in job:
        clock.hasten(job["haste"])
    enter(job)
    for step in job["steps"]:
        tell(done=steps.take(*step))
    if "kill_at" in job:
        reached("the end")
    connection.close()


def start(job):
    log, (bell, alarm) = tempfile.TemporaryFile(), os.pipe()  # noqa: SIM115
    if not (pid := os.fork()):
        try:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            work(job, log, alarm)
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
        os._exit(0)
    os.close(alarm)
    return pid, log, bell


def finish(job, pid, log, bell):
    if job.get("after_seconds") and os.read(bell, 1):
        time.sleep(job["after_seconds"])
        os.kill(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    os.close(bell)
    result = {"status": status, "point": [], "done": []}
    with log, suppress(ValueError):  # The last line may have been cut short.
        log.seek(0)
        for ((kind, value),) in (json.loads(line).items() for line in log):
            result[kind].append(value)
    return result


def main():
    launcher.isolate()
    import django

    django.setup()
    from django.db import connection

    from tests.faults import steps

    for step in _WARMING:
        steps.take(*step)
    connection.close()
    gc.freeze()
    for line in sys.stdin:
        started = [(job, *start(job)) for job in json.loads(line)]
        print(json.dumps([finish(*each) for each in started]), flush=True)


if __name__ == "__main__":
    main()
