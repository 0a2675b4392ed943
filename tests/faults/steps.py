"""What a forked process can be asked to do: any `sidegraph` verb, or one of `OTHERS`."""

import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from memory.api.local import LocalClient
from memory.models import Decision, PendingChange
from memory.sync import freshness
from memory.sync.database import with_database
from sidegraph_site.clients import launcher
from tests.support import mirror


def tool(name, arguments):
    reply = LocalClient(Path.cwd(), via="mcp").call(name, arguments)
    print(reply.text)
    sys.exit(reply.error or 0)


def check_database():
    mirror.assert_equals_rebuilt(freshness.open_repository("."))
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        cursor.execute(
            "INSERT INTO memory_searchtext (memory_searchtext, rank) VALUES ('integrity-check', 1)"
        )


def verify_mid_compact():
    """Until `compact` has ended, a record is both loose and archived. The peer's gate refuses that too."""
    status, printed, _ = take("verify")
    *violations, _ = printed.splitlines()
    assert status == 0 or (violations and all("it is also in archive/" in line for line in violations))


def keep_account():
    User.objects.create(username="kept")


def keep_in_database():
    """What no file holds."""
    keep_account()
    Decision.objects.filter(title="Charge once").update(consequences="Saved by a script.")


def count_in_database():
    print(with_database(lambda: (User.objects.count(), PendingChange.objects.count())))


def migrate_back(name):
    call_command("migrate", "memory", name, verbosity=0, skip_checks=True)
    connection.cursor().execute("PRAGMA user_version=1")


OTHERS = {
    each.__name__: each
    for each in (
        *(tool, check_database, verify_mid_compact, keep_account),
        *(keep_in_database, count_in_database, migrate_back),
    )
}


def take(name, *arguments):
    """The exit status and both outputs, as a process of its own would have given them."""
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        try:
            if name in OTHERS:
                OTHERS[name](*arguments)
            else:
                sys.argv = ["sidegraph", name, *arguments]
                launcher.main()
            status = 0
        except SystemExit as ending:
            status = ending.code or 0
            if isinstance(status, str):
                print(status, file=sys.stderr)
                status = 1
        except Exception:
            traceback.print_exc()
            status = 1
    return status, out.getvalue(), err.getvalue()
