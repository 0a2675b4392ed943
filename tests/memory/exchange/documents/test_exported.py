import json
import random
from io import StringIO

import pytest
from django.core.management import call_command

from memory.actions import maintain
from memory.exchange.documents import reading
from memory.exchange.documents.outline import PARSER
from memory.exchange.exports import adrs
from memory.exchange.exports.selection import Selection
from memory.store.schema import TEXTS
from tests.memory.exchange.documents.samples import adr, bring, statuses
from tests.support.checkout import AGENT, CENTS, CHARGE, SHOP, Checkout

PIECES = (
    *("plain words", "naïve ≤ 5", "\n", "\n\n", " ", "    ", "# ", "## Decision Outcome", "### Consequences"),
    *("---", "===", "```", "````text verbatim", "~~~", "<!--", "-->", "<script>", "![a](http://example.com/a)"),
    *("[a]: b", "* ", "> ", "1. ", "\\", "`a<b>`", "status: rejected", "&amp;", "_", "|", "<<<<<<< a"),
    *("\t", "'", '"'),
)  # fmt: skip


def test_any_text_comes_back_word_for_word_and_never_acts_as_markup():
    for seed in range(400):
        chance = random.Random(seed)
        texts = {
            name: "".join(chance.choices(PIECES, k=chance.randint(1, 7))).strip() or "x" for name in TEXTS
        }
        record = texts | dict.fromkeys(("valid_to", "supersedes", "layer")) | {"id": "A", "type": "decision"}
        record |= {
            "kind": "gotcha",
            "status": "accepted",
            "scope": "repo",
            "valid_from": "2021-03-04T05:06:07Z",
        }
        record |= {name: [] for name in ("anchors", "labels", "evidence", "superseded_by")}

        text = adrs.files(Selection(None, "team", [record], [], 0), filename="{id}.md")["A.md"]

        document = reading.read("A.md", text)
        assert {name: getattr(document, name) for name in TEXTS} == texts, seed
        assert document.status == "accepted", seed
        page = PARSER.render(text.partition("\n---\n")[2])
        assert page.count("<h") == 5 and not any(tag in page for tag in ("<script", "<img", "<!--")), seed


def said(checkout):
    names = (*TEXTS, "id", "kind", "status", "valid_from", "valid_to", "supersedes", "layer")
    return [
        {name: record[name] for name in names}
        | {"anchors": [anchor["written"] for anchor in record["anchors"]]}
        | {"labels": checkout.show(record["id"])["labels"]}
        for record in checkout.json("list")
    ]


def test_exported_adrs_import_back_to_the_same_records(shop, tmp_path):
    old = shop.decide("Never retry", CHARGE, rejected="Retrying.", consequences="Slower.", tags=["money"])
    shop.supersede(old, "Retry with a key")
    shop.reject(shop.propose("Round up", CENTS))
    shop.propose("Round down", "deploy/limits.yaml", "shop", kind="constraint")
    maintain.retire(shop.repository, shop.decide("Use floats", "shop/gone.py"), by=AGENT, reason="Gone.")
    bring(shop, {"0001-a.md": adr("Cron", "Superseded")})
    other = Checkout.create(tmp_path / "other")
    other.commit(SHOP)

    shop.command("export", "adr", "--out", other.root / "log")
    other.command("import", "--docs", "log")

    assert said(other) == said(shop)
    assert {record["trust"] for record in other.json("list")} == {"external"}
    for checkout in (shop, other):
        with checkout.stays_untouched():
            checkout.command("import", "--docs", other.root / "log")


def test_an_edited_export_only_proposes_a_change_to_its_record(shop):
    shop.decide("Never retry", CHARGE)
    shop.command("export_adr", "--write", "--filename", "{number:04d}.md")
    file = shop.root / "docs/adr/0001.md"
    file.write_text(file.read_text().replace("Do: Never retry.", "Always retry."))

    for _ in range(2):
        bring(shop)

    assert statuses(shop) == [("Never retry", "accepted"), ("Never retry", "proposed")]


def test_export_adr_previews_until_it_is_told_to_write(shop, tmp_path):
    uid = shop.decide("Never retry", CHARGE)
    (tmp_path / "t.md").write_text("# $title ($kind)\n\n$context $choice $rejected $consequences")
    flags = ("export_adr", "--profile", "openspec", "--filename", "{id}.md", "--template", tmp_path / "t.md")

    preview = shop.json(*flags)

    assert not (shop.root / "openspec").exists()
    assert set(preview) == {
        "mode",
        "changes",
        "warnings",
        "advisories",
        "summary",
        "applied",
        "partial_write_possible",
    }
    assert (preview["mode"], preview["summary"], preview["changes"][0]["record_id"]) == (
        "preview",
        {"add": 2},
        uid,
    )
    assert "+# Never retry (gotcha)" in preview["changes"][0]["diff"]
    assert shop.json(*flags, "--write")["applied"] and (shop.root / f"openspec/adr/{uid}.md").exists()
    assert shop.json(*flags)["summary"] == {"unchanged": 2}


@pytest.mark.parametrize(
    "flags, cause",
    [
        (("--filename", "../{id}.md"), "not a pattern"),
        (("--template", "shop/cart.py"), "A template must have"),
        (("--out", "shop"), "no export of ours wrote"),
    ],
)
def test_export_adr_refuses_with_status_2(shop, monkeypatch, flags, cause):
    monkeypatch.chdir(shop.root)
    out = StringIO()

    with pytest.raises(SystemExit, match="2"):
        call_command("export_adr", "--write", "--json", *flags, stdout=out)

    assert cause in json.loads(out.getvalue())["error"] and not shop.status()
