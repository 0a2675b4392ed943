"""The MCP server as a subprocess: through the official client, and line by line."""

import json
import os
import shutil

import pytest
from mcp.shared.exceptions import MCPError

from memory.system import locked
from tests.support.agent import connected, opened, receive, send
from tests.support.checkout import CHARGE, Refused, draft
from tests.support.git_hooks import script
from tests.support.installed import PATIENCE


@pytest.fixture
def ready(installed):
    installed.write({".sidegraph/format": "sidegraph-store 0.6.0\n"})
    return installed


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_client_works_in_both_protocol_eras(ready, mode, version):
    with connected(ready, mode=mode) as agent:
        uid = json.loads(agent.call("add_decision", **draft("Known", CHARGE)))["id"]

        assert agent.client.protocol_version == version
        assert uid in agent.call("get_task_context", files='["shop/payments.py"]')
        with pytest.raises(Refused, match="`kind`: Use one of adr"):
            agent.call("add_decision", **draft("Bad", kind="hunch"))
        with pytest.raises(Refused, match="There is no tool"):
            agent.call("forget")


def test_every_parameter_is_typed_and_described(ready):
    def check(schema):
        assert isinstance(schema["type"], str)
        if schema["type"] == "array":
            check(schema["items"])
        for inner in schema.get("properties", {}).values():
            assert inner["description"]
            check(inner)

    with connected(ready) as agent:
        tools = {tool.name: tool for tool in agent.tools()}

    for tool in tools.values():
        assert 0 < len(tool.description) < 2000 and tool.input_schema["type"] == "object"
        assert not {"anyOf", "oneOf", "allOf"} & tool.input_schema.keys()
        check(tool.input_schema)
    assert tools["get_task_context"].annotations.read_only_hint
    assert not tools["ratify"].annotations.read_only_hint


def test_a_host_learns_the_point_first_and_which_tools_need_care(ready):
    with connected(ready) as agent:
        instructions, tools = agent.client.instructions, agent.tools()

    assert len(instructions.encode()) < 2048
    assert "get_task_context" in instructions[:250] and "propose_decisions" in instructions[:250]
    assert {tool.name for tool in tools if tool.annotations.destructive_hint} == {
        *("supersede_decision", "supersede_fact", "supersede_domain", "retire_record", "move_anchor"),
        *("ratify", "ratify_decisions", "sync_anchors"),
    }
    assert all(tool.annotations.idempotent_hint for tool in tools if tool.annotations.read_only_hint)
    assert {tool.name for tool in tools if (tool.meta or {}).get("anthropic/alwaysLoad")} == {
        "get_task_context",
        "propose_decisions",
    }
    assert sum(len(tool.model_dump_json(by_alias=True, exclude_none=True)) for tool in tools) < 28_000


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_each_task_type_is_a_prompt_even_before_there_is_a_store(installed, mode):
    with connected(installed, mode=mode) as agent:
        prompts = agent.portal.call(agent.client.list_prompts).prompts
        (message,) = agent.portal.call(agent.client.get_prompt, "bug-fix", {"task": "Double bills"}).messages
        with pytest.raises(MCPError, match="The prompts are bug-fix"):
            agent.portal.call(agent.client.get_prompt, "refactor")

    assert [prompt.name for prompt in prompts] == ["bug-fix", "feature", "review", "orientation"]
    assert 'task_type="bug-fix"' in message.content.text and "Double bills" in message.content.text


def test_a_running_server_follows_a_new_store_a_hand_edit_a_branch_and_a_lost_database(installed):
    with connected(installed) as agent:

        def context():
            return agent.call("get_task_context", entities=[CHARGE])

        with pytest.raises(Refused, match="sidegraph init"):
            context()
        installed.run("init")
        installed.commit()
        installed.git("switch", "-qc", "feature")
        uid = installed.add("First", CHARGE)
        assert "First:" in context()
        installed.edit(uid, title="Later")
        assert "Later:" in context()
        installed.commit()
        (installed.home / "mirror.sqlite3").unlink()
        assert "Later:" in context()
        shutil.rmtree(installed.home)
        assert "Later:" in context()
        installed.git("switch", "-q", "main")
        assert uid not in context()


