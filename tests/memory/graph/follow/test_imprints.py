import json
from dataclasses import replace

import pytest

from memory.graph.follow import take_fingerprint
from memory.graph.places import Place, Target
from tests.support.following import CHARGE, REFUND


@pytest.mark.parametrize("anchor", ["pay/a.py::charge", "pay/a.py", "pay"])
def test_it_is_small_and_holds_no_source(project, anchor):
    project.write({"pay/a.py": CHARGE + "".join(REFUND.replace("refund", f"f{n}") for n in range(200))})
    text = json.dumps(project.capture(anchor).fingerprint, separators=(",", ":"))
    assert 50 < len(text) < 650
    assert not any(word in text for word in ("charge", "vault", "a.py"))


@pytest.mark.parametrize(
    ("target", "at"),
    [
        (Target.REPOSITORY, Place(".")),
        (Target.SYMBOL, Place("a.py", "absent")),
        (Target.FILE, Place("absent.py")),
        (Target.DIRECTORY, Place("absent")),
    ],
)
def test_there_is_none_for_what_is_not_there(project, target, at):
    project.write({"a.py": CHARGE})
    assert take_fingerprint(project.tree(), target, at) is None


def test_junk_reads_as_no_fingerprint(project):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": CHARGE.replace("charge", "bill")})
    values = [None, 7, [], {"v": 1}, "\ud83d", "a"]
    junk = values + [origin.fingerprint | {key: value} for key in origin.fingerprint for value in values]

    with project.follower() as follower:
        locations = follower.locate([replace(origin, fingerprint=each) for each in junk])
    assert {location.place.name for location in locations} == {"bill"}
