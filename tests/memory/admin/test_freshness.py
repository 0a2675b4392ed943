"""A page takes in what is cheap, and leaves the rest to a job."""

import threading

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory import system
from memory.actions import upkeep
from memory.admin import freshness
from memory.models import Record, TaskRun, Term
from memory.sync import glance, listing
from memory.tasks import background
from tests.support import made_up_store
from tests.support.checkout import CHARGE, draft

DECISIONS = "/admin/memory/decision/"
NOTICE = "data-catching-up"


@pytest.fixture(autouse=True)
def settled(monkeypatch):
    """Files this new would be read a second time, in case they changed again within a tick of the clock."""
    monkeypatch.setattr(system, "settled", lambda stamp, seen_at: stamp)


@pytest.fixture
def jobs_wait(monkeypatch):
    """As under `serve`. Its thread is woken by a commit, which a test's transaction never makes."""
    monkeypatch.setattr(background, "is_on", lambda: True)


def queries_of(client, page):
    client.get(page)
    with CaptureQueriesContext(connection) as captured:
        assert client.get(page).status_code == 200
    return len(captured)


def test_a_small_change_is_shown_at_once_with_no_job(shop, admin_client, jobs_wait):
    uid = shop.decide("Before", CHARGE)
    upkeep.refresh(shop.repository)
    shop.edit(uid, title="After")

    page = admin_client.get(DECISIONS).text

    assert "After" in page and NOTICE not in page


def test_neither_a_verdict_nor_a_new_record_needs_a_job(shop, admin_client, jobs_wait):
    uid = shop.propose("Send a key", CHARGE)
    shop.replace("shop/payments.py", "key=order.id, ", "")
    shop.commit()
    upkeep.refresh(shop.repository)
    shop.accept(uid)
    shop.decide("Another", CHARGE)

    page = admin_client.get(f"/records/{uid}/")

    assert NOTICE not in page.text and page.context["item"].flags == ["drifted"]


def test_a_cold_sync_is_left_to_a_job_and_the_page_says_so_until_it_is_done(shop, admin_client, jobs_wait):
    made_up_store.fill(shop.root, 100)
    asking = f"/admin/catching-up/?repository={shop.repository.pk}"

    page = admin_client.get(DECISIONS).text

    assert NOTICE in page and "have been read yet" in page and not Record.objects.exists()
    assert admin_client.get(asking).json() == {"is_behind": True, "error": ""}
    TaskRun.objects.update(state="failed", error="The disk is full.")
    assert "The disk is full." in admin_client.get(asking).json()["error"]
    upkeep.refresh(shop.repository)
    TaskRun.objects.update(state="done")
    assert not admin_client.get(asking).json()["is_behind"] and NOTICE not in admin_client.get(DECISIONS).text


def test_an_anchor_that_has_yet_to_be_followed_is_not_shown_as_unchanged(shop, admin_client, jobs_wait):
    uid = shop.decide("Send a key", CHARGE)
    upkeep.refresh(shop.repository)
    shop.replace("shop/payments.py", "key=order.id, ", "")

    page = admin_client.get(f"/records/{uid}/").text

    assert NOTICE in page and "not checked yet" in page
    assert list(TaskRun.objects.values_list("job", "state")) == [("refresh", "queued")]


def test_suggestions_parse_nothing_and_say_when_symbols_may_be_missing(shop, admin_client, jobs_wait):
    shop.configure('[graph]\nignore = ["shop/cart.py"]\n')
    address = f"/admin/symbols/?repository={shop.repository.pk}&q=charge"
    assert "still being read" in admin_client.get(address).json()["note"] and not Term.objects.exists()

    upkeep.refresh(shop.repository)
    admin_client.get(address)
    TaskRun.objects.update(state="done", ended_at=timezone.now())

    answer = admin_client.get(address).json()
    assert (answer["results"][0]["value"], answer["note"]) == (CHARGE, "")


def test_a_page_does_not_wait_for_another_writer(shop, admin_client, jobs_wait):
    uid = shop.decide("Before", CHARGE)
    shop.edit(uid, title="After")
    held, done = threading.Event(), threading.Event()

    def hold():
        with system.locked(shop.store):
            held.set()
            done.wait()

    threading.Thread(target=hold).start()
    held.wait()
    try:
        assert NOTICE in admin_client.get(f"/records/{uid}/").text
    finally:
        done.set()


def test_in_a_large_checkout_the_shown_record_and_its_code_are_still_looked_at(
    shop, admin_client, monkeypatch
):
    uid = shop.decide("Before", CHARGE)
    monkeypatch.setattr(glance, "WATCHED_IN_FULL", 0)
    monkeypatch.setattr(listing, "WATCHED_IN_FULL", 0)
    admin_client.get(DECISIONS)
    shop.edit(uid, title="After")
    shop.replace("shop/payments.py", "key=order.id, ", "")

    page = admin_client.get(f"/records/{uid}/").text
    assert "After" in page and "changed since capture" in page

    shop.edit(uid, title="Later")
    monkeypatch.setattr(freshness, "SECONDS_BETWEEN_FULL_LOOKS", 0)
    assert "Later" in admin_client.get(DECISIONS).text


def test_the_queries_of_a_page_grow_with_neither_records_nor_other_repositories(shop, tmp_path, admin_client):
    facts = [{"statement": "It billed twice.", "source": "The ledger"}]
    old = shop.decide("Old", CHARGE)
    uid = shop.tool("propose_decisions", drafts=[draft("New", CHARGE, facts=facts, supersedes=old)])[0][
        "decision_id"
    ]
    shop.commit()
    own = f"?repository={shop.repository.pk}"
    lists = [f"/admin/memory/{model}/{own}" for model in ("decision", "fact", "event", "entity", "binding")]
    pages = [*lists, f"/admin/{own}", f"/records/{uid}/", f"/admin/write/{own}&supersedes={old}"]
    pages.append(f"/admin/symbols/{own}&q=ch")
    before = [queries_of(admin_client, page) for page in pages]

    for name in "abcd":
        assert shop.clone(tmp_path / name).repository
    made_up_store.fill(shop.root, 300)

    assert [queries_of(admin_client, page) for page in pages] == before
