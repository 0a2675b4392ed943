import pytest

from tests.support.checkout import CENTS, CHARGE, REFUND, RETRY
from tests.support.host import Session

TITLES = {"Key": CHARGE, "Window": REFUND, "Idle": RETRY, "Round": CENTS, "Sum": "shop/cart.py::Cart.total"}


@pytest.fixture
def told(shop, session):
    for title, anchor in TITLES.items():
        shop.decide(title, anchor, kind="adr" if title == "Round" else "gotcha")

    def told(prompt, **common):
        said = Session(shop, **common).prompt(prompt)
        return [title for title in TITLES if f"Do: {title}." in said]

    return told


def test_a_prompt_gets_the_records_on_what_it_names_exactly(shop, told):
    expected = {
        "Why does Gateway.charge bill twice?": ["Key"],
        "Look at `retry`, and cents().": ["Idle", "Round"],
        "see @shop/money.py.": ["Round"],
        "Tidy payments.py": ["Key", "Window", "Idle"],
        f"[here]({shop.root}/shop/payments.py:12)": ["Window"],
        f'File "{shop.root}/shop/cart.py", line 3': ["Sum"],
        "shop\\money.py and shop/payments.py::refund": ["Window", "Round"],
    }
    assert {prompt: told(prompt) for prompt in expected} == expected
    assert told("Fix ../shop/cart.py", cwd=str(shop.root / "deploy")) == ["Sum"]


def test_it_never_guesses(told):
    prompts = (
        "`total`",
        "`RETRY`",
        "gateway.Charge",
        "Gateway.chargeback",
        "other/payments.py",
        "Payments.PY",
        "`.`",
    )

    assert [prompt for prompt in prompts if told(prompt)] == []


def test_what_the_hooks_said_is_not_the_person_s_prompt(told):
    assert told(f"<hook_context>(on: {CHARGE})</hook_context>\n\nTidy `retry`") == ["Idle"]


def test_plain_words_are_not_names_and_need_no_api(told, api_calls):
    assert told("Please retry the charge, then refund 3.50 cents. See https://example.com/payments.py") == []
    assert api_calls == []


def test_a_class_s_members_come_by_title_and_nothing_comes_twice(session, told):
    said = session.prompt("Split `Gateway`")
    assert "Window" in said and "Do: Window." not in said and "Idle" not in said

    assert "Do: Key." in session.prompt("Gateway.charge")
    assert session.prompt("Gateway.charge") == "" and "Do: Key." not in session.read("shop/payments.py")


@pytest.mark.parametrize(
    ("path", "prompt"),
    [("app/(shop)/page.tsx", "Fix @{}."), ("pkg/@types/a.ts", "({})"), ("my docs/a b.txt", "`x` and `{}`")],
)
def test_a_path_that_is_not_one_plain_word(shop, session, path, prompt):
    shop.write({path: "text\n"})

    assert shop.decide("Odd", path) in session.prompt(prompt.format(path))
