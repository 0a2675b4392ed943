import json
import re
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from memory.actions.roles import grant_role, revoke_role
from memory.actions.tokens import issue_token, revoke_token
from memory.api.tools import TOOLS
from memory.errors import InvalidInput
from memory.models import Domain, Record, Role
from memory.models.access import AuditEntry, Token
from memory.store.secrets import redacted
from tests.support.accounts import client_with, signed_in, token_client, user_with
from tests.support.checkout import CENTS, CHARGE, REFUND, draft

REPOSITORIES = "/api/v1/repositories/"
SECRET = re.compile(r"sgt_[0-9a-f]{48}")


def bearing(secret):
    return Client(headers={"authorization": f"Bearer {secret}"})


def call(client, slug, tool, arguments):
    return client.post(f"{REPOSITORIES}{slug}/tools/{tool}/", arguments, "application/json")


def test_a_token_is_shown_once_kept_nowhere_and_revoked_in_the_pages(alpha):
    client = client_with(Role.READER, alpha)

    page = client.post("/admin/tokens/", {"name": "laptop", "scopes": ["read"], "days": 30})
    secret = SECRET.search(page.text)[0]

    assert bearing(secret).get(REPOSITORIES).json()[0]["slug"] == "alpha"
    assert "no-store" in page["Cache-Control"]
    kept = [
        *Token.objects.values(),
        *AuditEntry.objects.values(),
        *map(Session.get_decoded, Session.objects.all()),
    ]
    assert secret not in repr(kept) + client.get("/admin/tokens/").text + redacted(f"Use {secret} there.")

    revoking = f"/admin/tokens/{Token.objects.get().pk}/revoke/"
    assert client_with(Role.ADMINISTRATOR, alpha).post(revoking).status_code == 404
    client.post(revoking)
    assert "is revoked" in bearing(secret).get(REPOSITORIES).json()["error"]["message"]


@pytest.mark.parametrize(
    "form",
    [
        {"name": " "},
        {"name": "x" * 101},
        {"scopes": []},
        {"scopes": ["propose"]},
        {"days": 366},
        {"days": 10**30},
        {"repositories": ["beta"]},
    ],
)
def test_a_reader_gets_no_token_from_a_bad_form(alpha, beta, form):
    given = {"name": "laptop", "scopes": ["read"], "days": 30} | form

    assert client_with(Role.READER, alpha).post("/admin/tokens/", given).status_code == 400
    assert not Token.objects.exists()


@pytest.mark.parametrize("ending", ["expired", "revoked", "closed", "not known"])
def test_a_dead_token_is_refused_with_the_cause_even_beside_a_session(alpha, ending):
    user = user_with(Role.READER, alpha)
    token, secret = issue_token(user, "laptop")
    client = bearing(secret[:-1] if ending == "not known" else secret)
    client.force_login(user_with(Role.REVIEWER, alpha))
    if ending == "expired":
        Token.objects.update(expires_at=timezone.now())
    elif ending == "revoked":
        revoke_token(token)
    elif ending == "closed":
        user.is_active = False
        user.save()

    response = client.get(REPOSITORIES)

    assert (response.status_code, response["WWW-Authenticate"].split()[0]) == (401, "Bearer")
    assert ending in response.json()["error"]["message"]


def test_a_token_has_no_more_than_its_scopes_its_repositories_and_its_owners_present_role(shop, alpha):
    repository, user = shop.repository, user_with(Role.REVIEWER, shop.repository, alpha)

    def statuses(client):
        tools = {"list_facts": {}, "add_decision": draft("Idea")}
        return [call(client, repository.pk, *each).status_code for each in tools.items()]

    assert statuses(token_client(user, ["read"])) == [200, 403]
    assert statuses(token_client(user, ["report"])) == [403, 403]
    assert statuses(token_client(user, repositories=[alpha])) == [404, 404]
    limited, client = token_client(user, repositories=[alpha]), token_client(user, ["propose"])
    assert statuses(client) == [200, 200]
    grant = grant_role(user, Role.READER, repository)
    assert statuses(client) == [200, 403]
    alpha.delete()
    assert statuses(limited) == [403, 403]
    revoke_role(grant)
    assert statuses(client) == [403, 403]


def test_use_is_noted_without_a_write_for_each_request(alpha, django_assert_num_queries):
    client = token_client(user_with(Role.READER, alpha))
    client.get(REPOSITORIES)
    first = Token.objects.get().last_used_at

    with django_assert_num_queries(4):  # The token, the roles, the count, the page.
        client.get(REPOSITORIES)

    Token.objects.update(last_used_at=first - timedelta(minutes=6))
    client.get(REPOSITORIES)
    assert Token.objects.get().last_used_at > first


