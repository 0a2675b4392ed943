import re

import pytest

from memory.errors import InvalidInput
from memory.recall.context import task_context
from memory.recall.task_types import of_intent
from tests.support.checkout import CENTS, CHARGE, REFUND, Refused, section


def titles(text):
    return re.findall(r"\[\w+\](?: \[\w+\])* ([\w ]+):", text)


def test_each_type_gives_room_first_to_what_it_needs(shop):
    for kind in ("constraint", "adr", "gotcha", "lesson"):
        shop.decide(kind, CHARGE, kind=kind)

    def ask(task_type, budget):
        return titles(
            shop.tool("query_decisions", entities=[CHARGE], task_type=task_type, budget_chars=budget)
        )

    assert ask(None, 6000) == ["lesson", "gotcha", "constraint", "adr"]
    assert ask("bug-fix", 450) == ["lesson", "gotcha"]
    assert ask("feature", 450) == ["constraint", "adr"]
    assert ask("review", 450) == ["constraint", "lesson"]
    assert ask("orientation", 320) == ["adr"]


def test_wide_records_lead_in_a_review_and_an_orientation_but_never_in_work_on_the_code(shop):
    shop.decide("Own trap", CHARGE)
    shop.decide("Own choice", CHARGE, kind="adr")
    shop.decide("Wide rule", ".", kind="constraint")
    shop.decide("Wide choice", ".", kind="adr")

    def ask(task_type):
        return titles(shop.command("context", CHARGE, "--task-type", task_type))

    assert ask("bug-fix") == ask("feature") == ["Own trap", "Wide rule", "Own choice", "Wide choice"]
    assert ask("review") == ["Wide rule", "Own trap", "Own choice", "Wide choice"]
    assert ask("orientation") == ["Wide rule", "Own trap", "Wide choice", "Own choice"]


def test_a_bug_fix_looks_first_at_code_that_has_changed(shop):
    shop.decide("Changed", CHARGE)
    shop.decide("Same", REFUND)
    shop.replace("shop/payments.py", "self.ledger.append(receipt)", "self.ledger.clear()")

    assert titles(shop.context("shop/payments.py")) == ["Same", "Changed"]
    assert titles(shop.context("shop/payments.py", task_type="bug-fix")) == ["Changed", "Same"]
    assert titles(shop.context("shop/payments.py", intent="Fix the double bill")) == ["Changed", "Same"]
    assert titles(shop.context("shop/payments.py", intent="fix", task_type="feature")) == ["Same", "Changed"]


def test_a_bug_fix_prefers_what_was_tried_and_a_callee_s_trap_to_wide_decisions(shop):
    shop.tool("retire_record", record_id=shop.supersede(shop.decide("Tried", CHARGE), "Gone"))
    shop.decide("Callee", CENTS)
    for number in range(4):
        shop.decide(f"Wide {number}", "shop", kind="adr")

    assert not section(shop.context(CHARGE, memory_budget=600), "Related")
    assert titles(section(shop.context(CHARGE, memory_budget=600, task_type="bug-fix"), "Related")) == [
        "Tried",
        "Callee",
    ]


def test_a_fact_that_gets_room_before_its_decision_is_not_told_twice(shop):
    adr = shop.decide("Choice", CHARGE, kind="adr")
    shop.tool("add_fact", statement="Takes 2 s", source="bench", supports=[adr], anchors=[CHARGE])

    assert shop.context(CHARGE, task_type="bug-fix").count("Takes 2 s") == 1


@pytest.mark.parametrize(
    ("intent", "task_type"),
    [
        *(("bug-fix", "bug-fix"), ("Bugfix: totals", "bug-fix"), ("add a new feature", "feature")),
        *(("  Code review of the cart", "review"), ("orientation", "orientation")),
        *(("add a review page", ""), ("fixture clean-up", ""), ("", "")),
    ],
)
def test_an_intent_counts_only_if_it_plainly_names_a_type(intent, task_type):
    assert of_intent(intent) == task_type


def test_an_unknown_type_is_refused(shop):
    with pytest.raises(Refused, match="`task_type`: Use one of bug-fix, feature"):
        shop.context(CHARGE, task_type="refactor")
    with pytest.raises(InvalidInput, match="Use one of bug-fix"):
        task_context(shop.repository, [], task_type="refactor")
