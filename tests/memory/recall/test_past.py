import random
from datetime import UTC, datetime, timedelta

import pytest

from memory.actions import disputes, maintain
from memory.errors import InvalidInput, SidegraphError
from memory.recall import records
from memory.recall.past import as_of, moment_of
from memory.store import times
from tests.support.checkout import AGENT, CENTS, CHARGE, PERSON, Refused, section


@pytest.fixture
def clock(monkeypatch):
    def set_to(text):
        monkeypatch.setattr(times, "now", lambda: times.read(text))

    return set_to


@pytest.fixture
def story(shop, clock):
    clock("2025-02-10")
    shop.poll = shop.propose("Poll the bank", CHARGE)
    clock("2025-03-10")
    shop.accept(shop.poll)
    shop.march = shop.commit()
    clock("2025-04-10")
    shop.hooks = shop.supersede(shop.poll, "Take webhooks from the bank")
    shop.accept(shop.hooks)
    shop.commit()
    return shop


def test_context_and_search_as_of_a_date(story):
    def believed(at):
        found = story.tool("search_memory", query="bank", at=at)["results"]
        return [(each["title"], each["status"], each["trust"]) for each in found]

    assert believed("2025-01") == []
    assert believed("February 2025") == [("Poll the bank", "proposed", "unreviewed")]
    assert believed("2025-03-10") == believed(story.march) == [("Poll the bank", "accepted", "reviewed")]
    assert believed("HEAD") == [("Take webhooks from the bank", "accepted", "reviewed")]
    march = story.command("context", CHARGE, "--at", "31 Mar 2025")
    assert "Poll the bank" in section(march, "Known mistakes") and "webhooks" not in march
    assert march.startswith("[Sidegraph memory:") and "As of 2025-03-31 23:59 UTC" in march
    assert "Poll the bank" in section(story.context(CHARGE, at="2025-02-11"), "Unratified")


def test_a_large_folder_is_read_as_the_files_that_had_records_then(shop, clock):
    shop.commit({f"jobs/{letter}.py": "" for letter in "abcdefghiz"})
    clock("2025-02-10")
    old = shop.decide("Run at night", "jobs/z.py")
    clock("2025-04-10")
    shop.supersede(old, "Run at noon", "jobs/a.py")

    assert "Run at night" in shop.command("context", "jobs", "--at", "2025-03")


def test_a_commit_is_read_from_its_own_files_whatever_the_clocks_said(shop, clock):
    before = shop.commit({"note.txt": "x"})
    clock("2020-01-01")  # As a record from a branch that was merged later.
    uid = shop.decide("Round once", CENTS)
    shop.commit()

    assert "Round once" not in shop.context(CENTS, at=before)
    assert [(each["id"], each["changes"]) for each in shop.json("changes", before)["results"]] == [
        (uid, ["added"])
    ]
    assert shop.json("changes", "HEAD")["results"] == []


def test_a_packed_record_is_read_at_a_commit(story, clock):
    clock("2026-01-01")
    story.command("compact")
    story.commit()
    assert not story.file(story.poll).exists()

    found = story.tool("search_memory", query="poll", at="HEAD", status="any")["results"]

    assert [each["status"] for each in found] == ["superseded"]


def test_what_changed_since(story, clock):
    clock("2025-05-10")
    maintain.confirm(story.repository, story.hooks, by=PERSON)

    def changed(since):
        found = story.tool("search_memory", show="changes", at=since)["results"]
        return {each["title"][:4]: (each["was"], *each["changes"]) for each in found}

    assert (
        changed("2025-04")
        == changed(story.march)
        == {"Poll": ("accepted", "superseded"), "Take": (None, "added")}
    )
    assert changed("2025-05-10") == changed("HEAD") == {"Take": ("accepted", "confirmed")}
    assert "no change" in story.command("changes", "2025-06")


def test_spellings_of_a_moment(shop, clock):
    clock("2025-03-15T12:00")
    end_of_day = datetime(2025, 3, 14, 23, 59, 59, 999999, UTC)

    for typed in ("2025-03-14", " 2025/3/14 ", "March 14, 2025", "yesterday"):
        assert moment_of(shop.repository, typed).time == end_of_day
    assert moment_of(shop.repository, "2 weeks ago").time == times.read("2025-03-01T12:00")
    assert moment_of(shop.repository, "2025-03-14T10:00+02:00").time == times.read("2025-03-14T08:00")
    for typed in ("01/02/2025", "--all", "HEAD:shop", "no-such-tag", "99999-12-31", "a\0b", "HEAD..HEAD"):
        with pytest.raises(InvalidInput, match="neither a commit"):
            moment_of(shop.repository, typed)


@pytest.mark.parametrize("seed", range(2))
def test_the_past_is_what_the_present_was(shop, clock, seed):
    rng, uids, seen = random.Random(seed), [shop.decide("First", CHARGE)], []
    steps = [
        lambda uid, title: uids.append(shop.decide(title, CHARGE)),
        lambda uid, title: uids.append(shop.propose(title, CHARGE)),
        lambda uid, title: uids.append(shop.supersede(uid, title)),
        lambda uid, title: shop.accept(uid),
        lambda uid, title: shop.accept(uid),
        lambda uid, title: shop.reject(uid),
        lambda uid, title: maintain.retire(shop.repository, uid, by=PERSON),
        lambda uid, title: disputes.flag(shop.repository, uid, by=AGENT, reason="No.", contradicts=uids[-1]),
    ]
    start = times.now()
    for step in range(18):
        clock(day := times.write(start + timedelta(days=step + 1)))
        try:
            rng.choice(steps)(rng.choice(uids[-3:]), f"Step {step}")
        except (Refused, SidegraphError):
            continue
        rows = records.rows(shop.repository)
        seen.append((day, shop.commit(), {row.key: (row.status, row.trust, row.contested) for row in rows}))

    for day, commit, then in seen:
        for moment in (day, commit):
            with as_of(shop.repository, moment) as past:
                states = past.states([shop.repository.key(uid) for uid in uids])
            assert {key: state[:3] for key, state in states.items()} == then, moment
