from urllib.parse import urljoin

from django.contrib.auth.models import Group
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.actions.roles import grant_role
from memory.actions.tokens import issue_token
from memory.models import Role
from tests.support.accounts import user_with
from tests.support.browsing import visiting
from tests.support.checkout import CHARGE, draft

LISTS = ["tokens/?of=everyone", "memory/grant/", "memory/auditentry/", "auth/user/", "auth/group/"]
MARKUP, PASSWORD = "<img src=x onerror=alert(1)>", "four unrelated words"


def test_the_lists_are_paged_and_make_no_more_queries_as_they_grow(alpha, admin_client):
    def add(numbers):
        for number in numbers:
            issue_token(user_with(Role.READER, alpha, name=f"Member {number}"), "laptop")
            grant_role(Group.objects.create(name=f"Team {number}"), Role.READER, alpha)

    def queries(page):
        with CaptureQueriesContext(connection) as captured:
            assert admin_client.get(f"/admin/{page}").text.count("<tr") <= 51
        return len(captured)

    add(range(2))
    few = list(map(queries, LISTS))
    add(range(2, 55))

    assert list(map(queries, LISTS)) == few


def test_an_administrator_gives_a_role_and_its_holder_makes_a_token_that_proposes(installed, browser):
    installed.run("init")
    installed.run(
        "role",
        "grant",
        "member",
        "reader",
        "--everywhere",
        "--create",
        "--password-stdin",
        stdin=None,
        input=PASSWORD,
    )
    with installed.serving() as link, visiting(browser, link) as owner:
        owner.open("/admin/memory/grant/add/")
        owner.page.get_by_label("User").fill("member")
        slug = owner.page.get_by_label("Repository").input_value()
        owner.page.get_by_label("Contributor").check()
        owner.assert_accessible()
        owner.page.get_by_role("button", name="Save", exact=True).click()
        owner.page.get_by_text("was added").wait_for()

        with visiting(browser, urljoin(link, "/admin/tokens/")) as member:
            member.page.get_by_text("I have an account with a password").click()
            member.page.get_by_label("Username").fill("member")
            member.page.get_by_label("Password").fill(PASSWORD)
            member.assert_accessible()
            member.page.get_by_role("button", name="Sign in").click()
            member.page.get_by_label("Name", exact=True).fill(MARKUP)
            member.page.get_by_label("Propose records").check()
            member.page.get_by_role("button", name="Make the token").click()
            answer = member.page.request.post(
                urljoin(link, f"/api/v1/repositories/{slug}/tools/add_decision/"),
                data=draft("Send a key", CHARGE),
                headers={"Authorization": f"Bearer {member.page.inner_text('#secret')}"},
            )
            stored = installed.stored(answer.json()["id"])
            member.assert_accessible()
            member.page.get_by_role("button", name="Revoke").click()
            member.page.get_by_text("is revoked").wait_for()

        owner.open("/admin/memory/auditentry/")
        assert MARKUP in owner.page.get_by_role("row").filter(has_text="change written").inner_text()
        owner.assert_accessible()

    assert (stored["status"], stored["provenance"]["author"]) == ("proposed", "member")
