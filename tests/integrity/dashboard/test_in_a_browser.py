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

    assert installed.status() == ["?? shop/tax.py"]


def test_without_javascript_a_phone_queues_a_job_and_sees_it_end(installed, browser):
    installed.run("init", "--no-hooks")
    installed.add("Refund in cents", REFUND, "--propose")
    installed.commit()
    phone = {"java_script_enabled": False, "viewport": {"width": 390, "height": 800}}

    with installed.serving() as link, visiting(browser, link, **phone) as visitor:
        page = visitor.page
        visitor.open("/")
        page.locator("[data-repository] h3 a").click()
        page.get_by_role("button", name="Scan the branches").click()

        expect(page.locator("#activity")).to_contain_text("Branch scan is done")
        expect(page.locator("article#pending-ratification")).to_contain_text("Refund in cents")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    assert installed.status() == []
