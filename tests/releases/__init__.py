from tests.support.store import FIXTURES

FOLDER = FIXTURES / "releases"
RELEASES = sorted(folder.name for folder in FOLDER.glob("*/"))
