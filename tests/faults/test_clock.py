"""A clock that jumps. Only the process's own is moved, by the job's `days_ahead`."""

import json

import pytest

from tests.faults.forked import adding
from tests.support.checkout import CHARGE, REFUND

LOOKS = (("context", CHARGE, REFUND), ("search", "charge"), ("list", "--json"))


@pytest.mark.parametrize("jump", [400, -400])
def test_what_was_done_later_counts_whatever_the_clock_said(forked, jump):
    def at(days, *step):
        return forked.do(step, days_ahead=days)[0]

    def add(days, title, *flags):
        return json.loads(at(days, *adding(title, CHARGE), *flags))["id"]

    old, ended = add(jump, "Charge by post"), add(jump, "Charge by fax")
    proposed = add(jump, "Charge in cents", "--propose")
    fact = json.loads(
        at(jump, "tool", "add_fact", {"statement": "Charge by telex", "anchors": [CHARGE], "source": "x"})
    )
    at(jump, "anchor", proposed, "--add", REFUND)
    at(jump, "handoff", "The first note.")

    add(0, "Charge by card", "--supersedes", old)
    forked.do(("retire", ended), ("retire", fact["id"]), ("ratify", "--accept", proposed))
    forked.do(("anchor", proposed, "--detach", REFUND), ("handoff", "The second note."))

    for days in (0, jump, -jump):
        context, found, listed, note = forked.do(*LOOKS, ("handoff",), days_ahead=days)
        in_force = {
            each["title"]: len(each["anchors"]) for each in json.loads(listed) if each["status"] == "accepted"
        }
        assert in_force == {"Charge once": 1, "Charge by card": 1, "Charge in cents": 1}
        assert all(title in context and title in found for title in in_force)
        assert "Do: Charge by fax" not in context and "telex" not in context
        assert "The first note." not in note
    assert "The second note." in forked.do(("handoff",), ("verify",), ("check_database",))[0]


@pytest.mark.parametrize("flags", [(), ("--database",)])
def test_a_new_snapshot_is_not_removed_as_the_oldest_after_the_clock_went_back(forked, flags):
    def taking(reason):
        return "snapshot", "take", "--reason", reason, *flags

    forked.do(*(taking(f"ahead{number}") for number in range(12)), days_ahead=400)

    listed = forked.do(taking("first"), taking("second"), ("snapshot", "list"))[-1]

    assert "first" in listed and "second" in listed and "ahead0" not in listed
