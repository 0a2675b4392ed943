"""The peer works on records of ours. It does not follow code, and it does not read our events."""

import json

import pytest

from tests.support.checkout import CENTS, RETRY

NAMESAKE = '\n\ndef retry(job):\n    print("requeue", job)\n'


def superseded_by_the_peer(shop, old, new):
    provenance = {"source": "human", "commit": shop.git("rev-parse", "HEAD")}
    successor = shop.stored(old) | {"id": new, "supersedes": old, "provenance": provenance}
    shop.file(new).write_text(json.dumps(successor))
    shop.file(new, "bindings").write_bytes(shop.file(old, "bindings").read_bytes())
    shop.edit(old, status="superseded")
    shop.commit()
    return new


def checked_by_the_peer(shop, uid):
    check = {"id": "V", "decision_id": uid, "checked_at": "2030-01-01", "checked_commit": shop.commit()}
    shop.write({".sidegraph/verifications/V.json": json.dumps(check | {"provenance": {}})})


@pytest.mark.parametrize("first_author", ["us", "the peer"])
def test_a_successor_stays_on_the_code_that_its_predecessor_followed(shop, first_author):
    uid = shop.decide("Only timeouts", RETRY)
    if first_author == "the peer":
        next(shop.store.glob("events/*")).unlink()
    shop.commit()
    shop.replace("shop/payments.py", "def retry(call, attempts=3", "def again(call, attempts=4")
    shop.commit()
    shop.commit({"shop/payments.py": (shop.root / "shop/payments.py").read_text() + NAMESAKE})

    last = superseded_by_the_peer(shop, superseded_by_the_peer(shop, uid, "second"), "third")

    assert shop.mistakes(RETRY) == ""
    assert (shop.places(last), shop.state(last)) == (["moved shop/payments.py::again"], "accepted unreviewed")
    shop.replace("shop/payments.py", "attempts=4", "attempts=5")
    assert shop.state(last) == "accepted unreviewed drifted"


def test_a_successor_does_not_bring_back_a_detached_anchor(shop):
    uid = shop.decide("Only timeouts", CENTS)
    shop.tool("move_anchor", record_id=uid, anchor=CENTS, to=RETRY)

    assert shop.places(superseded_by_the_peer(shop, uid, "second")) == [f"live {RETRY}"]


@pytest.mark.parametrize(("written", "state"), [("decide", "unreviewed"), ("reviewed", "reviewed drifted")])
def test_the_peer_s_drift_check_clears_drift_unless_a_person_reviewed_the_record(shop, written, state):
    uid = getattr(shop, written)("Only timeouts", RETRY)
    shop.commit()
    shop.replace("shop/payments.py", "attempts=3", "attempts=4")

    checked_by_the_peer(shop, uid)

    assert shop.state(uid) == f"accepted {state}"
    shop.replace("shop/payments.py", "attempts=4", "attempts=5")
    assert "drifted" in shop.state(uid)
