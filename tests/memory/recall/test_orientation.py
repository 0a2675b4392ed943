import json
from itertools import pairwise

import pytest

from memory.errors import NotFound
from memory.graph import communities
from tests.support.checkout import SHOP

PARTS = ("core", "read", "write", "check", "report")


def package(name):
    """Five modules that use each other, and `core` most."""
    files = {f"{name}/core.py": f"def {name}_core(value):\n    return {name!r}.join(sorted(value.keys()))\n"}
    for before, part in pairwise(PARTS):
        files[f"{name}/{part}.py"] = (
            f"from {name}.core import {name}_core\nfrom {name}.{before} import {name}_{before}\n\n\n"
            f"def {name}_{part}(item):\n    return {name}_core({name}_{before}(item.{part}_{name}))\n"
        )
    return files


@pytest.fixture
def town(shop):
    test = "from mail.core import mail_core\nfrom bank.core import bank_core\n"
    shop.commit(dict.fromkeys(SHOP) | package("mail") | package("bank") | {"tests/test_all.py": test})
    return shop


def candidates(town, **arguments):
    answer = town.tool("list_domain_candidates", **arguments)
    return answer, {row["suggested_slug"]: row for group in answer["groups"] for row in group["candidates"]}


def domain(town, slug):
    return next(row for row in town.json("domains")["domains"] if row["slug"] == slug)


def test_orient_shows_communities_and_central_symbols(town):
    town.decide("Sign all mail", "mail/write.py")

    answer = town.json("orient")

    assert [(each["title"], each["files"], each["records"]) for each in answer["communities"]] == [
        ("bank", 5, 0),
        ("mail", 5, 1),
    ]
    assert {each["place"] for each in answer["top_symbols"][:2]} == {
        "bank/core.py::bank_core",
        "mail/core.py::mail_core",
    }
    assert answer["left_out"] == 1 and answer["completeness"]["complete"]
    inside = town.json("orient", answer["communities"][1]["id"])
    assert (inside["level"], inside["files"]) == (2, 5)
    assert [each["title"] for each in town.json("orient", "bank")["communities"]] == ["bank"]
    assert town.tool("explore_code", mode="overview", limit=1)["completeness"]["next_offset"] == 1
    with pytest.raises(NotFound, match="no community's id"):
        town.command("orient", "123")


def test_the_graph_is_measured_once_for_each_state_of_the_code_and_never_for_context(town, monkeypatch):
    runs, levels = [], communities.levels
    monkeypatch.setattr(communities, "levels", lambda *arguments: runs.append(1) or levels(*arguments))
    town.decide("Sign all mail", "mail/write.py")
    town.context("mail/write.py")
    town.command("refresh")
    assert not runs

    first = town.json("orient")
    town.commit({"notes.txt": "No code."})
    assert town.json("orient") == first and len(runs) == 1

    town.write({"mail/extra.py": "def extra():\n    pass\n"})
    assert town.json("orient")["files"] == 11 and len(runs) == 2


def test_a_repository_with_no_code_has_no_communities(shop):
    shop.commit({path: None for path in SHOP if path.endswith(".py")})

    assert "No parsed code" in shop.command("orient")
    assert shop.tool("list_domain_candidates")["total_significant"] == 0


def test_a_candidate_is_named_ratified_and_drilled_into(town):
    older = town.decide("Use one queue", "mail/read.py::mail_read", kind="adr")
    town.decide("Elsewhere", "bank/core.py")
    community = candidates(town)[1]["mail"]["community"]

    added = town.tool("add_domain", slug="post", title="Post", summary="Letters.", communities=[community])
    town.accept(added["domain_id"])
    town.tool("add_domain", slug="drafts", title="Drafts", summary="Unsent.", parent_slug="post")
    newer = town.decide("Never resend", "mail/write.py")
    found = town.tool("drill_down", domain_slug="post")

    assert added["warnings"] == [] and domain(town, "post")["path_prefixes"] == ["mail"]
    assert found["record_ids"] == [older, newer][::-1] and found["completeness"]["complete"]
    assert found["members"][0] == "- mail_core (code) [mail/core.py:L1]"
    assert [each["slug"] for each in found["subdomains"]] == ["drafts"]
    assert "Never resend" in town.command("domains", "show", "post")
    answer, left = candidates(town)
    assert (list(left), answer["already_claimed"]) == (["bank"], 1)
    assert town.tool("drill_down", domain_slug="psot") == {"found": False, "candidates": ["post", "drafts"]}


