"""Failures that users of similar tools have met, each from start to end. Others are beside their code."""

from io import StringIO

import pytest
from django.core.management import call_command

from memory.graph import versions
from tests.memory.exchange.documents.samples import adr, bring
from tests.support.checkout import CENTS, CHARGE, MONEY, REFUND
from tests.support.host import InstalledSession, Session

MADR = """\
# Use Redis

## Context and Problem Statement

Pages are slow.

## Considered Options

* Redis
* Memcached

## Decision Outcome

Chosen option: "Redis", because it has lists.
"""


def listed(checkout):
    return {record["id"]: record["status"] for record in checkout.json("list")}


def test_a_truncated_and_a_conflicted_file_are_both_named_and_the_rest_is_served(shop):
    cut, marked, sound = (shop.decide(title, CHARGE) for title in ("Cut", "Marked", "Sound"))
    text = shop.file(marked).read_text()
    shop.file(marked).write_text(f"<<<<<<< HEAD\n{text}=======\n{text.replace('Do:', 'Not:')}>>>>>>> side\n")
    shop.file(cut).write_text(shop.file(cut).read_text()[:100])
    shop.command("sync")

    assert sound in shop.mistakes(CHARGE) and cut not in shop.mistakes(CHARGE)
    said = StringIO()
    with pytest.raises(SystemExit):
        call_command("doctor", "--repo", str(shop.root), stdout=said, stderr=said)
    assert f"{cut}.json" in said.getvalue() and f"{marked}.json" in said.getvalue()


def test_pulled_records_are_listed_and_unchanged_after_an_add_and_a_sync(shop, tmp_path):
    first = shop.decide("First", CHARGE)
    shop.commit()
    teammate = shop.clone(tmp_path / "teammate")
    theirs = teammate.decide("Theirs", CHARGE)
    teammate.commit()
    shop.git("pull", "-q", str(teammate.root), "main")
    pulled = shop.contents()

    mine = shop.decide("Mine", CHARGE)
    shop.command("sync")

    assert listed(shop) == dict.fromkeys((first, theirs, mine), "accepted")
    assert pulled.items() <= shop.contents().items()


def test_a_chain_whose_files_sort_backwards_is_whole_in_an_empty_database(shop, tmp_path):
    chain = [shop.decide("First", CHARGE)]
    for title in ("Second", "Third"):
        chain.append(shop.supersede(chain[-1], title))
    swapped = {chain[0]: chain[2], chain[2]: chain[0]}
    files = {file: file.read_text() for file in shop.store.glob("*/*.json")}
    for file in files:
        file.unlink()
    for file, text in files.items():
        text = "".join(swapped.get(part, part) + '"' for part in text.split('"'))[:-1]
        file.with_stem(swapped.get(file.stem, file.stem)).write_text(text)
    shop.commit()

    clone = shop.clone(tmp_path / "clone")

    assert [(clone.show(uid)["title"], clone.show(uid)["supersedes"]) for uid in sorted(chain)] == [
        *(("Third", chain[1]), ("Second", chain[2]), ("First", None))
    ]
    assert listed(clone) == dict(zip(chain, ("accepted", "superseded", "superseded"), strict=True))


def test_a_dropped_proposals_title_with_another_choice_is_a_new_record_that_survives_a_sync(shop):
    dropped = shop.propose("Retry a charge", CHARGE)
    shop.command("ratify", "--drop", dropped, "--reason", "It bills twice.")

    added = shop.decide("Retry a charge", CHARGE, choice="Only with the order's key.")
    shop.command("sync")

    assert listed(shop) == {dropped: "rejected", added: "accepted"}
    assert "Only with the order's key." in shop.mistakes(CHARGE)


@pytest.mark.parametrize("character", ["\0", "\ud83d"], ids=["nul", "surrogate"])
def test_what_no_database_holds_is_in_no_answer_and_stops_no_other_record(shop, api_calls, character):
    odd, sound = shop.decide("Odd", CHARGE), shop.decide("Sound", REFUND)
    shop.edit(odd, **dict.fromkeys(("title", "choice", "note"), f"Odd {character} text"), scope="global")
    session = Session(shop, session_id=f"s{character}")

    assert shop.problems() == {} and listed(shop) == dict.fromkeys((odd, sound), "accepted")
    for answer in (
        shop.context(CHARGE),
        shop.command("search", "odd"),
        session.start(),
        session.subagent("a").prompt(f"Fix `Gateway.charge` {character}"),
        session.subagent("b").edit("shop/payments.py", "return receipt", character),
    ):
        assert "Odd \ufffd text" in answer and character not in answer


