import pytest

from memory.models import Role
from memory.store import config
from tests.support.accounts import client_with
from tests.support.checkout import CENTS, Checkout, section

WORKSPACE = '[workspace]\nbank = "..\\\\bank"\nlost = "../lost"\nself = "."\n'


@pytest.fixture
def bank(shop, tmp_path):
    other = Checkout.create(tmp_path / "bank")
    other.commit({"api/wire.py": "def settle(batch):\n    return sum(batch)\n"})
    other.init()
    other.reviewed("Settle in cents", "api/wire.py::settle")
    shop.decide("Count in cents", CENTS)
    shop.configure(WORKSPACE)
    return other


def test_search_marks_each_result_and_reports_what_is_missing(shop, bank):
    with bank.stays_untouched():
        answer = shop.json("search", "cents", "--workspace")

    marked = [(each["title"], each.get("repository"), each["trust"]) for each in answer["results"]]
    assert marked == [("Count in cents", None, "unreviewed"), ("Settle in cents", "bank", "external")]
    assert [(each["repository"], each["searched"]) for each in answer["workspace"]] == [
        ("bank", True),
        ("lost", False),
    ]
    assert "lost was not searched: ../lost is not there." in answer["completeness"]["reason"]
    assert len(shop.json("search", "cents")["results"]) == 1
    assert shop.json("search", "cents", "--workspace", "--trusted-only")["results"] == []


def test_context_takes_a_name_or_a_seed_of_the_other_repository(shop, bank):
    for seed in ("settle", "bank:api/wire.py"):
        answer = shop.command("context", CENTS, seed, "--workspace")
        beyond = section(answer, "From the workspace")

        assert "Count in cents" in section(answer, "Known mistakes")
        assert (
            "Settle in cents" in beyond and "(repository: bank)" in beyond and "(trust: external)" in beyond
        )
        assert "lost was not read" in beyond
    assert "Settle" not in shop.command("context", "settle", "--workspace", "--trusted-only")


def test_a_store_that_does_not_open_is_reported(shop, bank):
    bank.write({".sidegraph/format": "sidegraph-store 99.0.0\n"})

    answer = shop.json("search", "cents", "--workspace")

    assert (len(answer["results"]), answer["workspace"][0]["searched"]) == (1, False)


def test_over_http_only_what_the_caller_may_see(shop, bank):
    def titles(client):
        route = f"/api/v1/repositories/{shop.repository.pk}/tools/search_memory/"
        answer = client.post(route, {"query": "cents", "workspace": True}, content_type="application/json")
        return [each["title"] for each in answer.json()["results"]]

    assert titles(client_with(Role.READER, shop.repository)) == ["Count in cents"]
    assert titles(client_with(Role.READER, name="Everywhere")) == ["Count in cents", "Settle in cents"]


@pytest.mark.parametrize("text", ["workspace = 3", "[workspace]\napi = true", '[workspace]\napi = ["a"]'])
def test_a_slip_in_the_configuration_is_named(tmp_path, text):
    (tmp_path / config.FILE).write_text(text)

    assert "[workspace] must have lines" in config.load(tmp_path).problem
