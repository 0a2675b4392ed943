import json

import pytest

from memory.store.blanking import file_has_secret
from memory.store.secrets import redact
from tests.support.checkout import CHARGE, draft

# Made of parts, so that no scanner takes this file for a leak.
RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
TOKEN = "ghp" + "_" + RANDOM


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"Use {TOKEN} here", "Use [REDACTED] here"),
        ("key " + "AKIA" + "ABCDEFGHIJKLMNOP.", "key [REDACTED]."),
        ("sk" + "-ant-" + RANDOM, "[REDACTED]"),
        ("sk" + "_live_" + RANDOM, "[REDACTED]"),
        ("xoxb" + "-1234-" + RANDOM, "[REDACTED]"),
        (f"eyJ{RANDOM}.{RANDOM}.{RANDOM}", "[REDACTED]"),
        ("postgres://app:hunter2@db/shop", "postgres://app:[REDACTED]@db/shop"),
        (f"Authorization: Bearer {RANDOM}", "Authorization: Bearer [REDACTED]"),
        ("postgres://app:p/ss@db/shop", "postgres://app:[REDACTED]@db/shop"),
        ("password: hunter2", "password: [REDACTED]"),
        ("password: correcthorsebattery", "password: [REDACTED]"),
        (f"STRIPE_KEY={RANDOM}", "STRIPE_KEY=[REDACTED]"),
        ("SIGNING_KEY=swordfish", "SIGNING_KEY=[REDACTED]"),
        ('password = "correct horse"', 'password = "[REDACTED]"'),
        ('{"api_key": "swordfish"}', '{"api_key": "[REDACTED]"}'),
        ("export DB_PASSWORD=swordfish, then", "export DB_PASSWORD=[REDACTED], then"),
        (
            "a -----BEGIN RSA " + f"PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY----- b",
            "a [REDACTED] b",
        ),
    ],
)
def test_a_secret_is_blanked_once(text, left):
    assert redact(text) == (left, 1)
    assert redact(left) == (left, 0)
    for saved in (
        json.dumps({"choice": text}).encode(),
        json.dumps([text]).encode("utf-16"),
        f"torn\n[{text}".encode(),
    ):
        assert file_has_secret(saved)


@pytest.mark.parametrize(
    "text",
    [
        "Pass token=self.token, never a copy.",
        "The token: expired ones are refused.",
        "password=None means no check",
        "Set SECRET_KEY=${SECRET_KEY} in the unit.",
        "secret = load_secret(2)",
        "See https://example.com:8443/a@b and the task-scheduling-subsystem-design.",
        "Commit 3f786850e387550fdab836ed7e6dc881de23001b broke it.",
        "Set SORT_KEY=created_at, PRIMARY_KEY=order_id and CACHE_KEY=v2_user.",
        "The login token: 15-minute expiry; the refresh token: 30-day-maximum.",
        "csrf_token: sha256, pwd: /srv/app2/current, password: required",
        "The bearer of bad news.",
    ],
)
def test_ordinary_talk_about_secrets_is_kept(text):
    assert redact(text) == (text, 0)


def test_no_argument_carries_a_secret_into_a_file_or_an_answer(shop):
    leak = f"see {TOKEN}"
    shop.commit(message=leak)
    texts = dict.fromkeys(("context", "choice", "rejected", "consequences", "author", "initiative"), leak)
    wrote = shop.tool("add_decision", **draft(leak, CHARGE, f"shop/cart.py::{TOKEN}", tags=[leak], **texts))
    answers = [
        wrote,
        shop.tool("add_fact", statement=leak, source=leak, url=f"https://example.com/?t={TOKEN}"),
        shop.tool("add_domain", slug="pay", title=leak, summary=leak),
        shop.tool("ratify", drop=[shop.propose("Dropped", CHARGE)], reason=leak),
        shop.tool("confirm_record", record_id=wrote["id"], reason=leak),
        shop.context(TOKEN),
    ]

    assert wrote["redactions"] == 9
    assert RANDOM.lower() not in str(answers).lower()
    assert RANDOM.lower() not in str(shop.contents()).lower()


def test_a_secret_that_another_tool_stored_is_not_served(shop):
    uid = shop.decide("Leaky", CHARGE)
    shop.edit(uid, choice=f"Send {TOKEN}")

    assert "Send [REDACTED]" in shop.mistakes(CHARGE)
    assert TOKEN not in shop.command("show", uid)
