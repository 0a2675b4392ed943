import random
import re

import pytest

from memory.sync.words import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("retries", "retrying"),
        ("Licence", "licenses"),
        ("serialisation", "serialize"),
        ("behaviour", "behaviors"),
        ("wrote", "writing"),
        ("Größe café", "GROSSE cafe\u0301"),
        ("ｃａｃｈｅ", "cache"),
        ("the gateway's", "gateway"),
        ("chargeCard", "charge_card"),
        ("HTTPServer", "http_server"),
    ],
)
def test_spellings_that_are_one(one, other):
    assert terms(one) == terms(other) != []


def test_an_identifier_is_its_parts_and_itself():
    assert terms("Gateway.chargeCard()") == ["gateway", "charg", "card", "chargecard"]


def test_languages_with_a_sign_in_their_name_stay_apart():
    assert len({*terms("C"), *terms("C++"), *terms("C#")}) == 3


def test_a_word_with_vowel_marks_stays_whole():
    assert terms("हिन्दी") == ["हिन्दी"]


def test_no_term_holds_anything_that_a_query_would_obey():
    rng = random.Random(1)
    alphabet = "ab_Z9 '\"’*^:(){}|&!<>-+#\\%;\0\n\t¤§é缓のキー℅\u0301"
    for _ in range(2000):
        for term in terms("".join(rng.choices(alphabet, k=12))):
            assert re.fullmatch(r"[^\W_]+", term), term
