"""Times `import --docs` on made-up ADRs: a usual number of them, and ten times as many."""

import argparse

from tests.benchmarks.measuring import clone_of, report, seconds

ADR = """\
# {number}. Keep rule {number}

## Status

{status}

## Context

{words}

## Decision

`rule_{number}` in `rules/rule_{number}.py` stays as it is.

## Consequences

{words}
"""


def measure(repository, count):
    """Undated, so that each needs its first commit. One in ten is superseded."""
    with clone_of(repository) as checkout:
        for number in range(1, count + 1):
            status = f"Superseded by ADR-{number + 1}" if number % 10 == 1 else "Accepted"
            text = ADR.format(number=number, status=status, words=f"Case {number} was weighed. " * 40)
            code = f"def rule_{number}():\n    return {number}\n"
            checkout.write({f"made-up/adr/{number:05}-rule.md": text, f"rules/rule_{number}.py": code})
        checkout.commit()
        checkout.run("init", "--no-hooks")

        def bring(outcome):
            answer = checkout.json("import", "--docs", "made-up/adr")
            assert answer["counts"][outcome] == count, answer["counts"]

        return seconds(lambda: bring("new")), seconds(lambda: bring("unchanged"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="any clone; it is not changed")
    parser.add_argument("--documents", type=int, default=100)
    options = parser.parse_args()
    usual, tenfold = (measure(options.repository, options.documents * times) for times in (1, 10))
    rows = []
    for label, few, many in zip(("first import", "import again"), usual, tenfold, strict=True):
        rows.append((f"{label}, {options.documents:,} documents", few))
        rows.append((f"{label}, {options.documents * 10:,} documents", many, f"{many / few:.1f} times that"))
    report("Importing documents", rows)
