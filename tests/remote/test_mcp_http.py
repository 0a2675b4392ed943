"""/mcp/, request by request. The official client meets a real server in test_journey.py."""

import json

import pytest
from django.test import Client

from memory import limits
from memory.actions.roles import grant_role
from memory.models import Role
from tests.support.accounts import signed_in, token_client, user_with
from tests.support.checkout import CHARGE, draft
from tests.support.hosted import Hosted

ACCEPT = {"accept": "application/json, text/event-stream"}
NEWEST = "2026-07-28"


@pytest.fixture
def user(hosted):
    return user_with(Role.CONTRIBUTOR, hosted.repository)


def send(client, method, path="/mcp/", headers=None, **params):
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    return client.post(path, message, "application/json", headers=ACCEPT | (headers or {}))


def call(client, tool, path="/mcp/", **arguments):
    """Whether it is an error, and its text."""
    result = send(client, "tools/call", path, name=tool, arguments=arguments).json()["result"]
    return result.get("isError", False), result["content"][0]["text"]


def test_only_a_token_gets_in_and_only_from_no_page_or_our_own(user):
    client = token_client(user)
    for other in (Client(), signed_in(user), Client(headers={"authorization": "Bearer sgt_unknown"})):
        refusal = send(other, "ping")
        assert (refusal.status_code, refusal["WWW-Authenticate"][:6]) == (401, "Bearer")
    for origin, status in (("https://elsewhere.example.com", 403), ("null", 403), ("http://testserver", 200)):
        assert send(client, "ping", headers={"origin": origin}).status_code == status
    assert not send(client, "ping").cookies


def test_what_is_not_one_bounded_request_is_refused_at_once(user):
    client = token_client(user)
    stream = client.get("/mcp/", headers={"accept": "text/event-stream"})
    assert (stream.status_code, stream["Allow"]) == (405, "POST")
    for body, status in (
        ("x" * (limits.REQUEST_BYTES + 1), 413),
        ("{", 400),
        ("[" * 10**5, 400),
        (b"\xff\0", 400),
    ):
        assert client.post("/mcp/", body, "application/json", headers=ACCEPT).status_code == status
    meta = {
        "io.modelcontextprotocol/protocolVersion": NEWEST,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    headers = {"mcp-protocol-version": NEWEST, "mcp-method": "subscriptions/listen"}
    listening = send(client, "subscriptions/listen", headers=headers, _meta=meta, notifications={})
    assert listening.json()["error"]["message"] == "Method not found"


def test_a_proposal_is_pending_and_not_an_error_and_a_retry_adds_nothing(hosted, user):
    client, title = token_client(user), "Half \ud83d and \0"

    first, again = (call(client, "add_decision", **draft(title, CHARGE)) for _ in range(2))

    assert not first[0] and "This is pending" in first[1]
    assert json.loads(first[1])["id"] == json.loads(again[1])["id"]
    assert hosted.repository.pending_changes.count() == 1
    assert not list(hosted.repository.store_path.glob("decisions/*"))


def test_roles_scopes_and_rate_limits_are_the_apis(hosted, user, settings):
    def tools(client):
        return {tool["name"] for tool in send(client, "tools/list").json()["result"]["tools"]}

    reviewer, reader = (
        token_client(user_with(Role.REVIEWER, hosted.repository)),
        token_client(user, scopes=["read"]),
    )
    assert "propose_decisions" in tools(reviewer) - tools(reader) and "ratify" not in tools(reviewer)
    assert call(reviewer, "ratify", accept=["A"]) == (
        True,
        "No token can do this. Ask a reviewer to do it in the pages.",
    )
    assert "lacks the scope" in call(reader, "add_decision", **draft("No", CHARGE))[1]
    assert "`kind`: Use one of" in call(reviewer, "add_decision", **draft("No", kind="hunch"))[1]
    assert "There is no tool" in call(reviewer, "forget")[1]
    settings.SIDEGRAPH_RATES = settings.SIDEGRAPH_RATES | {"api": (2, 10**9)}
    limited = token_client(user)
    assert [send(limited, "ping").status_code for _ in range(3)] == [200, 200, 429]


def test_the_repository_is_in_the_address_or_the_tokens_only_one(hosted, user, tmp_path):
    other, client = Hosted(tmp_path, "billing"), token_client(user)
    uid = hosted.developer.decide("Known", CHARGE)
    hosted.push()
    assert uid in call(client, "get_task_context", entities=[CHARGE])[1]
    hidden, absent = (send(client, "ping", f"/mcp/{slug}/") for slug in (other.slug, "absent"))
    assert (hidden.status_code, hidden.content) == (404, absent.content)

    grant_role(user, Role.READER, other.repository)

    is_error, text = call(client, "get_task_context", entities=[CHARGE])
    assert is_error and f"Connect to /mcp/SLUG/, with one of: {other.slug}, {hosted.slug}." in text
    assert uid in call(client, "get_task_context", f"/mcp/{hosted.slug}", entities=[CHARGE])[1]


def test_no_answer_tells_where_the_site_keeps_its_clone_and_no_record_is_garbled(hosted, user, settings):
    root = hosted.repository.root

    _, text = call(token_client(user), "get_task_context", files=[f"{root}/absent.py"])

    assert "absent.py" in text and root not in text
    # The image's SIDEGRAPH_HOME is /data, which a record may mention for reasons of its own.
    title = f"Keep {settings.SIDEGRAPH_HOME} out of src{root}"
    hosted.developer.decide(title, CHARGE)
    hosted.push()
    records = token_client(user).get(f"/api/v1/repositories/{hosted.slug}/records/").json()["results"]
    assert [record["title"] for record in records] == [title]
