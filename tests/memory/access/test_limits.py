import subprocess
import sys
import time

import pytest
from django.test import Client

from memory.actions import throttling
from memory.models import Repository, Role
from memory.models.access import AuditEntry
from tests.support import services
from tests.support.accounts import signed_in, token_client, user_with
from tests.support.checkout import CHARGE

REPOSITORIES, PASSWORD = "/api/v1/repositories/", "four unrelated words"
SIGNED_IN, WRONG, THROTTLED = 302, 200, 429


@pytest.fixture
def rates(settings):
    settings.SIDEGRAPH_RATES = {
        "api": (2, 60),
        "bad-token": (2, 60),
        "sign-in": (2, 900),
        "sign-in-address": (4, 900),
        "sign-in-account": (3, 900),
    }


@pytest.fixture
def reader(rates, alpha):
    return user_with(Role.READER, alpha, password=PASSWORD)


def attempt(address, name="reader", password="a wrong guess"):
    return Client(REMOTE_ADDR=address).post("/admin/login/", {"username": name, "password": password})


def attempts(count, *arguments, **options):
    return [attempt(*arguments, **options).status_code for _ in range(count)]


@pytest.mark.parametrize("name", ["reader", "absent"])
def test_guessing_is_stopped_alike_for_any_name_until_the_window_ends(reader, monkeypatch, name):
    assert attempts(3, "192.0.2.1", name) == [WRONG, WRONG, THROTTLED]
    refusal = attempt("192.0.2.1", name.upper(), PASSWORD)
    assert refusal.status_code == THROTTLED and "Try again in 15 minutes" in refusal.text

    later = time.monotonic() + int(refusal["Retry-After"])
    monkeypatch.setattr(throttling.time, "monotonic", lambda: later)
    assert attempt("192.0.2.1", name).status_code == WRONG


def test_guesses_from_many_addresses_get_one_try_each_and_do_not_lock_the_owner_out(reader):
    attempts(2, "192.0.2.1")
    attempts(2, "192.0.2.2")

    assert attempts(2, "192.0.2.3") == [WRONG, THROTTLED]
    assert attempt("198.51.100.1", password=PASSWORD).status_code == SIGNED_IN


def test_one_address_cannot_try_many_names_even_with_a_whole_ipv6_network(reader):
    statuses = [attempt(f"2001:db8::{number}", f"name{number}").status_code for number in range(5)]

    assert statuses == [WRONG] * 4 + [THROTTLED]


def test_success_costs_nothing_and_clears_earlier_slips(reader):
    for _ in range(3):
        assert attempt("192.0.2.1").status_code == WRONG
        assert attempts(2, "192.0.2.1", password=PASSWORD) == [SIGNED_IN] * 2


def test_each_token_and_each_user_has_a_limit_of_its_own(reader):
    for client in (token_client(reader), token_client(reader), signed_in(reader)):
        *allowed, refusal = (client.get(REPOSITORIES) for _ in range(3))

        assert [each.status_code for each in allowed] == [200, 200]
        assert (refusal.status_code, refusal.json()["error"]["code"]) == (THROTTLED, "throttled")
        assert 0 < int(refusal["Retry-After"]) <= 60


def test_bad_tokens_are_limited_by_address_and_hold_up_no_good_one(reader):
    bad = Client(headers={"authorization": "Bearer sgt_wrong"})

    assert [bad.get(REPOSITORIES).status_code for _ in range(4)] == [401, 401, THROTTLED, THROTTLED]
    assert bad.get(REPOSITORIES, REMOTE_ADDR="192.0.2.1").status_code == 401
    assert token_client(reader).get(REPOSITORIES).status_code == 200
    assert AuditEntry.objects.filter(action="token refused").count() == 3


def test_a_client_in_the_process_is_never_limited(rates, shop):
    shop.decide("Send a key", CHARGE)

    assert all("Send a key" in shop.context(CHARGE) for _ in range(3))


def test_processes_share_the_counts_and_the_site_outlives_redis(reader, settings, monkeypatch):
    spend = f"throttling.hit('api', 'user', {reader.pk}, step=2)"
    client = signed_in(reader)
    with services.redis() as url:
        settings.SIDEGRAPH_RATES_URL = url
        monkeypatch.setenv("SIDEGRAPH_BROKER_URL", url)
        monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "sidegraph_site.settings")
        script = f"import django; django.setup(); from memory.actions import throttling; {spend}"
        subprocess.run([sys.executable, "-c", script], check=True)

        assert client.get(REPOSITORIES).status_code == THROTTLED

    assert [client.get(REPOSITORIES).status_code for _ in range(3)] == [200, 200, THROTTLED]


def test_a_bare_array_is_paged_by_its_headers(db, admin_client):
    Repository.objects.bulk_create(Repository(slug=f"r{number:03}", name="r") for number in range(501))

    first = admin_client.get(REPOSITORIES, {"limit": 10**6})
    last = admin_client.get(first["Link"].removeprefix("<").removesuffix('>; rel="next"'))

    assert (len(first.json()), first["X-Total-Count"]) == (500, "501")
    assert [each["slug"] for each in last.json()] == ["r500"] and "next" not in last["Link"]
    assert admin_client.get(REPOSITORIES, {"offset": 10**30}).status_code == 400
