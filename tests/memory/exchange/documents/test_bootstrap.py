import pytest

from memory.errors import InvalidInput
from memory.management.base import Verb
from tests.memory.exchange.documents.samples import adr, statuses
from tests.support.checkout import SHOP, Checkout

DOCUMENTS = {
    "docs/adr/0001-cron.md": adr("Cron", choice="Use `Gateway.charge`."),
    "docs/adr/0002-queue.md": adr("Queue"),
    "specs/001-cart/plan.md": "# Cart\n\n## Summary\n\nOne table.\n",
}


def test_without_a_terminal_it_only_previews(shop):
    shop.write(DOCUMENTS)

    with shop.stays_untouched(), pytest.raises(SystemExit, match="2"):
        shop.command("bootstrap", "--resume")


def test_it_can_be_a_projects_first_command(db, tmp_path):
    checkout = Checkout.create(tmp_path / "new")
    checkout.commit(SHOP | DOCUMENTS)

    said = checkout.command("bootstrap", "--yes", "--task", "shop/payments.py", "--report", tmp_path / "r.md")

    assert statuses(checkout) == [("Cart", "proposed"), ("Cron", "accepted"), ("Queue", "accepted")]
    assert "Cron" in said.partition("is told")[2]
    assert "| new | 3 |" in (tmp_path / "r.md").read_text()


def test_at_a_terminal_each_document_can_be_taken_proposed_or_skipped(shop, monkeypatch):
    shop.write(DOCUMENTS)
    answers = iter(["what", "c", "p", "a", "s"])
    monkeypatch.setattr(Verb, "is_at_terminal", lambda _: True)
    monkeypatch.setattr("builtins.input", lambda _: next(answers))

    shop.command("bootstrap")

    assert statuses(shop) == [("Cron", "proposed"), ("Queue", "accepted")]


def test_a_candidate_is_imported_alone_and_a_report_overwrites_nothing_else(shop):
    shop.write(DOCUMENTS)

    with pytest.raises(InvalidInput, match="no earlier report"):
        shop.command("bootstrap", "--yes", "--report", shop.root / "shop/cart.py")
    shop.command("bootstrap", "--yes", "--candidate", "docs/adr/0002-queue.md")

    assert statuses(shop) == [("Queue", "accepted")]
