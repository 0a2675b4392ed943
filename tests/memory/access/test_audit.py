import pytest
from django.contrib.auth.models import Group, User

from memory.actions.audit import audit
from memory.errors import NotAllowed
from memory.models import Role
from memory.models.access import AuditEntry
from tests.support.accounts import client_with, signed_in, token_client, user_with
from tests.support.checkout import CHARGE, draft

TRAIL, PASSWORD = "/admin/memory/auditentry/", "four unrelated words"


def since(mark, *fields):
    return list(AuditEntry.objects.order_by("id").values_list(*fields))[mark:]


def test_sign_ins_and_failures_are_noted_without_what_was_typed(alpha, client):
    user_with(Role.READER, alpha, password=PASSWORD)
    mark = AuditEntry.objects.count()

    for name, password in ((PASSWORD, "reader"), ("reader", "a wrong guess"), ("reader", PASSWORD)):
        client.post("/admin/login/", {"username": name, "password": password}, REMOTE_ADDR="192.0.2.1")
    client.post("/admin/logout/", REMOTE_ADDR="192.0.2.1")

    assert since(mark, "action", "actor", "subject", "address") == [
        ("sign-in failed", "", "an unknown name", "192.0.2.1"),
        ("sign-in failed", "", "reader", "192.0.2.1"),
        ("signed in", "reader", "reader", "192.0.2.1"),
        ("signed out", "reader", "reader", "192.0.2.1"),
    ]


def test_accounts_and_groups_are_noted_and_their_names_outlive_them(alpha, admin_client):
    user, mark = user_with(Role.READER, alpha), AuditEntry.objects.count()
    page, password = f"/admin/auth/user/{user.pk}", {"password1": PASSWORD, "password2": PASSWORD}

    admin_client.post("/admin/auth/group/add/", {"name": "leads"})
    admin_client.post(f"{page}/change/", {"username": "reader", "groups": Group.objects.get().pk})
    admin_client.post(f"{page}/password/", password | {"usable_password": "true"})
    admin_client.post(f"{page}/delete/", {"post": "yes"})
    alpha.delete()

    assert not User.objects.filter(username="reader").exists()
    assert since(mark, "actor", "action", "subject", "repository_name") == [
        ("admin", "group created", "leads", ""),
        ("admin", "account changed", "reader", ""),
        ("admin", "password changed", "reader", ""),
        ("admin", "role revoked", "reader: reader in Alpha", "Alpha"),
        ("admin", "account deleted", "reader", ""),
    ]
    assert "groups: leads" in AuditEntry.objects.get(action="account changed").detail
    assert PASSWORD not in repr(list(AuditEntry.objects.values()))


def test_each_write_is_noted_once_with_its_token_and_a_laptops_own_clients_are_not(shop):
    user = user_with(Role.REVIEWER, shop.repository)
    agent, tools = token_client(user), f"/api/v1/repositories/{shop.repository.pk}/tools"
    mark = AuditEntry.objects.count()

    shop.decide("Local", CHARGE)
    for _ in range(2):
        uid = agent.post(f"{tools}/add_decision/", draft("Remote", CHARGE), "application/json").json()["id"]
    signed_in(user).post(f"{tools}/ratify/", {"accept": [uid]}, "application/json")

    assert since(mark, "actor", "via", "action", "detail", "repository") == [
        ("reviewer", f"token {user.tokens.get()}", "change written", uid, shop.repository.pk),
        ("reviewer", "api", "change written", uid, shop.repository.pk),
    ]


def test_an_administrator_reads_only_their_repositorys_part(alpha, beta, admin_client):
    for subject, repository in (("In-alpha", alpha), ("In-beta", beta), ("Site-wide", None)):
        audit("remote changed", subject, repository=repository)

    def shown(client):
        page = client.get(TRAIL).text
        return [subject for subject in ("In-alpha", "In-beta", "Site-wide") if subject in page]

    assert shown(admin_client) == ["In-alpha", "In-beta", "Site-wide"]
    assert shown(client_with(Role.ADMINISTRATOR, alpha)) == ["In-alpha"]


def test_an_entry_holds_no_secret_and_cannot_be_changed(db):
    audit("remote added", "https://deploy:hunter2hunter2@example.com/shop.git\0\ud800", detail="x" * 10**6)
    entry, rows = AuditEntry.objects.get(), AuditEntry.objects.all()

    assert "hunter2" not in entry.subject and len(entry.detail) <= 1000
    for change in (entry.save, entry.delete, rows.delete, lambda: rows.update(actor="another")):
        with pytest.raises(NotAllowed):
            change()
