"""On real PostgreSQL, Redis, workers and gunicorn: whatever fails, each verdict lands exactly once."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.conf import settings

from sidegraph_site.team import servers
from tests.support.checkout import SHOP
from tests.support.git import GitRepo
from tests.support.hosted import bare_remote
from tests.support.publishing import events_in, set_hook
from tests.support.services import wait_until
from tests.support.site import team_site

SETTINGS = {f"SIDEGRAPH_{name}_SECONDS": "2" for name in ("SWEEP", "PUBLISH", "RETRY")}
CSRF = "x" * 32
# Gives the proposals' ids, and a session for each of two reviewers.
SET_UP = """
import subprocess
from pathlib import Path
from django.contrib.auth.models import User
from django.test import Client
from memory.actions import capture, drafts, roles, upkeep
from memory.models import Role
from memory.store.events import Actor
from memory.team import hosting, mirroring

checkout, _ = upkeep.initialise(Path({developer!r}))
text = {{"kind": "adr", "context": "Why.", "choice": "Do."}}
proposals = [drafts.DecisionDraft(title=f"Rule {{number}}", **text) for number in range(10)]
uids = [capture.capture(checkout, each, by=Actor("Tester", "mcp"), propose=True).id for each in proposals]
checkout.delete()
for command in ("add -A", "commit -qm Propose", "push -q origin main"):
    subprocess.run(["git", *command.split()], cwd=checkout.root, check=True)
mirroring.update(hosting.add({bare!r}, slug="shop"))
sessions = []
for name in ("reviewer", "second"):
    user, client = User.objects.create_user(name, f"{{name}}@example.com"), Client()
    roles.grant_role(user, Role.REVIEWER, None)
    client.force_login(user)
    sessions.append(client.session.session_key)
return uids, sessions
"""


class Story:
    def __init__(self, site, folder):
        self.site, self.folder = site, folder
        self.bare, self.developer = bare_remote(folder / "shop.git"), GitRepo.create(folder / "developer")
        self.bare.git("config", "receive.denyNonFastForwards", "true")
        self.developer.git("remote", "add", "origin", str(self.bare.root))
        self.developer.write(SHOP)
        script = SET_UP.format(developer=str(self.developer.root), bare=str(self.bare.root))
        self.uids, self.sessions = site.python(script)
        self.unjudged = list(self.uids)

    def give(self, verdict, uid, reviewer=0):
        cookies = (
            f"{settings.SESSION_COOKIE_NAME}={self.sessions[reviewer]}; {settings.CSRF_COOKIE_NAME}={CSRF}"
        )
        headers = {"Cookie": cookies, "X-CSRFToken": CSRF}
        status, text = self.site.request(
            "/api/v1/repositories/shop/tools/ratify/", {verdict: [uid]}, headers=headers
        )
        assert status == 200, text
        return json.loads(text)[uid]

    def accept(self):
        uid = self.unjudged.pop()
        assert "pending" in self.give("accept", uid)
        return uid

    def verdicts(self, uid):
        return len(events_in(self.bare, "main", uid))

    def states(self):
        return [state for (state,) in self.site.sql("SELECT state FROM memory_pendingchange ORDER BY id")]

    def wait_until_landed(self):
        query = "SELECT 1 FROM memory_pendingchange WHERE landed_at IS NULL"
        wait_until(lambda: not self.site.sql(query), "the outbox to be published")

    @contextmanager
    def held_in(self, hook):
        """Accept a proposal, and hold its push in one of the remote's hooks until the block ends."""
        held = self.folder / "held"
        set_hook(self.bare, hook, f'rm "$0"; touch "{held}"; while [ -e "{held}" ]; do sleep 0.1; done')
        try:
            uid = self.accept()
            wait_until(held.exists, "the push")
            yield uid
        finally:
            held.unlink(missing_ok=True)


def two_reviewers_judge_one_record_at_once(story):
    uid = story.unjudged.pop()
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(story.give, ["accept", "drop"] * 2, [uid] * 4, [0, 1] * 2))
    assert sum("got there first" in answer for answer in answers) == 2
    assert story.states() == ["pending"]


def the_worker_is_killed_before_the_branch_moves(story):
    """Its git outlives it, so that push goes on after the next worker's."""
    with story.held_in("pre-receive") as uid:
        story.site.worker.kill()
        assert story.verdicts(uid) == 0
        story.site.worker.start()
        story.wait_until_landed()


def the_worker_is_killed_after_the_branch_moved(story):
    with story.held_in("post-receive") as uid:
        story.site.worker.kill()
    assert (story.verdicts(uid), story.states()[-1]) == (1, "pending")
    story.site.worker.start()
    story.wait_until_landed()


def postgresql_dies_during_a_push(story):
    with story.held_in("post-receive"):
        story.site.postgres.kill()
    story.site.postgres.start()
    story.wait_until_landed()


def redis_dies_during_a_push_and_is_down_when_the_next_verdict_is_given(story):
    with story.held_in("pre-receive"):
        story.site.redis.kill()
        story.accept()
    story.site.redis.start()
    story.wait_until_landed()


def a_developer_pushes_first_while_two_workers_publish(story):
    with servers.worker(story.site.env, concurrency=1):
        with story.held_in("pre-receive"):
            story.developer.git("pull", "-q", "origin", "main")
            rival = story.developer.commit({"shop/tax.py": "RATE = 20\n"})
            story.developer.git("push", "-q", "origin", "main")
            for _ in range(2):
                story.accept()
        story.wait_until_landed()
    story.bare.git("merge-base", "--is-ancestor", rival, "main")


def the_remote_goes_away(story):
    away = story.bare.root.rename(story.folder / "away")
    story.accept()
    wait_until(lambda: story.states()[-1] == "failed", "the failure to show")
    away.rename(story.bare.root)
    story.wait_until_landed()


def test_each_verdict_lands_exactly_once_whatever_fails(tmp_path):
    with team_site(tmp_path, "web", "beat", **SETTINGS) as site:
        story = Story(site, tmp_path)
        two_reviewers_judge_one_record_at_once(story)
        site.worker.start()
        story.wait_until_landed()
        the_worker_is_killed_before_the_branch_moves(story)
        the_worker_is_killed_after_the_branch_moved(story)
        postgresql_dies_during_a_push(story)
        redis_dies_during_a_push_and_is_down_when_the_next_verdict_is_given(story)
        a_developer_pushes_first_while_two_workers_publish(story)
        the_remote_goes_away(story)

        assert [story.verdicts(uid) for uid in story.uids] == [1] * 10
        published = story.bare.git("log", "--committer=Sidegraph", "--format=%H", "main").split()
        assert sorted(published) == sorted(
            commit for (commit,) in site.sql("SELECT commit FROM memory_pendingchange")
        )
        clone = GitRepo(site.sql("SELECT root FROM memory_repository")[0][0])
        assert (clone.git("rev-parse", "HEAD"), clone.status()) == (story.bare.git("rev-parse", "main"), [])
