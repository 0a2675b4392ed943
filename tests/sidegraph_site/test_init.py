import json
import os
import pty
import re
import sys

import pytest
from django.core.management import CommandError

from memory.models import Decision
from tests.support.checkout import CART, CHARGE


@pytest.fixture
def typing(monkeypatch):
    """Puts the command at a terminal, on which these keys have been typed."""
    keyboard, terminal = pty.openpty()

    def type_in(keys):
        os.write(keyboard, keys.encode())
        monkeypatch.setattr(sys, "stdin", stream)
        monkeypatch.setattr(sys, "stdout", stream)

    with os.fdopen(terminal) as stream:
        yield type_in
        monkeypatch.undo()
    os.close(keyboard)


def has_hooks(shop):
    return (shop.root / ".git/hooks/post-commit").exists()


def has_declined(shop):
    return "sidegraph.graphrefresh=false" in shop.git("config", "--list")


def test_without_a_terminal_nothing_is_asked_installed_or_recorded(shop):
    (shop.root / ".claude").mkdir()

    with shop.stays_untouched():
        output = shop.command("init")

    assert (
        "[Y/n]" not in output and "sidegraph init --hooks" in output and "sidegraph install claude" in output
    )
    assert not has_hooks(shop) and not has_declined(shop)


@pytest.mark.parametrize(("keys", "installs"), [("\n", True), ("what?\nYes\n", True), ("n\n", False)])
def test_at_a_terminal_it_asks_about_hooks_once(shop, typing, keys, installs):
    typing(keys)

    assert "[Y/n]" in shop.command("init", "--no-settings")

    assert (has_hooks(shop), has_declined(shop)) == (installs, not installs)
    assert "[Y/n]" not in shop.command("init", "--no-settings")


def test_the_end_of_input_is_no_answer(shop, typing):
    typing("\x04")

    shop.command("init", "--no-settings")

    assert not has_hooks(shop) and not has_declined(shop)


def test_installing_takes_back_a_refusal(shop):
    shop.command("init", "--no-hooks")
    assert has_declined(shop) and not has_hooks(shop)

    shop.command("init", "--hooks")
    assert has_hooks(shop) and not has_declined(shop)


def test_a_host_is_offered_unless_the_store_is_private(shop, typing):
    (shop.root / ".claude").mkdir()
    typing("y\n" + "n\n" * 6)

    with shop.stays_untouched():
        assert "[Y/n]" not in shop.command("init", "--no-hooks", "--no-settings")
    assert "[Y/n]" not in shop.command("init", "--private", "--db", "mine")
    assert shop.status() == []
    assert "Connect Claude Code?" in shop.command("init", "--shared", "--db", "mine")
    assert (shop.root / ".mcp.json").exists()


def test_a_policy_goes_into_the_hosts_settings(shop):
    shop.command("init", "--ratify-policy", "auto-low-risk")

    written = json.loads((shop.root / ".claude/settings.json").read_text())
    assert written["env"] == {"SIDEGRAPH_RATIFY_POLICY": "auto-low-risk"}


def test_an_existing_store_gets_neither_missing_files_nor_pending_changes(shop):
    decision = Decision.objects.get(uid=shop.propose("Never retry", CHARGE))
    shop.commit({".sidegraph/.gitignore": None})
    decision.status = "rejected"
    decision.save()

    with shop.stays_untouched():
        assert "1 record" in shop.command("init")


def test_it_registers_the_merge_driver(shop):
    shop.command("init")

    assert "sidegraph" in shop.git("check-attr", "merge", ".sidegraph/decisions/x.json").rpartition(":")[2]


@pytest.mark.parametrize(
    "flags",
    [("--hooks", "--no-hooks"), ("--private", "--shared"), ("--no-settings", "--ratify-policy=manual")],
)
def test_flags_that_contradict_each_other_are_refused(shop, flags):
    with pytest.raises(CommandError, match="not allowed with"):
        shop.command("init", *flags)


ADR = "# 1. Count in cents\n\n## Status\n\nAccepted\n\n## Context\n\nFloats.\n\n## Decision\n\nCents.\n"


@pytest.fixture
def shop_with_a_past(shop):
    shop.commit({"doc/adr/0001-count-in-cents.md": ADR, "shop/cart.py": CART.replace("sum(", "fsum(")})
    warned = "# WARNING: the bank refuses a tenth attempt on one day.\nLIMIT = 9\n"
    message = 'Revert "Add with fsum"\n\nIt turns whole cents into floats, which breaks the ledger.'
    shop.commit({"shop/cart.py": CART, "shop/limits.py": warned}, message)
    return shop


def test_without_a_terminal_it_names_what_could_be_imported_until_that_is_done(shop_with_a_past):
    shop = shop_with_a_past
    with shop.stays_untouched():
        commands = re.findall(r"Found 1 .*`sidegraph (import .*)`", shop.command("init"))
    assert commands == ["import --docs doc/adr", "import --git", "import --comments"]

    for command in commands:
        shop.command(*command.split())

    assert "sidegraph import" not in shop.command("init")


def test_at_a_terminal_it_imports_what_the_person_agrees_to(shop_with_a_past, typing):
    typing("y\nn\n\n")

    output = shop_with_a_past.command("init", "--no-hooks", "--no-settings")

    assert "later: `sidegraph import --git`" in output
    assert {(record["source"], record["status"]) for record in shop_with_a_past.json("list")} == {
        ("doc/adr/0001-count-in-cents.md", "accepted"),
        ("comment-import", "proposed"),
    }
