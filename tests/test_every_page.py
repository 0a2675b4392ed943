"""Every page that a link leads to, in a real browser, with markup in each text that others control."""

import sys
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import get_resolver, resolve
from playwright.sync_api import expect

from memory.actions import maintain
from memory.store.events import Actor
from tests.support import team
from tests.support.browsing import visiting
from tests.support.checkout import CENTS, CHARGE, REFUND, RETRY, draft
from tests.support.hosted import bare_remote
from tests.support.installed import PROJECT, Installed

TEXT = "\"'></textarea></title><script>alert(1)</script><b class=planted> [a](javascript:alert(1))"
FILE = "\"'><img class=planted src=x onerror=alert(1)>.py"
BRANCH = "\"'><script>alert(1)</script><b/class=planted>"
FIELDS = dict.fromkeys(("context", "choice", "rejected", "consequences"), TEXT)

# These give data or take a form. The admin's own `login` is shadowed by ours, which is visited.
NOT_PAGES = (
    *("dashboard-status", "repository-status", "repository-jobs", "map-progress", "symbols", "catching-up"),
    *("review-changes", "revoke-token", "memory_remote_fetch", "memory_remote_webhook", "sign-in", "logout"),
    *("jsi18n", "login", "webhook", "mcp"),
)
# The admin makes these for each model, from templates that the lists' own pages cover.
STOCK_ENDINGS = ("_add", "_change", "_delete", "_history", "_verdict")
# The first link to such a page would show it with nothing hostile on it.
CHOSEN = [f"/repositories/hosted/code/{quote(FILE)}", f"/repositories/hosted/try/?seeds={quote(FILE)}"]
UNLINKED = ["/admin/memory/", "/admin/password_change/", "/admin/password_change/done/"]
# These show more on a team site: branches, and changes on their way.
DIFFER_IF_HOSTED = ("repository", "record", "review", "memory_decision_change")

PLANTED = """() => [...document.querySelectorAll("*")].filter((each) =>
    each.matches(".planted, [style]:not([style='']), script:not([src], [type])")
    || [...each.attributes].some(({ name, value }) =>
        name.startsWith("on") || (/href|src|action/.test(name) && /^\\s*javascript:/i.test(value)))
).map((each) => each.outerHTML.slice(0, 200))"""
AXE = Axe().axe_script
# Only contrast differs between the themes.
SERIOUS_FINDINGS = """async () => {
    const found = [];
    for (const [theme, options] of [["light", {}], ["dark", { runOnly: ["color-contrast"] }]]) {
        document.documentElement.dataset.theme = theme;
        const { violations } = await axe.run({ ...options, resultTypes: ["violations"], preload: false });
        const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
        found.push(...serious.map(({ id, nodes }) => `${theme}: ${id}: ${nodes[0].html.slice(0, 200)}`));
    }
    return found;
}"""


@pytest.fixture
def hostile(shop, tmp_path):
    """A checkout with every queue filled, and the same again as a hosted repository with a branch."""
    shop.commit({FILE: f"def odd():\n    return {TEXT!r}\n"}, message=TEXT)
    odd, reviewer = f"{FILE}::odd", Actor(TEXT, TEXT, is_person=True)
    old = shop.decide(f"Old {TEXT}", odd, author=TEXT, **FIELDS)
    shop.accept(old, reason=TEXT)
    facts = [{"statement": TEXT, "source": TEXT}]
    labels = {"tags": [TEXT], "initiative": TEXT, "supersedes": old, "facts": facts}
    shop.tool(
        "propose_decisions", drafts=[draft(TEXT, odd, f"gone.py::{TEXT}", **FIELDS, **labels)], author=TEXT
    )
    shop.tool("retire_record", record_id=shop.reviewed(f"Asked {TEXT}", REFUND), reason=TEXT)
    maintain.confirm(
        shop.repository, shop.decide(f"Orphaned {TEXT}", CENTS, **FIELDS), by=reviewer, reason=TEXT
    )
    shop.edit(shop.reviewed("Edited", CHARGE), title=f"Edited {TEXT}")
    shop.tool(
        "propose_domains", drafts=[{"slug": "odd", "title": TEXT, "summary": TEXT, "path_prefixes": [FILE]}]
    )
    first = shop.decide("First", RETRY)
    team.apart(
        shop, *(lambda side=side: shop.supersede(first, f"{side} {TEXT}") for side in ("Ours", "Theirs"))
    )
    team.resolve(shop)
    shop.commit()
    shop.git("checkout", "-q", "-B", "main")
    shop.commit(
        {"shop/money.py": None, FILE: f"def odd():\n    print({TEXT!r})\n", ".sidegraph/facts/<b>.json": TEXT}
    )
    shop.git("checkout", "-q", "-b", BRANCH)
    shop.propose(f"Stranded {TEXT}", odd, **FIELDS)
    shop.commit()
    shop.git("checkout", "-q", "main")
    shop.git("config", "user.name", TEXT)
    bare = bare_remote(tmp_path / "shop.git")
    shop.git("push", "-q", "--all", str(bare.root))

    served = Installed(shop.root)
    served.env["SIDEGRAPH_GIT_TRANSPORTS"] = "file"
    served.run("refresh")
    served.run("context", odd)
    served.attempt("doctor")
    manage = Installed(shop.root)
    manage.program, manage.env = [sys.executable, str(PROJECT / "manage.py")], served.env
    manage.run("remote", "add", str(bare.root), "--name", TEXT, "--slug", "hosted", "--wait")
    return served


