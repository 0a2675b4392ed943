"""Times the code graph through the installed command, start-up included, beside Graphify if it is given."""

import argparse
import os
import shutil
import subprocess
import time
from statistics import median

from tests.benchmarks.measuring import clone_of, report, seconds
from tests.support import made_up_store

RUNS = 5
YEAR = 365 * 24 * 3600


def cold_graph(checkout):
    shutil.rmtree(checkout.home, ignore_errors=True)
    return seconds(lambda: refresh(checkout))


def refresh(checkout, parsed=None):
    done = checkout.json("refresh")
    assert done["parsed"] == (parsed or done["source_files"]) > 0, done


def touch_up(checkout):
    """Add a function to the Python file of median size."""
    files = sorted(checkout.root.rglob("*.py"), key=lambda file: (file.stat().st_size, file))
    with files[len(files) // 2].open("a") as stream:
        stream.write(f"\n\ndef added_{time.time_ns()}():\n    return 1\n")
    time.sleep(0.05)


def ours(repository):
    with clone_of(repository) as checkout:
        checkout.run("init")
        cold, changed = median(cold_graph(checkout) for _ in range(RUNS)), []
        for _ in range(RUNS):
            touch_up(checkout)
            changed.append(seconds(lambda: refresh(checkout, parsed=1)))
        return cold, median(changed)


def theirs(repository, graphify):
    with clone_of(repository) as checkout:

        def update():
            subprocess.run([graphify, "update", "."], cwd=checkout.root, capture_output=True, check=True)

        cold = seconds(update)
        touch_up(checkout)
        changed = seconds(update)
        assert "added_" in (checkout.root / "graphify-out/graph.json").read_text()
        return cold, changed


def after_a_pull(repository):
    """The first answer after a year of history arrives, with 1,000 records written before it."""
    with clone_of(repository) as checkout:
        head, moment = checkout.git("log", "-1", "--format=%H %ct").split()
        old = checkout.git("rev-list", "-1", "--first-parent", f"--before={int(moment) - YEAR}", head)
        if not old:
            return None
        checkout.git("checkout", "-qf", "--detach", old)
        records = made_up_store.fill(checkout.root, 1000, commit=old)
        checkout.commit()
        checkout.run("refresh")
        checkout.git("merge", "-q", "--no-edit", head)
        today = set(made_up_store.functions_in(checkout.root))
        uid, place = next((uid, min(places)) for uid, places in records.items() if min(places) in today)

        def ask():
            assert uid in checkout.run("context", "::".join(place))

        return seconds(ask), checkout.git("rev-list", "--count", f"{old}..{head}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    parser.add_argument("--graphify", default=os.environ.get("GRAPHIFY"), help="the path of its command")
    options = parser.parse_args()
    cold, changed = ours(options.repository)
    rows = [("cold graph", cold), ("one changed file", changed)]
    if options.graphify:
        for (label, own), taken in zip(list(rows), theirs(options.repository, options.graphify), strict=True):
            rows.append((f"Graphify: {label}", taken, f"{taken / own:.0f} times ours"))
    if pulled := after_a_pull(options.repository):
        taken, commits = pulled
        rows.append(
            (f"first answer after pulling {commits} commits", taken, f"{taken / cold:.1f} cold graphs")
        )
    report("The code graph", rows)
