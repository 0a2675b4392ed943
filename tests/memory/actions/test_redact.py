"""`redact`: the way out for a secret that reached a record."""

import json
from pathlib import Path

import pytest

from memory.actions.redact import redact
from memory.errors import InvalidInput, NotFound
from memory.models import Decision
from memory.store.discovery import private_folder
from tests.support.checkout import CHARGE, PERSON, REFUND, Checkout
from tests.support.health import violations

TOKEN = "ghp_" + "A1b2" * 9
PHRASE = 'Grüne "Gurke" 42'


def holders(folder, secret):
    spellings = [text.encode() for text in (secret, json.dumps(secret, ensure_ascii=False)[1:-1])]
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if any(text in file.read_bytes() for text in spellings)]


@pytest.fixture
def leaked(shop):
    uid = shop.propose("Send a key", CHARGE)
    shop.edit(uid, context=f"Log in with {TOKEN} first.")
    shop.accept(uid)
    shop.commit()
    return uid


def test_it_blanks_what_a_rule_recognises_and_says_to_rotate_it(shop, leaked):
    said = shop.command("redact", leaked.lower())

    assert shop.stored(leaked)["context"] == "Log in with [REDACTED] first." and not holders(
        shop.store, TOKEN
    )
    assert "history still holds" in said and "Rotate" in said and TOKEN not in said
    assert [event["blanked"] for event in shop.events(leaked) if event["type"] == "redacted"] == [
        [f"decisions/{leaked}.json#context"]
    ]
    assert violations(shop, "HEAD") == []


def test_a_review_stands_if_the_reviewer_never_saw_the_secret(shop, leaked):
    shop.command("redact", leaked)

    assert shop.state(leaked) == "accepted reviewed"


def test_blanking_words_that_the_reviewer_saw_needs_a_person(shop):
    by_script, by_person = (shop.reviewed(f"Never {verb} twice", CHARGE) for verb in ("charge", "refund"))

    assert "needs a new review" in shop.command("redact", by_script, "--text", "Never")
    redact(shop.repository, by_person, by=PERSON, secrets=["refund"])

    assert (shop.state(by_script), shop.state(by_person)) == (
        "accepted unreviewed edited",
        "accepted reviewed",
    )


def test_words_cannot_be_blanked_unreviewed_along_with_a_recognised_secret(shop, leaked):
    shop.command("redact", leaked, "--text", f"{TOKEN} first")

    assert shop.state(leaked) == "accepted unreviewed edited"


def test_it_does_not_renew_a_review_that_had_lapsed(shop, leaked):
    shop.edit(leaked, choice="Something that nobody reviewed.")
    shop.command("redact", leaked)

    assert shop.state(leaked) == "accepted unreviewed edited"


def test_a_named_secret_goes_from_the_file_the_events_and_the_entities(shop):
    uid = shop.propose(f"Use {PHRASE}", CHARGE, tags=[PHRASE], initiative=PHRASE)
    shop.reject(uid, reason=f"{PHRASE} is the password.")
    shop.commit()

    assert "not hold 1 of the texts" in shop.command("redact", uid, "--text", PHRASE, "mistyped")

    assert not holders(shop.store, PHRASE) and not holders(shop.store, "gurke")
    assert shop.show(uid)["title"] == "Use [REDACTED]" and violations(shop, "HEAD") == []


@pytest.mark.parametrize("is_packed", [False, True])
def test_it_goes_from_the_bindings_the_initiative_and_hand_offs(shop, is_packed):
    shop.write({".sidegraph/format": "sidegraph-store 2.0.0\nrequires-sidegraph >= 0.17.0\nshards 16\n"})
    uid = shop.reviewed("Send a key", CHARGE)
    other = shop.decide("Rotate keys", REFUND, initiative="Keys", context=PHRASE)
    for each in (uid, other):
        bindings = [binding | {"note": PHRASE} for binding in shop.stored(each, "bindings")]
        shop.file(each, "bindings").write_text(json.dumps(bindings))
    initiative = {"id": "A", "name": "Keys", "description": PHRASE}
    shop.write({".sidegraph/initiatives/A.json": json.dumps(initiative)})
    shop.command("handoff", f"Next: try {PHRASE}.")
    shop.commit()
    if is_packed:
        shop.command("compact", "--settled-days", "0", "--any-branch")
        shop.commit()

    assert "Redact A as well" in shop.command("redact", uid, "--text", PHRASE)
    assert "still in" not in shop.command("redact", other, "--text", PHRASE)

    assert not holders(shop.store, PHRASE) and violations(shop, "HEAD") == []
    assert "try [REDACTED]." in shop.command("handoff") and shop.state(uid) == "accepted reviewed"


