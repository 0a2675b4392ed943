import pytest

from memory.models import Record, Role, Support
from memory.sync import freshness
from tests.support.accounts import client_with
from tests.support.reviewing import Page


class Desk:
    """A reviewer, and what the tests ask about the shop."""

    def __init__(self, shop, client):
        self.shop, self.client = shop, client

    def open(self, uid=None, **query):
        item = {"item": self.shop.repository.key(uid)} if uid else {}
        return Page.at(self.client, **item, **query)

    def fact(self, statement, *supported):
        drafts = [{"statement": statement, "source": "log", "supports": list(supported)}]
        self.shop.tool("propose_decisions", drafts=[], facts=drafts)
        return Record.objects.get(title=statement, type="fact").uid

    def domain(self, slug="money", **fields):
        fields = {"title": "Money", "summary": "Amounts.", "path_prefixes": ["shop/money.py"]} | fields
        return self.shop.tool("add_domain", slug=slug, **fields)["domain_id"]

    def standing(self):
        """Each open record's title, with its state and the titles of its open evidence."""
        freshness.fresh(self.shop.repository, everything=True)
        rows = Record.objects.open()
        links = Support.objects.filter(fact__in=rows)
        return sorted(
            (
                row.title,
                row.status,
                row.trust,
                *row.flags,
                *sorted(link.fact.title for link in links.filter(decision=row)),
            )
            for row in rows
        )


@pytest.fixture
def desk(shop):
    return Desk(shop, client_with(Role.REVIEWER))


@pytest.fixture
def colleague(shop):
    return Desk(shop, client_with(Role.REVIEWER, name="Second Reviewer"))
