"""A team site under 50 clients while a sync runs, with 1,000 records and with 100,000.

python -m tests.benchmarks.load REPO [SECONDS]
"""

import http.client
import json
import random
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tests.benchmarks.measuring import clone_of, machine
from tests.support import made_up_store
from tests.support.site import team_site

REPOSITORIES, CLIENTS = 20, 50
TOTALS = (1_000, 100_000)
# Records in each push, and the pause after the site has mirrored one.
PUSHED, PAUSE_SECONDS = 20, 1.0
WARMING_SECONDS = 10

SET_UP = """
    from django.contrib.auth.models import User
    from memory.actions.roles import grant_role
    from memory.actions.tokens import issue_token
    from memory.models import Role
    from memory.team import hosting, mirroring, webhooks

    remotes = [hosting.add(url, slug=f"part-{{number}}") for number, url in enumerate({urls})]
    for remote in remotes:
        mirroring.update(remote)
    grant_role(user := User.objects.create_user("reader"), Role.READER, None)
    tokens = [issue_token(user, f"client {{number}}", scopes=["read"]).secret for number in range({clients})]
    return webhooks.renew_secret(remotes[0]), tokens
"""


class Client:
    """Four in five calls ask for a function's context; the rest list records or show one. Each is checked."""

    def __init__(self, site, token, in_force, seed):
        self.connection = http.client.HTTPConnection(site.url.removeprefix("http://"), timeout=120)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.in_force, self.rng = in_force, random.Random(seed)

    def until(self, deadline):
        """The seconds that each call took, and the errors."""
        times, errors = [], []
        while (began := time.monotonic()) < deadline:
            try:
                self.call()
            except (AssertionError, OSError, http.client.HTTPException) as error:
                errors.append(repr(error)[:300])
                self.connection.close()
            times.append(time.monotonic() - began)
        self.connection.close()
        return times, errors

    def call(self):
        base = f"/api/v1/repositories/part-{self.rng.randrange(REPOSITORIES)}"
        (uid, anchors), roll = self.rng.choice(self.in_force), self.rng.random()
        if roll < 0.8:
            answer = self.ask(f"{base}/tools/get_task_context/", {"entities": ["::".join(min(anchors))]})
            # With many records on one function, the budget can leave this one out.
            assert uid in answer or answer.count("(id: ") > 3, answer
        elif roll < 0.9:
            assert len(json.loads(self.ask(f"{base}/records/?limit=20"))["results"]) == 20
        else:
            assert json.loads(self.ask(f"{base}/records/{uid}/"))["id"] == uid

    def ask(self, path, data=None):
        self.connection.request("POST" if data else "GET", path, data and json.dumps(data), self.headers)
        answer = self.connection.getresponse()
        text = answer.read().decode()
        assert answer.status == 200, (answer.status, text)
        return text


def keep_syncing(site, secret, developer, pushes, stop):
    """Push records to one repository, and wait until the worker has mirrored them. Returns how often."""
    mirrored = "SELECT 1 FROM memory_repository WHERE slug = 'part-0' AND commit = %s"
    for count, commit in enumerate(pushes):
        developer.git("push", "-q", str(site.folder / "0.git"), f"{commit}:refs/heads/main")
        status, text = site.request("/webhooks/part-0/", {}, headers={"X-Gitlab-Token": secret})
        assert status < 300, text
        while not site.sql(mirrored, commit):
            if stop.wait(0.5):
                return count
        if stop.wait(PAUSE_SECONDS):
            return count + 1
    raise AssertionError("There were too few pushes to last the run.")


def megabytes(server):
    """Of its processes, each page that they share counted once. Linux only."""
    total, leader = 0, server.process.pid
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parent = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
            if leader in (int(folder.name), parent):
                total += int((folder / "smaps_rollup").read_text().partition("Pss:")[2].split()[0])
    return total / 1024


def under_load(site, tokens, in_force, seconds):
    deadline = time.monotonic() + seconds
    clients = [Client(site, token, in_force, f"{seconds} {seed}") for seed, token in enumerate(tokens)]
    with ThreadPoolExecutor(len(clients)) as pool:
        results = list(pool.map(lambda client: client.until(deadline), clients))
    return [taken for times, _ in results for taken in times], [
        each for _, errors in results for each in errors
    ]


def measure(repository, total, seconds):
    with clone_of(repository) as developer, tempfile.TemporaryDirectory() as folder:
        head = developer.git("rev-parse", "HEAD")
        in_force = list(made_up_store.fill(developer.root, total // REPOSITORIES, commit=head).items())
        developer.commit()
        developer.git("checkout", "-qB", "main")
        urls = [f"{folder}/{number}.git" for number in range(REPOSITORIES)]
        for url in urls:
            developer.git("clone", "-q", "--bare", "--shared", ".", url)
        pushes = []
        for seed in range(1, int(seconds / PAUSE_SECONDS / 1.5) + 2):
            made_up_store.fill(developer.root, PUSHED, seed=seed, commit=head)
            pushes.append(developer.commit())
        with team_site(Path(folder), SIDEGRAPH_API_RATE="100000/m") as site:
            secret, tokens = site.python(SET_UP.format(urls=urls, clients=CLIENTS), patience=3600)
            site.web.start()
            under_load(site, tokens, in_force, WARMING_SECONDS)
            site.worker.start()
            with ThreadPoolExecutor(1) as pool:
                syncs = pool.submit(keep_syncing, site, secret, developer, pushes, stop := threading.Event())
                times, errors = under_load(site, tokens, in_force, seconds)
                stop.set()
            memory = {name: megabytes(getattr(site, name)) for name in ("web", "worker", "postgres", "redis")}
            failed = site.sql("SELECT error FROM memory_taskrun WHERE state = 'failed'")
    cuts = statistics.quantiles(times, n=20)
    rate = len(times) / seconds
    print(f"  {total:,} records: {rate:.0f} calls a second, {len(errors)} errors, {syncs.result()} syncs")
    print(
        f"    p50 {cuts[9] * 1000:.0f} ms, p95 {cuts[18] * 1000:.0f} ms ({cuts[18] / cuts[9]:.1f} times p50)"
    )
    print("    " + ", ".join(f"{name} {size:.0f} MB" for name, size in memory.items()), flush=True)
    assert not (errors or failed), (errors[:5], failed[:5])
    return rate


def main(repository, seconds="60"):
    print(f"{CLIENTS} clients on {REPOSITORIES} repositories for {seconds} s ({machine()})", flush=True)
    small, large = (measure(repository, total, int(seconds)) for total in TOTALS)
    print(f"  Throughput at {TOTALS[1]:,} records is {large / small:.0%} of that at {TOTALS[0]:,}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