def test_two_servers_on_a_first_start_take_overlapping_writes_and_print_only_protocol(ready):
    with opened(ready) as one, opened(ready) as two:
        for number in range(1, 21):
            for name, server in (("One", one), ("Two", two)):
                send(
                    server,
                    number,
                    "tools/call",
                    name="add_decision",
                    arguments=draft(f"{name} {number}", CHARGE),
                )
        replies = [json.loads(server.stdout.readline()) for server in (one, two) for _ in range(20)]
        for server in (one, two):
            server.stdin.close()
            assert (server.stdout.read(), server.wait(PATIENCE)) == ("", 0)

    assert not [reply for reply in replies if reply["result"].get("isError")]
    assert len(ready.json("list")) == 40 and ready.json("verify")["violations"] == []


@pytest.mark.parametrize(
    "title", ["😀 and half of one \ud83d at C:\\ud83d", "Nul \0 byte"], ids=["surrogate", "nul"]
)
def test_text_that_utf_8_cannot_hold_is_answered_and_kept(ready, title):
    with opened(ready) as server:
        send(server, 1, "tools/call", name="add_decision", arguments=draft(title, CHARGE))
        send(server, 2, "tools/call", name="get_task_context", arguments={"files": ["shop/payments.py"]})
        wrote = json.loads(server.stdout.readline())

        assert wrote["id"] == 1 and not wrote["result"].get("isError")
        answer = json.loads(server.stdout.readline())["result"]["content"][0]["text"]
        assert title.replace("\ud83d", "\ufffd").replace("\0", "\ufffd") in answer


def test_pipelined_calls_are_all_answered_though_git_drains_its_input(ready, tmp_path):
    wrapper = f"""#!/bin/sh
        echo >>'{tmp_path}/ran'
        case "$*" in *--batch*|*--stdin*) ;; *) cat >/dev/null ;; esac
        exec '{shutil.which("git")}' "$@"
    """
    script(tmp_path / "bin/git", wrapper)
    ready.env["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{ready.env['PATH']}"
    calls = [("add_decision", draft("Known", CHARGE)), ("get_task_context", {"entities": [CHARGE]})]
    calls += [("retrieve_decisions", {"query": "known"}), ("list_proposed", {}), ("list_domains", {})]
    calls += [("add_anchors", {"record_id": "nobody", "anchors": [CHARGE]})]

    with opened(ready) as server:
        for number, (name, arguments) in enumerate(calls, 1):
            send(server, number, "tools/call", name=name, arguments=arguments)
        results = {reply["id"]: reply["result"] for reply in (receive(server) for _ in calls)}

    refusal = results.pop(6)  # As the peer words it.
    assert refusal["isError"] and "No record" in json.loads(refusal["content"][0]["text"])["error"]
    assert sorted(results) == [1, 2, 3, 4, 5] and (tmp_path / "ran").exists()
    for result in results.values():
        # Hosts refuse a bare array here.
        assert not result.get("isError") and isinstance(result.get("structuredContent", {}), dict)


@pytest.mark.parametrize("pipes", [("stdin",), ("stdout", "stdin")], ids=["leaves", "dies"])
def test_when_its_host_goes_during_a_call_it_exits_and_leaves_no_child_or_lock(ready, pipes):
    with locked(ready.store), opened(ready, start_new_session=True) as server:
        send(server, 1, "tools/call", name="add_decision", arguments=draft("Waits for the lock", CHARGE))
        for pipe in pipes:
            getattr(server, pipe).close()

        assert server.wait(60) == 0
        with pytest.raises(ProcessLookupError):
            os.killpg(server.pid, 0)
    assert ready.add("Next", CHARGE)
