import json
import time

import pytest

from sidegraph_site.clients.hooks import api, worker
from tests.support.host import Session


@pytest.fixture
def api_calls(monkeypatch):
    """The routes that the hooks asked for. The worker runs in this process, to share the test's database."""
    routes = []

    def call(project, route, data=None, *, deadline=0):
        routes.append(route)
        request = {"root": project.root, "store": project.store, "route": route, "data": data}
        return json.loads(json.dumps(worker.respond(request | {"asked": time.time_ns()})))

    monkeypatch.setattr(api, "call", call)
    for name in ("CLAUDE_PROJECT_DIR", "SIDEGRAPH_HOST"):
        monkeypatch.delenv(name, raising=False)
    return routes


@pytest.fixture
def session(shop, api_calls):
    return Session(shop)
