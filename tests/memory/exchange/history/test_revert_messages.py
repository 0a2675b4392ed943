from datetime import UTC, datetime

import pytest

from memory.exchange.history import revert_messages
from memory.git.reverts import Commit

TARGET = "1a2b3c4d" * 5
STOCK = f"This reverts commit {TARGET}."
WHY = "The cache served old prices after each deploy, so customers were overcharged."


def read(subject, body):
    return revert_messages.read(Commit("f" * 40, ["e" * 40], datetime.now(UTC), subject, body))


@pytest.mark.parametrize(
    ("subject", "body", "reason"),
    [
        ('Revert "Cache prices"', f"{STOCK}\n\n{WHY}", WHY),
        (
            'Revert "Cache prices (#4)" (#9)',
            f"{WHY}\n\n{STOCK}\n\nFixes #8\nSigned-off-by: T <t@example.com>",
            WHY,
        ),
        ("revert: cache prices", f"Reason for revert: {WHY}\n\n> Cache prices\n> It is faster.", WHY),
        ("shop: back out the price cache", f"{WHY}\n\nConflicts:\n\tshop/cart.py", WHY),
        (
            'Revert "Cache prices"',
            f"{STOCK[:-1]}, which leaks a socket per call.",
            "It leaks a socket per call.",
        ),
        ('Revert "Cache prices" - deadlocks under gevent workers', STOCK, "deadlocks under gevent workers"),
        ("Revert the cache because workers share it", "", "because workers share it"),
        (
            'Revert "Release the lock early"',
            f"{STOCK} It accidentally frees the ledger while refunds hold it.",
            None,
        ),
        ("Read prices afresh", f"{STOCK}\nSharing them broke the hourly discounts.", None),
    ],
)
def test_a_reason_is_found_without_the_stock_phrases(subject, body, reason):
    message = read(subject, body)

    assert message.reason == (reason or body.removeprefix(STOCK).strip())
    assert message.weight > 0


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ('Revert "Cache prices"', STOCK),
        ('Revert "Fix the crash, and the leak"', f"{STOCK}\n\nRefs: #12\nhttps://example.com/12"),
        ('Revert "Cache prices"', f"{STOCK}\n\nThis commit caused a regression, see #12."),
        (
            'Revert "Cache prices"',
            f"{STOCK}\n\nIt was merged by mistake before the pricing team reviewed it.",
        ),
        ('Revert "Bump the version to 2.1"', f"{STOCK}\n\n{WHY}"),
        ('Revert "chore(deps): update the client"', f"{STOCK}\n\n{WHY}"),
        ('Revert "Revert "Cache prices""', f"{STOCK}\n\n{WHY}"),
        ('Reapply "Cache prices"', f"{STOCK}\n\n{WHY}"),
        ("Revert the cache, add regression test for carts", ""),
        ("Add a button that lets people revert a cart", WHY),
        ("Revert pricing work (#9)", "* Fix broken rounding in totals\n* Tidy the cart module"),
    ],
)
def test_what_teaches_nothing_has_no_weight(subject, body):
    assert read(subject, body).weight == 0


def test_every_named_commit_is_a_target():
    assert read("Revert abc1234, abc5678 and ABC9999", "").targets == ["abc1234", "abc5678", "abc9999"]
