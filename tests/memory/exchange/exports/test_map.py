import pytest
from playwright.sync_api import expect

from tests.support.checkout import CENTS, CHARGE

HOSTILE = (
    "</script><script>document.title='ran'</script><img src=gone.png onerror=\"document.title='ran'\"><!--"
)


@pytest.fixture
def map_file(shop, tmp_path):
    old = shop.decide("Round each line", CENTS)
    shop.supersede(old, "Round once")
    shop.decide(HOSTILE, CHARGE, context=HOSTILE)
    shop.accept(
        shop.tool("add_domain", slug="pay", title=HOSTILE, summary=HOSTILE, path_prefixes=["shop"])[
            "domain_id"
        ]
    )
    shop.command("export", "html", "--out", str(tmp_path / "map.html"))
    return tmp_path / "map.html"


def test_the_map_works_alone_and_shows_hostile_text_as_text(map_file, browser):
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(map_file.as_uri())
    panel, titles = page.locator("#panel"), page.locator("#map .title")

    page.get_by_role("button", name="Round once").click()
    panel.get_by_role("button", name="Round each line").first.click()
    expect(panel.locator(".badges")).to_contain_text("superseded")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    page.get_by_label("Show").select_option("current")
    expect(titles).to_have_text(["Round once", HOSTILE])
    page.get_by_label("Search").fill("gateway.CHARGE")
    page.get_by_label("Group by").select_option("domain")
    expect(page.locator(".card h2 span")).to_have_text([HOSTILE])
    titles.click()
    expect(panel.locator("h2")).to_have_text(HOSTILE)
    expect(panel.locator("p").first).to_have_text(HOSTILE)

    assert (page.title(), page.locator("img").count(), errors) == ("Decision map", 0, [])
    assert requests == [map_file.as_uri()]
