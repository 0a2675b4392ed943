import json
import re

import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client
from drf_spectacular.validation import validate_schema
from jsonschema import Draft202012Validator

from memory.api.tools import TOOLS
from tests.support.checkout import CHARGE, REFUND, draft


@pytest.fixture
def base(shop):
    return f"/api/v1/repositories/{shop.repository.pk}"


def post(client, path, body):
    return client.post(path, body if isinstance(body, str) else json.dumps(body), "application/json")


def test_no_route_answers_an_anonymous_caller(shop, base, client, admin_client):
    uid = shop.decide("Private", CHARGE)
    paths = admin_client.get("/api/v1/schema/").json()["paths"]
    assert len(paths) > len(TOOLS)

    with shop.stays_untouched():
        for template, methods in {**paths, "/api/v1/schema/": ["get"]}.items():
            path = template.format(slug=shop.repository.pk, record_id=uid)
            for method in methods:
                assert getattr(client, method)(path, headers={"local-caller": "mcp"}).status_code == 403


def test_a_viewer_reads_but_cannot_write(shop, base, client):
    viewer = User.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_decision"))
    client.force_login(viewer)

    assert post(client, f"{base}/tools/get_task_context/", {"files": ["shop"]}).status_code == 200
    assert post(client, f"{base}/tools/add_decision/", draft("No")).status_code == 403


def test_a_write_needs_the_csrf_token(base, admin_user):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(admin_user)

    assert post(strict, f"{base}/tools/add_decision/", draft("Forged")).status_code == 403


def test_a_verdict_over_http_names_its_caller_and_is_no_review(shop, base, admin_client):
    uid = shop.propose("Waiting", CHARGE)

    assert post(admin_client, f"{base}/tools/ratify/", {"accept": [uid]}).json() == {uid: "accepted"}

    record = admin_client.get(f"{base}/records/{uid}/").json()
    assert (record["ratified_by"], record["trust"]) == ("admin", "unreviewed")
    assert admin_client.get(f"{base}/records/?status=proposed").json() == {"count": 0, "results": []}


@pytest.mark.parametrize(
    ("route", "body", "status", "message"),
    [
        ("tools/add_decision", {}, 400, "`title`: This argument is required"),
        ("tools/add_decision", draft("A", anchor=[]), 400, "Did you mean `anchors`"),
        ("tools/add_decision", draft("A") | {"anchors": [5]}, 400, r"`anchors\[0\]`: Give an object"),
        ("tools/get_task_context", {"files": '["a.py"'}, 400, "`files`: This is not valid JSON"),
        ("tools/get_task_context", {"memory_budget": -1}, 400, "`memory_budget`"),
        ("tools/get_task_context", "[]", 400, "Give a JSON object"),
        ("tools/get_task_context", "{", 400, "not valid JSON"),
        pytest.param("tools/get_task_context", "[" * 60 + "]" * 60, 400, "nested more than 50", id="deep"),
        pytest.param("tools/add_decision", " " * (4 * 2**20 + 1), 413, "limit of 4 MB", id="large"),
        ("tools/retire_record", {"record_id": "absent"}, 404, "No record has the id absent"),
    ],
)
def test_a_refusal_names_the_argument_and_the_fix(base, admin_client, route, body, status, message):
    response = post(admin_client, f"{base}/{route}/", body)

    assert response.status_code == status
    assert re.search(message, response.json()["error"]["message"])


@pytest.mark.parametrize("files", ['["shop/payments.py"]', "shop/payments.py"])
def test_a_list_may_arrive_as_a_string(shop, files):
    shop.tool("add_decision", **draft("Sent as text") | {"anchors": json.dumps([{"name": "charge"}])})

    answer = shop.tool("get_task_context", files=files, entities=None)

    assert answer == shop.tool("get_task_context", files=["shop/payments.py"])
    assert "Sent as text" in answer


def as_json_schema(openapi):
    """OpenAPI 3.0 says `nullable` where JSON Schema has the type null."""
    return json.loads(
        json.dumps(openapi),
        object_hook=lambda part: part | {"type": [part["type"], "null"]} if part.get("nullable") else part,
    )


def test_the_schema_is_valid_and_every_tool_answers_and_repeats_as_it_says(shop, base, admin_client):
    schema = admin_client.get("/api/v1/schema/").json()
    validate_schema(schema)
    uid, proposal = shop.decide("Known", CHARGE), shop.propose("Waiting", CHARGE)
    fact = {"statement": "Seen", "source": "log"}
    domain = {"slug": "pay", "title": "Pay", "summary": "Money."}
    seeds, about = {"files": ["shop/payments.py"]}, {"record_id": uid}
    calls = {
        "add_decision": draft("Added", CHARGE, "total", "absent.py"),
        "propose_decisions": {"drafts": [draft("Proposed", CHARGE), {}]},
        "supersede_decision": draft("New", old_decision_id=shop.decide("Old", REFUND)),
        "add_fact": fact,
        "supersede_fact": fact | {"old_fact_id": shop.tool("add_fact", statement="Old", source="log")["id"]},
        "add_domain": domain,
        "propose_domains": {"drafts": [domain]},
        "supersede_domain": {"old_slug_or_id": "pay", **{f"new_{name}": "x" for name in domain}},
        **{name: {} for name in ("list_domains", "list_facts", "list_proposed", "sync_anchors")},
        **dict.fromkeys(
            ("get_task_context", "query_decisions", "query_structure", "retrieve_decisions"), seeds
        ),
        "find_entity": {"name": "charge"},
        "get_entity_history": {"entity_id": shop.tool("find_entity", name="charge")["entity_id"]},
        **{name: {"accept": [proposal]} for name in ("ratify", "ratify_decisions")},
        "record_drift_check": {
            "decision_id": uid,
            "checked_commit": shop.commit(),
            "rationale": "Ok",
            **seeds,
        },
        "add_anchors": about | {"anchors": [REFUND]},
        "move_anchor": about | {"anchor": REFUND, "detach": True},
        "search_memory": {"query": "known"},
        "explore_code": {"mode": "dependencies", "seed": CHARGE},
        "drill_down": {"domain_slug": "pay"},
        "list_domain_candidates": {},
        "leave_note": about | {"action": "remind", "date": "2031-01-01"},
        "confirm_record": about,
        "retire_record": about,
    }
    calls |= {name: {} for name, tool in TOOLS.items() if not tool.arguments.json_schema()["properties"]}
    assert calls.keys() == TOOLS.keys()

    routes = {f"tools/{name}": body for name, body in calls.items()} | {"sync": {}, "refresh": {}}
    for route, body in routes.items():
        response = post(admin_client, f"{base}/{route}/", body)
        described = schema["paths"][f"/api/v1/repositories/{{slug}}/{route}/"]["post"]["responses"]
        shape = described[str(response.status_code)]["content"]["application/json"]["schema"]
        Draft202012Validator(as_json_schema(shape)).validate(response.json())
        if (tool := TOOLS.get(route.removeprefix("tools/"))) and tool.idempotent:
            with shop.stays_untouched():
                post(admin_client, f"{base}/{route}/", body)


def test_health_needs_no_sign_in_and_a_foreign_host_is_refused(db, client):
    assert client.get("/healthz").status_code == 200
    assert client.get("/healthz", headers={"host": "rebound.example"}).status_code == 400
