import os

import pytest

from tests.support import mirror, services
from tests.support.checkout import SHOP, Checkout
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
            services.missing("Chromium")
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
