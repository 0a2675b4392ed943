"""An agent proposes, a person ratifies in a browser, and the next agent is told. All from a built wheel."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.agent import connected
from tests.support.checkout import CHARGE, draft, section
from tests.support.installed import PROJECT


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    """The command, in an environment that borrows the tests' libraries and holds our wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=PROJECT, check=True
    )
    venv.create(folder / "env", symlinks=True)
    python = folder / "env/bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index"]
    subprocess.run([*install, *folder.glob("*.whl")], check=True)
    (packages,) = folder.glob("env/lib/*/site-packages")
    Path(packages, "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return [str(folder / "env/bin/sidegraph")]


def test_a_gotcha_goes_from_one_agent_through_the_browser_to_the_next(
    installed, from_wheel, browser, tmp_path
):
    installed.program = from_wheel
    installed.run("init")
    with connected(installed) as agent:
        drafts = [draft("A charge without a key bills twice", CHARGE), draft("Charges never fail", CHARGE)]
        good, bad = (
            each["decision_id"] for each in json.loads(agent.call("propose_decisions", drafts=drafts))
        )

        with installed.serving() as link, browser.new_page() as page:
            failures = []
            page.on("response", lambda response: response.status >= 400 and failures.append(response.url))
            page.goto(link)
            page.get_by_role("navigation", name="Main").get_by_role("link", name="Records").click()
            page.get_by_role("row", name="Charges never fail").get_by_role("checkbox").check()
            page.get_by_label("Action:").select_option("reject")
            page.get_by_role("button", name="Go", exact=True).click()
            page.get_by_label("Reason").fill("They time out daily.")
            page.get_by_role("button", name="Reject").click()
            page.get_by_role("link", name="A charge without a key bills twice").click()
            page.get_by_role("button", name="Accept").click()
            expect(page.locator("#notices")).to_contain_text("Accepted 1 decision")
            assert failures == []

        answer = agent.call("get_task_context", entities=[{"name": "Gateway.charge"}])
        assert good in section(answer, "Known mistakes") and bad not in answer
        assert "They time out daily." in agent.call("propose_decisions", drafts=drafts[1:])

    assert (installed.stored(good)["status"], installed.stored(good)["ratified_by"]) == ("accepted", "Tester")
    assert {line[3:].partition("/")[0] for line in installed.status()} == {".sidegraph"}
    installed.commit()
    clone = installed.clone(tmp_path / "clone")
    clone.program = from_wheel
    with connected(clone) as agent:
        mistakes = section(agent.call("get_task_context", entities=[CHARGE]), "Known mistakes")
    assert f"(trust: reviewed) (id: {good})" in mistakes
    assert clone.status() == []
