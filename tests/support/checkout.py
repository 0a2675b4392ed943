"""A repository with a store, used through the API and the commands, inside the test's own process."""

import json
from io import StringIO

from django.core.management import call_command

from memory.actions import review, upkeep
from memory.api.local import LocalClient
from memory.api.shapes import PROSE
from memory.api.tools import TOOLS
from memory.errors import StoreUnavailable
from memory.store.events import Actor
from memory.sync import freshness
from tests.support.store import WithStore

PERSON = Actor("Reviewer", "admin", is_person=True)
AGENT = Actor("Tester", "mcp")

PAYMENTS = """\
from shop.money import cents


class Gateway:
    def charge(self, order, amount):
        receipt = self.send("charge", key=order.id, amount=cents(amount))
        self.ledger.append(receipt)
        return receipt

    def refund(self, order):
        if order.age > self.window:
            raise TooLate(order.created)
        return self.send("refund", key=order.id)


def retry(call, attempts=3):
    for _ in range(attempts - 1):
        try:
            return call()
        except TimeoutError:
            continue
    return call()
"""
MONEY = """\
def cents(amount):
    whole, _, fraction = str(amount).partition(".")
    return int(whole) * 100 + int(fraction.ljust(2, "0"))
"""
CART = """\
class Cart:
    def total(self):
        return sum(line.price * line.count for line in self.lines)


class Quote:
    def total(self):
        return self.net + self.tax(self.region)
"""
SHOP = {
    "shop/__init__.py": "",
    "shop/payments.py": PAYMENTS,
    "shop/money.py": MONEY,
    "shop/cart.py": CART,
    "deploy/limits.yaml": "workers: 4\n",
}
CHARGE = "shop/payments.py::Gateway.charge"
REFUND = "shop/payments.py::Gateway.refund"
RETRY = "shop/payments.py::retry"
CENTS = "shop/money.py::cents"


class Refused(Exception):
    """A tool answered with an error."""


def draft(title, *anchors, **fields):
    text = {"kind": "gotcha", "context": f"Why: {title}.", "choice": f"Do: {title}."}
    return {"title": title, "anchors": list(anchors), **text, **fields}


def section(answer, heading):
    """The lines under the heading that holds these words; "" if there is none."""
    blocks = (block.partition("\n") for block in answer.split("\n\n") if block.startswith("## "))
    return next((body for title, _, body in blocks if heading in title), "")


class Checkout(WithStore):
    def init(self):
        upkeep.initialise(self.root)

    def opens(self):
        try:
            return bool(self.repository)
        except StoreUnavailable:
            return False

    @property
    def repository(self):
        return freshness.open_repository(self.root)

    def tool(self, name, /, **arguments):
        reply = LocalClient(self.root, via="mcp").call(name, arguments)
        if reply.error:
            raise Refused(reply.error)
        return reply.text if TOOLS[name].result is PROSE else reply.data

    def command(self, *arguments):
        """What the verb printed on stdout."""
        out = StringIO()
        call_command(*arguments, "--repo", str(self.root), stdout=out, stderr=StringIO())
        return out.getvalue()

    def json(self, *arguments):
        return json.loads(self.command(*arguments, "--json"))

    def decide(self, title, *anchors, **fields):
        return self.tool("add_decision", **draft(title, *anchors, **fields))["id"]

    def propose(self, title, *anchors, **fields):
        return self.tool("propose_decisions", drafts=[draft(title, *anchors, **fields)])[0]["decision_id"]

    def reviewed(self, title, *anchors, **fields):
        uid = self.propose(title, *anchors, **fields)
        self.accept(uid)
        return uid

    def supersede(self, uid, title, *anchors, **fields):
        return self.tool("supersede_decision", old_decision_id=uid, **draft(title, *anchors, **fields))["id"]

    def accept(self, uid, **options):
        return review.accept(self.repository, uid, by=PERSON, **options)

    def reject(self, uid, reason="Not true.", **options):
        return review.reject(self.repository, uid, by=PERSON, reason=reason, **options)

    def context(self, *seeds, **options):
        return self.tool("get_task_context", entities=list(seeds), **options)

    def mistakes(self, *seeds):
        return section(self.context(*seeds), "Known mistakes")

    def show(self, uid):
        return self.json("show", uid)

    def state(self, uid):
        record = self.show(uid)
        return " ".join((record["status"], record["trust"], *record["flags"]))

    def places(self, uid):
        return [f"{each['state']} {each['file_path']}::{each['name']}" for each in self.show(uid)["anchors"]]

    def problems(self):
        return {problem["path"]: problem["cause"] for problem in self.json("sync")["problems"]}
