import json
from io import StringIO

import pytest
from django.contrib.auth.models import AnonymousUser, Group, Permission, User
from django.core.management import call_command

from memory.actions.roles import grant_role
from memory.errors import InvalidInput, NotAllowed, NotFound
from memory.models import Repository, Role
from memory.models.access import Grant
from memory.recall import access
from tests.support.accounts import client_with, signed_in, user_with

GRANTS = "/admin/memory/grant/"


def slugs(user, role=Role.READER):
    return set(access.visible(user, role).values_list("slug", flat=True))


def command(*arguments):
    out = StringIO()
    call_command("role", *arguments, stdout=out, stderr=out)
    return out.getvalue()


def test_the_highest_of_own_group_and_wide_roles_holds_and_a_branch_goes_by_its_parent(alpha, beta):
    branch = Repository.objects.create(slug="alpha-topic", parent=alpha, branch="topic")
    user, group = user_with(Role.READER), Group.objects.create(name="leads")
    user.groups.add(group)
    grant_role(group, Role.REVIEWER, alpha)
    grant_role(user, Role.CONTRIBUTOR, alpha)

    roles = [access.role_of(user, each) for each in (alpha, branch, beta)]
    assert roles == [Role.REVIEWER, Role.REVIEWER, Role.READER]
    assert slugs(user, Role.REVIEWER) == {"alpha", "alpha-topic"}
    with pytest.raises(InvalidInput):
        grant_role(user, Role.READER, branch)


def test_roles_are_read_once(alpha, beta, django_assert_num_queries):
    user = user_with(Role.REVIEWER, alpha, beta)

    with django_assert_num_queries(1):
        assert access.may_enter(user) and access.role_of(user, alpha) and access.role_of(user, beta)


def test_a_repository_without_a_role_is_one_that_does_not_exist(alpha, beta):
    reader, messages = user_with(Role.READER, alpha), set()

    for slug in ("beta", "absent", "nul\0", "half\ud800"):
        with pytest.raises(NotFound) as refusal:
            access.repository_for(reader, slug, Role.REVIEWER)
        messages.add(str(refusal.value))

    assert len(messages) == 1
    with pytest.raises(NotAllowed, match="role of reviewer"):
        access.repository_for(reader, "alpha", Role.REVIEWER)


@pytest.mark.parametrize(
    ("permission", "is_staff", "role"),
    [
        ("view_decision", True, Role.READER),
        ("change_decision", True, Role.REVIEWER),
        ("change_decision", False, None),
        ("change_grant", True, None),
    ],
)
def test_two_permissions_give_staff_a_role_everywhere(alpha, permission, is_staff, role):
    user = User.objects.create(username="staff", is_staff=is_staff)
    user.user_permissions.add(Permission.objects.get(codename=permission))

    assert access.role_of(user, alpha) == role


def test_the_anonymous_and_the_closed_have_nothing(alpha):
    closed = user_with(Role.ADMINISTRATOR, alpha)
    closed.is_active = False

    for user in (closed, AnonymousUser(), user_with(None)):
        assert not slugs(user) and not access.may_enter(user)


def test_an_administrator_gives_changes_and_takes_roles_in_their_repository(alpha):
    client, user = client_with(Role.ADMINISTRATOR, alpha), user_with(None)

    for role in (Role.READER, Role.CONTRIBUTOR):
        client.post(f"{GRANTS}add/", {"user": user.username, "repository": "alpha", "role": role.value})
    grant = user.grants.get()
    assert grant.role == Role.CONTRIBUTOR

    client.post(f"{GRANTS}{grant.pk}/change/", {"role": Role.REVIEWER.value, "repository": ""})
    assert list(user.grants.values_list("repository", "role")) == [("alpha", Role.REVIEWER)]

    client.post(f"{GRANTS}{grant.pk}/delete/", {"post": "yes"})
    assert not user.grants.exists()


@pytest.mark.parametrize(
    "form",
    [
        {"repository": "beta"},
        {"repository": ""},
        {"user": ""},
        {"user": "absent"},
        {"user": "nul\0"},
        {"group": "leads"},
        {"role": "5"},
    ],
)
def test_an_administrator_cannot_reach_further_and_a_bad_form_grants_nothing(alpha, beta, form):
    Group.objects.create(name="leads")
    user = user_with(Role.ADMINISTRATOR, alpha)
    grant_role(user, Role.READER, beta)
    client, before = signed_in(user), list(Grant.objects.values())

    response = client.post(f"{GRANTS}add/", {"user": user.username, "repository": "alpha", "role": 4} | form)
    client.post(f"{GRANTS}{user.grants.get(repository=beta).pk}/change/", {"role": 4})

    assert response.status_code == 200 and response.context["errors"]
    assert list(Grant.objects.values()) == before


def test_only_a_superuser_gives_a_role_in_every_repository(alpha, admin_client):
    group, wide = Group.objects.create(name="everyone"), client_with(Role.ADMINISTRATOR)
    form = {"group": "everyone", "repository": "", "role": Role.READER.value}

    wide.post(f"{GRANTS}add/", form)
    assert not group.grants.exists() and wide.get("/admin/auth/user/").status_code == 403

    admin_client.post(f"{GRANTS}add/", form)
    assert group.grants.get().repository is None


def test_a_superuser_cannot_shut_themself_out_or_set_a_weak_password(admin_client, admin_user):
    page = f"/admin/auth/user/{admin_user.pk}"
    weak = {"username": "new", "usable_password": "true", "password1": "password", "password2": "password"}

    assert admin_client.post(f"{page}/change/", {"username": "admin"}).status_code == 302
    assert admin_client.post(f"{page}/delete/", {"post": "yes"}).status_code == 403
    assert "too common" in admin_client.post("/admin/auth/user/add/", weak).text
    assert list(User.objects.values_list("is_superuser", "is_active")) == [(True, True)]


def test_the_command_creates_grants_lists_and_revokes(alpha, monkeypatch, client):
    monkeypatch.setattr("sys.stdin", StringIO("four unrelated words here\n"))

    command("grant", "maintainer", "Reviewer", "--repository", "alpha", "--create", "--password-stdin")
    command("grant", "maintainer", "reader", "--everywhere")
    command("grant", "leads", "administrator", "--repository", "alpha", "--group", "--create")

    assert client.login(username="maintainer", password="four unrelated words here")
    assert {"user": None, "group": "leads", "role": "administrator", "repository": "alpha"} in json.loads(
        command("list", "--json")
    )
    assert "still reader there" in command("revoke", "maintainer", "--repository", "alpha")
    assert command("list", "--repository", "alpha").count("maintainer") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["typo", "--everywhere"], "No account is named typo"),
        (["new", "--create", "--repository", "alfa"], "The slugs are alpha"),
        (["two words", "--create", "--everywhere"], "not a valid username"),
        (["new", "--create", "--everywhere", "--email", "nowhere"], "not a valid email address"),
        (["new", "--create", "--everywhere", "--password-stdin"], "too short"),
    ],
)
def test_a_refused_command_leaves_no_account_behind(alpha, monkeypatch, arguments, message):
    monkeypatch.setattr("sys.stdin", StringIO("short\n"))

    with pytest.raises((InvalidInput, NotFound), match=message):
        command("grant", arguments[0], "reader", *arguments[1:])

    assert not User.objects.exists()
