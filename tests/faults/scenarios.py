"""The work that is killed. Each function prepares a shop, and returns the step that a victim takes."""

import shutil
import subprocess
import sys

from tests.faults.forked import adding
from tests.memory.exchange.documents.samples import adr
from tests.support.checkout import CENTS, CHARGE, PAYMENTS, REFUND, RETRY, draft
from tests.support.installed import PROJECT

LAST_RELEASED_MIGRATION = "0005"


def add(shop):
    return adding("Round down", CENTS, RETRY)


def supersede(shop):
    old = shop.decide("Refund late", REFUND)
    return "tool", "supersede_decision", {"old_decision_id": old, **draft("Refund early", CENTS)}


def accept(shop):
    return "ratify", "--accept", shop.decide("Proposed", REFUND, flags=["--propose"])


def accept_successor(shop):
    old = shop.decide("Refund late", REFUND)
    return "ratify", "--accept", shop.decide("Refund early", CENTS, flags=["--propose", "--supersedes", old])


def reject(shop):
    return "ratify", "--drop", shop.decide("Proposed", REFUND, flags=["--propose"]), "--reason", "Not so."


def retire(shop):
    return "retire", shop.decide("Refund late", REFUND)


def anchor(shop):
    return "anchor", shop.decide("Refund late", REFUND), "--add", CENTS, RETRY


def move_anchor(shop):
    return "anchor", shop.decide("Refund late", REFUND), "--move", REFUND, CENTS


def flag(shop):
    one, other = shop.decide("Refund late", REFUND), shop.decide("Refund early", REFUND)
    return "flag", one, other, "--reason", "Both cannot hold."


def hand_off(shop):
    return "handoff", "Refunds work. Next: the retry test."


def compact(shop):
    shop.do(*(("retire", shop.decide(title, REFUND)) for title in ("Ended", "Also ended")))
    shop.commit()
    return ("compact",)


def _unseen(shop, change):
    """As after a pull: the files have changed, and the database has not."""
    aside = shutil.copy(shop.database, shop.home / "aside")
    change()
    aside.replace(shop.database)


def sync(shop):
    shop.do(("keep_in_database",))
    _unseen(shop, lambda: shop.decide("Pulled", CENTS))
    return ("sync",)


def refresh(shop):
    shop.commit({"shop/payments.py": None, "shop/gateway.py": PAYMENTS, "shop/tax.py": "RATE = 20\n"})
    return ("refresh",)


def import_documents(shop):
    first = adr("Poll for orders", "Superseded by [ADR 2](0002-queue.md)", "`Gateway.refund` polls.")
    second = adr("Queue the orders", choice="`Gateway.charge` takes them from a queue.", date="2022-01-05")
    shop.commit({"docs/adr/0001-poll.md": first, "docs/adr/0002-queue.md": second})
    return "import", "--docs", "docs/adr"


def import_jsonl(shop):
    shop.commit()
    old, file = shop.decide("Refund late", REFUND), str(shop.root.with_name("export.jsonl"))
    shop.decide("Refund early", CENTS, flags=["--supersedes", old])
    shop.do(("export", "jsonl", "--out", file))
    shop.git("clean", "-fdq")
    shop.do(("sync",))
    return "import", file


def search(shop):
    shop.do(("search", "charge"))
    shop.decide("Charge in cents", CENTS)
    return "search", "charge"


def first_start(shop):
    shop.forget_home()
    return "context", CHARGE


def migration(shop, release=None):
    """`release` is a git revision, whose own code then makes the database."""
    shop.do(("keep_in_database",))
    if release:
        _remake_database(shop, release)
    else:
        shop.do(("migrate_back", LAST_RELEASED_MIGRATION))
        shutil.rmtree(shop.home / "snapshots")
    return "context", CHARGE


def _remake_database(shop, release):
    code = shop.root.with_name("release")
    archive = subprocess.run(["git", "-C", PROJECT, "archive", release], capture_output=True, check=True)
    code.mkdir()
    subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
    shop.forget_home()
    keep = "User.objects.create(username='kept'); Decision.objects.update(consequences='Saved by a script.')"
    for arguments in (("list",), ("shell", "-c", keep)):
        subprocess.run(
            [sys.executable, code / "manage.py", *arguments], cwd=shop.root, env=shop.env, check=True
        )


ALL = (
    *(add, supersede, accept, accept_successor, reject, retire, anchor, move_anchor, flag, hand_off, compact),
    *(sync, refresh, import_documents, import_jsonl, search, first_start, migration),
)
# A short run kills only these at random.
MAIN = (add, sync, refresh, import_documents, migration)
# These write several records, each of which is whole.
RECORD_BY_RECORD = (import_documents, import_jsonl)
