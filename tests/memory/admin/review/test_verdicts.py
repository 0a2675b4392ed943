"""Each verdict of the review screen, and what it leaves in the files."""

import pytest

from memory.actions import maintain
from memory.models import Role
from memory.recall.refs import Ref
from tests.support.accounts import client_with
from tests.support.checkout import AGENT, CENTS, CHARGE, MONEY, PERSON, REFUND, RETRY, draft
from tests.support.reviewing import Page, lawful
from tests.support.team import apart


def test_accepting_takes_the_evidence_along_and_shows_the_next_item(shop, desk):
    first, second = shop.propose("First", CHARGE), shop.propose("Second", RETRY)
    fact = desk.fact("Seen twice", first)

    with lawful(shop):
        page = desk.open().give("accept")

    assert page.uid == second and "Accepted “First”, with 1 supporting fact." in page.text
    assert shop.state(first) == shop.state(fact) == "accepted reviewed"
    assert shop.stored(first)["ratified_by"] == "Reviewer"


def test_a_rejection_needs_a_reason_and_the_agent_that_proposes_it_again_is_told_it(shop, desk):
    uid = shop.propose("Retry for ever", RETRY)
    with shop.stays_untouched():
        assert "Say why" in desk.open().give("reject", reason=" ").text

    with lawful(shop):
        assert "This queue is clear" in desk.open().give("reject", reason="It floods the gateway").text

    (again,) = shop.tool(
        "propose_decisions", drafts=[draft("retry for ever.", RETRY, choice="Do: Retry for ever")]
    )
    assert again["duplicate_of"] == uid and "It floods the gateway" in str(again)


def test_an_edit_is_a_reviewed_successor_with_the_anchors_tags_and_evidence(shop, desk):
    old = shop.reviewed("Old", CHARGE, tags=["money"])
    uid = shop.supersede(old, "Rough")
    desk.fact("Seen twice", uid)
    original = shop.stored(uid)

    with lawful(shop):
        desk.open().give("revise", title="Polished", kind="lesson", choice="Use password=hunter2hunter2")

    assert desk.standing() == [
        ("Polished", "accepted", "reviewed", "Seen twice"),
        ("Seen twice", "accepted", "reviewed"),
    ]
    assert shop.stored(uid) == original | {"status": "superseded", "valid_to": shop.stored(uid)["valid_to"]}
    new = shop.show(shop.show(uid)["superseded_by"][0])
    assert (new["kind"], new["labels"], new["provenance"]["author"]) == ("lesson", ["tag:money"], "Reviewer")
    assert "hunter2" not in new["choice"] and shop.stored(old)["status"] == "superseded"
    assert "Polished" in shop.mistakes(CHARGE) and "Seen twice" in shop.context(CHARGE)


def test_an_edit_that_changes_nothing_is_a_plain_acceptance(shop, desk):
    uid = shop.propose("Fine", CHARGE, context="Two\nlines")

    desk.open().give("revise")

    assert shop.state(uid) == "accepted reviewed" and not shop.show(uid)["superseded_by"]


def test_bad_input_writes_nothing_and_is_kept_in_its_form(shop, desk):
    mistakes = [
        ("revise", {"choice": " ", "context": "My words"}, "`choice` is blank"),
        ("revise", {"kind": "rumour", "context": "My words"}, "`kind` is `rumour`"),
        ("reject", {"reason": "My words" * 9000}, "longer than the limit"),
        ("anchor", {"anchor": CHARGE, "place": "My words.py"}, "there is no such file"),
        ("anchor", {"anchor": CHARGE, "place": "../My words"}, "outside the repository"),
        ("anchor", {"anchor": "elsewhere", "place": "My words"}, "has no anchor elsewhere"),
    ]
    shop.propose("Asked", CHARGE)
    shown = desk.open()

    for verdict, typed, cause in mistakes:
        with shop.stays_untouched():
            page = shown.give(verdict, **typed)
        form = page.form(verdict)
        assert cause in page.text and not form.is_hidden and "My words" in str(form.values)


def test_a_form_that_is_not_ours_writes_nothing(shop, desk):
    shop.propose("Asked", CHARGE)
    page = desk.open()
    odd = [
        {"token": "\0"},
        {"verdict": "promote"},
        {"verdict": "retire"},
        {"verdict": "keep"},
        {"verdict": "anchor"},
    ]

    with shop.stays_untouched():
        for values in odd:
            assert "data-refusal" in page.send(page.form("accept"), **{"verdict": "accept"} | values).source


