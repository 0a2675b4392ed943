import html
import re

import pytest
from django.contrib.auth.models import Permission, User
from django.template.loader import render_to_string
from django.test import Client

from memory.actions.roles import grant_role
from memory.admin import site
from memory.admin.base import MirrorAdmin
from memory.models import PendingChange, Role
from memory.views import sign_in
from tests.support.accounts import signed_in, user_with
from tests.support.checkout import CHARGE, REFUND, draft
from tests.support.team import apart

DECISIONS = "/admin/memory/decision/"
SCRIPT = "<script>alert(1)</script>"
MIRRORED = [
    model
    for model, listing in site._registry.items()
    if isinstance(listing, MirrorAdmin) and model is not PendingChange
]


def page_of(shop, uid, model="decision"):
    return f"/admin/memory/{model}/{shop.repository.key(uid)}/change/"


def seen_on(response):
    return re.findall(r'name="seen" value="([^"]*)"', response.text)


def give(client, page, verdict, seen=None, **fields):
    form = {"verdict": verdict, "seen": seen or seen_on(client.get(page)), **fields}
    return html.unescape(client.post(page.replace("/change/", "/verdict/"), form, follow=True).text)


@pytest.fixture
def stocked(shop):
    """Something of every kind, all of it holding markup."""
    facts = [{"statement": SCRIPT, "source": SCRIPT}]
    fields = {"tags": ["t"], "initiative": SCRIPT, "rejected": SCRIPT, "facts": facts}
    shop.tool("propose_decisions", drafts=[draft(SCRIPT, CHARGE, f"a.py::{SCRIPT}", **fields)], author=SCRIPT)
    shop.tool("retire_record", record_id=shop.reviewed("Reviewed", REFUND), reason=SCRIPT)
    shop.tool("add_domain", slug="pay", title=SCRIPT, summary=SCRIPT)
    shop.replace("shop/payments.py", "key=order.id", f"key='{SCRIPT}'")
    shop.write({".sidegraph/initiatives/one.json": f'{{"id": "one", "name": "{SCRIPT}"}}'})
    shop.write({".sidegraph/facts/bad.json": "{"})
    return shop


def test_every_list_and_page_opens_and_shows_record_text_as_text(stocked, admin_client):
    pages = ["/admin/", "/admin/memory/"]
    admin_client.get("/admin/")
    for model in MIRRORED:
        listing = f"/admin/memory/{model._meta.model_name}/"
        pages += [listing, f"{listing}?q=a'b+script"]
        pages += [f"{listing}{row.pk}/change/" for row in model.objects.all()]

    with stocked.stays_untouched():
        for page in pages:
            response = admin_client.get(page)
            assert response.status_code == 200, page
            assert SCRIPT not in response.text, page


def test_nothing_can_be_deleted_added_or_edited(stocked, admin_client):
    admin_client.get("/admin/")
    for model in MIRRORED:
        listing = f"/admin/memory/{model._meta.model_name}/"
        count = model.objects.count()
        keys = [row.pk for row in model.objects.all()]
        with stocked.stays_untouched():
            assert admin_client.get(f"{listing}add/").status_code == 403
            admin_client.post(listing, {"action": "delete_selected", "_selected_action": keys, "post": "yes"})
            for key in keys:
                assert admin_client.post(f"{listing}{key}/delete/", {"post": "yes"}).status_code == 403
                admin_client.post(f"{listing}{key}/change/", {"title": "Edited", "name": "Edited"})
        assert model.objects.count() == count


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("status=proposed", "Waiting"),
        ("kind__exact=adr", "Settled"),
        ("flag=drifted", "Settled"),
        ("q=refund", "Settled"),
    ],
)
def test_lists_are_filtered_and_searched(shop, admin_client, query, shown):
    shop.propose("Waiting", CHARGE)
    shop.decide("Settled", REFUND, kind="adr")
    shop.replace("shop/payments.py", "age >", "age <")

    assert re.findall("Waiting|Settled", admin_client.get(f"{DECISIONS}?{query}").text)[-1:] == [shown]
    assert admin_client.get(f"{DECISIONS}?{query}").context["cl"].result_count == 1


def test_an_odd_address_of_a_list_is_no_server_error(shop, admin_client):
    shop.decide("Settled", REFUND)
    searches = ["q=%00", "q=" + "a+" * 2000, "q=%22"]

    for query in (*searches, "title__regex=(", "p=" + "9" * 30, "o=99.-x", "valid_from__gte=x", "status=%00"):
        assert admin_client.get(f"{DECISIONS}?{query}").status_code in (200, 302, 400), query


def test_a_reviewer_of_one_repository_gives_no_verdict_in_another(shop, tmp_path):
    user = user_with(Role.REVIEWER, shop.clone(tmp_path / "other").repository)
    grant_role(user, Role.READER, shop.repository)
    uid, client = shop.propose("Waiting", CHARGE), signed_in(user)
    form = {"seen": seen_on(client.get(page_of(shop, uid))), "verdict": "accept", "action": "accept"}
    form |= {"_selected_action": shop.repository.key(uid), "confirmed": "yes"}

    with shop.stays_untouched():
        for address in (DECISIONS, page_of(shop, uid).replace("/change/", "/verdict/")):
            refusal = client.post(address, form)
            assert refusal.status_code == 403 and "role of reviewer" in refusal.text


def test_the_page_for_a_server_error_needs_no_request_and_no_database():
    assert "Something failed" in render_to_string("500.html")


