import json

import pytest

from tests.releases import FOLDER, RELEASES
from tests.releases.surface import PYTHON, TASKS, breaks, surface


@pytest.mark.parametrize("release", RELEASES)
def test_all_that_a_release_offered_is_still_there(release):
    assert breaks(json.loads((FOLDER / release / "surface.json").read_text()), surface()) == []


def test_each_public_python_name_exists():
    present = surface()

    assert {f"python {module}.{name}" for module in PYTHON for name in PYTHON[module].split()} <= {*present}
    assert present["tasks"].split() == sorted(TASKS.split())


@pytest.mark.parametrize(
    ("present", "found"),
    [
        ({"verb add": "--kind! --json --new", "verb new": "#1!"}, []),
        ({"verb add": "--kind --json"}, []),
        ({}, ["verb add is gone"]),
        ({"verb add": "--kind!"}, ["verb add has lost --json"]),
        ({"verb add": "--kind! --json!"}, ["verb add now requires --json!"]),
        ({"verb add": "--kind! --json --new!"}, ["verb add now requires --new!"]),
    ],
)
def test_only_what_hurts_a_caller_is_a_break(present, found):
    assert breaks({"verb add": "--kind! --json"}, present) == found
