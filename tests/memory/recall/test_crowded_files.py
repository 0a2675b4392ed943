"""A symbol in a file whose other symbols have more records than are ranked."""

import pytest

from memory.recall.context import gather
from tests.support.checkout import CENTS, CHARGE, REFUND, section

OLDER = "older related"


@pytest.fixture
def crowded(shop, monkeypatch):
    monkeypatch.setattr(gather, "FEWEST_DISTANT", 3)
    shop.reviewed("Oldest sibling", REFUND)
    for anchor in (CHARGE, "shop/payments.py::Gateway", "shop/payments.py", "shop", CENTS):
        shop.decide(f"On {anchor}", anchor)
    return shop


def crowd(shop, count):
    drafts = [
        {"title": f"Sibling {n}", "kind": "adr", "context": "c", "choice": f"{n}", "anchors": [REFUND]}
        for n in range(count)
    ]
    shop.tool("propose_decisions", drafts=drafts)


def test_what_bears_on_the_seed_is_never_crowded_out(crowded):
    before = crowded.context(CHARGE, memory_budget=1500)
    assert "Oldest sibling" in before
    assert OLDER not in before
    crowd(crowded, 50)
    after = crowded.context(CHARGE, memory_budget=1500)
    assert section(after, "Known mistakes") == section(before, "Known mistakes")
    assert section(after, "Known mistakes").count("\n") == 3
    assert f"On {CENTS}" in section(after, "Related")
    assert "Oldest sibling" not in after
    assert OLDER in after
    for wider in ({"memory_budget": 3000}, {"memory_budget": 1500, "trusted_only": True}):
        answer = crowded.context(CHARGE, **wider)
        assert "Oldest sibling" in answer
        assert OLDER not in answer
