"""Times the first answer after a year of history arrives, against building the graph from nothing."""

import argparse

from tests.benchmarks.measuring import clone_of, report, seconds
from tests.support import made_up_store

YEAR = 365 * 24 * 3600


def after_a_pull(repository):
    """With 1,000 records written before that year. None if the history is shorter."""
    with clone_of(repository) as checkout:
        head, moment = checkout.git("log", "-1", "--format=%H %ct").split()
        old = checkout.git("rev-list", "-1", "--first-parent", f"--before={int(moment) - YEAR}", head)
        if not old:
            return None
        checkout.git("checkout", "-qf", "--detach", old)
        records = made_up_store.fill(checkout.root, 1000, commit=old)
        checkout.commit()
        checkout.run("sync")
        cold = seconds(lambda: checkout.run("refresh"))
        checkout.git("merge", "-q", "--no-edit", head)
        today = set(made_up_store.functions_in(checkout.root))
        uid, place = next((uid, min(places)) for uid, places in records.items() if min(places) in today)

        def ask():
            assert uid in checkout.run("context", "::".join(place))

        return seconds(ask), cold, checkout.git("rev-list", "--count", f"{old}..{head}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    if pulled := after_a_pull(parser.parse_args().repository):
        taken, cold, commits = pulled
        row = f"first answer after pulling {commits} commits", taken, f"{taken / cold:.1f} cold graphs"
        report("Following", [row])
