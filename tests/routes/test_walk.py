"""Every route of a team site with two repositories, as each role in one of them, and as those with none."""

import json
import re
from urllib.parse import urlsplit

import pytest
from django.core import signing
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve
from django.utils import timezone

from memory.models import PendingChange, Repository, Role, TaskRun
from memory.store import times
from tests.routes import world
from tests.routes.table import ASKS, Who
from tests.support.accounts import signed_in, token_client, user_with

OURS, HIDDEN = "acorn", "zebra"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_CSRF_TOKEN = re.compile(r"\b[A-Za-z0-9]{64}\b")


def routes(patterns, before=""):
    for each in patterns:
        route = URLResolver._join_route(before, str(each.pattern))
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def test_the_table_knows_every_route():
    known = {resolve(urlsplit(_PLACEHOLDER.sub("1", ask.path)).path).route for ask in ASKS}

    assert sorted(set(routes(get_resolver().url_patterns)) - known) == []


def work(ask):
    """What a POST can set going."""
    return ask.body is not None and [model.objects.count() for model in (PendingChange, TaskRun)]


def send(client, ask, values):
    """Nothing that it does lasts, so each caller finds the same site."""
    path, body = (
        _PLACEHOLDER.sub(lambda found: str(values[found[1]]), text)
        for text in (ask.path, json.dumps(ask.body))
    )
    cookies, accept = {name: each.value for name, each in client.cookies.items()}, {"accept": "*/*"}
    client.raise_request_exception = False
    with transaction.atomic():
        before = work(ask)
        if ask.body is None:
            response = client.get(path, headers=accept)
        elif path.startswith(("/api/", "/mcp", "/webhooks/")):
            response = client.post(path, body, "application/json", headers=accept)
        else:
            response = client.post(path, json.loads(body), headers=accept)
        response.has_changed_something = work(ask) != before
        transaction.set_rollback(True)
    client.cookies = type(client.cookies)(cookies)
    return response


def fault_in(response, ask, may):
    status, location = response.status_code, response.get("Location", "")
    # The admin leads to its index from an object that it will not show.
    is_turned_away = status == 302 and (location.startswith("/admin/login/") or location == "/admin/")
    if not may:
        is_refused = (status in (401, 403, 404) or is_turned_away) and not response.has_changed_something
        return "" if is_refused else f"was let in with {status}"
    is_served = status == ask.status if ask.status else status < 400 and not is_turned_away
    return "" if is_served else f"got {status} {location}"


def learnt(response, values):
    """All that a caller learns, less what it sent itself."""
    text = _CSRF_TOKEN.sub("", f"{response.status_code} {response.get('Location')} {response.text}")
    for name, value in sorted(values.items(), key=lambda pair: -len(str(pair[1]))):
        text = re.sub(r"\d+", "0", text) if isinstance(value, int) else text.replace(value, name)
    return text


@pytest.fixture
def site(db, settings, tmp_path):
    settings.SIDEGRAPH_HOME = tmp_path / "server-home"
    settings.SIDEGRAPH_HOME.mkdir()
    settings.SIDEGRAPH_GIT_TRANSPORTS = ("file",)
    values = {name: world.fill(tmp_path / name, name) for name in (OURS, HIDDEN)}
    Repository.objects.filter(is_hosted=False).delete()  # The developers' own checkouts.
    settings.SIDEGRAPH_SITE_URL = "https://memory.example.com"
    return values


@pytest.fixture
def callers(site, admin_user):
    """Their roles are in our repository alone. The token is the administrator's, with every scope."""
    ours = Repository.objects.get(pk=site[OURS]["slug"])
    users = {Who(role): user_with(role, ours) for role in Role}
    users |= {Who.OUTSIDER: user_with(None), Who.SUPERUSER: admin_user}
    clients = {who.name: signed_in(user) for who, user in users.items()}
    return clients | {"ANYONE": Client(), "TOKEN": token_client(users[Who.ADMINISTRATOR])}


def faults_at_home(ask, callers, values):
    for name, client in callers.items():
        response = send(client, ask, values)
        if fault := fault_in(response, ask, ask.token if name == "TOKEN" else Who[name] >= ask.least):
            yield f"{name} {fault}"
        if name != "SUPERUSER" and HIDDEN in response.text.lower():
            yield f"{name} saw the other repository"
        if "server-home" in response.text:
            yield f"{name} saw a path of the server"


def faults_abroad(ask, callers, values):
    """Asking for what is in the other repository is answered just as asking for what is nowhere."""
    absent = {
        name: 10**6 if isinstance(value, int) else value.replace(HIDDEN, "ghost").replace("01", "00", 1)
        for name, value in values.items()
    } | {"sight": values["sight"]}  # It is signed, so only one that was once shown can be sent.
    for name in ("ADMINISTRATOR", "TOKEN") if _PLACEHOLDER.search(f"{ask.path} {ask.body}") else ():
        there, nowhere = (send(callers[name], ask, each) for each in (values, absent))
        told = learnt(there, values)
        if there.has_changed_something or HIDDEN in told.lower():
            yield f"{name} reached into the other repository"
        if told != learnt(nowhere, absent):
            yield f"{name} can tell the other repository from none"


def faults_of_counts(site, client):
    """No list, count or search changes when the other repository goes."""
    asks = [
        ask for ask in ASKS if ask.least <= Who.ADMINISTRATOR and ask.body is None and "{" not in ask.path
    ]
    beside_it = {ask.path: learnt(send(client, ask, {}), {}) for ask in asks}
    PendingChange.objects.filter(repository=site[HIDDEN]["slug"]).delete()
    Repository.objects.filter(pk=site[HIDDEN]["slug"]).delete()
    for ask in asks:
        if learnt(send(client, ask, {}), {}) != beside_it[ask.path]:
            yield f"{ask.path}: it depends on the other repository"


def test_each_route_serves_just_whom_it_should_and_tells_nothing_of_another_repository(
    site, callers, monkeypatch
):
    now = timezone.now()
    for clock in (timezone, times):
        monkeypatch.setattr(clock, "now", lambda: now)
    monkeypatch.setattr(
        signing.TimestampSigner, "timestamp", lambda _: signing.b62_encode(int(now.timestamp()))
    )
    assert HIDDEN in callers["SUPERUSER"].get("/").text

    faults = [
        f"{ask.path}: {fault}"
        for ask in ASKS
        for fault in (*faults_at_home(ask, callers, site[OURS]), *faults_abroad(ask, callers, site[HIDDEN]))
    ]
    faults += faults_of_counts(site, callers["ADMINISTRATOR"])

    assert not faults, "\n".join(faults)
