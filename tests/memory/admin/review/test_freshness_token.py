"""A verdict counts only for what was shown."""

from memory.actions import maintain
from memory.models import PendingChange
from memory.recall.refs import Ref
from memory.team.publishing import pushing
from tests.support.checkout import AGENT, CENTS, CHARGE, MONEY, REFUND, RETRY
from tests.support.hosted import hosted  # noqa: F401
from tests.support.reviewing import Page

NOTHING = "Nothing was written"


def test_an_edited_file_refuses_the_verdict_with_a_word_diff_and_keeps_the_reason(shop, desk):
    uid = shop.propose("Always retry", RETRY)
    page = desk.open()
    shop.edit(uid, title="Never retry")

    with shop.stays_untouched():
        page = page.give("reject", reason="My reason")

    assert NOTHING in page.text and "<del>Always </del><ins>Never </ins>" in page.source
    page.give("reject")
    assert shop.events(uid)[-1]["reason"] == "My reason"


def test_another_reviewers_verdict_is_named_and_what_was_typed_is_still_shown(shop, desk, colleague):
    shop.propose("Asked", RETRY)
    page = desk.open()
    colleague.open().give("reject", reason="Their reason")

    with shop.stays_untouched():
        edited, accepted = page.give("revise", choice="My careful wording"), page.give("accept")

    assert "Rejected by Second Reviewer" in edited.text and "Their reason" in edited.text
    assert "My careful wording" in edited.text and NOTHING in accepted.text


def test_the_same_verdict_from_another_reviewer_is_no_double_click(shop, desk, colleague):
    shop.propose("Asked", RETRY)
    page = desk.open()
    colleague.open().give("accept")

    with shop.stays_untouched():
        assert "Accepted by Second Reviewer" in page.give("accept").text


def test_new_evidence_new_anchors_and_a_changed_predecessor_each_refuse_it(shop, desk):
    old = shop.reviewed("Old", CHARGE)
    uid = shop.supersede(old, "New")
    changes = [
        ("New as evidence: Late", lambda: desk.fact("Late", uid)),
        (REFUND, lambda: maintain.add_anchors(shop.repository, uid, [Ref.read(REFUND)], by=AGENT)),
        ("would supersede: Older", lambda: shop.edit(old, title="Older")),
        ("New as a record in force", lambda: shop.accept(shop.supersede(old, "Quicker"))),
    ]
    page = desk.open(uid)

    for words, change in changes:
        change()
        with shop.stays_untouched():
            page = page.give("accept")
        assert NOTHING in page.text and words in page.text.partition("Accept a")[0]
    assert "the two are contested" in page.text


def test_a_confirmation_is_bound_to_its_code_and_to_no_other(shop, desk):
    uid = shop.reviewed("Whole cents", CENTS)
    shop.replace("shop/money.py", "* 100", "* 1000")
    page = desk.open(queue="drifted")
    shop.replace("shop/money.py", "* 1000", "* 10")

    with shop.stays_untouched():
        page = page.give("confirm")

    assert "Its code has changed again" in page.text
    shop.write({"shop/money.py": MONEY.replace("* 100", "* 10") + "\n\nRATE = 2\n"})
    page.give("confirm")
    assert shop.state(uid) == "accepted reviewed"


def test_a_file_that_has_gone_refuses_it_and_keeps_what_was_typed(shop, desk):
    uid = shop.propose("Asked", RETRY)
    page = desk.open()
    shop.file(uid).unlink()

    with shop.stays_untouched():
        for _ in range(2):
            assert "My reason" in page.give("reject", reason="My reason").text


def test_a_double_click_writes_once_and_is_no_error(shop, desk):
    clicks = {
        "accept": {},
        "reject": {"reason": "No"},
        "revise": {"title": "Mine"},
        "anchor": {"place": CENTS},
    }
    for title in clicks:
        shop.propose(title, RETRY)
    page = desk.open()

    for verdict, typed in clicks.items():
        first = page.give(verdict, **typed)
        with shop.stays_untouched():
            page = page.give(verdict, **typed)
        assert page.text == first.text and NOTHING not in page.text


def test_on_a_hosted_repository_a_verdict_is_one_pending_change_that_undo_withdraws(hosted, desk, colleague):  # noqa: F811
    first, second = hosted.developer.propose("First", CHARGE), hosted.developer.propose("Second", RETRY)
    hosted.push()
    page, theirs = (Page.at(each.client, repository=hosted.slug) for each in (desk, colleague))

    page.give("revise", title="Mine")
    page = page.give("revise", title="Mine")

    assert page.uid == second and "is pending" in page.text and "1 of 1" in page.text
    assert first in PendingChange.objects.get().about
    refused = theirs.give("reject", reason="My reason")
    assert "got there first" in refused.text and "My reason" in refused.text and not refused.verdicts
    assert page.undo().uid == first and not PendingChange.objects.exists()


def test_a_published_verdict_is_taken_back_by_a_second_change(hosted, desk):  # noqa: F811
    uid = hosted.developer.propose("Asked", CHARGE)
    hosted.push()
    page = Page.at(desk.client, repository=hosted.slug).give("revise", title="Mine")
    pushing.publish(hosted.remote)
    hosted.update()

    page = page.undo()
    assert "Take back the acceptance?" in page.text and "is not done yet" in page.confirm().text
    pushing.publish(hosted.remote)
    hosted.update()

    page = Page.at(desk.client, repository=hosted.slug)
    assert page.uid not in (None, uid) and "1 of 1 gotcha proposed Asked" in page.text


def test_a_branchs_proposal_is_queued_once_and_its_verdict_waits_for_the_merge(hosted, desk):  # noqa: F811
    old = hosted.developer.reviewed("Old", CHARGE)
    hosted.push()
    uid = hosted.developer.supersede(old, "New")
    hosted.push("feature")
    page = Page.at(desk.client, repository=hosted.slug, branch="feature")
    assert page.uid == uid and "1 of 1" in page.text and "Would supersede Old" in page.text

    assert "when feature is merged" in page.give("accept").text
