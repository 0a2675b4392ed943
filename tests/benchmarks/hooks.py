"""Times the installed hooks on a large made-up store, beside the peer's. Each answer is checked first."""

import argparse
import json
import os
import random
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from pathlib import Path
from statistics import median

from tests.benchmarks.measuring import clone_of, report
from tests.support import made_up_store
from tests.support.installed import SCRIPTS

BRANCHES = 200


class Product:
    """One product, in a clone of its own, so that neither sees the other's files change."""

    def __init__(self, origin, name, scripts):
        self.name, self.scripts = name, Path(scripts)
        self.checkout = origin.clone(origin.root.with_name(name))
        self.checkout.env |= {"CLAUDE_PROJECT_DIR": str(self.checkout.root)}

    def run(self, program, *arguments, given=""):
        options = {"cwd": self.checkout.root, "env": self.checkout.env, "capture_output": True, "text": True}
        began = time.perf_counter()
        done = subprocess.run([self.scripts / program, *arguments], input=given, check=True, **options)
        return time.perf_counter() - began, done.stdout

    def hook(self, event, expected, session="", **payload):
        payload |= {"session_id": session or str(uuid.uuid4()), "cwd": str(self.checkout.root)}
        taken, output = self.run(f"sidegraph-{event}", given=json.dumps(payload))
        assert expected in output, (self.name, event, output)
        return taken

    def start(self):
        return self.hook("session-start", "get_task_context", source="startup")

    def read(self, path, expected="(id", **options):
        call = {"tool_name": "Read", "tool_input": {"file_path": str(self.checkout.root / path)}}
        return self.hook("pre-tool-use", expected, **call, **options)


def files_with_mistakes(origin, records):
    mistakes = (uid for uid in sorted(records) if origin.stored(uid)["kind"] != "adr")
    return sorted({path for uid in mistakes for path, _ in records[uid]})


def add_branches(checkout, origin):
    """Each holds one record of its own, and is written without a checkout."""
    record, stream = origin.stored(min(origin.store.glob("decisions/*")).stem), []
    for number in range(BRANCHES):
        uid = f"BRANCH{number}"
        text = json.dumps(record | {"id": uid})
        stream += [
            f"commit refs/heads/work-{number}",
            f"committer T <t@example.com> {int(time.time())} +0000",
        ]
        stream += ["data 0", f"from {origin.git('rev-parse', 'HEAD')}"]
        stream += [f"M 644 inline .sidegraph/decisions/{uid}.json", f"data {len(text)}", text, ""]
    subprocess.run(
        ["git", "fast-import", "--quiet"], input="\n".join(stream).encode(), cwd=checkout.root, check=True
    )


def measure(origin, count, peer, pulls):
    records = made_up_store.fill(origin.root, count, commit=origin.git("rev-parse", "HEAD"))
    origin.commit({".sidegraph/.gitignore": "index.db*\n*.tmp\n"})
    products = [Product(origin, "ours", SCRIPTS), *([Product(origin, "peer", peer)] if peer else [])]
    ours, times = products[0], defaultdict(lambda: defaultdict(list))
    paths = random.Random(0).choices(files_with_mistakes(origin, records), k=60)

    def each(label, work, among=products):
        for product in among:
            times[label][product.name].append(work(product))

    def pull(product):
        product.checkout.git("pull", "-q")
        time.sleep(0.05)
        return product.start()

    def after_an_edit(product):
        with (product.checkout.root / paths[-1]).open("a") as source:
            source.write("# Edited.\n")
        time.sleep(0.05)
        return product.start()

    for product in products:
        if product is not ours:
            product.run("graphify", "update", ".")
        product.run("sidegraph-init", "--no-hooks", "--no-settings")
        product.start(), time.sleep(2), product.checkout.status(), product.start()
    for path in paths:
        each("floor: python -c pass", lambda product: product.run(sys.executable, "-c", "pass")[0], [ours])
        each("tool hook", lambda product, path=path: product.read(path))
    for _ in range(5):
        each("session start, nothing changed", Product.start)
    for number in range(5):
        each("session start, after an edit", after_an_edit)
        uid = ours.checkout.add(f"Local {number}", paths[number])
        each(
            "tool hook, first after a new record",
            lambda product, n=number, uid=uid: product.read(paths[n], uid),
            [ours],
        )
    for number in range(pulls):
        uid = origin.add(f"Pulled {number}", paths[10 + number])
        origin.commit()
        each("session start, after a pull of one record", pull)
        ours.read(paths[10 + number], uid)
    for product in products:
        add_branches(product.checkout, origin)
    each(f"session start, {BRANCHES} new branches", Product.start)
    for _ in range(5):
        each(f"session start, {BRANCHES} branches, nothing changed", Product.start)
    for _ in range(5):
        each(f"session start, {BRANCHES} branches, after an edit", after_an_edit)
    return [
        row(label, by_product, median(times["floor: python -c pass"]["ours"]))
        for label, by_product in times.items()
    ]


def row(label, by_product, floor):
    ours = median(by_product["ours"])
    remarks = [f"{ours / floor:.1f} times the floor;"] if label == "tool hook" else []
    if theirs := by_product.get("peer"):
        remarks.append(f"the peer takes {median(theirs):.3f} s, {median(theirs) / ours:.1f} times as long")
    return label, ours, *remarks


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="PEER names the folder of the peer's commands."
    )
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--pulls", type=int, default=3)
    options = parser.parse_args()
    with clone_of(options.repository) as clone:
        rows = measure(clone, options.records, os.environ.get("PEER"), options.pulls)
        report(f"The hooks, with {options.records:,} records", rows)