def test_lists_keep_to_their_limits_and_say_so(town):
    town.command("domains", "add", "--slug", "all", "--title", "All", "--summary", "All.", "--path", "docs")
    for limits in ({"limit": 1}, {"budget_chars": 1100}):
        answer, rows = candidates(town, **limits)
        assert len(rows) == 1 and answer["truncated"] and answer["completeness"]["matched"] == 2
        assert len(json.dumps(answer)) <= limits.get("budget_chars", 24_000)
    assert candidates(town, paths=["mail"])[0]["skipped"] == {"below_threshold": 0, "filtered": 1}
    assert candidates(town, min_members=6)[0]["skipped"]["below_threshold"] == 2

    town.command("domains", "bootstrap")
    uids = [town.decide(f"Rule {n} " + "long " * 40, "mail/core.py") for n in range(4)]
    cut = town.tool("drill_down", domain_slug="mail", budget_chars=2000)
    rest = town.tool("drill_down", domain_slug="mail", offset=cut["completeness"]["next_offset"])

    assert len(json.dumps(cut)) <= 2000 and "budget_chars" in cut["completeness"]["next"]
    assert cut["record_ids"] + rest["record_ids"] == uids[::-1]


def test_an_id_from_before_the_code_changed_is_never_taken_for_other_code(town):
    community = candidates(town)[1]["mail"]["community"]
    town.commit({"mail/extra.py": "from mail.core import mail_core\n"})

    added = town.tool("add_domain", slug="post", title="Post", summary="Letters.", communities=[community])

    assert "no community has that id now" in added["warnings"][0]
    assert domain(town, "post")["member_count"] == 0


def test_bootstrap_proposes_each_community_once_and_not_again_after_a_drop(town):
    assert "would propose 2 domain(s)" in town.command("domains", "bootstrap", "--dry-run")
    assert town.status() == []
    assert "proposed 1 domain(s)" in town.command("domains", "bootstrap", "--limit", "1")
    assert "proposed 1 domain(s) (skipped: 1 existing" in town.command("domains", "bootstrap")

    town.reject(domain(town, "mail")["id"])

    assert "proposed 0 domain(s) (skipped: 2 existing" in town.command("domains", "bootstrap")
    assert domain(town, "bank")["status"] == "proposed"


def test_a_domain_keeps_its_code_when_a_folder_a_file_or_a_symbol_moves(town):
    town.command("domains", "bootstrap")
    town.commit()
    town.git("mv", "mail", "letters")
    town.git("mv", "bank/report.py", "statements.py")
    town.commit()
    town.commit(
        {"bank/core.py": "from ledger import bank_core\n", "ledger.py": package("bank")["bank/core.py"]}
    )
    uids = [town.decide("In the folder", "letters/read.py"), town.decide("Moved out", "ledger.py::bank_core")]
    town.commit()

    mail, bank = domain(town, "mail"), domain(town, "bank")

    assert (mail["followed_paths"], mail["member_count"]) == (["letters"], 5)
    assert sorted(bank["followed_paths"]) == ["ledger.py", "statements.py"]
    assert [town.tool("drill_down", domain_slug=slug)["record_ids"][0] for slug in ("mail", "bank")] == uids
    assert candidates(town)[1] == {} and town.status() == []
    town.accept(mail["id"])
    assert town.tool("sync_anchors")["empty_domains"] == []


def test_code_that_moves_into_another_domain_belongs_to_that_one(town):
    town.command("domains", "bootstrap")
    town.commit()
    town.git("mv", "bank/report.py", "mail/statement.py")
    town.commit()

    assert [domain(town, slug)["member_count"] for slug in ("bank", "mail")] == [4, 6]
