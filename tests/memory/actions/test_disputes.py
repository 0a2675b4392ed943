import pytest

from memory.actions import disputes, maintain
from memory.errors import NotAllowed
from memory.models import Role, Suggestion, TaskRun
from memory.recall.likeness import Gist, compare
from memory.tasks import runs
from tests.support.accounts import client_with
from tests.support.checkout import AGENT, CENTS, CHARGE, PERSON, REFUND, Refused, section
from tests.support.reviewing import Page, lawful


def flag(shop, uid, other="", text="Not since March."):
    return shop.tool("leave_note", action="flag", record_id=uid, contradicts=other, text=text)


def reviewing(shop, uid):
    return Page.at(client_with(Role.REVIEWER), item=shop.repository.key(uid))


@pytest.fixture
def pair(shop):
    shop.one, shop.other = shop.reviewed("Retry once", CHARGE), shop.decide("Never send twice", CENTS)
    with lawful(shop):
        flag(shop, shop.one, shop.other)
    return shop


def test_a_record_flagged_as_wrong_is_served_marked_until_a_person_decides(shop):
    uid = shop.reviewed("Retry once", CHARGE)

    assert [flag(shop, uid)["status"] for _ in range(2)] == ["done", "unchanged"]

    assert "[contested]" in shop.mistakes(CHARGE) and "flagged as wrong: Not since March." in shop.mistakes(
        CHARGE
    )
    assert "flagged as wrong" in shop.tool("list_proposed")
    shop.tool("ratify", accept=[uid])
    with pytest.raises(NotAllowed):
        disputes.dismiss(shop.repository, uid, by=AGENT)
    assert shop.state(uid) == "accepted reviewed contested"
    page = reviewing(shop, uid)
    assert "It was flagged as wrong." in page.text and "Not since March." in page.text
    page = page.give("accept")
    assert shop.state(uid) == "accepted reviewed"
    page.undo()
    assert shop.state(uid) == "accepted reviewed contested"


def test_both_sides_are_served_together(pair):
    answer, (result,) = pair.context(CHARGE), pair.json("search", "retry")["results"]

    assert f"contested by: {pair.other}" in section(answer, "Known mistakes")
    assert "Never send twice" in section(answer, "Related")
    assert [rival["id"] for rival in result["contested_by"]] == [pair.other]
    assert flag(pair, pair.other, pair.one, "Again.")["status"] == "unchanged"


@pytest.mark.parametrize(
    ("verdict", "typed", "states"),
    [
        ("accept", {}, ["accepted reviewed", "deprecated unreviewed"]),
        ("reject", {"reason": "Wrong."}, ["deprecated unreviewed", "accepted unreviewed"]),
        ("dismiss", {}, ["accepted reviewed", "accepted unreviewed"]),
        ("revise", {"title": "Retry with a key"}, ["superseded reviewed", "deprecated unreviewed"]),
    ],
)
def test_a_person_settles_a_contradiction(pair, verdict, typed, states):
    with lawful(pair):
        reviewing(pair, pair.one).give(verdict, **typed)

    assert [pair.state(pair.one), pair.state(pair.other)] == states


def test_a_contradiction_ends_with_either_side_or_with_its_event(pair):
    (file,) = [each["id"] for each in pair.events(pair.other) if each["type"] == "flagged"]
    text = pair.file(file, "events").read_text()
    pair.file(file, "events").unlink()
    assert pair.state(pair.one) == "accepted reviewed"
    pair.file(file, "events").write_text(text)
    assert pair.state(pair.one) == "accepted reviewed contested"

    maintain.retire(pair.repository, pair.other, by=PERSON)

    assert pair.state(pair.one) == "accepted reviewed"


def test_an_agents_words_reach_no_answer_for_reviewed_records_only(pair):
    for command in (("context", CHARGE), ("search", "retry"), ("search", "retry", "--json")):
        assert "Never send twice" in (answer := pair.command(*command)) and "Not since March" in answer
        answer = pair.command(*command, "--trusted-only")
        assert "Retry once" in answer and f"contradicting {pair.other}" in answer
        assert "Never send twice" not in answer and "Not since March" not in answer


def test_a_fact_and_a_decision_can_be_opposed_but_not_merged(shop):
    fact = shop.tool("add_fact", statement="The limit is 50", source="log", anchors=[CHARGE])["id"]
    flag(shop, uid := shop.decide("The limit is 100", CHARGE), fact)

    assert {"accept", "dismiss", "reject"} <= (
        verdicts := reviewing(shop, uid).verdicts
    ) and "revise" not in verdicts


def test_a_flag_does_not_lift_the_guard(shop, session):
    shop.configure("[guard]\nenabled = true\n")
    flag(shop, shop.reviewed("Never twice", CHARGE, kind="constraint"))

    answer = session.try_edit("shop/payments.py", "self.ledger.append(receipt)")

    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_what_cannot_be_flagged(shop):
    uid, proposal = shop.decide("Retry once", CHARGE), shop.propose("Retry twice", CHARGE)

    with shop.stays_untouched():
        for arguments, cause in (
            ((uid, uid), "one record"),
            ((uid, proposal), "only proposed"),
            ((uid, "", " "), "reason"),
        ):
            with pytest.raises(Refused, match=cause):
                flag(shop, *arguments)


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        (
            ("Retry failed charges", "Retry a failed charge."),
            ("Never retry a failed charge", "Give up."),
            "conflict",
        ),
        (("The timeout is 30 seconds", "Set it."), ("The timeout is 45 seconds", "Set it."), "conflict"),
        (
            ("Queue with Redis", "It is there."),
            ("Queue in PostgreSQL", "One store.", "Redis as a queue"),
            "conflict",
        ),
        (
            ("Send an idempotency key", "Use the order id."),
            ("Always send idempotency keys", "The order's id."),
            "duplicate",
        ),
        (("Send an idempotency key", "Use the order id."), ("Never log the card", "Mask it."), None),
    ],
)
def test_likeness(one, other, kind):
    found = compare(*(Gist.of(*(*texts, "")[:3]) for texts in (one, other)))

    assert (found and found.kind) == kind


def test_the_task_suggests_and_changes_nothing(shop):
    def decide(title, anchor):
        return shop.decide(title, anchor, choice=f"{title}.")

    one, other = decide("Retry failed charges", CHARGE), decide("Never retry failed charges", CHARGE)
    decide("Never retry failed charges", CENTS)
    decide("Refund within a month", REFUND), decide("Refunds are within one month", REFUND)
    with shop.stays_untouched():
        runs.request(TaskRun.Job.INDEX, shop.repository)

    assert list(Suggestion.objects.order_by("pk").values_list("kind", "place")) == [
        ("conflict", CHARGE),
        ("duplicate", REFUND),
    ]
    page = Page.at(client_with(Role.REVIEWER), "/admin/review/suggestions/")
    conflict, duplicate = (form for form in page.forms if "one" in form.values)
    conflict.address = duplicate.address = "/admin/review/suggestions/"
    assert "near-duplicate" not in page.send(duplicate, answer="dismiss").text
    assert [each["kind"] for each in shop.json("flag")["results"]] == ["conflict"]
    assert page.send(conflict, answer="review").uid == one
    assert shop.state(other) == "accepted unreviewed contested"
    assert shop.tool("search_memory", show="suggestions")["results"] == []