def test_anchors_are_moved_added_and_detached_without_leaving_the_item(shop, desk):
    uid, _ = shop.propose("Asked", CHARGE), shop.propose("Next", CHARGE)

    with lawful(shop):
        page = desk.open().give("anchor", anchor=CHARGE, place="refund").give("anchor", place=RETRY)
        assert page.uid == uid and shop.places(uid) == [f"live {REFUND}", f"live {RETRY}"]
        page.give("detach", anchor=RETRY).give("accept")

    assert (shop.state(uid), shop.places(uid)) == ("accepted reviewed", [f"live {REFUND}"])


def test_an_agents_request_is_granted_or_declined(shop, desk):
    retired, moved = shop.reviewed("Obsolete", CHARGE), shop.reviewed("Misplaced", RETRY)
    maintain.retire(shop.repository, retired, by=AGENT, reason="The gateway is gone")
    maintain.move_anchor(shop.repository, moved, Ref.read(RETRY), Ref.read(CENTS), by=AGENT)

    with lawful(shop):
        page = desk.open()
        assert "Request to retire: Obsolete" in page.text and "The gateway is gone" in page.text
        page = page.give("accept")
        assert "def cents" in page.text
        page.give("reject", reason="It is about retries")

    assert (shop.stored(retired)["status"], shop.places(moved)) == ("deprecated", [f"live {RETRY}"])


def test_drift_is_cleared_by_confirming_superseding_or_retiring(shop, desk):
    for title in ("Holds", "Outdated", "Gone"):
        shop.reviewed(title, CENTS)
    shop.replace("shop/money.py", "* 100", "* 1000")

    with lawful(shop):
        page = desk.open(queue="drifted").give("confirm")
        assert "The text is as it was" in page.give("revise").text
        page = page.give("revise", title="Updated").give("retire", reason="No such rule now")

    assert "This queue is clear" in page.text
    assert desk.standing() == [("Holds", "accepted", "reviewed"), ("Updated", "accepted", "reviewed")]


def test_an_orphan_is_offered_guesses_and_stays_reviewed_at_its_new_place(shop, desk):
    uid = shop.reviewed("Whole cents", CENTS)
    shop.commit({"shop/money.py": "", "shop/units.py": "def cents(value):\n    raise NotImplementedError\n"})
    page = desk.open(queue="orphaned")
    assert "confirm" not in page.verdicts

    with lawful(shop):
        page.send(page.form("shop/units.py::cents"), place="shop/units.py::cents")

    assert (shop.state(uid), shop.places(uid)) == ("accepted reviewed", ["live shop/units.py::cents"])


def test_an_edited_record_shows_the_change_from_its_reviewed_text(shop, desk):
    def changes(uid):
        return Page.at(desk.client, "/admin/review/changes/", item=shop.repository.key(uid))

    reworded, extended = shop.reviewed("Always retry", RETRY), shop.reviewed("Narrow", CHARGE)
    shop.commit()
    uncommitted = shop.reviewed("Fresh", CHARGE)
    shop.edit(uncommitted, title="Stale")
    shop.edit(reworded, title="Never retry")
    maintain.add_anchors(shop.repository, extended, [Ref.read(REFUND)], by=AGENT)

    assert "<del>Always </del><ins>Never </ins>" in changes(reworded).source
    shop.commit({"shop/money.py": MONEY + "\n"})
    assert "<del>Always </del><ins>Never </ins>" in changes(reworded).source
    assert "wording is as it was" in changes(extended).text and REFUND in changes(extended).text
    assert "cannot be shown" in changes(uncommitted).text
    desk.open(queue="edited").give("accept")
    assert shop.state(reworded) == "accepted reviewed"


def test_domains_are_accepted_edited_and_rejected(shop, desk):
    kept, edited, dropped = map(desk.domain, ("kept", "edited", "dropped"))

    with lawful(shop):
        page = desk.open(queue="domains").give("accept").give("revise", path_prefixes="shop\r\ndeploy/")
        page.give("reject", reason="Too small")

    statuses = [shop.stored(uid, "domains")["status"] for uid in (kept, edited, dropped)]
    (new,) = shop.tool("list_domains", query="edited", status=["accepted"])["domains"]
    assert statuses == ["accepted", "superseded", "dropped"]
    assert (new["path_prefixes"], new["trust"]) == (["shop", "deploy"], "reviewed")
    again = {"slug": "dropped", "title": "Money", "summary": "Amounts."}
    assert "Too small" in str(shop.tool("propose_domains", drafts=[again]))


