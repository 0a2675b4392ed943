import gc
import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from sidegraph_site.clients.hooks import api, worker
from tests.support import mirror, services
from tests.support.checkout import SHOP, Checkout
from tests.support.host import TICK_SECONDS, Session
from tests.support.installed import PROJECT, Installed, environment


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """One more than there are cores, because tests also wait: for a disk, a server or a browser."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_modifyitems(config, items):
    """On PostgreSQL, only the tests that use this process's database: the rest would run just as before."""
    # Begun last, a long test would leave the other cores idle.
    items.sort(key=_is_long, reverse=True)
    if os.environ.get("TEST_DATABASE_URL"):
        using = {item for item in items if _uses_database(item)}
        config.hook.pytest_deselected(items=[item for item in items if item not in using])
        items[:] = [item for item in items if item in using]


def pytest_collection_finish():
    """The modules and the tests stay to the end, so the collector need not walk them again."""
    gc.freeze()


def pytest_sessionfinish(session, exitstatus):
    """The files may be in memory, so only a run that failed keeps them. A folder that was asked for stays."""
    config = session.config
    if exitstatus == 0 and not config.option.basetemp:
        shutil.rmtree(config._tmp_path_factory.getbasetemp(), ignore_errors=True)


def _is_long(item):
    return "browser" in item.fixturenames or item.path.parent in (PROJECT / "tests", PROJECT / "tests/routes")


def _uses_database(item):
    """A browser's test uses it only to set the scene: its server has a database of its own."""
    if "browser" in item.fixturenames:
        return False
    return {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db")


@pytest.fixture
def shop(db, tmp_path):
    """A small project with an empty store. Whatever a test does, the mirror must equal a rebuilt one."""
    checkout = Checkout.create(tmp_path / "shop")
    checkout.write(SHOP)
    settled_at = time.monotonic() + TICK_SECONDS
    checkout.init()
    checkout.commit()
    # Or a fast machine would read the sources twice, and a slow one once.
    time.sleep(max(0, settled_at - time.monotonic()))
    yield checkout
    if checkout.opens():
        mirror.assert_equals_rebuilt(checkout.repository)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    prepare = ["shell", "--no-imports", "-c", "from memory.sync import database; database.prepare()"]
    subprocess.run([sys.executable, PROJECT / "manage.py", *prepare], env=environment(home), check=True)
    return home / "mirror.sqlite3"


@pytest.fixture
def installed(tmp_path, empty_database):
    """The same project, before `init`, used through the installed command.

    Its database is made already, which spares each test the migrations. `forget_home` undoes that.
    """
    checkout = Installed.create(tmp_path / "shop")
    checkout.commit(SHOP)
    checkout.home.mkdir(mode=0o700)
    shutil.copy(empty_database, checkout.home)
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
