import json

import pytest
from markdown_it import MarkdownIt

from memory.actions import maintain
from memory.errors import InvalidInput
from memory.recall.impact import wording
from memory.recall.impact.report import impact
from memory.recall.refs import Ref
from tests.support.checkout import CENTS, CHARGE, MONEY, PAYMENTS, PERSON, REFUND, RETRY, Checkout

FILE = "shop/payments.py"
EDITED = PAYMENTS.replace("key=order.id, amount", "key=order.number, amount")
WITHOUT_RETRY, RETRY_CODE = PAYMENTS.split("\n\ndef retry")[0], "def retry" + PAYMENTS.split("def retry")[1]


def rule(shop, *anchors, title="A rule"):
    """A constraint on main, and a branch to work on."""
    uid = shop.decide(title, *anchors, kind="constraint")
    shop.commit()
    shop.git("checkout", "-q", "-B", "work")
    return uid


def touches(shop, *span):
    report = shop.json("impact", *span)
    return {
        each["id"]: [(touch["change"], touch["after"]) for touch in each["touches"]]
        for each in report["records"]
    }


def passes(shop, *span):
    try:
        shop.command("impact", *span, "--check")
    except SystemExit as ending:
        assert ending.code == 2
        return False
    return True


def test_an_edit_touches_its_symbol_and_what_encloses_it_but_no_sibling(shop):
    places = (CHARGE, f"{FILE}::Gateway", FILE, "shop")
    uids = [shop.decide(f"On {place}", place) for place in places]
    for place in (REFUND, RETRY, CENTS, "deploy", "."):
        shop.decide(f"On {place}", place)
    shop.reject(shop.propose("Rejected", CHARGE))
    shop.tool("retire_record", record_id=shop.decide("Retired", CHARGE))
    shop.commit()
    assert "No file has changed" in shop.command("impact")
    shop.write({FILE: EDITED})

    expected = {uid: [("changed", place)] for uid, place in zip(uids, places, strict=True)}
    assert touches(shop) == expected and shop.status() == [f" M {FILE}"]
    shop.commit()
    assert touches(shop, "HEAD~1..HEAD") == touches(shop, "HEAD^!") == touches(shop, "HEAD~1") == expected
    assert passes(shop, "HEAD^!")


def test_layout_comments_and_line_ends_touch_nothing(shop):
    rule(shop, CHARGE, FILE, "shop", "deploy/limits.yaml")
    tidied = PAYMENTS.replace('"charge", key', "  # Once.\n            'charge',\n            key")
    shop.commit({FILE: tidied.replace("\n", "\r\n").encode(), "deploy/limits.yaml": b"workers: 4\r\n"})

    assert shop.json("impact")["files"] == 2 and touches(shop) == {}


def test_indentation_that_changes_the_meaning_is_a_change(shop):
    shop.commit({"deploy/limits.yaml": "pool:\n  size: 4\n  workers: 4\n"})
    on_key = shop.decide("Four workers", "deploy/limits.yaml::workers")
    uid = rule(shop, REFUND)
    nested = PAYMENTS.replace('        return self.send("refund"', '            return self.send("refund"')
    shop.write({FILE: nested, "deploy/limits.yaml": "pool:\n  size: 4\nworkers: 4\n"})

    assert touches(shop).keys() == {uid, on_key}


@pytest.mark.parametrize(
    ("files", "expected", "is_fine"),
    [
        ({FILE: WITHOUT_RETRY}, ("deleted", None), False),
        ({FILE: None}, ("deleted", None), False),
        ({FILE: PAYMENTS.replace("def retry", "def again")}, ("moved", f"{FILE}::again"), True),
        ({FILE: None, "shop/pay.py": PAYMENTS}, ("moved", "shop/pay.py::retry"), True),
        (
            {FILE: WITHOUT_RETRY, "net.py": RETRY_CODE.replace("=3", "=9")},
            ("changed", "net.py::retry"),
            False,
        ),
        ({FILE: PAYMENTS.replace("attempts=3):", "attempts=3")}, ("changed", RETRY), False),
    ],
)
def test_code_is_followed_through_the_change(shop, files, expected, is_fine):
    uid = rule(shop, RETRY)
    shop.write(files)
    assert touches(shop) == {uid: [expected]}
    shop.commit()

    assert touches(shop, "main...work") == {uid: [expected]}
    assert passes(shop) == is_fine


def test_where_code_went_is_not_guessed(shop):
    rule(shop, RETRY)
    shop.write({FILE: WITHOUT_RETRY, "a.py": RETRY_CODE, "b.py": RETRY_CODE})

    assert "was deleted, or became one of a.py::retry, b.py::retry" in shop.command("impact")