def test_a_recognised_secret_also_goes_where_it_has_no_label(shop):
    uid = shop.decide("Why tr0ub4dor leaked", CHARGE)
    shop.edit(uid, context="It was password=tr0ub4dor in the log.")

    shop.command("redact", uid)

    assert not holders(shop.store, "tr0ub4dor")


@pytest.mark.parametrize("pattern", ["archive/*", "shards/*"])
def test_a_packed_copy_is_blanked_on_its_own_line(db, tmp_path, pattern):
    checkout = Checkout.from_fixture("peer-store-0.18", tmp_path)
    lines = (
        json.loads(line) for pack in checkout.store.glob(pattern) for line in pack.read_text().splitlines()
    )
    record = next(body for line in lines if "context" in (body := line.get("body", line)))

    checkout.command("redact", record["id"], "--text", record["context"])

    assert checkout.show(record["id"])["context"] == "[REDACTED]"
    assert not holders(checkout.store, record["context"]) and violations(checkout, "HEAD") == []
    changes = checkout.git("diff", "--numstat", "--", f".sidegraph/{pattern}")
    assert changes.split()[:2] == ["1", "1"]


@pytest.mark.parametrize(
    "rewrite",
    [
        {"context": "Never log in with [REDACTED] first."},
        {"context": "Log in with [REDACTED] last."},
        {"context": "Log [REDACTED] with [REDACTED] first."},
        {"choice": "[REDACTED]"},
    ],
)
def test_a_rewrite_dressed_up_as_a_redaction_fails_the_gate(shop, leaked, rewrite):
    shop.command("redact", leaked)
    shop.edit(leaked, **rewrite)

    assert violations(shop, "HEAD") == ["illegal-field-change"]


def test_an_earlier_redaction_excuses_no_later_change(shop, leaked):
    shop.command("redact", leaked)
    shop.commit()
    shop.edit(leaked, context="[REDACTED] first.")

    assert violations(shop, "HEAD") == ["illegal-field-change"]


def test_a_retry_writes_nothing(shop, leaked):
    shop.command("redact", leaked)

    with shop.stays_untouched():
        assert "redacted before" in shop.command("redact", leaked)


@pytest.mark.parametrize(
    ("options", "error", "fix"),
    [
        ([], NotFound, "--text"),
        (["--text", "absent"], NotFound, "exactly"),
        (["--text", "key"], InvalidInput, "whole"),
    ],
)
def test_with_nothing_to_blank_it_says_so_and_writes_nothing(shop, options, error, fix):
    uid = shop.decide("Send a key", CHARGE)

    with shop.stays_untouched(), pytest.raises(error, match=fix):
        shop.command("redact", uid, *options)


def test_it_names_other_records_that_hold_the_secret_and_blanks_pending_changes(shop):
    uid, other = shop.decide(f"Use {PHRASE}", CHARGE), shop.decide(f"Drop {PHRASE}", REFUND)
    Decision(repository=shop.repository, title=PHRASE, kind="adr", context="C", choice="X").save()

    assert f"still in {shop.file(other)}" in shop.command("redact", uid, "--text", PHRASE)
    assert shop.repository.pending_changes.get().saved["fields"]["title"] == "[REDACTED]"


def test_no_copy_stays_on_this_machine_when_the_secret_comes_from_stdin(installed):
    installed.write({".sidegraph/format": "sidegraph-store 0.6.0\n"})
    uid = installed.add("The door code is swordfish", CHARGE)
    call = {
        "session_id": "s",
        "tool_name": "Read",
        "tool_input": {"file_path": f"{installed.root}/shop/payments.py"},
    }
    installed.run("hook", "pre-tool-use", input=json.dumps(call | {"cwd": str(installed.root)}), stdin=None)
    for command in (("search", "door"), ("handoff", "Try swordfish."), ("snapshot", "take")):
        installed.run(*command)
    private = Path(private_folder(str(installed.root), str(installed.store)))
    assert holders(installed.home, "swordfish") and holders(private, "swordfish")

    said = installed.run("redact", uid, "--text", "-", input="\ufeffswordfish\r\n", stdin=None)

    assert holders(installed.home, "swordfish") == holders(installed.root, "swordfish") == []
    assert "swordfish" not in said and "still in" not in said
