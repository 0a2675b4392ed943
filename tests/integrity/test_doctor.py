"""`doctor`: one report, its exit statuses, and the repairs."""

import json
import shutil
from pathlib import Path

import pytest

from memory.errors import InvalidInput
from memory.models import Decision
from memory.store import usage
from tests.support.checkout import CENTS, CHARGE, MONEY, REFUND, RETRY, Checkout
from tests.support.health import run, violations
from tests.support.team import apart

PAST = "2020-01-01T00:00:00Z"
ADVICE = "Always send the order id as the idempotency key"


def doctor(checkout, *options):
    return run(checkout, "doctor", "--json", *options)


def findings(checkout, *options):
    return doctor(checkout, *options).codes("findings")


def fix(checkout):
    """The report, and each kept file by its path from the store."""
    report = doctor(checkout, "--fix").json
    files = ((Path(folder), file) for folder in report["kept"] for file in Path(folder).rglob("*"))
    return report, {str(file.relative_to(top)): file.read_bytes() for top, file in files if file.is_file()}


def test_ordinary_use_passes_the_check_in_a_fresh_clone_and_writes_nothing(shop, tmp_path):
    moved, detached = shop.reviewed("Round late", CENTS), shop.decide("Send a key", CHARGE)
    shop.command("anchor", detached, "--detach", CHARGE)
    shop.command("anchor", shop.decide("Back off", RETRY), "--move", RETRY, REFUND)
    shop.command("retire", shop.tool("add_fact", statement="Seen", source="log", anchors=[CHARGE])["id"])
    shop.propose("Perhaps", REFUND)
    twin = shop.stored(shop.stored(moved, "bindings")[0]["entity_id"], "entities") | {"entity_id": "twin"}
    shop.commit(
        {"shop/money.py": "", "shop/units.py": MONEY, ".sidegraph/entities/twin.json": json.dumps(twin)}
    )
    clone = shop.clone(tmp_path / "ci")

    with clone.stays_untouched():
        ran = doctor(clone, "--check", "--against", "HEAD~")

    assert (ran.status, ran.json["clean"], ran.json["findings"], ran.json["violations"]) == (0, True, [], [])


def test_a_finding_fails_only_the_check_and_a_violation_always(shop):
    uid = shop.decide("Nowhere")
    (finding,) = doctor(shop).json["findings"]
    assert finding | {"detail": ""} == {
        **{"code": "dangling-record", "path": f".sidegraph/decisions/{uid}.json", "detail": ""},
        **{"record_id": uid, "record_type": "decision"},
    }
    assert (doctor(shop).status, doctor(shop, "--check").status) == (0, 2)

    shop.file(uid).write_text("{")
    ran = doctor(shop)
    assert (ran.status, ran.codes(), ran.json["clean"]) == (2, ["parse-error"], False)
    assert set(ran.json["problems"][0]) == {"check", "severity", "message", "fix"}


def test_evidence_needs_no_anchor_while_its_decision_is_open(shop):
    uid = shop.decide("Send a key", CHARGE)
    shop.tool("add_fact", statement="Seen", source="log", supports=[uid])
    assert findings(shop) == []

    shop.command("retire", uid)
    assert findings(shop) == ["dangling-record"]


def test_a_lost_anchor_is_found_while_its_record_is_open(shop):
    uid = shop.decide("Round late", CENTS, "deploy/limits.yaml")
    shop.commit({"deploy/limits.yaml": None})
    assert "orphaned-binding" in findings(shop)

    shop.command("retire", uid)
    assert findings(shop) == []


def test_an_anchor_that_could_be_several_places_is_degraded(shop):
    uid = shop.decide("Sum late", CENTS)
    entity = {
        "entity_id": "e",
        "canonical_name": "total",
        "descriptor": {"name": "total", "file_path": "shop/cart.py"},
    }
    bindings = [*shop.stored(uid, "bindings"), {"entity_id": "e", "tier": 2}]
    shop.write(
        {
            ".sidegraph/entities/e.json": json.dumps(entity),
            f".sidegraph/bindings/{uid}.json": json.dumps(bindings),
        }
    )

    assert findings(shop) == ["degraded-binding"]


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"valid_from": PAST, "valid_to": PAST}, "expired-open-validity"),
        ({"provenance": {"source": "agent"}}, "unratified-accept"),
    ],
)
def test_an_odd_state_is_found(shop, fields, code):
    shop.edit(shop.decide("Send a key", CHARGE), **fields)

    assert findings(shop) == [code]


