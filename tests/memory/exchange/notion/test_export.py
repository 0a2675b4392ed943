"""`export notion`, against the stand-in."""

import pytest

from memory.errors import InvalidInput
from memory.exchange.notion import client, page_id, pages
from memory.exchange.notion.client import NotionError
from tests.support.checkout import CENTS, CHARGE
from tests.support.notion import PARENT, TOKEN, Notion, as_read, serving, text_of, units


@pytest.fixture
def notion(monkeypatch):
    stand_in = Notion()
    monkeypatch.setattr(client, "time", stand_in)
    with serving(stand_in) as address:
        for name, value in {"URL": address, "TOKEN": TOKEN, "PAGE": PARENT}.items():
            monkeypatch.setenv(f"SIDEGRAPH_NOTION_{name}", value)
        yield stand_in
    assert stand_in.refusals == []


@pytest.fixture
def export(shop, notion):
    def run(*options):
        notion.sleep(60)
        notion.writes.clear()
        return shop.json("export", "notion", *options)

    return run


def test_records_arrive_with_their_links_and_only_changes_are_sent_again(shop, notion, export):
    old = shop.decide("Retry twice", CHARGE, tags=["Payments, EU"])
    fact = shop.tool("add_fact", statement="Each try is billed.", source="The contract", supports=[old])["id"]
    assert export("--dry-run")["created"] == [old, fact] and notion.writes == []

    assert export()["created"] == [old, fact]
    page = notion.page_of(old)
    assert text_of(page["properties"]["title"]) == "Retry twice"
    assert page["properties"]["Tags"] == {"multi_select": [{"name": "payments-eu"}]}
    assert notion.texts_of(old)[:4] == ["Context", "Why: Retry twice.", "Choice", "Do: Retry twice."]
    assert notion.page_of(fact)["properties"]["Supports"] == {"relation": [{"id": page["id"]}]}
    assert export()["unchanged"] == 2 and notion.writes == []

    new = shop.supersede(old, "Never retry")
    assert export()["updated"] == [old]
    assert notion.writes == [f"PATCH pages/{page['id']}", "POST pages"]
    assert page["properties"]["Status"] == {"select": {"name": "superseded"}}
    assert notion.page_of(new)["properties"]["Supersedes"] == {"relation": [{"id": page["id"]}]}


def test_a_link_to_a_later_record_is_set_in_the_same_export(shop, notion, export):
    uid = shop.decide("Retry twice", CHARGE)
    fact = shop.tool("add_fact", statement="Each try is billed.", source="The contract", supports=[uid])["id"]
    shop.edit(fact, "facts", valid_from="2001-01-01T00:00:00Z")

    assert export()["created"] == [fact, uid]

    assert notion.page_of(fact)["properties"]["Supports"] == {"relation": [{"id": notion.page_of(uid)["id"]}]}


def test_a_redaction_replaces_the_text_and_keeps_what_people_added(shop, notion, export):
    uid = shop.decide("Sign requests", CHARGE, context="The word is open-sesame-1234.")
    export()
    notion.append(
        notion.page_of(uid)["id"], as_read([{"type": "paragraph", "paragraph": pages.text_value("Ours")}])
    )
    shop.command("redact", uid, "--text", "open-sesame-1234")
    shop.edit(uid, consequences="It is slower.")

    export()

    texts = notion.texts_of(uid)
    assert texts[1] == "The word is [REDACTED]." and texts[-3:] == ["Ours", "Consequences", "It is slower."]


def test_a_withheld_record_is_not_sent_and_a_page_that_it_has_is_named_and_left(shop, notion, export):
    sent, never = shop.decide("Retry twice", CHARGE), shop.decide("Count in cents", CENTS)
    shop.command("audience", never, "private")
    export()
    shop.command("audience", sent, "private")

    assert export()["left"] == [sent]

    assert len(notion.pages) == 1 and notion.writes == []


def test_the_largest_record_arrives_whole_even_after_a_stop_half_way(shop, notion, export):
    texts = dict.fromkeys(("context", "choice", "rejected"), '"' * 65_000) | {
        "consequences": "a" + "😀" * 16_000
    }
    uid = shop.decide("Long " * 1000, CHARGE, tags=[f"tag {n} {'é' * 120}" for n in range(150)], **texts)
    notion.mishaps.append(("PATCH blocks", 502, False))
    with pytest.raises(NotionError, match="again"):
        export()

    assert export()["updated"] == [uid]

    assert notion.texts_of(uid)[1:10:2] == [("Long " * 1000).strip(), *texts.values()]


def test_it_pages_through_blocks_and_through_more_rows_than_one_query_gives(shop, notion, export):
    notion.largest_page, notion.largest_query = 2, 3
    notion.append(PARENT, [{"type": "divider"}] * 4 + [{"type": "child_database"}])
    notion.create_database({"parent": {"page_id": PARENT}, "initial_data_source": {"properties": {}}})
    for number in range(5):
        uid = shop.decide(f"Rule {number}", CHARGE)
        assert export()["created"] == [uid]

    assert export()["unchanged"] == len(notion.pages) == 5 and len(notion.databases) == 2


def test_it_waits_as_told_and_never_makes_a_page_twice(shop, notion, export):
    uids = [shop.decide("Retry twice", CHARGE), shop.decide("Count in cents", CENTS)]
    notion.mishaps += [("GET", 503, False), ("POST pages", 429, False), ("POST pages", 529, False)]
    notion.mishaps += [("POST pages", 504, True)]
    with pytest.raises(NotionError, match="504"):
        export()

    assert export()["created"] == uids[1:] and len(notion.pages) == 2


def test_a_column_that_was_removed_returns_and_one_of_another_type_stops_the_export(shop, notion, export):
    export()
    (columns,) = (source["properties"] for source in notion.sources.values())
    del columns["Status"]
    shop.decide("Retry twice", CHARGE)
    assert len(export()["created"]) == 1

    columns["Status"]["type"] = "status"
    with pytest.raises(NotionError, match="`Status`"):
        export()


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("TOKEN", "", "is not set"),
        ("TOKEN", "the-wrong-token", "401.*SIDEGRAPH_NOTION_TOKEN"),
        ("PAGE", "", "No Notion page"),
        ("PAGE", "f" * 32, "404.*add the connection"),
        ("URL", "ftp://127.0.0.1", "neither a plain https"),
    ],
)
def test_a_bad_setting_is_named_and_the_token_never_is(notion, export, monkeypatch, name, value, cause):
    monkeypatch.setenv(f"SIDEGRAPH_NOTION_{name}", value)

    with pytest.raises((InvalidInput, NotionError), match=cause) as raised:
        export()

    assert "wrong-token" not in str(raised.value) and notion.writes == []


@pytest.mark.parametrize(
    "typed",
    [PARENT, f" {PARENT.upper()}\n", f"https://www.notion.so/team/Face-{PARENT.replace('-', '')}?pvs=4#a1"],
)
def test_a_page_is_named_by_its_id_or_its_link(typed):
    assert page_id(typed) == PARENT


def test_text_is_cut_by_utf16_units_and_never_inside_a_character():
    text = "a" + "😀" * 2500

    pieces = [piece["text"]["content"] for piece in pages.rich_text(text)]

    assert "".join(pieces) == text and list(map(units, pieces)) == [1999, 2000, 1002]