def test_of_two_rivals_the_one_that_is_not_the_item_can_be_chosen(shop, desk):
    old = shop.decide("Old", CHARGE)
    apart(
        shop,
        lambda: shop.supersede(old, "Ours"),
        lambda: shop.supersede(old, "Theirs"),
        options=["-X", "ours"],
    )

    with lawful(shop):
        page = desk.open(queue="contested").give("accept", position=2)

    assert desk.standing() == [("Theirs", "accepted", "reviewed")] and "ended 1 rival" in page.text


def test_opposite_verdicts_are_shown_with_their_reasons(shop, desk):
    uid = shop.propose("Disputed", CHARGE)
    apart(shop, lambda: shop.accept(uid, reason="We saw it"), lambda: shop.reject(uid, "We did not"))
    page = desk.open(queue="contested")
    assert "We saw it" in page.text and "We did not" in page.text

    page.give("accept")

    assert shop.state(uid) == "accepted reviewed"


def test_of_two_places_one_is_kept(shop, desk):
    uid = shop.decide("Torn", CHARGE, "deploy")

    def move(place):
        return lambda: maintain.move_anchor(
            shop.repository, uid, Ref.read(CHARGE), Ref.read(place), by=PERSON
        )

    apart(shop, move(REFUND), move(RETRY))

    desk.open(queue="contested").give("keep", position=1)

    assert shop.state(uid) == "accepted unreviewed" and len(shop.places(uid)) == 2
    assert f"live {RETRY}" in shop.places(uid)


def test_of_two_texts_one_must_be_chosen(shop, desk):
    uid = shop.decide("Torn", CHARGE)
    apart(shop, lambda: shop.edit(uid, choice="Left"), lambda: shop.edit(uid, choice="Right"))
    page = desk.open(queue="contested")
    assert (
        page.form("revise").values["text-choice"] == ["Left\r\n\r\nRight"] and "accept" not in page.verdicts
    )
    assert "still holds two versions" in page.give("revise", position=1).text

    page.give("revise", position=1, choice="Right")

    assert desk.standing() == [("Torn", "accepted", "reviewed")]
    assert "Right" in shop.mistakes(CHARGE) and "Left" not in shop.mistakes(CHARGE)


@pytest.mark.parametrize("role", [Role.READER, Role.CONTRIBUTOR])
def test_below_reviewer_the_screen_has_no_verdicts_and_takes_none(shop, desk, role):
    uid, client = shop.propose("Asked", CHARGE), client_with(role)
    page, form = Page.at(client), desk.open().form("accept")
    assert page.uid == uid and not page.verdicts and "Accept selected" not in page.text

    with shop.stays_untouched():
        for path in ("", "bulk/", "undo/"):
            assert (
                client.post(f"/admin/review/{path}", form.values | {"verdict": "accept"}).status_code == 403
            )


def test_bulk_shows_each_text_and_holds_back_only_what_has_changed(shop, desk):
    uids = [shop.propose(title, CHARGE) for title in ("One", "Two", "Three")]
    fact = desk.fact("Shared evidence", *uids[:2])
    keys = [*map(shop.repository.key, uids), "no.such"]
    queue = Page.at(desk.client)
    selection = next(form for form in queue.forms if "/bulk/" in form.address)
    page = queue.send(selection, verdict="accept", items=keys)
    assert all(
        words in page.text
        for words in ("Accept 3 items?", "Do: Two.", "Shared evidence", "1 of the selected")
    )
    shop.edit(uids[2], choice="Do the opposite.")

    page = page.confirm()

    assert [shop.stored(uid)["status"] for uid in uids] == ["accepted", "accepted", "proposed"]
    assert len(shop.events(fact)) == 2 and "Accepted 2 items" in page.text and "opposite</ins>" in page.source
    assert "Accepted 1 item" in page.confirm().text


def test_bulk_rejection_needs_a_reason_and_a_selection_that_can_be_read(shop, desk):
    def bulk(*keys):
        return Page.at(desk.client, "/admin/review/bulk/", verdict="reject", items=keys)

    uid = shop.propose("One", CHARGE)
    assert "Nothing is selected" in bulk().text and "at most 100" in bulk(*map(str, range(101))).text
    assert "Say why" in bulk(shop.repository.key(uid)).confirm().text

    bulk(shop.repository.key(uid)).confirm(reason="Noise")

    assert (shop.stored(uid)["status"], shop.events(uid)[-1]["reason"]) == ("rejected", "Noise")