def test_an_entity_that_nothing_binds_is_found(shop):
    shop.write({".sidegraph/entities/e.json": json.dumps({"entity_id": "e", "canonical_name": "f"})})

    assert findings(shop) == ["unreferenced-entity"]


def test_stale_days_moves_the_age_of_a_stale_proposal(shop):
    shop.edit(shop.propose("Perhaps", CHARGE), valid_from=PAST)

    assert (findings(shop), findings(shop, "--stale-days", "9999")) == (["stale-proposal"], [])
    with pytest.raises(InvalidInput, match="from 0"):
        doctor(shop, "--stale-days", "-1")


def test_instructions_that_quote_an_ended_decision_are_stale_unless_its_successor_says_the_same(shop):
    uid = shop.decide("Keys", CHARGE, choice=f"{ADVICE}.")
    shop.write({"CLAUDE.md": "\ufeff- " + ADVICE.upper().replace(" ID ", " `id`\r\n  ")})
    kept = shop.supersede(uid, "Still keys", choice=f"{ADVICE}, even on a retry.")
    assert findings(shop) == []

    shop.supersede(kept, "No keys")
    assert [(each["path"], each["record_id"]) for each in doctor(shop).json["findings"]] == [
        ("CLAUDE.md", uid)
    ]


def test_a_decision_that_is_in_no_answer_about_its_file_never_surfaced(shop, monkeypatch):
    hidden, shown = shop.decide("Hidden", CHARGE), shop.decide("Shown", REFUND)
    for uid in (hidden, shown):
        shop.edit(uid, valid_from=PAST)
    assert "never-surfaced" in doctor(shop).json["skipped"]

    for _ in range(20):
        usage.note(str(shop.root), str(shop.store), "tool", records=[shown], files=["shop/payments.py"])
    assert [(each["code"], each["record_id"]) for each in doctor(shop).json["findings"]] == [
        ("never-surfaced", hidden)
    ]

    monkeypatch.setenv("SIDEGRAPH_TELEMETRY", "off")
    assert "off" in doctor(shop).json["skipped_reasons"]["never-surfaced"]


def test_a_shallow_clone_says_what_it_cannot_know(shop, tmp_path):
    shop.commit()

    assert "shallow" in run(shop.clone(tmp_path / "shallow", "--depth", "1"), "doctor").out


def test_a_store_that_does_not_open_is_reported_with_its_fix(shop):
    shop.write({".sidegraph/format": "rubbish"})

    ran = doctor(shop, "--fix")

    (problem,) = ran.json["problems"]
    assert (ran.status, ran.codes(), problem["check"]) == (2, ["unknown-schema-version"], "store-unreadable")
    assert "checkout" in problem["fix"] and "advisory-checks" in ran.json["skipped"] and not ran.json["fixed"]


def test_no_store_is_never_healthy(shop):
    shutil.rmtree(shop.store)

    ran = doctor(shop)

    assert (ran.status, ran.json["clean"]) == (1, False) and "sidegraph init" in ran.err
    assert "health is unknown" in run(shop, "doctor").out


def test_fix_on_a_healthy_store_registers_the_driver_once_and_changes_no_file(shop):
    shop.reviewed("Send a key", CHARGE)

    with shop.stays_untouched():
        assert "merge driver" in run(shop, "doctor", "--fix").out
        assert "nothing that is safe to repair" in run(shop, "doctor", "--fix").out


def test_fix_resolves_conflict_markers_and_keeps_them(shop):
    uid = shop.decide("Send a key", CHARGE)
    apart(shop, lambda: shop.supersede(uid, "Ours"), lambda: shop.supersede(uid, "Theirs"))
    conflicted = shop.file(uid).read_bytes()

    report, kept = fix(shop)

    assert kept == {f"decisions/{uid}.json": conflicted} and not report["violations"]
    assert "contested-records" in [problem["check"] for problem in report["problems"]]