def test_constraints_on_callers_are_shown_and_do_not_fail_the_check(shop):
    shop.decide("Only advice", CHARGE)
    shop.decide("Calls nothing that changed", REFUND, kind="constraint")
    on_class = shop.decide("On the class", f"{FILE}::Gateway", kind="constraint")
    uid = rule(shop, CHARGE)

    for money, change in ((MONEY.replace("100", "1000"), "changed"), ("", "deleted")):
        shop.write({"shop/money.py": money})
        report = shop.json("impact")
        calls = {
            each["id"]: [(call["caller"], call["change"]) for call in each["calls"]]
            for each in report["on_callers"]
        }
        assert calls == {each: [(CHARGE, change)] for each in (uid, on_class)}
        assert report["records"] == [] and passes(shop)


def test_to_call_a_class_is_not_to_call_its_methods(shop):
    shop.commit({"main.py": "from shop.payments import Gateway\n\n\ndef start():\n    return Gateway()\n"})
    uid = rule(shop, "main.py::start")
    shop.write({FILE: EDITED})
    assert shop.json("impact")["on_callers"] == []

    shop.write(
        {FILE: PAYMENTS.replace("Gateway:\n", "Gateway:\n    def __init__(self, key):\n        pass\n\n")}
    )
    assert [each["id"] for each in shop.json("impact")["on_callers"]] == [uid]


def test_a_range_in_the_past_or_on_another_branch_needs_no_checkout(shop):
    early = shop.decide("Early", RETRY)
    shop.commit()
    change = shop.commit({FILE: PAYMENTS.replace("=3", "=5")})
    shop.commit({FILE: WITHOUT_RETRY, "net.py": RETRY_CODE.replace("=3", "=5")})
    late, other = shop.decide("Late", "net.py::retry"), shop.decide("Other", CENTS)
    shop.commit()
    shop.git("checkout", "-q", "-b", "side")
    shop.commit({"shop/money.py": MONEY.replace("100", "10")})
    shop.git("checkout", "-q", "main")
    shop.commit({"net.py": RETRY_CODE})

    assert touches(shop, f"{change}^!") == {each: [("changed", RETRY)] for each in (early, late)}
    assert touches(shop, "main..side") == {other: [("changed", CENTS)]}


@pytest.mark.parametrize("anchor", [CHARGE, FILE, "shop"])
def test_only_a_person_who_saw_the_final_code_passes_the_check(shop, anchor):
    uid = shop.decide("A rule", anchor, kind="constraint")
    maintain.confirm(shop.repository, uid, by=PERSON)
    shop.commit()
    shop.git("checkout", "-q", "-b", "work")
    shop.commit({FILE: EDITED})
    shop.tool("confirm_record", record_id=uid)
    assert not passes(shop)

    maintain.confirm(shop.repository, uid, by=PERSON)
    assert passes(shop)
    shop.commit()
    assert passes(shop, "main...HEAD") and "A person confirmed it" in shop.command("impact")

    shop.commit({FILE: EDITED.replace("order.number", "order.date")})
    assert shop.json("impact")["unconfirmed"] == [uid]


def test_a_person_can_confirm_uncommitted_code_that_was_renamed_too(shop):
    uid = rule(shop, RETRY)
    shop.write({FILE: PAYMENTS.replace("def retry", "def again").replace("=3", "=9")})
    maintain.confirm(shop.repository, uid, by=PERSON)
    shop.commit()

    assert touches(shop) == {uid: [("changed", f"{FILE}::again")]} and passes(shop)


ENDINGS = {
    "retire": (
        lambda shop, uid: shop.tool("retire_record", record_id=uid),
        lambda shop, uid: maintain.retire(shop.repository, uid, by=PERSON),
    ),
    "detach": (
        lambda shop, uid: shop.command("anchor", uid, "--detach", CHARGE),
        lambda shop, uid: maintain.move_anchor(shop.repository, uid, Ref.read(CHARGE), None, by=PERSON),
    ),
    "supersede": (
        lambda shop, uid: shop.supersede(uid, "Anything goes", CHARGE, kind="adr"),
        lambda shop, uid: shop.accept(shop.supersede(uid, "Anything goes", CHARGE, kind="adr")),
    ),
}


@pytest.mark.parametrize("by_person", [False, True])
@pytest.mark.parametrize("how", ENDINGS)
def test_a_change_that_ends_its_constraint_needs_a_person_too(shop, how, by_person):
    uid = rule(shop, CHARGE, CENTS)
    shop.write({FILE: EDITED})
    ENDINGS[how][by_person](shop, uid)
    shop.commit()

    report = shop.json("impact")

    assert uid in [each["id"] for each in report["records"]]
    assert report["unconfirmed"] == ([] if by_person else [uid])


