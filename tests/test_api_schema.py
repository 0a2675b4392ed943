"""Schemathesis sends what the schema allows, and what it does not, to the application in this process.

For a longer search: `API_EXAMPLES=200 API_SEED=7 pytest tests/test_api_schema.py --timeout=0`.
"""

import os

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from memory.actions.tokens import issue_token
from memory.models.access import Scope
from tests.support.accounts import signed_in
from tests.support.checkout import CHARGE, REFUND
from tests.support.hosted import hosted  # noqa: F401

EXAMPLES = int(os.environ.get("API_EXAMPLES", "4"))
SEED = int(os.environ.get("API_SEED", "1"))
# The API takes some of what its schema does not, such as a list as a string, so that is not a check.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def application(db):
    """As with Django's own client, a request must not close the test's connection."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def fill(checkout):
    """Values that exist, by the name of their argument. Random ones alone would get no further than 404."""
    decisions = [
        checkout.reviewed("Send a key", CHARGE),
        checkout.decide("Refund in time", REFUND),
        checkout.propose("Waiting", CHARGE),
    ]
    fact = checkout.tool("add_fact", statement="Seen", source="log", supports=decisions[:1])["id"]
    checkout.tool("add_domain", slug="pay", title="Pay", summary="Money.")
    return {
        **dict.fromkeys(("record_id", "decision_id", "old_decision_id"), tuple(decisions)),
        **dict.fromkeys(("accept", "drop", "ids"), tuple([uid] for uid in decisions)),
        **dict.fromkeys(("anchors", "entities", "files", "places"), ([CHARGE], ["shop"])),
        **dict.fromkeys(("anchor", "to"), (CHARGE, REFUND)),
        "old_fact_id": [fact],
        "old_slug_or_id": ["pay"],
        "entity_id": [checkout.tool("find_entity", name="charge")["entity_id"]],
    }


def explore(operation, known, slugs, callers):
    """The statuses that it answered with."""
    statuses = set()
    allowed, anything = (operation.as_strategy(mode) for mode in GenerationMode)

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(allowed | anything, st.sampled_from(callers), st.data())
    def check(case, caller, data):
        for values in (case.path_parameters, case.body):
            for name in [name for name in known if isinstance(values, dict) and name in values]:
                values[name] = data.draw(st.sampled_from([*known[name], values[name]]))
        if "slug" in case.path_parameters:
            case.path_parameters["slug"] = data.draw(
                st.sampled_from([*slugs * 4, case.path_parameters["slug"]])
            )
        statuses.add(case.call_and_validate(checks=CHECKS, **caller).status_code)

    check()
    return statuses


def callers_as(user):
    """A session, which may call everything, and a token."""
    key, session = "k" * 32, signed_in(user).cookies["sidegraph_session"].value
    return [
        {"headers": {"X-CSRFToken": key}, "cookies": {"sidegraph_session": session, "sidegraph_csrf": key}},
        {"headers": {"Authorization": f"Bearer {issue_token(user, 'agent', scopes=Scope.values).secret}"}},
    ]


def test_no_request_causes_a_server_error_or_an_answer_outside_the_schema(application, hosted, admin_user):  # noqa: F811
    known = fill(hosted.developer)
    hosted.push()
    slugs, callers = [hosted.developer.repository.pk, hosted.slug], callers_as(admin_user)
    config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application, config=config, **callers[1])

    operations = [result.ok() for result in schema.get_all_operations()]
    statuses = {operation.path: explore(operation, known, slugs, callers) for operation in operations}

    # A run that is refused at the door would prove nothing.
    assert len([path for path, seen in statuses.items() if seen & {200, 202}]) > len(statuses) / 2, statuses
