"""The tools that look around the code, on a hosted repository."""

import pytest

from memory.api.tools import TOOLS
from memory.api.tools.registry import Call
from memory.errors import InvalidInput
from memory.graph import communities
from memory.tasks.graph import refresh_graph
from tests.support.checkout import AGENT, CENTS, CHARGE, MONEY


def ask(repository, name, **arguments):
    tool = TOOLS[name]
    return tool.run(Call(repository, AGENT), **tool.arguments.checked(arguments))


def test_a_hosted_repository_is_traced_surveyed_and_compared_with_its_branches(hosted):
    developer = hosted.developer
    uid = developer.decide("Whole cents", CENTS, kind="constraint")
    developer.command(
        "domains", "add", "--slug", "shop", "--title", "Shop", "--summary", "All.", "--path", "shop"
    )
    developer.write({"shop/extra.py": "def extra():\n    return 1\n"})
    hosted.push()
    developer.write({"shop/money.py": MONEY.replace("100", "10")})
    developer.propose("On the branch", CHARGE)
    hosted.push("work")
    site, branch = hosted.repository, hosted.child("work")

    assert (
        ask(site, "explore_code", mode="dependents", seed=CENTS, form="full")["nodes"][0]["place"] == CHARGE
    )
    assert ask(site, "explore_code", mode="overview", form="full")["files"] == 5
    assert ask(site, "drill_down", domain_slug="shop")["record_ids"] == [uid]
    assert ask(site, "list_domain_candidates")["already_claimed"]
    assert ask(site, "explore_code", mode="impact", seed="main...work")["unconfirmed"] == [uid]
    with pytest.raises(InvalidInput, match="Give a range"):
        ask(site, "explore_code", mode="impact")
    for mode, seed in (("dependents", CHARGE), ("overview", "")):
        assert "only the files" in ask(branch, "explore_code", mode=mode, seed=seed)["completeness"]["reason"]


def test_the_refresh_job_finds_the_communities_ahead_of_any_request(hosted, monkeypatch):
    refresh_graph(hosted.slug)
    monkeypatch.delattr(communities, "levels")

    assert ask(hosted.repository, "explore_code", mode="overview", form="full")["communities"]
