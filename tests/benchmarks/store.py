"""Times the mirror on a large made-up store. Start-up is not counted, and each result is checked."""

import argparse
import json
import os
import random
import time
from statistics import median, quantiles

import django

from sidegraph_site.clients import launcher
from tests.benchmarks.measuring import clone_of, report, seconds
from tests.support import made_up_store


def measure(checkout, count):
    os.environ |= {"SIDEGRAPH_HOME": str(checkout.home)}
    launcher.isolate()
    launcher.collect_garbage_rarely()
    django.setup()
    from memory.actions import upkeep
    from memory.api.local import LocalClient
    from memory.sync import database, freshness

    records = made_up_store.fill(checkout.root, count, commit=checkout.git("rev-parse", "HEAD"))
    checkout.commit()
    files = list(checkout.store.glob("*/*.json"))
    database.prepare()
    repository, client = freshness.open_repository(checkout.root), LocalClient(checkout.root, via="mcp")
    sample = random.Random(0).sample(sorted(records), min(200, len(records)))

    def sync(**expected):
        assert expected.items() <= upkeep.sync(repository)["in"].items()

    def one_changed(uid):
        checkout.edit(uid, consequences="Changed.")
        time.sleep(0.05)
        return seconds(lambda: sync(changed=1))

    def ask(uid):
        path, name = min(records[uid])
        reply = client.call("get_task_context", {"entities": [{"file_path": path, "name": name}]})
        assert uid in reply.text or "omitted" in reply.text, reply

    parsing = seconds(lambda: [json.loads(file.read_bytes()) and None for file in files])
    cold = seconds(lambda: sync(added=len(files)))
    first = seconds(lambda: ask(sample[0]))
    looking = median(seconds(lambda: [file.stat() and None for file in files]) for _ in range(5))
    changed = median(map(one_changed, sample[:9]))
    upkeep.refresh(repository)
    unseen, again = ([seconds(lambda uid=uid: ask(uid)) for uid in sample] for _ in range(2))
    return [
        (f"floor: read and parse the {len(files):,} files", parsing),
        ("cold sync", cold, f"{cold / parsing:.1f} times that floor"),
        ("first answer, which finds every anchor", first),
        ("floor: stat the files", looking),
        ("sync after one changed file", changed, f"{changed / looking:.1f} times that floor"),
        ("get_task_context, new seed, median", median(unseen)),
        ("get_task_context, new seed, 95th percentile", quantiles(unseen, n=20)[-1]),
        ("get_task_context, same seed again, median", median(again)),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    parser.add_argument("--records", type=int, default=10_000)
    options = parser.parse_args()
    with clone_of(options.repository) as clone:
        report(f"The mirror, with {options.records:,} records", measure(clone, options.records))
