"""Times each export, and the JSONL import, on a made-up store and on one ten times as large."""

import argparse

from tests.benchmarks.measuring import clone_of, report, seconds
from tests.support import made_up_store

FORMATS = ("jsonl", "obsidian", "okf", "html", "csv")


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
            f"export {name}": seconds(
                lambda name=name: source.run("export", name, "--out", out / f"it.{name}")
            )
            for name in FORMATS
        }
        assert len(list(out.glob("it.obsidian/Decisions/*"))) == count

        def bring(outcome):
            assert target.json("import", out / "it.jsonl")["summary"][outcome] == count

        times["import"] = seconds(lambda: bring("added"))
        times["import again"] = seconds(lambda: bring("unchanged"))
        return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    parser.add_argument("--records", type=int, default=1000)
    options = parser.parse_args()
    usual, large = (measure(options.repository, options.records * factor) for factor in (1, 10))
    report(f"With {options.records:,} records", usual.items())
    rows = [(name, taken, f"{taken / usual[name]:.1f} times as long") for name, taken in large.items()]
    report(f"With {options.records * 10:,} records", rows)
