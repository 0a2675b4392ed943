import pytest

from memory.tasks import background
from tests.support import checking
from tests.support.hosted import hosted

__all__ = ["hosted"]


@pytest.fixture(autouse=True)
def patient():
    with checking.allowing(checking.PATIENCE):
        yield


@pytest.fixture
def jobs_wait(monkeypatch):
    """As under `serve`, but no thread takes a job up: it stays queued until the test calls its task."""
    monkeypatch.setattr(background, "is_on", lambda: True)
    monkeypatch.setattr(background, "later", lambda seconds, work: None)


@pytest.fixture
def healthy(shop):
    """The shop, with its one reminder declined."""
    shop.git("config", "sidegraph.graphRefresh", "false")
    return shop
