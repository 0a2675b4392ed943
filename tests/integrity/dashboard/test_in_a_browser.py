import re

from playwright.sync_api import expect

from memory import system
from tests.support import checking
from tests.support.browsing import visiting
from tests.support.checkout import CHARGE, REFUND

expect.set_options(timeout=60_000)


def test_a_problem_appears_is_fixed_and_clears_and_the_buttons_show_progress_and_failure(installed, browser):
    installed.run("init", "--no-hooks")
    uid = installed.add("Never retry a charge", CHARGE)
    installed.commit()
    good = installed.file(uid).read_bytes()

    with (
        installed.serving() as link,
        visiting(browser, link, permissions=["clipboard-read", "clipboard-write"]) as visitor,
    ):
        page = visitor.page
        heading, activity = page.locator("#heading"), page.locator("#activity")

        def press(label):
            page.locator("#jobs").get_by_role("button", name=label).click()

        visitor.open("/")
        expect(page.locator("[data-repository] .standing")).to_have_text("Healthy")

        installed.commit({f".sidegraph/decisions/{uid}.json": "{"})
        page.reload()
        expect(page.locator("[data-repository] .standing")).to_have_text("Degraded")
        visitor.assert_accessible()
        page.get_by_role("link", name="store-files-skipped").click()
        problem = page.locator("article#store-files-skipped")
        expect(problem).to_contain_text(f"{uid}.json")
        visitor.assert_accessible()
        page.emulate_media(color_scheme="dark")
        visitor.assert_accessible()

        problem.get_by_role("button", name="Copy").click()
        expect(problem.get_by_role("button")).to_contain_text("Copied")
        checking.carry_out(installed, page.evaluate("navigator.clipboard.readText()"))
        assert installed.file(uid).read_bytes() == good
        installed.commit()
        page.get_by_label("What would an agent be given?").fill("half typed")
        press("Check now")
        expect(heading).to_contain_text("Healthy")
        expect(problem).to_have_count(0)
        expect(page.get_by_label("What would an agent be given?")).to_have_value("half typed")

        with system.locked(installed.store):  # So that the refresh is seen under way.
            installed.write({"shop/tax.py": "RATE = 0.2\n"})
            press("Refresh the graph")
            expect(activity.get_by_role("progressbar", name="Graph refresh")).to_be_visible()
        expect(activity).to_contain_text("Graph refresh is done")
        expect(page.locator("#freshness")).to_contain_text("5 source files, all parsed")

        (installed.root / ".git").rename(installed.root.with_name("git"))
        press("Scan the branches")
        expect(activity).to_contain_text(re.compile("Branch scan failed.*not in a git repository"))
        expect(heading).to_contain_text("Partly checked")
        installed.root.with_name("git").rename(installed.root / ".git")
        press("Scan the branches")
        expect(heading).to_contain_text("Healthy")
        expect(activity).not_to_contain_text("failed")

        installed.add("Refund in cents", REFUND, "--propose")
        installed.commit()
        assert_a_phone_without_javascript_sees_a_job_end(browser, page)

    assert installed.status() == []


def assert_a_phone_without_javascript_sees_a_job_end(browser, signed_in):
    phone = {"java_script_enabled": False, "viewport": {"width": 390, "height": 800}}
    with visiting(
        browser, signed_in.url, storage_state=signed_in.context.storage_state(), **phone
    ) as visitor:
        page = visitor.page
        with page.expect_response(lambda response: response.request.method == "POST"):
            page.get_by_role("button", name="Check now").click()

        expect(page.locator("#live")).to_have_attribute("data-stamp", "")
        expect(page.locator("#heading")).to_contain_text("Advisory")
        expect(page.locator("article#pending-ratification")).to_contain_text("Refund in cents")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
