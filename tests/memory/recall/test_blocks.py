"""The blocks that explain an answer, and when each stays away."""

import json
from pathlib import Path

from memory.store import usage
from tests.support.checkout import CENTS, CHARGE, draft, section

ELSEWHERE = "## Nearest anchored records (not anchored to your files)"


def anchor_files(shop, *paths):
    shop.write({path: "" for path in paths if not (shop.root / path).exists()})
    return shop.decide(f"On {paths[0]}", *paths)


def nearest(shop, *seeds):
    lines = shop.context(*seeds).splitlines()
    return [line.partition("Nearest anchored: ")[2] for line in lines if "Nearest anchored: " in line]


def test_an_answer_on_exact_seeds_with_records_explains_nothing(shop):
    shop.decide("Trap", CHARGE, CENTS, "deploy/limits.yaml")

    answer = shop.context(CHARGE, "shop/money.py", "deploy/limits.yaml")

    assert [line for line in answer.splitlines() if line.startswith("#")] == [
        "## ⚠ Known mistakes & gotchas",
        "## Structural map",
    ]


def test_each_cause_of_not_being_in_the_graph_has_its_advice(shop):
    shop.write({"vendor/pay.py": "def pay(): pass\n", "blob.py": b"\0\1\2"})
    shop.configure('[graph]\nignore = ["vendor/"]')

    for seed, words in {
        "./pkg/n.py": "pkg/n.py: there is no such file. If it is new",
        "shop/money.py::cent": f"Candidates: {CENTS}. If it is new",
        "settle": "or give the file that it is in",
        "deploy/limits.yaml": "exists, but is of no parsed type",
        "blob.py": "exists, but is binary",
        "vendor/pay.py": "exists, but is under `graph.ignore`",
    }.items():
        assert words in section(shop.context(seed), "Not in the code graph")
    assert "Not in the code graph" not in shop.context("shop/cart.py", "total", "cart.py", "shop")


def test_an_empty_answer_says_why(shop):
    def why(*seeds, **options):
        answer = shop.context(*seeds, structure_budget=0, **options)
        assert answer.startswith("No context found.")
        return section(answer, "Why this is empty")

    assert "no records yet" in why(CHARGE)
    shop.decide("Unreviewed", "deploy/limits.yaml")
    assert "No current record is anchored" in why(CHARGE)
    assert "No seed was read" in why("total")
    assert "Only reviewed records" in why("deploy/limits.yaml", trusted_only=True)
    assert "budgets are 0" in why(CHARGE, memory_budget=0)
    assert "Why this is empty" not in shop.context(CHARGE)


def test_no_seed_names_the_accepted_domains(shop):
    assert "domains" not in shop.context()
    pay = shop.tool("add_domain", slug="pay", title="Payments", summary="Money.", path_prefixes=["shop"])
    shop.tool("add_domain", slug="waiting", title="Waiting", summary="Not yet.")
    shop.accept(pay["domain_id"])

    for answer in (shop.context(), shop.command("context")):
        assert "- pay: Payments [shop]" in section(answer, "Why this is empty") and "waiting" not in answer
    assert "Payments" not in shop.context("absent.py")


def test_a_file_without_records_gets_those_of_the_nearest_files_marked_as_such(shop):
    uid = shop.decide("Rounds", CENTS)

    answer = shop.context("shop/payments.py")

    assert section(answer, "Nearest anchored") == (
        "No current record is anchored to shop/payments.py. "
        "Nearest anchored: shop/money.py (linked in the code, 1 record)."
    )
    own, _, elsewhere = answer.partition(ELSEWHERE)
    assert uid not in own and "### ⚠ Known mistakes" in elsewhere
    assert uid in elsewhere and "supersede_decision" in elsewhere
    assert "Nearest anchored" not in shop.context("shop/money.py") + shop.context("Cart.total")
    assert "Nearest anchored" not in shop.tool("query_structure", files=["shop/payments.py"])


def test_an_empty_answer_has_the_sentence_under_why_and_still_calls_records_data(shop):
    uid = shop.decide("Rounds", CENTS)

    answer = shop.context("shop/new.py")

    assert answer.startswith("No context found.") and "## Nearest anchored\n" not in answer
    assert "Nearest anchored: shop/money.py" in section(answer, "Why this is empty")
    assert answer.index(ELSEWHERE) < answer.index("[Sidegraph memory:") < answer.index(uid)


