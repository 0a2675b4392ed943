"""Times the installed command at two sizes, ten times apart, in turns. Each answer is checked.

First with more records on the given repository, then with more files in a made-up one.
"""

import argparse
import json
import random
import time
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

from tests.benchmarks.measuring import clone_of, machine
from tests.benchmarks.products import Product
from tests.benchmarks.versus import shown
from tests.support import made_up_store
from tests.support.installed import Installed

QUESTIONS = (
    "why is the lock stale after a restart?",
    "worker timeout",
    "payload token failed twice",
    "cache",
)
MODULE = """\
from p{package}.m{before} import step_{before}


class Job{number}:
    def run_{number}(self, items):
        return [step_{number}(item) for item in items if item > {number}]


def step_{number}(value):
    return step_{before}(value) + {number}
"""


def made_up_project(root, files):
    checkout = Installed.create(root)
    sources = {}
    for number in range(files):
        before = max(0, number - 1)
        sources[f"p{number // 100}/m{number}.py"] = MODULE.format(
            number=number, before=before, package=before // 100
        )
    checkout.commit(sources)
    return checkout


class Size:
    def __init__(self, checkout, records):
        own = made_up_store.fill(checkout.root, records, commit=checkout.git("rev-parse", "HEAD"))
        checkout.commit()
        self.product, self.times = Product(checkout), defaultdict(list)
        mistakes = [
            uid for uid in random.Random(0).sample(sorted(own), 200) if checkout.stored(uid)["kind"] != "adr"
        ]
        self.places = [min(own[uid]) for uid in mistakes[:40]]

    def note(self, label, taken):
        self.times[label].append(taken)

    def cold(self):
        product = self.product
        taken = product.run("sidegraph", "init", "--no-hooks", "--no-settings")[0]
        # With the cards made here, a start that gives up on them is not taken for a quick one.
        self.note("cold: `init`, and the first session start", taken + self._start_fully())
        taken, found = product.run("sidegraph", "search", QUESTIONS[0], "--json")
        assert json.loads(found)["results"]
        self.note("cold: the first search", taken)

    def _start_fully(self):
        began = time.perf_counter()
        while True:
            try:
                self.product.start()
                return time.perf_counter() - began
            except AssertionError:
                assert time.perf_counter() - began < 600

    def warm(self, server, turn):
        place = self.places[turn]
        self.note("`get_task_context` on a symbol", server.context(place, "(id: "))
        taken, text = server.call("get_task_context", files=[place[0]])
        assert "(id: " in text
        self.note("`get_task_context` on a file", taken)
        taken, found = server.call("search_memory", query=QUESTIONS[turn % len(QUESTIONS)])
        assert json.loads(found)["results"]
        self.note("`search_memory`", taken)
        self.note("tool hook", self.product.read(place[0]))


def compare(title, checkouts, records):
    sizes = [Size(checkout, count) for checkout, count in zip(checkouts, records, strict=True)]
    for size in sizes:
        size.cold()
    with ExitStack() as stack:
        servers = [stack.enter_context(size.product.server()) for size in sizes]
        pairs = list(zip(sizes, servers, strict=True))
        for turn in range(40):
            for size, server in pairs:
                size.warm(server, turn)
        for turn in range(9):
            for size, server in pairs:
                size.note("`add_decision`", server.add(size.places[turn], f"Added {turn}")[0])
        for turn in range(9, 14):
            for size, server in pairs:
                size.product.add_function(size.places[turn][0])
                size.note("`add_decision` after an edit", server.add(size.places[turn], f"Added {turn}")[0])
    print(f"{title} ({machine()})\n\n| Work | Small | Large | Times as long |\n|---|---|---|---|")
    for label in sizes[0].times:
        small, large = (median(size.times[label]) for size in sizes)
        print(f"| {label} | {shown(label, small)} | {shown(label, large)} | {large / small:.1f} |")
    print(flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    parser.add_argument("--records", type=int, default=10_000, help="of the small store; 0 skips this part")
    parser.add_argument("--files", type=int, default=5_000, help="of the small project; 0 skips this part")
    options = parser.parse_args()
    with clone_of(options.repository) as small, clone_of(options.repository) as large:
        if count := options.records:
            compare(f"{count:,} and {count * 10:,} records", (small, large), (count, count * 10))
        if count := options.files:
            projects = [made_up_project(small.root.with_name(f"files{n}"), n) for n in (count, count * 10)]
            compare(f"{count:,} and {count * 10:,} files, with 1,000 records", projects, (1000, 1000))
