import ipaddress
import runpy

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import Group, User
from django.test import Client, RequestFactory

from memory.actions.roles import grant_role
from memory.errors import NotAllowed, SidegraphError
from memory.models import Role
from memory.views import sign_in
from memory.views.origin import client_address
from sidegraph_site.settings import access as access_settings
from tests.support.accounts import signed_in, token_client, user_with

LOGIN, PAGE, PASSWORD = "/admin/login/", "/admin/tokens/", "four unrelated words"
PROXY, ELSEWHERE = "10.0.0.5", "192.0.2.1"


@pytest.fixture
def proxy(db, settings):
    settings.SIDEGRAPH_TRUSTED_PROXIES = [ipaddress.ip_network("10.0.0.0/24")]
    settings.SIDEGRAPH_PROXY_USER_HEADER = "X-User"
    return Client(REMOTE_ADDR=PROXY)


@pytest.mark.parametrize(("wanted", "reached"), [("", "/"), (PAGE, PAGE), ("https://example.com/", "/")])
def test_a_role_is_enough_to_sign_in_and_leads_to_the_dashboard(alpha, client, wanted, reached):
    user_with(Role.READER, alpha, password=PASSWORD)

    assert client.post(LOGIN, {"username": "reader", "password": PASSWORD, "next": wanted}).url == reached
    assert client.get(PAGE).status_code == 200


def test_someone_with_no_role_is_told_what_to_ask_for(db):
    page = signed_in(user_with(None)).get(PAGE, follow=True)

    assert "You have no role yet" in page.text and "outsider" in page.text


def test_a_laptop_offers_the_link_first_and_a_team_site_only_the_password(db, client, settings):
    assert "sidegraph serve" in client.get(LOGIN).text

    settings.SIDEGRAPH_SITE_URL = "https://memory.example.com"
    page = client.get(LOGIN).text
    assert "sidegraph serve" not in page and "<details" not in page and 'type="password"' in page


def test_nothing_of_a_laptops_account_opens_a_team_site(alpha, settings, proxy, client):
    account = sign_in.local_account("Tester")
    account.set_password(PASSWORD)
    account.save()
    link, session, token = sign_in.issue(account), signed_in(account), token_client(account)
    settings.SIDEGRAPH_SITE_URL = "https://memory.example.com"

    assert client.get(link).status_code == 404
    assert client.post(LOGIN, {"username": account.username, "password": PASSWORD}).status_code == 200
    assert (session.get(PAGE).status_code, session.get("/api/v1/repositories/").status_code) == (302, 403)
    assert token.get("/api/v1/repositories/").status_code == 401
    assert proxy.get(PAGE, headers={"x-user": account.username}).status_code == 403
    with pytest.raises(NotAllowed):
        sign_in.local_account("Another")


def test_the_proxys_header_counts_only_from_the_proxy_and_a_new_account_has_no_role(alpha, proxy):
    user_with(Role.READER, alpha)
    direct = Client(REMOTE_ADDR=ELSEWHERE)

    assert direct.get(PAGE, headers={"x-user": "reader", "x-forwarded-for": PROXY}).status_code == 302
    assert proxy.get(PAGE, headers={"x-user": "reader"}).status_code == 200
    assert proxy.get(PAGE, headers={"x-user": "newcomer@example.com"}).status_code == 302

    newcomer = get_user(proxy)
    assert newcomer.username == "newcomer@example.com"
    assert not (newcomer.grants.exists() or newcomer.is_staff or newcomer.has_usable_password())


def test_the_session_ends_when_the_proxy_stops_vouching(alpha, proxy):
    user_with(Role.READER, alpha)
    proxy.get(PAGE, headers={"x-user": "reader"})

    headers = {"x-user": "reader", "authorization": "Bearer sgt_any"}
    assert proxy.get(PAGE, headers=headers, REMOTE_ADDR=ELSEWHERE).status_code == 302


def test_an_agent_behind_the_proxy_opens_no_session(alpha, proxy):
    agent = token_client(user_with(Role.READER, alpha))

    response = agent.get("/api/v1/repositories/", headers={"x-user": "gateway"}, REMOTE_ADDR=PROXY)

    assert response.status_code == 200 and not response.cookies and User.objects.count() == 1


@pytest.mark.parametrize("name", ["reader,admin", "x" * 151, "nul\0", "\xff", "closed"])
def test_a_name_that_cannot_be_signed_in_is_refused_with_the_cause(proxy, name):
    User.objects.create(username="closed", is_active=False)

    page = proxy.get(PAGE, headers={"x-user": name})

    assert page.status_code == 403 and "You cannot be signed in" in page.text
    assert User.objects.count() == 1


def test_groups_and_address_follow_the_proxys_headers(alpha, proxy, settings):
    settings.SIDEGRAPH_PROXY_GROUPS_HEADER, settings.SIDEGRAPH_PROXY_EMAIL_HEADER = "X-Groups", "X-Email"
    grant_role(Group.objects.create(name="payments"), Role.REVIEWER, alpha)
    person = {"x-user": "member", "x-email": "member@example.com"}

    assert proxy.get(PAGE, headers=person | {"x-groups": "unknown, payments"}).status_code == 200
    assert proxy.get(PAGE, headers=person | {"x-groups": "unknown"}).status_code == 302
    assert (get_user(proxy).email, Group.objects.count()) == ("member@example.com", 1)


@pytest.mark.parametrize(
    ("peer", "forwarded", "address"),
    [
        (ELSEWHERE, "198.51.100.7", ELSEWHERE),
        (PROXY, "203.0.113.9, 198.51.100.7, 10.0.0.6", "198.51.100.7"),
        (f"::ffff:{PROXY}", "198.51.100.7:4711", "198.51.100.7"),
        (PROXY, "[2001:db8::1]:443", "2001:db8::1"),
        (PROXY, "198.51.100.7, unknown", PROXY),
        ("", "198.51.100.7", ""),
    ],
)
def test_the_caller_is_the_first_hop_that_no_trusted_proxy_is(proxy, peer, forwarded, address):
    request = RequestFactory().get("/", REMOTE_ADDR=peer, headers={"x-forwarded-for": forwarded})

    assert client_address(request) == address


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PROXY_USER_HEADER", "X-User"),
        ("PROXY_USER_HEADER", "HTTP_X_USER"),
        ("TRUSTED_PROXIES", "proxy.example.com"),
        ("API_RATE", "fast"),
        ("TOKEN_DAYS", "0"),
    ],
)
def test_a_bad_setting_names_itself(monkeypatch, name, value):
    monkeypatch.setenv(f"SIDEGRAPH_{name}", value)

    with pytest.raises(SidegraphError, match=f"SIDEGRAPH_{name}"):
        runpy.run_path(access_settings.__file__)
