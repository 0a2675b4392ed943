"""The review screen in a real Chromium. Each scene is set first, since a browser bars the database."""

import pytest
from playwright.sync_api import expect

from memory.actions import maintain
from memory.recall.refs import Ref
from tests.support.browsing import visiting
from tests.support.checkout import CENTS, CHARGE, PERSON, REFUND, RETRY
from tests.support.installed import Installed
from tests.support.team import apart

REVIEW = "/admin/review/"
HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(1)> [go](javascript:alert(1))"
PATIENCE = 60_000


def shows(page, title):
    expect(page.locator("#item-title")).to_contain_text(title, timeout=PATIENCE)


def press(page, *keys):
    """As a person would: once the item is there."""
    page.wait_for_selector("#review[data-ready]:not([aria-busy])", timeout=PATIENCE)
    for key in keys:
        page.keyboard.press(key)


def fill(page, key, text, send="Enter"):
    press(page, key, "Control+a")
    page.keyboard.insert_text(text)
    page.keyboard.press(send)


def begin(visitor):
    visitor.open(REVIEW)
    expect(visitor.page.locator("[data-catching-up]")).to_have_count(0, timeout=PATIENCE)
    return visitor.page


def statuses(shop, *uids):
    return [shop.stored(uid)["status"] for uid in uids]


@pytest.fixture
def proposals(shop, desk):
    shop.git("checkout", "-qb", "<b/onclick=alert(1)>")
    path = "<img src=x onerror=alert(1)>.txt"
    shop.commit({path: HOSTILE}, message=HOSTILE)
    uids = [
        shop.propose(HOSTILE, path, context=HOSTILE, choice=HOSTILE, rejected=HOSTILE, consequences=HOSTILE)
    ]
    desk.fact(HOSTILE, uids[0])
    return uids + [shop.propose(title, CHARGE) for title in ("Second", "Third", "Fourth", "Fifth", "Sixth")]


def test_a_queue_is_cleared_by_keyboard_alone(shop, proposals, browser):
    first, second, third, fourth, fifth, sixth = proposals
    with Installed(shop.root).serving() as link, visiting(browser, link) as visitor:
        page = begin(visitor)
        shows(page, HOSTILE)
        assert not page.locator("#review :is(img, script, [onclick], a[href^='javascript'])").count()
        press(page, "?")
        expect(page.get_by_role("dialog")).to_be_visible()
        visitor.assert_accessible()
        press(page, "a", "Escape")
        assert statuses(shop, first) == ["proposed"]

        # A double press, whose second half comes just as the next item appears; and then a key that is held.
        page.evaluate("""() => new MutationObserver((_, observer) => {
            observer.disconnect();
            document.querySelector("[data-key=a]").click();
        }).observe(document.querySelector("#content"), {childList: true})""")
        press(page, "a")
        page.keyboard.down("a")
        shows(page, "Second")
        expect(page.locator("#item-title")).to_be_focused()
        expect(page.locator("body > [role=status]")).to_contain_text("with 1 supporting fact")
        press(page)
        page.keyboard.down("a")
        page.keyboard.up("a")

        press(page, "r")
        page.keyboard.type("a jar")
        press(page, "Enter")
        shows(page, "Third")
        assert statuses(shop, first, second, third) == ["accepted", "rejected", "proposed"]
        assert shop.events(second)[-1]["reason"] == "a jar"

        fill(page, "e", "Third, reworded", "Control+Enter")
        shows(page, "Fourth")
        press(page, "f")
        page.keyboard.type("refu")
        expect(page.get_by_role("option", name="refund")).to_be_visible(timeout=PATIENCE)
        visitor.assert_accessible()
        press(page, "ArrowDown", "Enter", "Enter")
        expect(page.locator("#receipt")).to_contain_text("Anchored", timeout=PATIENCE)
        press(page, "a")
        shows(page, "Fifth")
        press(page, "u")
        shows(page, "Fourth")
        press(page, "k")
        shows(page, "Sixth")
        press(page, "*", "A")
        expect(page.locator("h1")).to_have_text("Accept 3 items?", timeout=PATIENCE)
        visitor.assert_accessible()
        page.keyboard.press("Control+Enter")
        shows(page, "This queue is clear")

    assert statuses(shop, third, fourth, fifth, sixth) == ["superseded", "superseded", "accepted", "accepted"]
    files = [shop.stored(file.stem) for file in shop.store.glob("decisions/*.json")]
    successors = {each["supersedes"]: each for each in files if each["status"] == "accepted"}
    assert successors[third]["title"] == "Third, reworded"
    assert shop.events(successors[fourth]["id"])[0]["anchors"][0]["written"] == REFUND


