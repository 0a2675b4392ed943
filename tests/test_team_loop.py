"""A clone pushes a proposal, a reviewer accepts it in Chromium, and another clone is given it as reviewed.

All on real PostgreSQL, Redis, a worker and gunicorn.
"""

import json

from playwright.sync_api import expect

from tests.support.browsing import visiting
from tests.support.checkout import CHARGE, REFUND
from tests.support.hosted import bare_remote
from tests.support.installed import Installed
from tests.support.services import wait_until
from tests.support.site import team_site

PASSWORD = "a password for the tests"
ACCOUNTS = f"""
    from django.contrib.auth.models import User
    from memory.actions.tokens import issue_token

    owner = User.objects.create_superuser("owner", password={PASSWORD!r})
    User.objects.create_user("reviewer", "reviewer@example.com", {PASSWORD!r}, first_name="Reviewer")
    return issue_token(owner, "scraper", scopes=["read"]).secret
"""


def signed_in(visitor, name):
    visitor.page.get_by_label("Username").fill(name)
    visitor.page.get_by_label("Password").fill(PASSWORD)
    visitor.page.get_by_role("button", name="Sign in").click()
    return visitor.page


def health(site):
    status, text = site.request("/healthz")
    return status, json.loads(text)


def is_idle(site):
    return not site.sql("SELECT 1 FROM memory_taskrun WHERE ended_at IS NULL")


def test_a_verdict_in_the_browser_becomes_a_commit_that_every_clone_gets(installed, browser, tmp_path):
    remote = bare_remote(tmp_path / "shop.git")
    installed.run("init", "--no-hooks")
    on_main = installed.add("A charge without a key bills twice", CHARGE, "--propose")
    installed.commit()
    installed.git("checkout", "-qb", "refunds")
    on_branch = installed.add("A refund needs the first key", REFUND, "--propose")
    installed.commit()
    installed.git("push", "-q", str(remote.root), "main", "refunds")
    teammate = Installed(remote.clone(tmp_path / "teammate").root)
    teammate.env = installed.env

    with team_site(tmp_path / "site", "web") as site:
        assert health(site) == (503, {"database": "up", "broker": "up", "worker": "down"})
        site.worker.start()
        token = site.python(ACCOUNTS)
        with visiting(browser, site.url) as owner:
            page = signed_in(owner, "owner")
            page.get_by_role("link", name="Add a repository").first.click()
            page.get_by_label("URL", exact=True).fill(str(remote.root))
            page.get_by_role("button", name="Add and fetch").click()
        site.manage("role", "grant", "reviewer", "reviewer", "--repository", "shop")
        wait_until(
            lambda: site.sql("SELECT count(*) FROM memory_record") == [(2,)] and is_idle(site), "the clone"
        )
        assert health(site) == (200, {"database": "up", "broker": "up", "worker": "up"})

        with visiting(browser, site.url) as reviewer:
            page = signed_in(reviewer, "reviewer")
            page.get_by_role("link", name="Start reviewing").click()
            for title in ("A charge without a key", "A refund needs"):
                expect(page.locator("#item-title")).to_contain_text(title, timeout=60_000)
                # A press that comes as the item appears is taken for the second half of a double one.
                page.wait_for_selector("#review[data-ready]:not([aria-busy])")
                page.keyboard.press("a")
            landed = "SELECT count(*) FROM memory_pendingchange WHERE landed_at IS NOT NULL"
            wait_until(lambda: site.sql(landed) == [(2,)] and is_idle(site), "the verdicts")
            reviewer.open(f"/records/{on_main}/")
            expect(page.locator("main")).to_contain_text(remote.git("rev-parse", "main~")[:10])
            reviewer.assert_accessible()

        status, figures = site.request("/metrics", token=token)
        assert status == 200 and 'sidegraph_queue_items{queue="proposed",repository="shop"} 0.0' in figures
        assert 'sidegraph_request_seconds_count{route="/healthz",status="5xx"} 1.0' in figures
        site.redis.stop(), site.postgres.stop()
        assert health(site) == (503, {"database": "down", "broker": "down", "worker": "unknown"})
        assert site.request("/api/v1/repositories/", token=token)[0] == 503

    assert (
        remote.git("log", "-2", "--format=%an <%ae>").splitlines() == ["Reviewer <reviewer@example.com>"] * 2
    )
    teammate.git("pull", "-q")
    assert f"(trust: reviewed) (id: {on_main})" in teammate.run("context", CHARGE)
    assert teammate.stored(on_main)["ratified_by"] == "Reviewer"
    assert on_branch not in teammate.run("list")
    teammate.git("merge", "-q", "--no-edit", "origin/refunds")
    assert f"(trust: reviewed) (id: {on_branch})" in teammate.run("context", REFUND)
    teammate.run("verify", "--against", "origin/main")
