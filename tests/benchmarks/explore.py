"""Times `trace`, `orient` and `impact` on a clone of a real repository, as whole commands.

Usage: python -m tests.benchmarks.explore REPOSITORY
"""

import json
import sys

from tests.benchmarks.measuring import clone_of, report, seconds


def main(repository):
    with clone_of(repository) as checkout:
        checkout.run("init", "--no-hooks")
        rows = []

        def measure(label, *arguments):
            taken = seconds(lambda: checkout.run(*arguments))
            rows.append((label, taken, f"{taken / rows[0][1]:.1f} x" if rows else ""))

        measure("context, for comparison", "context", ".")
        measure("orient, the first time", "orient")
        measure("orient, again", "orient")
        communities = json.loads(checkout.run("orient", "--level", "2", "--json"))["communities"]
        central = [place for each in communities for place in each["top_symbols"][:2]]
        for place in central:
            text = ("--context", "Measured.", "--choice", "Keep it.")
            checkout.run("add", f"On {place}", "--kind", "constraint", *text, "--anchor", place)
        measure("trace the most central symbol", "trace", central[0])
        measure("trace its dependents", "trace", central[0], "--dependents")
        far = ("--depth", "50", "--max-nodes", "10000", "--max-edges", "100000")
        measure("trace all its dependents, to any depth", "trace", central[0], "--dependents", *far)
        for commits in (1, 20, 200):
            label = f"impact of the last {commits}, with {len(central)} constraints"
            measure(label, "impact", f"HEAD~{commits}..HEAD")
    report(f"Exploring {repository}", rows)


if __name__ == "__main__":
    main(sys.argv[1])
