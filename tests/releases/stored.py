"""Makes a release write one of each kind of thing, and keeps its store, its database and its answers."""

import json
import lzma
import shutil
import sys
import tempfile
from pathlib import Path

import django


def write_store(shop):
    from memory.actions import reversing
    from sidegraph_site.clients.launcher import VERBS
    from tests.support.checkout import CENTS, CHARGE, PERSON, REFUND, RETRY

    reviewed = shop.reviewed(
        "Reviewed", CHARGE, tags=["money"], facts=[{"statement": "Seen", "source": "log"}]
    )
    shop.tool("retire_record", record_id=reviewed, reason="An agent asks for this.")
    waiting = shop.propose("Proposed", REFUND, kind="adr")
    shop.reject(shop.propose("Rejected", REFUND))
    shop.supersede(shop.decide("Superseded", RETRY), "Successor")
    shop.command("confirm", shop.decide("Confirmed", REFUND, "deploy/limits.yaml", kind="constraint"))
    shop.command("retire", shop.decide("Retired", "shop"))
    shop.command("anchor", shop.decide("Detached", CHARGE, RETRY), "--detach", RETRY)
    shop.reject(mistaken := shop.propose("Taken back", RETRY))
    reversing.reverse(shop.repository, mistaken, shop.events(mistaken)[-1]["id"], by=PERSON)
    area = {"slug": "shop", "title": "Shop", "summary": "All of it.", "path_prefixes": ["shop"]}
    shop.accept(shop.tool("add_domain", **area)["domain_id"])
    drifted = shop.decide("Drifted", "shop/cart.py::Cart.total")
    moved = shop.decide("Moved", CENTS, kind="lesson")
    shop.decide("Orphaned", "shop/gone.py::gone")
    shop.commit()
    shop.command("compact")
    if "flag" in VERBS:
        shop.command("flag", drifted, "--reason", "It is no longer so.")
        shop.command("remind", moved, "2020-01-01")
        shop.command("audience", waiting, "private")
        shop.command("handoff", "Next: the refunds.")
        shop.command("search", "moved")
    shop.replace("shop/cart.py", "line.price * line.count", "line.net")
    shop.replace("shop/money.py", "def cents", "def pennies")
    shop.commit()


def write_database(shop):
    """What lives in the database alone."""
    from django.contrib.auth.models import Group

    from memory.actions.tokens import issue_token
    from memory.models import Fact, Role
    from tests.support.accounts import user_with
    from tests.support.checkout import CHARGE

    reviewer = user_with(Role.REVIEWER, shop.repository)
    reviewer.groups.add(Group.objects.create(name="maintainers"))
    issue_token(reviewer, "laptop")
    shop.context(CHARGE)
    shop.command("doctor")
    Fact(repository=shop.repository, statement="Pending", source="a script").save()


def keep(fixture, scratch):
    from django.db import connection

    from memory.sync import database
    from tests.support.checkout import SHOP, Checkout

    database.prepare()
    shop = Checkout.create(scratch / "shop")
    shop.write(SHOP)
    shop.init()
    shop.commit()
    write_store(shop)
    write_database(shop)
    connection.connection.execute("VACUUM INTO ?", [str(scratch / "mirror")])

    shutil.copytree(shop.root, fixture / "project", ignore=shutil.ignore_patterns(".git", ".sidegraph"))
    shutil.copytree(shop.store, fixture / "store")
    (fixture / "store/.gitignore").rename(fixture / "store/gitignore")
    (fixture / "mirror.sqlite3.xz").write_bytes(lzma.compress((scratch / "mirror").read_bytes()))
    # Asked of a copy without its history, which is what the tests will have.
    copy = _without_history(shop, scratch / "copy")
    answers = {"records": copy.json("list"), "domains": copy.tool("list_domains")["domains"]}
    (fixture / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


def _without_history(shop, root):
    shutil.copytree(shop.root, root, ignore=shutil.ignore_patterns(".git"))
    copy = type(shop).create(root)
    copy.commit()
    return copy


if __name__ == "__main__":
    django.setup()
    with tempfile.TemporaryDirectory() as folder:
        keep(Path(sys.argv[1]), Path(folder).resolve())
