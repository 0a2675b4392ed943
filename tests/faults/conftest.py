import pytest

from tests.faults.forked import Forked, fork_server
from tests.faults.surfaces import Surfaces


def pytest_addoption(parser):
    """They are known only when this folder is named on the command line."""
    add = parser.getgroup("faults").addoption
    add("--long", action="store_true", help="kill at every write point, and start each process afresh")
    add("--kills", type=int, help="how many kills at random moments, in all")
    add("--seed", type=int, default=0, help="of the moments, and of the write points of a short run")
    add("--release", metavar="REF", help="migrate a database that this git revision has made")


@pytest.fixture(scope="session")
def server(tmp_path_factory, empty_database):
    with fork_server(tmp_path_factory.mktemp("forks"), empty_database) as process:
        yield process


@pytest.fixture
def forked(tmp_path, server, empty_database):
    """The shop, with one record."""
    shop = Forked.shop(tmp_path / "shop", server, empty_database)
    shop.decide("Charge once")
    return shop


@pytest.fixture
def surfaces(forked, pytestconfig):
    with Surfaces(forked, is_long=pytestconfig.getoption("long", False)) as opened:
        yield opened


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("long", False):
        return
    reports = terminalreporter.stats.get("passed", ())
    rows = [value for report in reports for name, value in report.user_properties if name == "kills"]
    total = ("all", sum(row[1] for row in rows), sum(row[2] for row in rows))
    for name, at_points, at_random in (*rows, total):
        terminalreporter.line(f"{name:18}{at_points:6} kills at write points,{at_random:6} at random")
