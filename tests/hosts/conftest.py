from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.hosts.mock_model import MockModel
from tests.hosts.real_hosts import FOLDER, REAL_HOSTS


@pytest.fixture(params=REAL_HOSTS)
def host(request, installed):
    """A real host in a project that has run `init` and `install`."""
    installed.run("init", "--no-hooks", "--no-settings")
    installed.run("install", request.param)
    installed.commit()
    # Codex refuses a home in the temporary folder.
    with (
        TemporaryDirectory(prefix="home-", dir=FOLDER, ignore_cleanup_errors=True) as home,
        MockModel() as model,
    ):
        yield REAL_HOSTS[request.param](installed, Path(home), model)
        model.shutdown()
