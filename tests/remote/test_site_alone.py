"""With no store, the MCP server and the start of a session use the site alone."""

import shutil

import pytest

from memory.actions.roles import grant_role
from memory.models import Role
from sidegraph_site.clients.site_client import SiteClient
from tests.support.checkout import CHARGE, draft
from tests.support.git import GitRepo
from tests.support.host import Session
from tests.support.hosted import Hosted


@pytest.fixture
def nowhere(tmp_path, uplink, api_calls):
    (tmp_path / "empty").mkdir()
    return GitRepo(tmp_path / "empty")


def client_in(folder):
    return SiteClient(folder.root, via="mcp")


def test_tools_prompts_and_the_briefing_come_from_the_tokens_only_repository(hosted, uplink, nowhere):
    known, rule = hosted.developer.decide("Known", CHARGE), hosted.developer.decide("A rule", ".")
    hosted.push()
    client = client_in(nowhere)

    assert known in client.call("get_task_context", {"entities": [CHARGE]}).text
    proposed = client.call("propose_decisions", {"drafts": [draft("New", CHARGE)]})
    assert (proposed.error, proposed.data[0]["status"]) == ("", "pending")
    assert "`kind`: Use one of" in client.call("add_decision", draft("Bad", kind="hunch")).error
    assert "There is no tool" in client.call("../../sync", {}).error
    assert "Double bills" in client.prompt("bug-fix", {"task": "Double bills"}).text
    assert uplink.requests[-1][0] == "/api/v1/prompts/bug-fix/"
    briefing = Session(nowhere).start()
    assert "that of shop on the team site" in briefing and rule in briefing and known not in briefing
    assert list(nowhere.root.iterdir()) == []


def test_with_several_repositories_the_error_lists_them(hosted, uplink, nowhere, tmp_path, monkeypatch):
    other, hidden = Hosted(tmp_path, "billing"), Hosted(tmp_path, "hidden")
    grant_role(uplink.user, Role.READER, other.repository)
    choices = f"Set SIDEGRAPH_REPOSITORY to one of: {other.slug}, {hosted.slug}."

    assert choices in client_in(nowhere).call("list_domains", {}).error
    assert choices in Session(nowhere).start()
    monkeypatch.setenv("SIDEGRAPH_REPOSITORY", hidden.slug)
    assert choices in client_in(nowhere).call("list_domains", {}).error
    monkeypatch.setenv("SIDEGRAPH_REPOSITORY", other.slug)
    assert not client_in(nowhere).call("list_domains", {}).error


def test_a_checkout_with_no_store_goes_by_its_remotes_until_it_has_one(hosted, uplink):
    known = hosted.developer.decide("Known", CHARGE)
    hosted.push()
    mine, seeds = hosted.clone("mine"), {"files": [f"{hosted.folder}/mine/shop/payments.py"]}
    shutil.rmtree(mine.store)
    assert known in client_in(mine).call("get_task_context", seeds).text

    mine.git("remote", "set-url", "origin", "https://git.example.com/acme/unrelated")
    client = client_in(mine)
    assert "no repository with this checkout's remotes" in client.call("get_task_context", seeds).error
    mine.init()
    assert client.call("add_decision", draft("Here", CHARGE)).data["status"] == "accepted"
    assert not hosted.repository.pending_changes.exists()


def test_a_write_that_got_no_answer_says_that_a_retry_is_safe(uplink, nowhere):
    client = client_in(nowhere)
    client.call("list_domains", {})
    uplink.respond = lambda handler: handler.answer(504)

    assert "the same call again is safe" in client.call("add_decision", draft("New", CHARGE)).error
    assert "no briefing from the team site. The team site is down" in Session(nowhere).start()
