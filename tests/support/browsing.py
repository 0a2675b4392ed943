"""A person at a real browser."""

from contextlib import contextmanager
from urllib.parse import urljoin

from axe_playwright_python.sync_playwright import Axe


class Visitor:
    """`page` is Playwright's. Leaving fails the test if the console had an error that was not expected."""

    def __init__(self, page, address):
        self.page, self.address, self.errors = page, address, []
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", self._on_dialog)

    def _on_dialog(self, dialog):
        self.errors.append(f"A script opened a dialog: {dialog.message}")
        dialog.dismiss()

    def open(self, path):
        return self.page.goto(urljoin(self.address, path))

    def assert_accessible(self):
        # To preload a style sheet that another imports, axe would inline it, which our policy forbids.
        options = {"resultTypes": ["violations"], "preload": False}
        found = Axe().run(self.page, options=options).response["violations"]
        serious = [
            (each["id"], [node["html"][:200] for node in each["nodes"][:3]])
            for each in found
            if each["impact"] in ("serious", "critical")
        ]
        assert not serious, (self.page.url, serious)


@contextmanager
def visiting(browser, link, **options):
    """A window with cookies of its own, opened at `link`. `options` are those of a Playwright context."""
    with browser.new_context(**options) as context:
        visitor = Visitor(context.new_page(), link)
        visitor.page.goto(link)
        yield visitor
        assert visitor.errors == []