@pytest.mark.parametrize("console", ["ascii", "cp1252"])
def test_a_first_start_on_a_narrow_console_prints_only_its_answer(installed, console):
    installed.write({".sidegraph/format": "sidegraph-store 0.6.0\n"})
    installed.env |= {"PYTHONIOENCODING": console, "CLAUDE_PROJECT_DIR": ""}
    installed.forget_home()

    uid = installed.add("At most ≤ 5", CHARGE)
    assert "At most ≤ 5".encode() in installed.file(uid).read_bytes()
    assert "At most \\u2264 5" in installed.run("list")

    installed.forget_home()
    installed.env |= {"PYTHONUTF8": "0", "LC_ALL": "C"}
    session = InstalledSession(installed)
    assert session.start() and "At most ≤ 5" in session.edit("shop/payments.py", "return receipt")
    assert session.send("stop", stop_hook_active=True) == {}


def test_sources_in_utf_16_and_latin_1_are_anchored_beside_the_rest(shop):
    code = "# Größe\ndef size():\n    return 'é'\n"
    shop.commit({"wide.py": code.encode("utf-16"), "old.py": code.encode("latin-1")})

    assert shop.json("refresh")["source_files"] == 6
    for anchor in ("wide.py", "wide.py::size", "old.py", "old.py::size", CENTS):
        uid = shop.decide(f"On {anchor}", anchor)
        assert uid in shop.mistakes(anchor) and shop.places(uid)[0].startswith(f"live {anchor}")


def test_emoji_in_the_comment_above_a_function_neither_shift_its_name_nor_drift_it(shop):
    shop.commit({"shop/money.py": f"# 💶 Größe, déjà vu 👩‍💻\n{MONEY}"})
    uid = shop.decide("Whole cents", "shop/money.py::cents")

    shop.commit({"shop/money.py": f"# 🚀🚀 Ça va\n# très bien\n{MONEY}"})

    assert (shop.places(uid), shop.show(uid)["flags"]) == ([f"live {CENTS}"], [])


@pytest.mark.parametrize(("name", "upgraded"), [("wheel_version", lambda _: "99"), ("_code_version", str)])
def test_an_upgraded_grammar_or_query_parses_unchanged_sources_again(shop, monkeypatch, name, upgraded):
    assert [shop.json("refresh")["parsed"] for _ in range(2)] == [4, 0]

    monkeypatch.setattr(versions, name, upgraded)
    versions.parser_version.cache_clear()
    try:
        assert [shop.json("refresh")["parsed"] for _ in range(2)] == [4, 0]
    finally:
        monkeypatch.undo()
        versions.parser_version.cache_clear()


def test_an_adr_is_one_record_with_its_own_date_whatever_its_line_ends(shop, tmp_path):
    windows, records = shop.clone(tmp_path / "windows"), []
    for checkout, ending in ((shop, "\n"), (windows, "\r\n")):
        row = bring(checkout, {"0001-queue.md": adr("Queue").replace("\n", ending).encode()})["0001-queue.md"]
        records.append(checkout.stored(row["id"]))

    assert records[0] == records[1] and records[0]["valid_from"].startswith("2021-03-04")


def test_madr_and_front_matter_that_is_not_yaml_import_and_their_sources_stay_as_they_are(shop):
    loose = "---\ntitle: Cache: phase two\n---\n" + adr("X").partition("\n")[2]
    files = {"0001-cache.md": loose, "0002-redis.md": MADR, "notes.md": "# Notes\n\nLunch.\n"}

    rows = bring(shop, files)

    assert sorted(record["title"] for record in shop.json("list")) == ["Cache: phase two", "Use Redis"]
    assert "Memcached" in shop.stored(rows["0002-redis.md"]["id"])["rejected"]
    assert (rows["notes.md"]["outcome"], rows["notes.md"]["reason"]) == ("skipped", "It states no decision.")
    assert {name: (shop.root / "docs/adr" / name).read_text() for name in files} == files


def test_an_argument_keeps_its_letters_in_an_ascii_locale(installed):
    installed.env |= {"LC_ALL": "C", "PYTHONUTF8": "0"}
    installed.run("init")
    assert installed.stored(installed.add("Größe zählt", "shop/cart.py"))["title"] == "Größe zählt"
