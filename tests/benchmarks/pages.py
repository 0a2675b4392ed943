"""Times every page of `sidegraph serve`, over HTTP, on a large store and on a small one."""

import argparse
import json
import time
from collections import Counter
from statistics import median
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, build_opener

from tests.benchmarks.measuring import clone_of, report, seconds
from tests.support import made_up_store

LIMIT_SECONDS = 0.3
RUNS = "/admin/memory/taskrun/"
LISTS = ("decision", "fact", "domain", "event", "entity", "binding", "taskrun", "auditentry")
QUEUES = ("proposed", "unreviewed", "edited", "drifted", "orphaned", "contested", "domains")


def prepare(checkout, count):
    """Records in force, by id, after the busiest file has changed and the next has gone."""
    records = made_up_store.fill(checkout.root, count, commit=checkout.git("rev-parse", "HEAD"))
    checkout.run("init", "--no-hooks", "--no-settings")
    checkout.commit()
    files = Counter(path for anchors in records.values() for path, _ in anchors)
    (busiest, _), (gone, _) = files.most_common(2)
    checkout.replace(busiest, "self", "this")
    checkout.commit({gone: None})
    for verb in ("refresh", "sync"):
        checkout.run(verb)
    return records, busiest


def addresses(slug, records, busiest):
    uid, anchors = next(pair for pair in records.items() if any(path == busiest for path, _ in pair[1]))
    home, seed = f"/repositories/{slug}", "::".join(min(anchors))
    bulk = urlencode({"verdict": "accept", "items": [f"{slug}.{each}" for each in list(records)[:20]]}, True)
    return {
        "dashboard": "/",
        "repository": f"{home}/",
        "history": f"{home}/history/",
        "treemap": f"{home}/map/",
        "the busiest file": f"{home}/code/{busiest}",
        "map of the domains": f"{home}/domains/",
        "map of a record": f"{home}/records/{uid}/map/",
        "try seeds": f"{home}/try/?{urlencode({'seeds': seed})}",
        **{f"review: {queue}": f"/admin/review/?queue={queue}" for queue in QUEUES},
        "review: 20 at once": f"/admin/review/bulk/?{bulk}",
        "a record": f"/records/{uid}/",
        "write": "/admin/write/",
        "supersede": f"/admin/write/?supersedes={uid}",
        "anchor suggestions": f"/admin/symbols/?repository={slug}&q=ge",
        "admin": "/admin/",
        **{f"list: {model}": f"/admin/memory/{model}/" for model in LISTS},
        "list: a search": "/admin/memory/decision/?q=retry+deadlocked",
        "list: a search with no match": "/admin/memory/decision/?q=nowhere",
    }


def wait_for_jobs(get):
    while any(b"result_list" in get(f"{RUNS}?state__exact={state}") for state in ("queued", "running")):
        time.sleep(1)


def measure(repository, count, rounds):
    with clone_of(repository) as checkout:
        records, busiest = prepare(checkout, count)
        with checkout.serving() as link:
            opener = build_opener(HTTPCookieProcessor())

            def get(address):
                with opener.open(urljoin(link, address)) as response:
                    assert "login" not in response.url
                    return response.read()

            get(link)
            listed = json.loads(get("/api/v1/repositories/"))
            pages = addresses(listed[0]["slug"], records, busiest)
            # The first visit starts the jobs that a page needs, such as the treemap's.
            for address in pages.values():
                get(address)
            wait_for_jobs(get)
            assert b"data-catching-up" not in get("/admin/")
            return {
                name: median(seconds(lambda address=address: get(address)) for _ in range(rounds))
                for name, address in pages.items()
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a Python project's clone; it is not changed")
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--against", type=int, default=1_000, help="the records of the small store")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    small, large = (
        measure(options.repository, count, options.rounds) for count in (options.against, options.records)
    )
    rows = [
        (name, taken, f"{taken / small[name]:.1f} times that at {options.against:,}")
        for name, taken in large.items()
    ]
    report(f"Pages, with {options.records:,} records, median of {options.rounds}", rows)
    if slow := [name for name, taken in large.items() if taken > LIMIT_SECONDS]:
        raise SystemExit(f"Over {LIMIT_SECONDS * 1000:.0f} ms: {', '.join(slow)}")
