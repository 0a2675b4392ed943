"""Times the installed `verify` and `doctor`, and the peer's, in turns on one clone. Each answer is checked.

PEER names the peer's `bin` folder. Building its graph and index takes some minutes, and is not counted.
"""

import argparse
import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import median

from tests.benchmarks.measuring import clone_of, report, seconds
from tests.support import made_up_store

RUNS = {"verify": ["verify"], "verify --against": ["verify", "--against", "HEAD"], "doctor": ["doctor"]}
COLD = "verify, nothing remembered"


def answer(checkout, program, verb, *options):
    command = [*checkout.program, verb] if program == "ours" else [f"{program}/sidegraph-{verb}"]
    done = subprocess.run(
        [*command, *options, "--json"], cwd=checkout.root, env=checkout.env, capture_output=True
    )
    return done.returncode, json.loads(done.stdout)


def prepare(checkout, count, peer):
    records = made_up_store.fill(checkout.root, count, commit=checkout.git("rev-parse", "HEAD"))
    checkout.run("init", "--no-hooks", "--no-settings")
    # A project's own ignore rules may match names that start with a digit.
    checkout.write({".gitignore": "graphify-out/\n"})
    checkout.commit()
    for program, *options in (("graphify", "update", "."), ("sidegraph-sync",)) if peer else ():
        subprocess.run([f"{peer}/{program}", *options], cwd=checkout.root, check=True, capture_output=True)
    return checkout.file(min(records))


def check_answers(checkout, programs, file):
    """Each must name a damaged file, so none is fast by not looking."""
    content = file.read_bytes()
    file.write_bytes(content[:-20])
    for program in programs:
        for verb in ("verify", "doctor"):
            status, found = answer(checkout, program, verb)
            assert status == 2 and any(file.name in each["path"] for each in found["violations"]), found
    file.write_bytes(content)


def measure(checkout, count, rounds, peer):
    programs, taken = ["ours", *([peer] if peer else [])], defaultdict(list)
    check_answers(checkout, programs, prepare(checkout, count, peer))

    def time(label, program, arguments):
        def run():
            status, found = answer(checkout, program, *arguments)
            assert (status, found["violations"]) == (0, []), found

        taken[label, program].append(seconds(run))

    for _ in range(1 + rounds):
        for cache in checkout.root.glob(".git/sidegraph/*/verified-*"):
            cache.unlink()
        time(COLD, "ours", RUNS["verify"])
        for label, arguments in RUNS.items():
            for program in programs:
                time(label, program, arguments)
    # The first round only warms what the others may find warm.
    medians = {key: median(times[1:]) for key, times in taken.items()}
    rows = []
    for label in (COLD, *RUNS):
        ours, theirs = medians[label, "ours"], medians.get(("verify" if label == COLD else label, peer))
        rows.append(
            (label, ours, f"the peer: {theirs:.2f} s, {theirs / ours:.1f} times as long" if theirs else "")
        )
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    peer = Path(os.environ["PEER"]).resolve() if os.environ.get("PEER") else None
    if peer is None:
        print("PEER is not set, so the peer is skipped.")
    with clone_of(options.repository) as clone:
        rows = measure(clone, options.records, options.rounds, peer)
        report(f"Health, with {options.records:,} records, median of {options.rounds}", rows)
