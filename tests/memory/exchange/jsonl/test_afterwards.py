"""A review from elsewhere has no force here, whatever is done to the record later."""

from tests.support.checkout import CHARGE


def test_an_agent_can_retire_what_only_a_stranger_reviewed(shop, other):
    uid = shop.reviewed("Retry once", CHARGE)
    other.take(shop)

    other.tool("retire_record", record_id=uid)

    assert other.state(uid) == "deprecated external"


def test_redacting_does_not_make_the_review_ours(shop, other):
    uid = shop.reviewed("Retry once", CHARGE)
    other.take(shop)
    other.edit(uid, context="It was password: " + "hunter2")
    other.accept(uid)
    for event in other.events(uid):
        if event["type"] == "imported":  # As if that review of the secret had come with the record.
            other.edit(event["id"], "events", after=[each["id"] for each in other.events(uid)])
    assert other.state(uid) == "accepted external"

    other.command("redact", uid)

    assert "hunter2" not in other.file(uid).read_text()
    assert other.state(uid) == "accepted external"


def test_a_drift_check_among_the_events_costs_only_itself(shop):
    uid = shop.decide("Retry once", CHARGE)
    (event,) = shop.events(uid)
    shop.edit(event["id"], "events", type="verified")

    assert "belongs in `verifications`" in "".join(shop.problems().values())
    assert "Retry once" in shop.mistakes(CHARGE)