@pytest.fixture
def backlog(shop, desk):
    uids = {"old": shop.reviewed("Old", REFUND), "torn": shop.reviewed("Torn", "deploy")}

    def side(title, place):
        def act():
            maintain.move_anchor(
                shop.repository, uids["torn"], Ref.read("deploy"), Ref.read(place), by=PERSON
            )
            shop.accept(uid := shop.supersede(uids["old"], title))
            return uid

        return act

    sides = apart(shop, side("Ours", "shop"), side("Theirs", "shop/cart.py"), options=["-X", "ours"])
    uids |= dict(zip(("ours", "theirs"), sides, strict=True)) | {"unread": shop.decide("Unread", CHARGE)}
    uids |= {
        title: shop.reviewed(title, at)
        for title, at in (("Edited", CHARGE), ("Drifted", RETRY), ("Lost", CENTS))
    }
    uids |= {"domain": desk.domain(), "due": shop.reviewed("Due", CHARGE)}
    shop.command("remind", uids["due"], "today", "--reason", "The old API is gone")
    shop.commit()
    shop.edit(uids["Edited"], choice="Do it otherwise.")
    shop.replace("shop/payments.py", "attempts=3", "attempts=9")
    shop.commit({"shop/money.py": "", "shop/units.py": "def cents(value):\n    raise NotImplementedError\n"})
    return uids


def test_each_other_queue_is_cleared_on_the_same_screen(shop, backlog, browser):
    steps = [
        ("Unread", "Do: Unread.", "a"),
        ("Edited", "otherwise", "a"),
        ("Drifted", "What changed since capture", "c"),
        ("Lost", "shop/units.py::cents", "1"),
    ]
    with Installed(shop.root).serving() as link, visiting(browser, link, color_scheme="dark") as visitor:
        page = begin(visitor)
        for title, words, key in steps:
            press(page, "]")
            shows(page, title)
            expect(page.locator("#review")).to_contain_text(words, timeout=PATIENCE)
            if key != "a":
                visitor.assert_accessible()
            press(page, key)
            shows(page, "This queue is clear")
        press(page, "]")
        shows(page, "Torn")
        press(page, "2")
        shows(page, "Ours")
        visitor.assert_accessible()
        press(page, "2")
        shows(page, "This queue is clear")
        press(page, "]")
        shows(page, "Due")
        expect(page.locator("#review")).to_contain_text("The old API is gone")
        press(page, "c")
        shows(page, "This queue is clear")
        press(page, "]")
        shows(page, "Money")
        press(page, "a")
        shows(page, "This queue is clear")
        assert set(page.locator(".tabs .count").all_inner_texts()) <= {"0", "1"}

    def kinds(name):
        return [event["type"] for event in shop.events(backlog[name])]

    assert (kinds("unread")[-1], kinds("Edited")[-2:], kinds("Drifted")[-1]) == (
        "reviewed",
        ["reviewed"] * 2,
        "confirmed",
    )
    assert "confirmed" in kinds("due")
    assert "anchored" in kinds("Lost") and "detached" in kinds("torn")
    assert statuses(shop, backlog["ours"], backlog["theirs"]) == ["deprecated", "accepted"]
    assert shop.stored(backlog["domain"], "domains")["status"] == "accepted"


@pytest.fixture
def two(shop):
    return shop.propose("Wanted by both", CHARGE), shop.propose("Always retry", RETRY)


def test_a_second_reviewer_and_a_changed_file_each_stop_a_verdict(shop, two, browser):
    shared, edited = two
    site, password = Installed(shop.root), "a long and unusual phrase"
    account = ("role", "grant", "second-reviewer", "reviewer", "--everywhere", "--create", "--password-stdin")
    site.run(*account, stdin=None, input=password)
    with site.serving() as link, visiting(browser, link) as visitor:
        page = begin(visitor)
        # The second has no scripts, so this also shows that the plain forms work.
        with visiting(browser, page.url, java_script_enabled=False) as second:
            second.page.locator("summary").press("Enter")
            second.page.locator("[name=username]").fill("second-reviewer")
            second.page.locator("[name=password]").fill(password)
            second.page.keyboard.press("Enter")
            second.page.locator("[data-opens=form-reject]").press("Enter")
            second.page.locator("#reason-reject").fill("Already known")
            second.page.keyboard.press("Enter")
            shows(second.page, "Always retry")

        with shop.stays_untouched():
            fill(page, "e", "My careful wording", "Control+Enter")
            refusal = page.locator("[data-refusal]")
            expect(refusal).to_contain_text("Rejected by second-reviewer", timeout=PATIENCE)
        expect(refusal).to_contain_text("My careful wording")
        expect(refusal).to_be_focused()
        visitor.assert_accessible()

        press(page, "j")
        shows(page, "Always retry")
        shop.edit(edited, title="Never retry")
        with shop.stays_untouched():
            press(page, "a")
            expect(refusal.locator("ins")).to_have_text("Never", timeout=PATIENCE)
        press(page, "a")
        shows(page, "This queue is clear")

    assert statuses(shop, shared, edited) == ["rejected", "accepted"]
    assert [event["type"] for event in shop.events(edited)] == ["captured", "reviewed"]
