import pytest

from memory.actions import disputes
from memory.actions.audiences import set_audience
from memory.errors import Conflict, NotAllowed, NotFound
from memory.recall.audiences import Reach, settle
from memory.store.events import Happening
from tests.support.checkout import CENTS, CHARGE, PERSON

FORMATS = ("jsonl", "adr", "obsidian", "okf", "html", "csv", "json")


def audience_of(shop, uid):
    return shop.json("audience", uid)[0]["audience"]


def each_export(shop, out, audience):
    """The names and contents of each format's files, as one text in lower case."""
    for format in FORMATS:
        shop.command("export", format, "--out", str(out / format / "it"), "--audience", audience)
        files = (file for file in (out / format).rglob("*") if file.is_file())
        yield format, "".join(f"{file.name} {file.read_text('utf-8')}" for file in files).lower()


def test_no_export_has_a_trace_of_what_is_withheld(shop, tmp_path):
    domain = shop.tool("add_domain", slug="takeover", title="Takeover", summary="S", path_prefixes=["shop"])
    shop.accept(domain["domain_id"])
    first = shop.reviewed("Before", CHARGE)
    secret = shop.supersede(first, "Takeover plan", CHARGE, CENTS)
    shop.accept(secret)
    last = shop.supersede(secret, "Afterwards", CHARGE, context=f"See {secret.lower()}.")
    shop.accept(last)
    fact = shop.tool("add_fact", statement="Measured", source=f"decisions/{secret}.json", supports=[secret])
    hushed = shop.decide("Takeover price", CENTS, tags=["takeover"])
    disputes.flag(shop.repository, last, by=PERSON, reason="The takeover says otherwise.", contradicts=hushed)
    shop.command("audience", secret, hushed, "takeover", "private")
    shop.command("audience", last, "team")

    for format, text in each_export(shop, tmp_path / "team", "team"):
        assert all(uid.lower() in text for uid in (first, last)), format
        assert fact["id"].lower() in text or format == "adr"
        for trace in (secret, hushed, domain["domain_id"], "takeover", "money.py"):
            assert trace.lower() not in text, format
    assert all("takeover plan" in text for _, text in each_export(shop, tmp_path / "private", "private"))


def test_a_public_export_has_only_what_is_marked_and_names_nobody(shop, tmp_path):
    shop.git("switch", "-qc", "wip-branch")
    shown = shop.propose("For all", CHARGE)
    shop.accept(shown, reason="As Legal asked.")
    shop.decide("For us", CHARGE)
    shop.command("audience", "PUBLIC", shown)

    for format, text in each_export(shop, tmp_path, "public"):
        assert "for all" in text, format
        assert not [word for word in ("for us", "tester", "reviewer", "legal", "wip-branch") if word in text]


def test_a_successor_inherits_private_and_not_public(shop):
    private, public = shop.decide("One", CHARGE), shop.decide("Two", CENTS)
    shop.command("audience", private, "private")
    shop.command("audience", public, "public")

    assert audience_of(shop, shop.supersede(shop.supersede(private, "Three"), "Four")) == "private"
    assert audience_of(shop, shop.supersede(public, "Five")) == "team"
    assert [row["title"] for row in shop.json("audience")] == ["One", "Two", "Three", "Four"]


def test_only_a_person_widens_what_a_person_narrowed(shop):
    uid, other = shop.decide("One", CHARGE), shop.decide("Two", CENTS)
    set_audience(shop.repository, [uid], "private", by=PERSON)
    successor = shop.supersede(uid, "Three")

    for names in ([other, uid], [successor]):
        with shop.stays_untouched(), pytest.raises(NotAllowed, match="A person made"):
            shop.command("audience", *names, "public")
    set_audience(shop.repository, [uid], "team", by=PERSON)
    assert audience_of(shop, successor) == "team"


def test_an_agents_wider_choice_from_another_branch_does_not_count():
    events = [Happening("1", "audience", True, {"audience": "private"})]
    events.append(Happening("2", "audience", False, {"audience": "public"}))

    assert settle({"a": "b", "b": "a"}, {"a": events})["a"] == Reach("private", "private")


def test_where_review_is_required_a_script_only_narrows(shop):
    uid = shop.decide("One", CHARGE)
    shop.configure("[review]\nrequired = true\n")
    shop.command("audience", uid, "private")

    with shop.stays_untouched():
        shop.command("audience", uid, "private")
        with pytest.raises(NotAllowed, match="needs a person"):
            shop.command("audience", uid, "team")
        with pytest.raises(NotFound, match="Did you mean private"):
            shop.command("audience", uid, "privat")


def test_a_damaged_audience_event_stops_a_filtered_export(shop):
    uid = shop.decide("Hush", CHARGE)
    shop.command("audience", uid, "private")
    file = shop.file(shop.events(uid)[-1]["id"], "events")
    file.write_text(file.read_text()[:30])

    for format in ("jsonl", "csv"):
        with pytest.raises(Conflict, match="may make a record private"):
            shop.command("export", format)
    assert "Hush" in shop.command("export", "csv", "--audience", "private")
