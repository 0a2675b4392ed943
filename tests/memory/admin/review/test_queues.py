"""What waits where, in which order, and what the screen shows beside it."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.actions import maintain
from memory.models import Role
from memory.recall import queues
from memory.recall.similarity import NEAR_DUPLICATE, similarity, words_of
from tests.support.accounts import client_with
from tests.support.checkout import AGENT, CENTS, CHARGE, REFUND, RETRY, SHOP, Checkout
from tests.support.reviewing import Page


def walk(desk, **query):
    """The ids that skipping leads through, until the first comes round again."""
    page, seen = desk.open(**query), []
    while page.uid and page.uid not in seen:
        seen.append(page.uid)
        assert f"{len(seen)} of " in page.text
        link = page.source.rpartition('" data-swap data-key="j s"')[0].rpartition('href="')[2]
        if link:
            page = Page(desk.client, desk.client.get(link.replace("&amp;", "&")))
    return seen


def test_each_queue_counts_its_own_and_evidence_goes_with_its_decision(shop, desk):
    first = shop.propose("First", CHARGE)
    desk.fact("Carried", first)
    edited, _ = shop.reviewed("Edited", RETRY), shop.reviewed("Drifts", CENTS)
    request = maintain.retire(shop.repository, edited, by=AGENT).event_id
    alone = desk.fact("On its own", shop.decide("Unread", "deploy/limits.yaml"))
    desk.domain()
    shop.command("remind", shop.reviewed("Due", REFUND), "today")
    shop.edit(edited, title="Changed")
    shop.replace("shop/money.py", "* 100", "* 10")
    shop.commit({"deploy/limits.yaml": None})

    assert walk(desk) == [first, request, alone]
    (counts,) = queues.counts([shop.repository]).values()
    assert counts == dict.fromkeys(queues.Queue, 1) | {"proposed": 3, "contested": 0}


def test_filters_narrow_the_queue_and_outlast_a_verdict(shop, desk):
    lesson = shop.propose("Lesson", CHARGE, kind="lesson")
    shop.git("checkout", "-qb", "123")
    money, other = shop.propose("Money", CENTS), shop.propose("Other", RETRY)
    shop.edit(other, provenance={"source": "agent", "author": "Night Agent"})
    desk.domain()

    assert walk(desk, kind="lesson") == [lesson] and walk(desk, domain="money") == [money]
    assert walk(desk, branch="123") == [money, other] and walk(desk, author="Night Agent") == [other]
    assert "Nothing here matches" in desk.open(author="\0%", branch="x" * 5000, domain="'", kind="?").text
    assert desk.open(other, branch="123").give("accept").uid == money


def test_nothing_is_shown_or_written_in_a_repository_without_a_role(shop, desk, tmp_path):
    other = Checkout.create(tmp_path / "other")
    other.write(SHOP)
    other.init()
    own, key = other.propose("Theirs", CHARGE), shop.repository.key(shop.propose("Private", CHARGE))
    client, form = (
        client_with(Role.REVIEWER, other.repository, name="Outsider"),
        desk.open(repository=shop.repository.pk).form("accept"),
    )

    page = Page.at(client)

    assert page.uid == own and "1 of 1" in page.text and "Private" not in page.text
    assert "Private" not in Page.at(client, "/admin/review/bulk/", verdict="accept", items=[key]).text
    for path in (
        f"?item={key}",
        f"?repository={shop.repository.pk}",
        f"changes/?item={key}",
        f"undo/?item={key}",
        "?queue=x",
    ):
        assert client.get(f"/admin/review/{path}").status_code == 404
    with shop.stays_untouched():
        for path in ("", "bulk/"):
            assert (
                client.post(f"/admin/review/{path}", form.values | {"verdict": "accept"}).status_code == 404
            )


def test_the_screen_shows_the_git_state_the_code_and_near_duplicates_first(shop, desk):
    shop.decide("Log each receipt", CHARGE)
    shop.reject(shop.propose("Never retry a failed charge", REFUND), "The key makes it safe")
    shop.reject(shop.propose("Unrelated and refused", CHARGE))
    shop.write({"notes.txt": "draft"})
    shop.propose("Failed charges are never retried", CHARGE)

    text = desk.open().text

    assert "self.ledger.append(receipt)" in text and "1 uncommitted file" in text and "notes.txt" in text
    assert "which was rejected: The key makes it safe" in text and "Unrelated" not in text
    assert text.index("near-duplicate Never retry") < text.index("Log each receipt")


def test_texts_are_alike_by_their_words_in_any_script():
    def score(one, other):
        return similarity(words_of(one), words_of(other))

    assert score("Call sendReceipt after the retries", "After a retry, call send_receipt") > 0.99
    assert score("请不要重试扣款", "不要重试扣款操作") > NEAR_DUPLICATE
    assert score("Never retry a charge", "Never log a token") < NEAR_DUPLICATE
    assert score("", "the") == 0


def test_queries_do_not_grow_with_the_records(shop, desk):
    def queries():
        keys = [item.pk for item in queues.Queues([shop.repository]).after(queues.Queue.PROPOSED, None, 99)]
        pages = [
            {},
            {"queue": "unreviewed"},
            {"path": "/admin/review/bulk/", "verdict": "accept", "items": keys},
        ]
        counts = []
        for query in pages:
            Page.at(desk.client, **query)
            with CaptureQueriesContext(connection) as captured:
                Page.at(desk.client, **query)
            counts.append(len(captured))
        return counts

    def grow(numbers):
        for number in numbers:
            desk.fact(f"Fact {number}", shop.propose(f"Asked {number}", CHARGE))
            shop.decide(f"Taken {number}", CHARGE)

    grow(range(2))
    few = queries()
    grow(range(2, 8))

    assert queries() == few


def test_a_domain_is_shown_with_its_files_and_with_each_path_that_matches_none(desk):
    text = desk.open(desk.domain(path_prefixes=["shop", "sho"])).text

    assert "shop/money.py" in text and text.count("No tracked file matches") == 1
