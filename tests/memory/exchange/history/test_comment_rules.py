import pytest

from memory.exchange.history import comment_rules
from memory.graph import comments


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("WARNING: the gateway takes amounts in whole cents only.", "warning"),
        ("Be careful with the ledger here, since refunds hold its lock.", "warning"),
        ("The key must be set before the first call, otherwise\nthe gateway makes its own.", "order"),
        ("We use a list rather than a set because totals depend on order.", "alternative"),
        (
            "We don\N{RIGHT SINGLE QUOTATION MARK}t use floats here since they round half cents.",
            "alternative",
        ),
        ("Works around the proxy dropping idle connections, see #412.", "workaround"),
        ("Close the cursor early to avoid a deadlock with the sweeper.", "consequence"),
        ("Do not retry here: the gateway charges each attempt.", "prohibition"),
        ("The limit is nine because the bank refuses a tenth attempt.", "reason"),
    ],
)
def test_a_warning_or_a_reason_is_found(text, rule):
    assert comment_rules.match(text).rule.name == rule


@pytest.mark.parametrize(
    "text",
    [
        "Add up the lines of the cart and return the total in cents.",
        "The key must be set before the first call is made to it.",
        "TODO: do not retry here, because the gateway charges each attempt.",
        "Is this needed because the bank refuses a tenth attempt here?",
        "Copyright the shop. You must not use this file, because the licence says so.",
        "If we get here, there is a bug in the code, since all cases are covered.",
        "# never = use(this); because it is off\nretry = attempts + 1\nif retry > limit:",
        "WARNING: slow.",
        "WARNING: " + "very " * 200 + "long.",
    ],
)
def test_the_rest_is_left(text):
    assert comment_rules.match(text) is None


def test_the_title_is_the_sentence_that_warns():
    found = comment_rules.match(
        "Send the charge. NOTE: never call this twice, because each call bills the card."
    )

    assert found.headline == "never call this twice, because each call bills the card."


def test_the_scan_joins_lines_and_takes_off_their_marks():
    source = "int a; // beside\n  // one\n  // two\n/*\n * three\n */\n/* x */ int b; /* y */\n/** four */\n"

    found = [(each.first, each.last, each.text, each.is_documentation) for each in comments.scan("c", source)]

    assert found == [(2, 3, "one\ntwo", False), (4, 6, "three", False), (8, 8, "four", True)]