def kind_of(address):
    """Equal for two addresses that show the same page about different things."""
    parts = urlsplit(address)
    name, query = resolve(parts.path).url_name, dict(parse_qsl(parts.query))
    variants = {"review": query.get("queue"), "write": (query.get("type"), "supersedes" in query)}
    is_hosted = (
        name in DIFFER_IF_HOSTED and "hosted" in address and query.get("queue", "proposed") == "proposed"
    )
    return name, variants.get(name), is_hosted


def page_routes(patterns=None):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            yield from () if str(pattern.pattern).startswith("api/") else page_routes(pattern.url_patterns)
        elif pattern.name and pattern.name not in NOT_PAGES and not pattern.name.endswith(STOCK_ENDINGS):
            yield pattern.name


class Sweep:
    def __init__(self, visitor):
        self.visitor, self.page = visitor, visitor.page
        self.kinds, self.audited, self.faults, self.requested = set(), set(), [], []
        self.page.on("request", lambda request: self.requested.append(request.url))

    def follow_links(self, *starts):
        waiting = list(starts)
        while waiting:
            address = waiting.pop(0)
            if (kind := kind_of(address)) not in self.kinds:
                self.kinds.add(kind)
                assert self.visitor.open(address).ok, address
                self.check()
                links = self.page.eval_on_selector_all(
                    "a[href]", "all => all.map((a) => a.getAttribute('href'))"
                )
                here = urlsplit(self.page.url).path
                waiting += [
                    here + link if link[0] == "?" else link for link in links if link[:1] in ("/", "?")
                ]

    def check(self):
        page, kind = self.page, kind_of(self.page.url)
        expect(page.locator("[data-fragment], [data-catching-up]")).to_have_count(0, timeout=60_000)
        self.kinds.add(kind)
        faults = page.evaluate(PLANTED)
        page.set_viewport_size({"width": 390, "height": 800})
        if page.evaluate("document.documentElement.scrollWidth") > 390:
            faults.append("It is wider than a phone.")
        page.set_viewport_size({"width": 1280, "height": 800})
        if kind[:2] not in self.audited:
            self.audited.add(kind[:2])
            page.evaluate(AXE)
            faults += page.evaluate(SERIOUS_FINDINGS)
        self.faults += [(page.url, fault) for fault in faults]

    def press(self, button):
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=button).first.click()
        self.check()


@pytest.mark.timeout(1200)
def test_markup_stays_text_and_every_page_is_accessible_in_both_themes(hostile, browser):
    with hostile.serving() as link, visiting(browser, link, reduced_motion="reduce") as visitor:
        page, sweep = visitor.page, Sweep(visitor)
        # This gives the outbox and the audit trail something to list.
        visitor.open("/admin/write/?repository=hosted&type=fact&anchor=.")
        page.get_by_label("Statement").fill(TEXT)
        page.get_by_label("Source").fill(TEXT)
        sweep.press("Write")
        sweep.kinds.clear()

        with hostile.stays_untouched():
            sweep.follow_links("/", *CHOSEN, *UNLINKED)
            sweep.follow_links(next(address for address in sweep.requested if "/anchor-diff/" in address))
            visitor.open("/admin/review/?queue=proposed")
            keys = page.eval_on_selector_all("[name=items]", "all => all.map((each) => each.value)")
            sweep.follow_links(f"/admin/review/bulk/?{urlencode({'verdict': 'accept', 'items': keys}, True)}")
            visitor.open("/admin/memory/decision/?q=Stranded")
            page.get_by_role("link", name="Stranded").click()
            expect(page.locator(".page-head")).to_contain_text(BRANCH)
            sweep.check()
            visitor.open("/admin/memory/decision/?q=Old")
            assert TEXT in page.inner_text("main")
            page.locator("#action-toggle").check()
            page.get_by_label("Action:").select_option("accept")
            sweep.audited.clear()
            sweep.press("Go")
            sweep.press("Sign out")
            sweep.follow_links("/admin/login/")

        assert sweep.faults == []
        assert set(page_routes()) - {name for name, *_ in sweep.kinds} == set()


def test_a_record_is_written_and_superseded_by_keyboard_with_suggested_anchors(installed, browser):
    installed.run("init")
    with installed.serving() as link, visiting(browser, link) as visitor:
        page = visitor.page
        visitor.open("/admin/write/")
        page.get_by_label("Title").fill("Send a key")
        page.get_by_label("What to do").fill("Use the **order's id**.")
        for number, typed in enumerate(("char", "cent"), 1):
            page.get_by_role("combobox", name=f"Anchor {number}").press_sequentially(typed)
            expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(typed)
            page.keyboard.press("ArrowDown")
            visitor.assert_accessible()
            page.keyboard.press("Enter")
            page.get_by_role("button", name="Add another anchor").press("Enter")
        page.keyboard.press("Enter")
        expect(page.locator("#notices")).to_contain_text("reviewed by you")
        (old,) = installed.json("list")
        assert [anchor["written"] for anchor in old["anchors"]] == [CENTS, CHARGE]

        installed.replace("shop/money.py", "* 100", "* 1000")
        page.reload()
        expect(page.locator(".diff .added")).to_contain_text("* 1000", timeout=60_000)
        page.get_by_role("link", name="Supersede").press("Enter")
        page.get_by_label("Title").fill("Send the key")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("Send the key")

    assert installed.stored(old["id"])["status"] == "superseded"
    assert [(each["trust"], each["flags"]) for each in installed.json("list", "--status", "accepted")] == [
        ("reviewed", [])
    ]