def test_an_answer_with_memory_gets_only_the_sentence(shop):
    uid = shop.decide("Rounds", CENTS)
    shop.decide("Folder", "shop")

    answer = shop.context("shop/cart.py")

    assert "shop/money.py" in section(answer, "Nearest anchored")
    assert uid not in answer and ELSEWHERE not in answer


def test_only_records_in_force_make_a_file_near(shop):
    shop.propose("Proposed", CENTS)
    shop.tool("retire_record", record_id=shop.decide("Retired", CHARGE))
    assert nearest(shop, "shop/cart.py") == []

    shop.decide("Unreviewed", CHARGE)
    assert nearest(shop, "shop/cart.py") == ["shop/payments.py (in shop/, 1 record)."]
    assert "Nearest" not in shop.context("shop/cart.py", trusted_only=True)


def test_the_two_fullest_linked_files_come_first_and_three_files_are_the_most(shop):
    shop.write({"app/use.py": "import lib.a, lib.b, lib.c\n"})
    anchor_files(shop, "lib/a.py", "lib/b.py", "lib/c.py", "app/x.py", "app/y.py")
    anchor_files(shop, "lib/c.py", "lib/b.py", "app/y.py")

    assert nearest(shop, "app/use.py") == [
        "lib/b.py (linked in the code, 2 records), lib/c.py (linked in the code, 2 records), "
        "app/y.py (in app/, 2 records)."
    ]


def test_the_nearest_directory_with_records_is_taken_but_never_the_root(shop):
    anchor_files(shop, "a/b/deep/one.py", "a/two.py", "top.py")

    assert nearest(shop, "a/b/c/new.py") == ["a/b/deep/one.py (in a/b/, 1 record)."]
    assert nearest(shop, "new.py", "z/new.py") == []


def test_a_directory_with_over_four_and_over_a_quarter_of_the_anchored_files_is_skipped(shop):
    anchor_files(shop, *(f"big/{n}.py" for n in range(4)))
    assert nearest(shop, "big/new.py")

    anchor_files(shop, "big/4.py", *(f"rest/{n}.py" for n in range(14)))
    assert not nearest(shop, "big/new.py")

    anchor_files(shop, "rest/14.py")
    assert nearest(shop, "big/new.py")


def test_three_seeds_at_most_get_a_sentence(shop):
    shop.decide("Rounds", CENTS)

    assert len(nearest(shop, *(f"shop/new_{n}.py" for n in range(5)))) == 3


def test_the_blocks_keep_the_budget(shop):
    for number in range(4):
        shop.tool("add_decision", **draft(f"Point {number}", CENTS, context="Long. " * 50))
    missing = [f"shop/new_{n}.py" for n in range(30)]

    for seeds in (["shop/cart.py"], ["shop/new.py"], ["total", *missing], ["money.py", "shop", *missing]):
        for budget in (200, 300, 500, 900, 2000):
            assert len(shop.tool("query_decisions", files=seeds, budget_chars=budget)) <= budget
            assert len(shop.tool("query_structure", files=seeds, budget_chars=budget + 100)) <= budget + 100
    assert "more." in section(shop.context(*missing, memory_budget=900), "Not in the code graph")


def counted(shop):
    log = Path(usage.log_file(shop.repository.root, shop.repository.store))
    entries = map(json.loads, log.read_text().splitlines() if log.exists() else ())
    return [tuple(entry[key] for key in ("route", "records", "files", "bare")) for entry in entries]


def test_what_was_shown_is_counted_under_the_paths_that_were_read(shop):
    uid = shop.decide("Rounds", CENTS)

    shop.context("money.py", "./deploy/", "what I typed")
    shop.command("context", "shop/cart.py")
    shop.context(CENTS, memory_budget=200)
    shop.tool("retrieve_decisions", ids=[uid])

    assert counted(shop) == [
        ("tool", [uid], ["shop/money.py", "deploy"], ["deploy"]),
        ("command", [uid], ["shop/cart.py"], ["shop/cart.py"]),
        ("tool", [], ["shop/money.py"], []),
        ("tool", [uid], [], []),
    ]


def test_the_map_alone_is_not_counted_and_nothing_is_with_the_switch_off(shop, monkeypatch):
    shop.tool("query_structure", files=["shop/cart.py"])
    monkeypatch.setenv("SIDEGRAPH_TELEMETRY", "off")
    shop.context(CENTS)

    assert counted(shop) == []
