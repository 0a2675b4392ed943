"""The three ways in: the command, the hooks and the MCP server."""

import json
from contextlib import ExitStack

from tests.faults.forked import Done, adding
from tests.support.agent import connected
from tests.support.checkout import CHARGE, Refused, draft
from tests.support.host import InstalledSession


class Surfaces(ExitStack):
    """In a long run all are the installed programs. In a short one, the hooks are, and the rest is forked."""

    def __init__(self, shop, *, is_long):
        super().__init__()
        self.shop, self.is_long, self._agent = shop, is_long, None

    def command(self, *arguments):
        if self.is_long:
            done = self.shop.attempt(*arguments)
            return Done(done.returncode, done.stdout, done.stderr)
        return self._forked(arguments)

    def tool(self, name, **arguments):
        if not self.is_long:
            return self._forked(("tool", name, arguments))
        self._agent = self._agent or self.enter_context(connected(self.shop))
        try:
            return Done(0, self._agent.call(name, **arguments), "")
        except Refused as refusal:
            return Done(1, "", str(refusal))

    def _forked(self, step):
        (done,) = self.shop.at_once([[step]])[0].steps
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def reads(self):
        yield self.command("context", CHARGE)
        yield self.command("search", "charge")
        yield self.tool("get_task_context", entities=[CHARGE])

    def writes(self):
        yield self.command(*adding("By the command"))
        yield self.tool("add_decision", **draft("By the tool", CHARGE))

    def session_start(self):
        """All that the model and the person are told. A hook that exits with an error fails the test."""
        return json.dumps(InstalledSession(self.shop).send("session-start", source="startup"))

    def tool_hook(self):
        return InstalledSession(self.shop).read("shop/payments.py")

    def assert_read(self):
        for done in self.reads():
            assert done.returncode == 0 and "Charge once" in done.stdout, done

    def assert_refused(self, attempts, *words):
        for done in attempts:
            assert done.returncode == 1 and all(word in done.stderr for word in words), done

    def assert_works(self):
        """With the fault gone, or recovered from: the old record is there, and each write lands once."""
        self.assert_read()
        for done in self.writes():
            assert done.returncode == 0, done
        listed, *_ = self.shop.do(("list", "--json"), ("verify",), ("check_database",))
        titles = sorted(record["title"] for record in json.loads(listed))
        assert titles == ["By the command", "By the tool", "Charge once"]
