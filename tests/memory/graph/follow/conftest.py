import pytest

from tests.support.following import ARRIVALS, Project


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "project")


@pytest.fixture(params=ARRIVALS)
def how(request):
    return request.param
