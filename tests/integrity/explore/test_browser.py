from playwright.sync_api import expect

from tests.support.browsing import visiting
from tests.support.checkout import CART, CENTS, CHARGE

SCRIPT = "<img src=x onerror=alert(1)> Send a key"
# Whether any two labels of the drawing that is shown meet, as the browser has set them.
LABELS_MEET = """() => {
  const labels = [...document.querySelectorAll(".explore svg text")];
  const boxes = labels.map((label) => label.getBoundingClientRect());
  return boxes.some((a, n) => boxes.slice(0, n).some(
    (b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom));
}"""


def test_from_the_treemap_to_a_file_its_record_and_what_an_agent_is_given(installed, browser):
    installed.run("init")
    uid = installed.add(SCRIPT, CHARGE)
    installed.add("Cents are whole", CENTS)
    installed.commit({"shop/cart.py": f"{CART}# Busy\n"})
    with installed.serving() as link, visiting(browser, link) as visitor:
        page = visitor.page

        def check():
            expect(page.locator("[data-catching-up]")).to_have_count(0, timeout=60_000)
            assert not page.evaluate(LABELS_MEET)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            visitor.assert_accessible()

        slug = page.locator("a[href^='/repositories/']").first.get_attribute("href").split("/")[2]
        visitor.open(f"/repositories/{slug}/map/")
        check()
        expect(page.get_by_role("link", name="shop/cart.py: 2 changes, no records")).to_have_class("bare")
        page.get_by_role("link", name="shop/payments.py: 1 change, 1 record").press("Enter")
        expect(page.locator(".section", has=page.locator("#L5"))).to_contain_text(SCRIPT)
        check()

        page.emulate_media(color_scheme="dark")
        page.set_viewport_size({"width": 390, "height": 800})
        page.get_by_role("link", name="What an agent is given").click()
        page.get_by_label("Seeds").fill(CHARGE)
        page.get_by_role("button", name="Show the answer").click()
        page.wait_for_url("**/*task_type*")
        check()
        given = page.locator(".answer").first.text_content()

        visitor.open(f"/repositories/{slug}/records/{uid}/map/")
        check()
        page.set_viewport_size({"width": 1280, "height": 800})  # A phone gets the list alone.
        check()
        page.get_by_role("link", name="on that code: Cents are whole").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Cents are whole")

        visitor.open("/admin/memory/taskrun/?state__exact=done")
        for job in ("Graph refresh", "Health snapshot", "Maps"):
            expect(page.locator("#result_list")).to_contain_text(job)
        check()

    assert installed.status() == [] and given.strip() == installed.run("context", CHARGE).strip()
