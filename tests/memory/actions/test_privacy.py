import pytest

from memory.errors import Conflict
from tests.support.checkout import CHARGE, REFUND, SHOP, Checkout, draft


@pytest.fixture
def storeless(db, tmp_path):
    checkout = Checkout.create(tmp_path / "shop")
    checkout.commit(SHOP)
    return checkout


def test_a_private_store_is_invisible_to_git_and_gives_no_commit_hint(storeless):
    output = storeless.command("init", "--private")
    written = storeless.tool("add_decision", **draft("Never retry", CHARGE))

    assert "private" in output and "Commit it" not in output and "commit_hint" not in written
    assert storeless.status() == [] and storeless.git("config", "sidegraph.private") == "true"
    assert "Never retry" in storeless.mistakes(CHARGE)
    assert "private" in storeless.command("init")


@pytest.mark.parametrize("rules", [b"", b"*.log\n", b"*.log", b"\xef\xbb\xbf*.log\r\n# caf\xe9\r\n"])
def test_the_way_back_restores_the_exclude_file(storeless, rules):
    storeless.write({".git/info/exclude": rules})
    storeless.command("init", "--private")
    storeless.command("init", "--private")
    assert storeless.status() == []

    assert "Commit it" in storeless.command("init", "--shared")

    assert (storeless.root / ".git/info/exclude").read_bytes() == rules
    assert "?? .sidegraph/format" in storeless.status() and "private" not in storeless.git("config", "--list")


def test_only_the_store_is_hidden_whatever_its_name_holds(storeless):
    storeless.write({"a b/notes.txt": "", "deep/[a] */notes.txt": ""})

    storeless.command("init", "--private", "--db", "[a] *")

    assert storeless.status() == ['?? "a b/notes.txt"', '?? "deep/[a] */notes.txt"']


def test_a_tracked_store_is_refused_until_the_stated_step_is_taken(shop):
    with pytest.raises(Conflict, match=r"git rm -r --cached -- \.sidegraph"):
        shop.command("init", "--private")
    assert "private" not in shop.git("config", "--list")

    shop.git("rm", "-r", "--cached", "--", ".sidegraph")
    shop.command("init", "--private")
    assert all(line.startswith("D ") for line in shop.status())


def test_a_rule_that_unhides_the_store_is_reported(storeless):
    storeless.commit({".gitignore": "!.sidegraph\n"})

    with pytest.raises(Conflict, match="check-ignore"):
        storeless.command("init", "--private")

    assert "private" not in storeless.git("config", "--list")


def test_every_tool_that_writes_a_record_or_an_anchor_says_to_commit(shop):
    decision = shop.tool("add_decision", **draft("One", CHARGE))
    fact = shop.tool("add_fact", statement="Slow.", source="A trace")
    area = {"title": "Pay", "summary": "Paying."}
    results = [
        decision,
        fact,
        shop.tool("add_anchors", record_id=decision["id"], anchors=[REFUND]),
        shop.tool("supersede_decision", old_decision_id=decision["id"], **draft("Two")),
        shop.tool("supersede_fact", old_fact_id=fact["id"], statement="Quick.", source="A trace"),
        shop.tool("add_domain", slug="pay", **area),
        shop.tool(
            "supersede_domain", old_slug_or_id="pay", new_slug="money", new_title="M", new_summary="M."
        ),
        *shop.tool("propose_domains", drafts=[{"slug": "cart", **area}]),
        *shop.tool(
            "propose_decisions",
            drafts=[draft("Three")],
            facts=[{"statement": "S.", "source": "T", "anchors": [CHARGE]}],
        ),
    ]
    repeated, refused = shop.tool("propose_decisions", drafts=[draft("Three"), {"title": "No more"}])

    assert all("commit .sidegraph/" in result["commit_hint"] for result in results)
    assert "commit_hint" not in repeated and "commit_hint" not in refused


def test_the_hint_for_a_link_within_the_repository_names_the_files_behind_it(storeless):
    (storeless.root / "docs/memory").mkdir(parents=True)
    storeless.store.symlink_to("docs/memory")
    storeless.command("init")

    assert "commit docs/memory/" in storeless.tool("add_decision", **draft("One"))["commit_hint"]
