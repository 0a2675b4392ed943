"""An agent proposes, a person ratifies in a browser, and the next agent is told."""

import json
import os
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from tests.support.agent import connected
from tests.support.checkout import CHARGE, REFUND, draft, section
from tests.support.host import context_of

GOOD, BAD = "A charge without a key bills twice", "Charges never fail"


def run(project, program, browser, clone_folder):
    """In a project whose own packages and Django settings are in the way."""
    trap = "raise SystemExit('the project was imported')"
    project.commit({"memory/__init__.py": trap, "integrity/__init__.py": trap, "shop/settings.py": trap})
    _use(project, program)
    project.run("init")
    project.run("install", "claude")
    project.commit()
    added = project.add("Refunds end after 90 days", REFUND)
    with connected(project) as agent:
        drafts = [draft(GOOD, CHARGE), draft(BAD, CHARGE)]
        good, bad = (
            each["decision_id"] for each in json.loads(agent.call("propose_decisions", drafts=drafts))
        )

        _review(project, browser)

        answer = agent.call("get_task_context", entities=[{"name": "Gateway.charge"}])
        assert good in section(answer, "Known mistakes") and bad not in answer
        assert "They time out daily." in agent.call("propose_decisions", drafts=drafts[1:])

    assert (project.stored(good)["status"], project.stored(good)["ratified_by"]) == ("accepted", "Tester")
    assert {line[3:].partition("/")[0] for line in project.status()} == {".sidegraph"}
    project.commit()
    clone = project.clone(clone_folder)
    _use(clone, program)
    told = _told_at_a_read(clone, "shop/payments.py")
    assert f"(trust: reviewed) (id: {good})" in told and added in told and bad not in told
    assert clone.status() == []


def _use(project, program):
    project.program = [str(program)]
    project.env |= {
        "PATH": f"{Path(program).parent}{os.pathsep}{os.defpath}",
        "PYTHONPATH": str(project.root),
        "DJANGO_SETTINGS_MODULE": "shop.settings",
    }


def _review(project, browser):
    with project.serving() as link, browser.new_page() as page:
        responses = []
        page.on("response", lambda response: responses.append(response))
        page.goto(link)
        page.get_by_role("navigation", name="Main").get_by_role("link", name="Records").click()
        page.get_by_role("row", name=BAD).get_by_role("checkbox").check()
        page.get_by_label("Action:").select_option("reject")
        page.get_by_role("button", name="Go", exact=True).click()
        page.get_by_label("Reason").fill("They time out daily.")
        page.get_by_role("button", name="Reject").click()
        page.get_by_role("link", name=GOOD).click()
        page.get_by_role("button", name="Accept").click()
        expect(page.locator("#notices")).to_contain_text("Accepted 1 decision")
        assert [response.url for response in responses if response.status >= 400] == []
        assert {"stylesheet", "script"} <= {response.request.resource_type for response in responses}


def _told_at_a_read(project, path):
    """By the command line that `install` wrote, as the host runs it."""
    (entry,) = json.loads((project.root / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    read = {"session_id": "1", "tool_name": "Read", "tool_input": {"file_path": str(project.root / path)}}
    options = {"cwd": project.root, "env": project.env, "input": json.dumps(read), "text": True}
    # A first sync can outlast a hook's patience on a busy machine.
    project.run("sync")
    return context_of(
        json.loads(subprocess.check_output(entry["hooks"][0]["command"], shell=True, **options))
    )
