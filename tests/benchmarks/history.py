"""Times `import --git`, `--comments` and snapshots on a made-up history, and on one ten times as long."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import report, seconds
from tests.support.installed import Installed

COMMITS_PER_FILE = 5
FILES_PER_FINDING = 20


def source(number, step, limit="limit_for(order)"):
    comment = f"WARNING: never cache total {number}, because prices change by the hour."
    comment = (
        "Add up the lines of the order, and then apply its limit." if number % FILES_PER_FINDING else comment
    )
    return "".join(
        f"def total_{number}_{part}(order):\n    # {comment if part == 0 else 'See above.'}\n"
        f"    bound = {limit if part == 0 else step}\n    return min(order.sum, bound)\n\n\n"
        for part in range(10)
    )


def commits(files):
    for number in range(files):
        for step in range(COMMITS_PER_FILE):
            yield f"Change total {number}", number, source(number, step)
        if number % FILES_PER_FINDING == 0:
            yield f"Cache limit {number}", number, source(number, step, "CACHED_LIMITS[order.region]")
            why = f"Region r{number} kept yesterday's limit, which broke its checkout."
            yield f'Revert "Cache limit {number}"\n\n{why}', number, source(number, step)


def measure(folder, files):
    checkout = Installed.create(folder / "shop")
    stream = "".join(
        f"commit refs/heads/main\ncommitter T <t@example.com> {1_700_000_000 + second} +0000\n"
        f"data {len(message)}\n{message}\nM 100644 inline shop/p{number // 100}/m{number}.py\n"
        f"data {len(text)}\n{text}\n"
        for second, (message, number, text) in enumerate(commits(files))
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=checkout.root, input=stream, text=True, check=True)
    checkout.git("reset", "--hard")
    checkout.run("init")
    findings = files // FILES_PER_FINDING

    def propose(count, *options):
        assert checkout.json("import", *options)["counts"]["new"] == count

    every = f"--limit={findings}"
    return {
        "--git, the best 20": seconds(lambda: propose(20, "--git")),
        "--comments, the best 20": seconds(lambda: propose(20, "--comments")),
        "--git, all": seconds(lambda: propose(findings - 20, "--git", every)),
        "--comments, all": seconds(lambda: propose(findings - 20, "--comments", every)),
        "snapshot take": seconds(lambda: checkout.run("snapshot", "take")),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000, help="of the smaller repository; at least 400")
    files = parser.parse_args().files
    with tempfile.TemporaryDirectory() as folder:
        usual, large = (measure(Path(folder, str(count)), count) for count in (files, files * 10))
    report(f"{files:,} files", usual.items())
    report(
        f"{files * 10:,} files", [(name, large[name], f"{large[name] / usual[name]:.1f}x") for name in large]
    )


if __name__ == "__main__":
    main()
