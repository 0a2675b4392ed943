"""`manage.py sync`, in both directions."""

import pytest

from memory.errors import NotAllowed
from memory.models import Binding, Decision, Domain, Fact, PendingChange, Record
from tests.support.checkout import CHARGE

NOTHING = {"added": 0, "changed": 0, "removed": 0}


def test_it_reads_only_what_changed_and_says_so(shop):
    edited, removed = shop.decide("Edited", CHARGE), shop.decide("Removed", CHARGE)
    assert shop.json("sync")["in"] == NOTHING
    shop.edit(edited, title="Edited twice")
    shop.file(removed).unlink()

    assert shop.json("sync")["in"] == {"added": 0, "changed": 1, "removed": 1}
    assert shop.command("sync") == "In: no file changed.\nThe database holds 1 record.\n"


def test_a_dry_run_reports_and_changes_nothing(shop):
    uid = shop.decide("Before", CHARGE)
    shop.edit(uid, title="After")
    shop.write({".sidegraph/facts/bad.json": "{"})
    Fact(repository=shop.repository, statement="Queued", source="a script").save()

    with shop.stays_untouched():
        report = shop.json("sync", "--dry-run")

    assert report["in"] == {"added": 1, "changed": 1, "removed": 0}
    assert [change["outcome"] for change in report["out"]] == ["would-write"]
    assert [problem["path"] for problem in report["problems"]] == [".sidegraph/facts/bad.json"]
    assert Record.objects.get().title == "Before"
    assert PendingChange.objects.count() == 1


def test_check_exits_2_on_a_damaged_file(shop):
    shop.command("sync", "--check")
    shop.write({".sidegraph/facts/bad.json": "{"})

    with pytest.raises(SystemExit, match="2"):
        shop.command("sync", "--check")


def test_a_model_that_a_script_saves_is_pending_until_a_sync_writes_its_file(shop):
    decision = Decision.objects.create(
        repository=shop.repository, title="Scripted", kind="adr", context="Why.", choice="This."
    )
    domain = Domain(repository=shop.repository, slug="pay", title="Pay", summary="Money.", status="accepted")
    domain.save()
    assert not Record.objects.exists() and shop.status() == []

    assert [change["outcome"] for change in shop.json("sync")["out"]] == ["written", "written"]

    assert shop.stored(decision.uid)["title"] == "Scripted"
    assert shop.state(decision.uid) == "proposed unreviewed"
    assert shop.stored(domain.uid, "domains")["status"] == "accepted"
    assert shop.json("sync")["out"] == []


def test_a_script_s_change_of_text_becomes_a_successor(shop):
    uid = shop.decide("First", CHARGE)

    Decision.objects.filter(uid=uid).update(title="Second")
    shop.command("sync")

    assert shop.stored(uid)["title"] == "First"
    assert [(each["title"], each["status"]) for each in shop.json("list")] == [
        ("First", "superseded"),
        ("Second", "accepted"),
    ]
    assert "Second" in shop.mistakes(CHARGE)


def test_a_script_s_verdict_changes_the_status_but_is_no_review(shop):
    uid = shop.propose("Waiting", CHARGE)
    row = Decision.objects.get(uid=uid)
    row.status = "accepted"
    row.save()
    assert Decision.objects.get(uid=uid).status == "proposed"

    shop.command("sync")

    assert shop.state(uid) == "accepted unreviewed"


def test_a_change_to_a_record_that_moved_on_is_a_conflict_and_holds_back_nothing_else(shop):
    moved_on, other = shop.propose("Moved on", CHARGE), shop.propose("Other", CHARGE)
    Decision.objects.order_by("key").update(status="accepted")
    shop.edit(moved_on, choice="Something else.")

    conflict, written = shop.json("sync")["out"]

    assert (conflict["outcome"], written["outcome"]) == ("conflict", "written")
    assert (shop.stored(moved_on)["status"], shop.stored(other)["status"]) == ("proposed", "accepted")
    assert "has changed since" in PendingChange.objects.get().conflict
    assert shop.json("sync", "--discard", str(conflict["id"]))["out"] == []


def test_a_script_cannot_delete_or_set_what_follows_from_the_files(shop):
    shop.decide("Kept", CHARGE)
    row = Decision.objects.get()

    for forbidden in (
        row.delete,
        Record.objects.all().delete,
        Binding.objects.get().save,
        lambda: Record.objects.update(trust="reviewed"),
    ):
        with pytest.raises(NotAllowed):
            forbidden()
    assert not PendingChange.objects.exists()


def test_one_id_cannot_be_both_a_decision_and_a_fact(shop):
    uid = shop.decide("The decision", CHARGE)
    fact = shop.tool("add_fact", statement="The fact", source="here")["id"]
    shop.edit(fact, "facts", id=uid)
    shop.file(fact, "facts").rename(shop.file(uid, "facts"))

    assert list(shop.problems()) == [f".sidegraph/facts/{uid}.json"]
    shop.file(uid).unlink()
    assert shop.show(uid)["title"] == "The fact"