@pytest.mark.parametrize("caller", ["a superuser's token", "a contributor's session"])
def test_by_no_tool_is_anything_accepted_rejected_or_ended(shop, admin_user, monkeypatch, caller):
    reviewed, unreviewed = shop.reviewed("Reviewed", CHARGE), shop.decide("Unreviewed", CHARGE, CENTS)
    proposal, fact = (
        shop.propose("Waiting", REFUND),
        shop.tool("add_fact", statement="Old", source="log")["id"],
    )
    shop.accept(shop.tool("add_domain", slug="pay", title="Pay", summary="Money.")["domain_id"])
    commit, repository = shop.commit(), shop.repository
    monkeypatch.setenv("SIDEGRAPH_RATIFY_POLICY", "auto-all")
    monkeypatch.setenv("SIDEGRAPH_AUTO_ACCEPT", "on")
    is_token = "token" in caller
    client = token_client(admin_user) if is_token else client_with(Role.CONTRIBUTOR, repository)
    forged, about = {"author": "The owner"}, {"record_id": unreviewed}
    seen, domain = (
        {"statement": "Seen", "source": "log"},
        {"slug": "tax", "title": "Tax", "summary": "Rates."},
    )
    proposals = {
        "add_decision": draft("Added", CHARGE, **forged),
        "propose_decisions": {"drafts": [draft("Proposed", CHARGE, facts=[seen])], **forged},
        "supersede_decision": draft("New", old_decision_id=unreviewed, source="human", **forged),
        "add_fact": seen | forged | {"statement": "Also seen"},
        "supersede_fact": seen | forged | {"statement": "Newer", "old_fact_id": fact},
        "add_domain": domain | forged,
        "propose_domains": {"drafts": [domain | {"slug": "fees"}], **forged},
        "supersede_domain": {"old_slug_or_id": "pay", **{f"new_{name}": "x" for name in domain}, **forged},
        "record_drift_check": {"decision_id": reviewed, "checked_commit": commit, "rationale": "Ok"}
        | {"files": ["shop/payments.py"]},
        "add_anchors": {"record_id": reviewed, "anchors": [REFUND]},
        "move_anchor": about | {"anchor": CENTS, "detach": True},
        "confirm_record": about,
        "retire_record": about,
        "leave_note": {"action": "flag", "record_id": reviewed, "text": "No longer so."},
    }
    refused = {"ratify": {"accept": [proposal]}, "ratify_decisions": {"drop": [proposal]}, "sync_anchors": {}}
    assert {*proposals, *refused} == {name for name, tool in TOOLS.items() if not tool.read_only}
    before = shop.contents()

    for tool, arguments in (proposals | refused).items():
        assert call(client, repository.pk, tool, arguments).status_code == (
            403 if tool in refused else 200
        ), tool

    after, name = shop.contents(), "admin" if is_token else "Contributor"
    assert {file: after[file] for file in before} == before
    new = {file: json.loads(after[file][0]) for file in after.keys() - before.keys()}
    events = [each for file, each in new.items() if file.parent.name == "events"]
    assert {each["type"] for each in events} == {"captured", "requested", "flagged"}
    assert {(each["by"]["name"], each["by"]["person"]) for each in events} == {(name, False)}
    written = [each for file, each in new.items() if file.parent.name in ("decisions", "facts", "domains")]
    assert len(written) == 9
    assert {(each["status"], each["provenance"]["author"]) for each in written} == {("proposed", name)}
    assert "human" not in {each["provenance"]["source"] for each in written}
    assert (
        Record.objects.filter(status="accepted").count(),
        Domain.objects.filter(status="accepted").count(),
    ) == (3, 1)
    if is_token:
        assert not refused.keys() & {tool["name"] for tool in client.get("/api/v1/tools/").json()}


def test_a_token_in_the_header_gets_nothing_from_a_session_beside_it(shop, admin_user):
    client, uid = token_client(admin_user), shop.propose("Waiting", CHARGE)
    client.cookies = signed_in(admin_user).cookies

    assert call(client, shop.repository.pk, "ratify", {"accept": [uid]}).status_code == 403


def test_the_command_prints_only_the_secret_and_lists_and_revokes(alpha, beta):
    user_with(Role.CONTRIBUTOR, alpha, beta)

    def command(*arguments):
        out = StringIO()
        call_command("token", *arguments, stdout=out, stderr=StringIO())
        return out.getvalue()

    secret = command("create", "contributor", "--scope", "propose,report", "--repository", "beta").strip()

    assert [each["slug"] for each in bearing(secret).get(REPOSITORIES).json()] == ["beta"]
    (listed,) = json.loads(command("list", "contributor", "--json"))
    assert (listed["scopes"], listed["state"]) == (["read", "propose", "report"], "active")
    command("revoke", str(listed["id"]))
    assert "in beta; revoked; last used" in command("list")
    with pytest.raises(InvalidInput, match="Choose from read, propose, report"):
        command("create", "contributor", "--scope", "ratify")