@pytest.mark.parametrize(("move", "verb"), [(shutil.move, "Renamed"), (shutil.copy, "Removed")])
def test_fix_puts_a_misnamed_file_right_and_passes_the_gate(shop, move, verb):
    uid = shop.decide("Send a key", CHARGE)
    content = shop.file(uid).read_bytes()
    move(shop.file(uid), shop.file(f"{uid} (1)"))
    shop.commit()

    report, kept = fix(shop)

    assert report["fixed"][0].startswith(verb) and kept == {f"decisions/{uid} (1).json": content}
    assert shop.file(uid).read_bytes() == content and violations(shop, "HEAD") == []


def test_fix_leaves_what_needs_judgement(shop):
    edited, copied, cut = (shop.decide(title, CHARGE) for title in ("One", "Two", "Three"))
    shop.edit(edited, id="other")
    shop.file("copy").write_text(json.dumps(shop.stored(copied) | {"title": "Another wording"}))
    shop.file(cut).write_text("{")

    with shop.stays_untouched():
        assert doctor(shop, "--fix").status == 2


def test_fix_finishes_a_succession_and_a_verdict_that_stopped_half_way(shop):
    old, proposal = shop.decide("Old", CHARGE), shop.propose("Asked", REFUND)
    before = {uid: shop.file(uid).read_bytes() for uid in (old, proposal)}
    shop.commit()
    shop.supersede(old, "New")
    shop.accept(proposal)
    shop.write({f".sidegraph/decisions/{uid}.json": content for uid, content in before.items()})

    _, kept = fix(shop)

    assert [shop.stored(uid)["status"] for uid in before] == ["superseded", "accepted"]
    assert sorted(kept.values()) == sorted(before.values()) and violations(shop, "HEAD") == []


def test_fix_removes_what_a_killed_capture_left(shop):
    shop.file(shop.decide("Killed", CHARGE)).unlink()
    shop.write({".sidegraph/.writing-0.tmp": "half"})

    report, kept = fix(shop)

    assert len(kept) == 4 and not shop.status() and report["clean"]


def test_fix_leaves_the_files_of_a_record_that_is_on_another_branch(shop):
    uid = shop.decide("Elsewhere", CHARGE)
    shop.git("checkout", "-qb", "other")
    shop.git("add", ".sidegraph/decisions")
    shop.git("commit", "-qm", "Only the record")
    shop.git("checkout", "-q", "main")

    with shop.stays_untouched():
        fix(shop)

    assert shop.events(uid)


def test_fix_finishes_a_compaction_and_restores_the_marker(shop):
    uid = shop.decide("Ended", CHARGE)
    shop.command("retire", uid)
    shop.commit()
    shop.command("compact")
    shop.git("checkout", "--", ".sidegraph/decisions")
    (shop.store / "format").unlink()
    assert violations(shop) == ["duplicate-ulid", "unknown-schema-version"]

    fix(shop)

    assert violations(shop, "HEAD") == [] and shop.state(uid).startswith("deprecated")


def test_only_fix_writes_pending_changes(shop):
    Decision(repository=shop.repository, title="Saved", kind="adr", context="C", choice="X").save()
    with shop.stays_untouched():
        assert "pending-changes" in [problem["check"] for problem in doctor(shop).json["problems"]]

    fix(shop)

    assert [record["title"] for record in shop.json("list")] == ["Saved"]


def test_fix_sets_an_empty_stray_store_aside_and_then_reports_on_the_real_one(shop):
    uid = shop.decide("Nowhere")
    shop.write({"shop/.sidegraph/format": "sidegraph-store 0.6.0\n"})

    report, kept = fix(Checkout(shop.root / "shop"))

    assert list(kept) == [".sidegraph/format"] and not (shop.root / "shop/.sidegraph").exists()
    assert [finding["record_id"] for finding in report["findings"]] == [uid]
