"""Damaged databases and caches, and a database that a newer release has made."""

import pytest

from tests.support.agent import connected
from tests.support.checkout import CHARGE, Refused

NEWER = (
    "INSERT INTO django_migrations (app, name, applied) VALUES ('memory', '9999_later', '2040-01-01')",
    "ALTER TABLE memory_record RENAME COLUMN choice TO advice",
    "PRAGMA user_version = 7",
)


@pytest.fixture
def searched(forked):
    forked.do(("search", "charge"), ("keep_account",))
    return forked


def accounts(shop):
    return shop.sql("SELECT count(*) FROM auth_user")[0][0]


@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE memory_searchtext_data SET block = x'ffffffffffffffffffffffff'",
        "DELETE FROM memory_searchtext_config",
        "DROP TABLE memory_searchtext_idx",
    ],
)
def test_a_damaged_search_index_is_made_anew_and_the_database_stays(searched, surfaces, harm):
    searched.sql(harm)

    surfaces.assert_works()

    assert accounts(searched) == 1


@pytest.mark.parametrize("repair", ["sync --force", "doctor --fix"])
def test_damage_that_raises_no_error_is_found_by_a_repair(searched, surfaces, repair):
    searched.sql("UPDATE memory_searchtext_data SET block = zeroblob(length(block))")

    assert surfaces.command(*repair.split()).returncode == 0

    surfaces.assert_read()


def test_a_garbled_row_is_taken_for_damage(searched, surfaces):
    searched.sql("PRAGMA ignore_check_constraints = ON", "UPDATE memory_repository SET store_marks = '{x'")

    surfaces.assert_works()


def test_half_a_page_of_an_index_is_found_by_a_repair(searched, surfaces):
    ((index,),) = searched.sql(
        "SELECT name FROM sqlite_master WHERE name LIKE 'memory_anchor_record_id%' LIMIT 1"
    )
    searched.tear_page(index)

    assert "being rebuilt" in surfaces.command("sync", "--force").stderr

    surfaces.assert_works()


def test_damage_that_shows_after_a_write_does_not_repeat_it(forked, surfaces):
    (record,) = forked.store.glob("decisions/*")
    forked.sql("ALTER TABLE memory_event RENAME COLUMN reason TO garbled")

    surfaces.assert_refused([surfaces.command("confirm", record.stem)], "was written", "No record is lost")

    assert [event["type"] for event in forked.events(record.stem)].count("confirmed") == 1
    surfaces.assert_works()


@pytest.mark.parametrize(
    "step",
    [
        ("show", "01JB2Y5T7K3M9QWERTYASDFGHJ"),
        ("changes", "never"),
        ("import", "absent.jsonl"),
        ("tool", "add_decision", {"title": ["no text"]}),
    ],
)
def test_a_refusal_does_not_check_the_whole_database(forked, step):
    ended = forked.kill(step, -1)

    assert ended.steps[0].returncode == 1 and "Traceback" not in ended.steps[0].stderr
    assert not [point for point in ended.points if "memory_searchtext" in point]


def test_the_hooks_get_over_damage_to_every_cache_and_to_the_database(searched, surfaces):
    surfaces.session_start()
    caches = [file for file in (searched.root / ".git/sidegraph").rglob("*") if file.is_file()]
    assert len(caches) > 3
    for file in (*caches, searched.database, searched.home / "secret-key"):
        file.write_bytes(file.read_bytes()[:20] + bytes(100))

    assert "1 record in force" in surfaces.session_start()
    assert "Charge once" in surfaces.tool_hook()
    assert surfaces.command("stats").returncode == 0
    surfaces.assert_works()


def test_a_newer_release_s_database_is_left_alone_even_by_a_server_that_had_it_open(searched, surfaces):
    with connected(searched) as agent:
        assert "Charge once" in agent.call("get_task_context", entities=[CHARGE])
        searched.sql(*NEWER)

        with pytest.raises(Refused, match="newer release"):
            agent.call("get_task_context", entities=[CHARGE])

    with searched.stays_untouched():
        surfaces.assert_refused((*surfaces.reads(), *surfaces.writes()), "newer release", "Upgrade")
        assert "newer release" in surfaces.session_start()
    assert searched.sql("PRAGMA user_version") == [(7,)] and accounts(searched) == 1