def test_accepting_writes_the_file_with_the_reviewer_s_name_and_a_double_click_writes_once(
    shop, admin_client
):
    uid = shop.propose("Waiting", CHARGE)
    seen = seen_on(admin_client.get(page_of(shop, uid)))

    for _ in range(2):
        assert "Accepted 1 decision" in give(admin_client, page_of(shop, uid), "accept", seen)

    assert (shop.state(uid), shop.stored(uid)["ratified_by"]) == ("accepted reviewed", "admin")
    assert len(shop.events(uid)) == 2


def test_rejecting_needs_a_reason_and_keeps_it(shop, admin_client):
    uid = shop.propose("Waiting", CHARGE)

    assert "Say why" in give(admin_client, page_of(shop, uid), "reject", reason=" ")
    assert shop.stored(uid)["status"] == "proposed"
    give(admin_client, page_of(shop, uid), "reject", reason="Not so.")

    assert (shop.stored(uid)["status"], shop.events(uid)[-1]["reason"]) == ("rejected", "Not so.")


def test_text_that_changed_after_it_was_shown_is_not_accepted(shop, admin_client):
    uid = shop.propose("Harmless", CHARGE)
    seen = seen_on(admin_client.get(page_of(shop, uid)))
    shop.edit(uid, choice="Turn off the checks.")

    with shop.stays_untouched():
        page = give(admin_client, page_of(shop, uid), "accept", seen)

    assert "changed after it was shown" in page and "<ins>Turn off the checks" in page


def test_a_record_s_page_and_a_list_do_not_overrule_a_verdict_that_they_did_not_show(shop, admin_client):
    uid = shop.propose("Waiting", CHARGE)
    seen = seen_on(admin_client.get(page_of(shop, uid)))
    give(signed_in(user_with(Role.REVIEWER, shop.repository)), page_of(shop, uid), "accept")
    listed = {"action": "reject", "_selected_action": shop.repository.key(uid), "confirmed": "yes"}

    with shop.stays_untouched():
        assert "Nothing was written" in give(admin_client, page_of(shop, uid), "reject", seen, reason="No.")
        assert (
            "Nothing was written"
            in admin_client.post(DECISIONS, listed | {"seen": seen, "reason": "No."}).text
        )
        assert "Read it again" in give(admin_client, page_of(shop, uid), "reject", f"{uid}:0", reason="No.")

    give(admin_client, page_of(shop, uid), "reject", f"{uid}:{shop.show(uid)['digest']}", reason="No.")
    assert shop.stored(uid)["status"] == "deprecated"
    assert "Waiting" in admin_client.get("/admin/memory/event/").text


def test_a_bulk_action_shows_the_records_before_it_writes(shop, admin_client):
    uids = [shop.propose(title, CHARGE) for title in ("One", "Two")]
    form = {"action": "accept", "_selected_action": [shop.repository.key(uid) for uid in uids]}

    with shop.stays_untouched():
        asking = admin_client.post(DECISIONS, form)
    assert "Do: One." in asking.text and "Do: Two." in asking.text
    admin_client.post(DECISIONS, form | {"confirmed": "yes", "seen": seen_on(asking)})

    assert {shop.state(uid) for uid in uids} == {"accepted reviewed"}


def test_an_agent_s_request_is_answered_on_its_page(shop, admin_client):
    uid = shop.reviewed("Reviewed", CHARGE)
    request = shop.tool("retire_record", record_id=uid)["event_id"]

    give(admin_client, page_of(shop, request, "event"), "accept")

    assert shop.stored(uid)["status"] == "deprecated"


def test_a_verdict_needs_a_sign_in_the_permission_and_the_csrf_token(shop, client, admin_user):
    uid = shop.propose("Waiting", CHARGE)
    url = page_of(shop, uid).replace("/change/", "/verdict/")
    form = {"verdict": "accept", "seen": f"{uid}:{shop.show(uid)['digest']}"}
    viewer = User.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_decision"))
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(admin_user)

    with shop.stays_untouched():
        assert client.post(url, form).url.startswith("/admin/login/")
        client.force_login(viewer)
        assert client.post(url, form).status_code == strict.post(url, form).status_code == 403
        assert 'value="accept"' not in client.get(page_of(shop, uid)).text


def test_a_repository_that_cannot_be_opened_is_named_and_the_others_are_shown(shop, tmp_path, admin_client):
    shop.decide("Visible", CHARGE)
    other = shop.clone(tmp_path / "other")
    other.context(CHARGE)
    other.write({".sidegraph/format": "sidegraph-store 9.0.0\n"})

    page = admin_client.get(DECISIONS).text

    assert "Visible" in page and "other is not shown" in page


def test_a_sign_in_link_works_once_and_not_after_an_hour(db, monkeypatch):
    account = sign_in.local_account("Tester")
    link, late = sign_in.issue(account), sign_in.issue(account)

    assert Client().get(link).url == "/"
    assert Client().get(link).status_code == 403
    later = sign_in.time.monotonic() + sign_in.LINK_SECONDS
    monkeypatch.setattr(sign_in.time, "monotonic", lambda: later)
    assert Client().get(late).status_code == 403


def test_a_contested_record_is_shown_with_its_rival_and_accepting_it_ends_that(shop, admin_client):
    old = shop.decide("Old", CHARGE)
    ours, theirs = apart(shop, lambda: shop.supersede(old, "Ours"), lambda: shop.supersede(old, "Theirs"))
    assert "queue=contested" in admin_client.get("/admin/").text
    assert "Do: Theirs." in admin_client.get(page_of(shop, ours)).text

    assert "and ended 1 rival" in give(admin_client, page_of(shop, ours), "accept")

    assert (shop.state(ours), shop.state(theirs)) == ("accepted reviewed", "deprecated unreviewed")
