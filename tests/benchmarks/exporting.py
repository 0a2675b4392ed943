"""Times each export, and the JSONL import, on a made-up store and on one ten times as large."""

import argparse
import os

from tests.benchmarks.measuring import clone_of, report, seconds
from tests.support import made_up_store

FORMATS = ("jsonl", "obsidian", "okf", "html", "csv")


def timed(work):
    """Elapsed seconds, and the commands' CPU seconds, which a busy machine or disk changes less."""
    before = os.times()
    elapsed = seconds(work)
    after = os.times()
    return (
        elapsed,
        after.children_user + after.children_system - before.children_user - before.children_system,
    )


def measure(repository, count):
    """Whole commands, start-up included. Each result is checked."""
    with clone_of(repository) as source, clone_of(repository) as target:
        made_up_store.fill(source.root, count, commit=source.git("rev-parse", "HEAD"))
        source.commit()
        for checkout in (source, target):
            checkout.run("init", "--no-hooks")
        source.run("list")  # The first read finds every anchor, and is not the export's cost.
        out = source.root.parent
        times = {
            f"export {name}": timed(lambda name=name: source.run("export", name, "--out", out / f"it.{name}"))
            for name in FORMATS
        }
        assert len(list(out.glob("it.obsidian/Decisions/*"))) == count

        def bring(outcome):
            assert target.json("import", out / "it.jsonl")["summary"][outcome] == count

        times["import"] = timed(lambda: bring("added"))
        times["import again"] = timed(lambda: bring("unchanged"))
        return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    parser.add_argument("--records", type=int, default=1000)
    options = parser.parse_args()
    usual, large = (measure(options.repository, options.records * factor) for factor in (1, 10))
    report(
        f"With {options.records:,} records",
        [(name, taken, f"{cpu:.1f} s of CPU") for name, (taken, cpu) in usual.items()],
    )
    report(
        f"With {options.records * 10:,} records",
        [
            (
                name,
                taken,
                f"{taken / usual[name][0]:.1f} times as long; {cpu:.1f} s of CPU,",
                f"{cpu / usual[name][1]:.1f} times as much",
            )
            for name, (taken, cpu) in large.items()
        ],
    )
