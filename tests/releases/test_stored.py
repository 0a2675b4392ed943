"""What a release wrote opens whole in every later one."""

import hashlib
import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from tests.releases import FOLDER, RELEASES
from tests.support.checkout import Checkout
from tests.support.installed import Installed

# No file holds these, so nothing could rebuild them.
LOCAL_TABLES = (
    *("auth_user", "auth_group", "auth_user_groups", "memory_grant", "memory_token", "memory_auditentry"),
    *("memory_pendingchange", "memory_usage", "integrity_snapshot"),
)


def answers_of(release):
    return json.loads((FOLDER / release / "answers.json").read_text())


def as_far_as(value, released):
    """Without the keys that were added since."""
    if isinstance(value, dict) and isinstance(released, dict):
        return {key: as_far_as(value[key], released[key]) for key in value.keys() & released.keys()}
    if isinstance(value, list) and isinstance(released, list) and len(value) == len(released):
        return list(map(as_far_as, value, released))
    return value


def opened(checkout):
    connection = sqlite3.connect(checkout.home / "mirror.sqlite3", isolation_level=None)
    connection.row_factory = sqlite3.Row
    return closing(connection)


def local_rows(checkout):
    with opened(checkout) as database:
        return {name: list(map(dict, database.execute(f"SELECT * FROM {name}"))) for name in LOCAL_TABLES}


def digest(text, length):
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def put_database(release, checkout):
    """As if it had been made for this checkout: its path, and the two names that follow from that."""
    checkout.home.mkdir(mode=0o700)
    packed = (FOLDER / release / "mirror.sqlite3.xz").read_bytes()
    (checkout.home / "mirror.sqlite3").write_bytes(lzma.decompress(packed))
    slug = f"{checkout.root.name}-{digest(repr((str(checkout.root), str(checkout.store))), 10)}"
    with opened(checkout) as database:
        old_slug, old_root = database.execute("SELECT slug, root FROM memory_repository").fetchone()
        names = {old_root: str(checkout.root), old_slug: slug, digest(old_slug, 12): digest(slug, 12)}
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND t.name NOT LIKE 'memory_searchtext%'"
        ).fetchall()
        database.execute("BEGIN")
        for table, column in columns:
            change = (
                f'UPDATE {table} SET "{column}" = replace("{column}", ?1, ?2) WHERE instr("{column}", ?1)'
            )
            database.executemany(change, names.items())
        if any(table == "memory_searchentry" for table, _ in columns):
            database.execute("INSERT INTO memory_searchtext (memory_searchtext) VALUES ('rebuild')")
        database.execute("COMMIT")
        database.execute("PRAGMA journal_mode=WAL")


@pytest.mark.parametrize("release", RELEASES)
def test_a_store_gives_the_answers_that_its_release_gave(release, db, tmp_path):
    old, released = Checkout.from_fixture(f"releases/{release}", tmp_path), answers_of(release)

    with old.stays_untouched():
        answers = {"records": old.json("list"), "domains": old.tool("list_domains")["domains"]}
        assert "[retire]" in old.tool("list_proposed")
        assert (old.problems(), old.tool("verify_store")["violations"]) == ({}, [])

    assert as_far_as(answers, released) == released


@pytest.mark.parametrize("release", RELEASES)
def test_a_database_keeps_what_it_alone_holds(release, tmp_path):
    old, released = Installed.from_fixture(f"releases/{release}", tmp_path), answers_of(release)["records"]
    put_database(release, old)
    before = local_rows(old)

    with old.stays_untouched():
        assert as_far_as(old.json("list"), released) == released

    assert all(before.values()) and as_far_as(local_rows(old), before) == before
    assert [change["outcome"] for change in old.json("sync")["out"]] == ["written"]
    for title in ("Pending", "Moved"):
        assert old.json("search", title)["results"][0]["title"] == title
    assert not list(old.home.glob("*.damaged-*"))
