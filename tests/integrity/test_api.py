"""Health over HTTP and MCP."""

import json

import pytest

from tests.support.agent import connected
from tests.support.checkout import CHARGE
from tests.support.health import run


@pytest.fixture
def base(shop):
    return f"/api/v1/repositories/{shop.repository.pk}"


@pytest.mark.parametrize(("route", "verb"), [("health", "doctor"), ("verify", "verify"), ("stats", "stats")])
def test_a_route_answers_as_its_verb_does_and_only_to_staff(shop, base, admin_client, client, route, verb):
    shop.file(shop.decide("Send a key", CHARGE)).write_text("{")

    with shop.stays_untouched():
        assert admin_client.get(f"{base}/{route}/").json() == run(shop, verb, "--json").json
        assert client.get(f"{base}/{route}/").status_code == 403


def test_the_gate_is_a_parameter(shop, base, admin_client):
    uid = shop.decide("Send a key", CHARGE)
    shop.commit()
    shop.file(uid).unlink()

    for route in ("health", "verify"):
        answer = admin_client.get(f"{base}/{route}/", {"against": "HEAD"}).json()
        assert [each["code"] for each in answer["violations"]] == ["illegal-deletion"]


@pytest.mark.parametrize(
    "query",
    [
        "stats/?window=0",
        "stats/?days=3",
        "health/?stale_days=x",
        "verify/?against=nowhere",
        "health/?against=-p",
    ],
)
def test_a_bad_parameter_is_refused(base, admin_client, query):
    response = admin_client.get(f"{base}/{query}")

    assert (response.status_code, response.json()["error"]["code"]) == (400, "invalid")


def test_an_agent_can_verify_the_store(installed):
    installed.write({".sidegraph/format": "sidegraph-store 0.6.0\n", ".sidegraph/decisions/a.json": "{"})

    with connected(installed) as agent:
        answer = json.loads(agent.call("verify_store"))

    assert not answer["clean"] and answer["violations"][0]["path"] == ".sidegraph/decisions/a.json"
