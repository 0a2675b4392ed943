"""Times Sidegraph and the peer through their installed commands, in turns, on the same repository and store.

Each answer is checked before its time counts. Without --peer, only ours is timed.
"""

import argparse
import random
import sys
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from statistics import median

from tests.benchmarks.measuring import clone_of, machine
from tests.benchmarks.products import Product
from tests.support import made_up_store

FLOOR, MEMORY = "floor: python -c pass", "MCP server's resident memory"
# How many times faster, or smaller, ours is to be.
AIMS = {
    "tool hook": 4,
    "session start, warm": 5,
    "session start, after an edit": 5,
    "session start, after a pull of one record": 50,
    "cold: graph, index and first session start": 8,
    "graph alone, cold": 8,
    "graph alone, one file changed": 50,
    "get_task_context, warm": 30,
    "add_decision": 20,
    "doctor": 5,
    "verify, first in a clone": 2,
    "verify": 2,
    "MCP start to first answer": 1.5,
    MEMORY: 1,
}


class Contest:
    def __init__(self, origin, count, peer):
        self.origin, self.times = origin, defaultdict(lambda: defaultdict(list))
        self.bare = self._products(peer, "bare")
        records = made_up_store.fill(origin.root, count, commit=origin.git("rev-parse", "HEAD"))
        origin.commit({".sidegraph/.gitignore": "index.db*\n*.tmp\n"})
        self.products = self._products(peer, "filled")
        self.ours = self.products[0]
        # Functions of their own with one record each, which both products must then give.
        users = Counter(place for places in records.values() for place in places)
        lone = {min(own): uid for uid, own in sorted(records.items()) if users[min(own)] == 1}
        wanted = [
            place
            for place, uid in lone.items()
            if "." not in place[1] and origin.stored(uid)["kind"] != "adr"
        ]
        self.cases = [(place, lone[place]) for place in random.Random(0).choices(wanted, k=60)]

    def _products(self, peer, stage):
        def clone(name):
            checkout = self.origin.clone(self.origin.root.with_name(f"{name}-{stage}"))
            checkout.write({".git/info/exclude": "graphify-out/\n"})
            return checkout

        return [Product(clone("ours")), *([Product(clone("peer"), peer)] if peer else [])]

    def each(self, label, work, products=None):
        for product in products or self.products:
            taken = work(product)
            self.times[label][product.name].append(taken)

    def graph(self):
        """With an empty store, since the peer's graph knows none."""
        self.bare[0].run("sidegraph", "init", "--no-hooks", "--no-settings")
        path = self.cases[0][0][0]

        def cold(product):
            product.forget_everything()
            return product.build_graph()

        def one_changed(product):
            name, taken = product.add_function(path), product.build_graph()
            assert product.knows(path, name)
            return taken

        for label, work in (("graph alone, cold", cold), ("graph alone, one file changed", one_changed)):
            for turn in range(5):
                self.each(label, work, self.bare[: 1 if turn else 2])

    def cold(self):
        def first_start(product):
            product.forget_everything()
            graph = product.build_graph() if product.is_peer else 0  # Our `init` builds its own.
            taken = graph + product.run("sidegraph-init", "--no-hooks", "--no-settings")[0] + product.start()
            product.read(self.cases[0][0][0])
            return taken

        for turn in range(3):
            self.each(
                "cold: graph, index and first session start", first_start, self.products[: 1 if turn else 2]
            )
        for product in self.products:
            time.sleep(2), product.checkout.status(), product.start()

    def hooks(self, pulls):
        for (path, _), _ in self.cases:
            self.each(FLOOR, lambda product: product.run(sys.executable, "-c", "pass")[0], [self.ours])
            self.each("tool hook", lambda product, path=path: product.read(path))
        for _ in range(5):
            self.each("session start, warm", Product.start)
        edited = self.cases[-1][0][0]
        for _ in range(5):
            self.each(
                "session start, after an edit",
                lambda product: product.add_function(edited) and product.start(),
            )
        for (path, _), _ in self.cases[:pulls]:
            uid = self.origin.add(f"Pulled at {time.time_ns()}", path)
            self.origin.commit()
            for product in self.products:
                product.checkout.git("pull", "-q")
                time.sleep(0.05)
                self.each("session start, after a pull of one record", Product.start, [product])
            self.ours.read(path, uid)

    def health(self):
        for product in self.products:
            file = product.checkout.file(self.cases[0][1])
            content = file.read_bytes()
            file.write_bytes(content[:-20])
            for verb in ("verify", "doctor"):
                product.check(verb, damaged=file.name)
            file.write_bytes(content)
            product.check("doctor")
        for _ in range(5):
            for cache in self.ours.checkout.root.glob(".git/sidegraph/*/verified-*"):
                cache.unlink()
            self.each("verify, first in a clone", lambda product: product.check("verify"))
            for verb in ("verify", "doctor"):
                self.each(verb, lambda product, verb=verb: product.check(verb))

    def tools(self):
        def first_answer(product):
            with product.server() as server:
                server.context(*self.cases[0])
                return time.perf_counter() - server.began

        for turn in range(6):
            self.each("MCP start to first answer" if turn else "", first_answer)
        with ExitStack() as stack:
            servers = {product: stack.enter_context(product.server()) for product in self.products}
            for case in self.cases[:31]:
                self.each(
                    "get_task_context, warm", lambda product, case=case: servers[product].context(*case)
                )

            def add(product, place):
                taken, uid = servers[product].add(place, f"Added at {time.time_ns()}")
                assert product.checkout.file(uid).is_file()
                servers[product].context(place, uid)
                return taken

            for place, _ in self.cases[31:46]:
                self.each("add_decision", lambda product, place=place: add(product, place))
            self.each(MEMORY, lambda product: servers[product].megabytes)

    def table(self):
        medians = {
            label: {name: median(own) for name, own in times.items()} for label, times in self.times.items()
        }
        print("| Work | Sidegraph | The peer | Times better | Aim |\n|---|---|---|---|---|")
        for label, aim in AIMS.items():
            if ours := medians.get(label, {}).get("ours"):
                theirs = medians[label].get("peer")
                ratio = (
                    ""
                    if not theirs
                    else f"{theirs / ours:.1f}"
                    if theirs / ours >= aim
                    else f"**{theirs / ours:.1f}**"
                )
                print(f"| {label} | {shown(label, ours)} | {shown(label, theirs)} | {ratio} | {aim} |")
        if FLOOR in medians:
            times = medians["tool hook"]["ours"] / medians[FLOOR]["ours"]
            print(f"The tool hook is {times:.1f} times `python -c pass`.")


def shown(label, value):
    if value is None or label == MEMORY:
        return f"{value:.0f} MB" if value else ""
    return f"{value:.1f} s" if value >= 1 else f"{value * 1000:.0f} ms"


if __name__ == "__main__":
    parts = ["graph", "hooks", "health", "tools"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    parser.add_argument("--peer", help="the folder of the peer's commands")
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--pulls", type=int, default=2)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with clone_of(options.repository) as origin:
        contest = Contest(origin, options.records, options.peer)
        steps = {"graph": contest.graph, "hooks": lambda: contest.hooks(options.pulls)}
        try:
            for part in ("graph", "cold", *parts[1:]):
                if part in options.only or (part == "cold" and options.only != ["graph"]):
                    print(f"Timing: {part}", file=sys.stderr)
                    steps.get(part, getattr(contest, part))()
        finally:
            print(f"{options.records:,} records ({machine()})\n")
            contest.table()
