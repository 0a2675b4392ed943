import pytest

from memory.git import clones
from tests.support.hosted import hosted as hosted
from tests.support.publishing import Team


@pytest.fixture
def team(hosted):
    """Whatever a test does, the site's clone stays clean."""
    yield Team(hosted)
    assert clones.is_at(hosted.repository.root_path, hosted.repository.commit)
