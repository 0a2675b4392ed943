import pytest

from memory.actions import throttling
from memory.models import Repository


@pytest.fixture(autouse=True)
def fresh_counts():
    throttling._counts.cache_clear()
    yield
    throttling._counts.cache_clear()


@pytest.fixture
def team_site(settings):
    settings.SIDEGRAPH_SITE_URL = "https://memory.example.com"


@pytest.fixture
def alpha(db):
    """A repository of which only the row is needed."""
    return Repository.objects.create(slug="alpha", name="Alpha", root="/absent/a", store="/absent/a/s")


@pytest.fixture
def beta(db):
    return Repository.objects.create(slug="beta", name="Beta", root="/absent/b", store="/absent/b/s")