def test_an_end_date_excuses_a_constraint_only_if_the_base_had_it(shop):
    uid = rule(shop, CHARGE)
    file = f".sidegraph/decisions/{uid}.json"
    record = json.loads((shop.root / file).read_text())
    shop.commit({file: json.dumps(record | {"valid_to": record["valid_from"]})})
    shop.commit({FILE: EDITED})

    assert not passes(shop) and passes(shop, "HEAD^!")


def test_a_constraint_that_comes_with_the_change_is_confirmed_by_its_review(shop):
    shop.write({FILE: EDITED})
    shop.propose("Only proposed", CHARGE, kind="constraint")
    assert passes(shop)
    uid = shop.decide("New rule", CHARGE, kind="constraint")
    assert not passes(shop)

    shop.accept(uid)
    assert passes(shop)


def test_a_deleted_or_damaged_record_is_not_taken_for_a_clean_answer(shop):
    file = f".sidegraph/decisions/{rule(shop, CHARGE)}.json"
    for content, reason in (("{", "cannot be read"), (None, "this checkout lacks")):
        shop.write({FILE: EDITED, file: content})
        assert reason in shop.json("impact")["completeness"]["reason"] and not passes(shop)


def test_a_shallow_clone_answers_or_says_what_to_fetch(shop, tmp_path):
    uid = rule(shop, CHARGE)
    shop.commit({FILE: EDITED})
    clone = Checkout(shop.clone(tmp_path / "ci", "--depth", "1").root)
    clone.git("remote", "set-head", "origin", "--delete")

    assert "fetch-depth" in clone.json("impact")["completeness"]["next"] and not passes(clone)
    with pytest.raises(InvalidInput, match="shallow"):
        clone.command("impact", "HEAD^!")
    clone.git("fetch", "-q", "--depth", "1", "origin", "main:refs/remotes/origin/main")
    with pytest.raises(InvalidInput, match="too shallow"):
        clone.command("impact", "main...HEAD")
    assert clone.json("impact", "main..HEAD")["unconfirmed"] == [uid]


def test_what_is_no_range_is_refused(shop):
    for span in ("nowhere", "--output=x", "main..nowhere", "HEAD:shop", "^main", "a\0b", "x" * 999):
        with pytest.raises(InvalidInput, match="Give BASE"):
            impact(shop.repository, span)


def test_record_text_stays_text_in_a_comment(shop):
    title = "<img src=x> [a](https://example.com) @everyone #1 **b** `c` |\n# d &amp; www.example.com"
    uid = rule(shop, CHARGE, title=title)
    shop.write({FILE: EDITED})

    comment = shop.command("impact", "--format", "markdown")

    (item,) = [each for each in MarkdownIt().parse(comment) if uid in each.content and "img" in each.content]
    assert {each.type for each in item.children} == {"strong_open", "text", "strong_close", "code_inline"}
    shown = "".join(each.content for each in item.children)
    assert " ".join(title.split()) in shown.replace("\u2060", "")
    assert not any(live in shown for live in ("@everyone", "#1", "https://", "www.example"))
    assert comment.startswith(wording.MARKER) and f"`sidegraph confirm {uid}`" in comment


def test_a_comment_keeps_within_what_a_forge_takes(shop):
    rule(shop, CHARGE, title="long " * 100)
    shop.write({FILE: EDITED})
    report = shop.json("impact")

    comment = wording.as_markdown(report | {"records": report["records"] * 500})

    assert len(comment) < 65_536 and "more records did not fit" in comment


def test_sarif_puts_each_result_on_the_line_that_changed(shop):
    shop.decide("A note", CENTS)
    shop.decide("On the caller", CHARGE, kind="constraint")
    rule(shop, RETRY, title="See [this](1) {0}")
    shop.write({FILE: PAYMENTS.replace("continue", "break"), "shop/money.py": MONEY.replace("100", "10")})

    log = json.loads(shop.command("impact", "--format", "sarif"))

    (run,) = log["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [
        (result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"])
        for result, place in zip(run["results"], places, strict=True)
    ] == [("error", FILE, 21), ("note", "shop/money.py", 3), ("warning", "shop/money.py", 3)]
    assert all(
        run["tool"]["driver"]["rules"][each["ruleIndex"]]["id"] == each["ruleId"] for each in run["results"]
    )
    assert r"See \[this\](1) {{0}}" in run["results"][0]["message"]["text"] and log["version"] == "2.1.0"
    assert shop.tool("explore_code", mode="impact", form="sarif")["sarif"] == log


def test_a_page_of_the_tool_still_names_every_unconfirmed_constraint(shop):
    uids = [shop.decide(f"Rule {n}", CHARGE, kind="constraint") for n in range(3)]
    shop.write({FILE: EDITED})

    page = shop.tool("explore_code", mode="impact", limit=1, offset=1)

    assert page["unconfirmed"] == uids and page["completeness"]["next_offset"] == 2
    assert [uid in "".join(page["lines"]) for uid in uids] == [False, True, False]
