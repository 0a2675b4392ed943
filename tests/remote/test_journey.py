"""The installed clients and the official MCP client, against real servers."""

import http.client
import json
import subprocess
import sys
from urllib.parse import urlsplit

from tests.support.agent import connected, connected_over_http
from tests.support.checkout import CHARGE, draft, section
from tests.support.host import InstalledSession
from tests.support.hosted import bare_remote
from tests.support.installed import PROJECT
from tests.support.services import wait_until
from tests.support.site import team_site

ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


def ping_in_chunks(url, token):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "Accept": "*/*"}
    connection.request("POST", "/mcp/", iter([b'{"jsonrpc": "2.0", "id": 1,', b'"method": "ping"}']), headers)
    return json.loads(connection.getresponse().read())


def test_an_agent_with_no_checkout_proposes_and_a_laptop_hears_of_it(installed, tmp_path):
    bare = bare_remote(tmp_path / "shop.git")
    installed.run("init")
    known = installed.add("Known", CHARGE)
    installed.commit()
    installed.git("remote", "add", "origin", bare.root.as_uri())
    installed.git("push", "-q", "origin", "main")
    (tmp_path / "site").mkdir()
    with team_site(tmp_path / "site", "web") as site:
        token = site.python(f"""
            from memory.actions.tokens import issue_token
            from memory.models import Role
            from memory.team import hosting, mirroring
            from tests.support.accounts import user_with
            mirroring.update(hosting.add({str(bare.root)!r}))
            return issue_token(user_with(Role.CONTRIBUTOR), "agent", scopes=["propose", "report"]).secret
        """)
        proposed = []
        for mode, version in ERAS.items():
            with connected_over_http(f"{site.url}/mcp/", token, mode=mode) as agent:
                assert agent.client.protocol_version == version
                assert "get_task_context" in {tool.name for tool in agent.tools()}
                assert known in agent.call("get_task_context", entities=[CHARGE])
                (message,) = agent.portal.call(agent.client.get_prompt, "bug-fix", {"task": mode}).messages
                assert mode in message.content.text
                (outcome,) = json.loads(agent.call("propose_decisions", drafts=[draft(f"By {mode}", ".")]))
                assert outcome["status"] == "pending"
                proposed.append(outcome["decision_id"])
        assert ping_in_chunks(site.url, token)["result"] == {}

        installed.env |= {"SIDEGRAPH_URL": site.url, "SIDEGRAPH_TOKEN": token, "SIDEGRAPH_REPORT": "on"}
        own, session = installed.add("Not pushed", CHARGE), InstalledSession(installed)

        def has_heard(ask):
            # On a busy machine the site can miss the deadline, and would then be left alone for a minute.
            for mark in installed.home.glob("site-down-*"):
                mark.unlink()
            return all(uid in section(ask(), "From the team site") for uid in proposed)

        wait_until(lambda: has_heard(session.start), "the news at a session's start")
        wait_until(
            lambda: site.sql("SELECT uncommitted FROM integrity_laptopreport") == [([own],)], "a report"
        )
        with connected(installed) as agent:
            wait_until(
                lambda: has_heard(lambda: agent.call("get_task_context", entities=[CHARGE])), "the news"
            )
            site.web.stop()
            answer = agent.call("get_task_context", entities=[CHARGE])
        assert known in answer and "could not be reached" in answer
    kept = [file for top in (installed.root, installed.home) for file in top.rglob("*") if file.is_file()]
    assert not [file for file in kept if token.encode() in file.read_bytes()]


def test_a_laptops_own_server_speaks_mcp_and_its_commands_load_none_of_this(installed):
    installed.run("init")
    known = installed.add("Known", CHARGE)
    profiled = installed.attempt("context", CHARGE, env=installed.env | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in profiled.stderr.splitlines()}
    assert "memory.recall.context" in loaded and not {"memory.uplink", "mcp"} & loaded
    script = (
        "from memory.actions.tokens import issue_token; from django.contrib.auth.models import User;"
        "print(issue_token(User.objects.create_superuser('owner'), 'agent').secret)"
    )
    command = [sys.executable, PROJECT / "manage.py", "shell", "--no-imports", "-c", script]
    token = subprocess.check_output(command, env=installed.env, text=True).strip()

    with installed.serving() as link:
        url = f"http://{urlsplit(link).netloc}"
        with connected_over_http(f"{url}/mcp/", token) as agent:
            assert known in agent.call("get_task_context", entities=[CHARGE])
        assert ping_in_chunks(url, token)["result"] == {}
