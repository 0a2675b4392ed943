import json
import os
import time

import pytest

from sidegraph_site.clients.hooks import api, worker
from tests.support import mirror, services
from tests.support.checkout import SHOP, Checkout
from tests.support.host import Session
from tests.support.installed import Installed


@pytest.fixture
def shop(db, tmp_path):
    """A small project with an empty store. Whatever a test does, the mirror must equal a rebuilt one."""
    checkout = Checkout.create(tmp_path / "shop")
    checkout.write(SHOP)
    checkout.init()
    checkout.commit()
    yield checkout
    if checkout.opens():
        mirror.assert_equals_rebuilt(checkout.repository)


@pytest.fixture
def installed(tmp_path):
    """The same project, before `init`, used through the installed command."""
    checkout = Installed.create(tmp_path / "shop")
    checkout.commit(SHOP)
    return checkout


@pytest.fixture
def browser():
    """For one test only: while Playwright's event loop runs, Django refuses to use the database."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = services.chromium() or playwright.chromium.executable_path
        if not os.access(path, os.X_OK):
            services.missing("Chromium is not installed. Install it, or run `playwright install chromium`.")
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def api_calls(monkeypatch):
    """The routes that the hooks asked for. The worker runs in this process, to share the test's database."""
    routes = []

    def call(project, route, data=None, *, deadline=0):
        routes.append(route)
        request = {"data": data, "began": time.time_ns(), "glimpse": {}}
        return json.loads(json.dumps(worker.respond(project, route, lambda: request)))

    monkeypatch.setattr(api, "call", call)
    for name in ("CLAUDE_PROJECT_DIR", "SIDEGRAPH_HOST"):
        monkeypatch.delenv(name, raising=False)
    return routes


@pytest.fixture
def session(shop, api_calls):
    return Session(shop)
