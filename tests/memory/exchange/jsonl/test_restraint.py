"""What an import may and may not do to the records that a store has."""

import pytest

from memory.actions import disputes, maintain
from memory.actions.audiences import set_audience
from memory.errors import InvalidInput
from tests.support.checkout import CENTS, CHARGE, PERSON


@pytest.fixture
def shared(shop, other):
    """A reviewed record that both clones have from git."""
    uid = shop.reviewed("Ours", CHARGE)
    shop.commit()
    other.git("pull", "-q")
    return uid


def test_only_a_review_given_here_earns_trust(shop, other):
    first, second = shop.reviewed("One", CHARGE), shop.reviewed("Two", CENTS)
    other.take(shop)
    assert "One" not in other.command("context", CHARGE, "--trusted-only")

    other.accept(first)
    other.supersede(second, "By an agent")

    assert [other.state(first), other.state(second)] == ["accepted reviewed", "superseded external"]


def test_a_successor_of_an_own_record_waits_for_a_verdict(shop, other, shared):
    middle = shop.supersede(shared, "Theirs")
    shop.accept(middle)
    last = shop.supersede(middle, "Theirs again")
    shop.accept(last)
    before = other.show(shared)

    assert other.outcomes(shop) == {shared: "kept", middle: "proposed", last: "proposed"}

    assert other.show(shared) == before | {"superseded_by": [middle]}
    assert other.events(last)[-1]["set_aside"]["events"] == [shop.events(last)[-1]]
    with other.stays_untouched():
        assert other.outcomes(shop) == {shared: "kept", middle: "unchanged", last: "unchanged"}
    other.accept(last)
    assert [other.state(shared), other.state(last)] == ["superseded reviewed", "accepted reviewed"]
    other.check()


def test_a_retired_successor_does_not_end_an_own_record(shop, other, shared):
    successor = shop.supersede(shared, "Theirs")
    shop.accept(successor)
    maintain.retire(shop.repository, successor, by=PERSON)

    other.take(shop)

    assert [other.state(shared), other.state(successor)] == ["accepted reviewed", "rejected external"]


def test_no_event_or_text_reaches_an_own_record(shop, other, shared, lines_of):
    set_audience(other.repository, [shared], "private", by=PERSON)
    before = other.show(shared)
    rival = shop.decide("Rival", CHARGE)
    disputes.flag(shop.repository, rival, by=PERSON, reason="They clash.", contradicts=shared)
    set_audience(shop.repository, [shared], "public", by=PERSON)
    maintain.retire(shop.repository, shared, by=PERSON)

    assert other.outcomes(shop) == {shared: "kept", rival: "added"}
    shop.edit(shared, choice="The opposite.")
    assert other.outcomes(shop) == {shared: "kept", rival: "unchanged"}
    line = lines_of(shop)[-1]
    with pytest.raises(InvalidInput, match="belongs to another record"):
        other.take([line | {"events": [line["events"][0] | {"id": before["events"][-1]["id"]}]}])

    assert other.show(shared) == before


def test_a_domain_does_not_contest_an_own_one(shop, other):
    uids = [
        each.tool("add_domain", slug="pay", title="T", summary="S", path_prefixes=["shop"])["domain_id"]
        for each in (shop, other)
    ]
    shop.accept(uids[0])
    other.accept(uids[1])

    assert other.outcomes(shop) == {uids[0]: "proposed"}


def test_imported_records_follow_their_source_until_a_person_here_acts(shop, other):
    replaced, retired, adopted = (shop.reviewed(title, CHARGE) for title in ("One", "Two", "Three"))
    proposal = shop.propose("Four", CHARGE)
    other.take(shop)
    other.accept(adopted)
    other.commit()
    successor = shop.supersede(replaced, "Five")
    shop.tool("add_anchors", record_id=proposal, anchors=[CENTS])
    for uid in (successor, proposal):
        shop.accept(uid)
    for uid in (retired, adopted):
        maintain.retire(shop.repository, uid, by=PERSON)

    outcomes = other.outcomes(shop)

    assert {uid: f"{outcome} {other.state(uid)}" for uid, outcome in outcomes.items()} == {
        replaced: "updated superseded external",
        retired: "updated deprecated external",
        adopted: "kept accepted reviewed",
        proposal: "updated accepted external",
        successor: "added accepted external",
    }
    assert other.places(proposal) == shop.places(proposal)
    other.check()


def test_an_older_export_revives_nothing_and_a_later_one_widens_nothing(shop, other):
    ended, hushed = shop.decide("One", CHARGE), shop.decide("Two", CENTS)
    older = shop.command("export", "jsonl").encode()
    shop.tool("retire_record", record_id=ended)
    other.take(shop)
    other.command("audience", hushed, "private")
    set_audience(shop.repository, [hushed], "public", by=PERSON)

    with other.stays_untouched():
        other.take(older)
        other.take(shop)


def test_a_later_import_cannot_take_back_the_mark_of_an_earlier_one(shop, other, lines_of):
    uid = shop.reviewed("One", CHARGE)
    other.take(shop)
    _, line = lines_of(shop)
    mark = other.events(uid)[-1]["id"]
    line["events"].append(line["events"][-1] | {"id": "6" + mark[1:], "type": "reversed", "after": [mark]})

    assert other.outcomes([line]) == {uid: "updated"}
    assert other.state(uid) == "accepted external"


@pytest.mark.parametrize("policy", ["[review]\nrequired = true\n", ""])
def test_nothing_arrives_in_force_if_review_is_required_or_asked_for(shop, other, policy):
    uid = shop.reviewed("One", CHARGE)
    other.configure(policy)
    options = [] if policy else ["--propose"]

    assert other.outcomes(shop, *options) == {uid: "proposed"}
    with other.stays_untouched():
        assert other.outcomes(shop, *options) == {uid: "unchanged"}
    assert other.state(uid) == "proposed external"
