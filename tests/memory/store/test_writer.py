"""A write is all or nothing, wherever it is stopped."""

import errno
import os
from itertools import count
from pathlib import Path

import pytest

from tests.support.checkout import CENTS, CHARGE, Refused


class Killed(BaseException):
    pass


def failing_at(number, real, error):
    calls = count()

    def call(*arguments):
        if next(calls) == number:
            raise error
        return real(*arguments)

    return call


# A supersession lands an entity, an event, the bindings, the record, and then its predecessor.
@pytest.mark.parametrize("landed", range(5))
def test_a_writer_that_dies_leaves_one_whole_record_in_force_and_a_retry_finishes(shop, monkeypatch, landed):
    old = shop.decide("Old", CHARGE)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", failing_at(landed, Path.replace, Killed()))
        shop.supersede(old, "New", CENTS)

    (current,) = shop.json("list", "--status", "accepted")
    assert (current["title"], len(current["anchors"])) == ("New" if landed == 4 else "Old", 1)
    assert shop.problems() == {}

    new = shop.supersede(old, "New", CENTS)
    assert {each["id"]: each["status"] for each in shop.json("list")} == {old: "superseded", new: "accepted"}
    assert shop.stored(old)["status"] == "superseded"


@pytest.mark.parametrize(
    ("start", "tool", "status"),
    [("propose", "accept", "accepted"), ("propose", "drop", "rejected"), ("decide", "retire", "deprecated")],
)
def test_a_verdict_stopped_after_its_event_counts_and_a_retry_finishes(
    shop, monkeypatch, start, tool, status
):
    uid = getattr(shop, start)("Judged", CHARGE)

    def judge():
        return (
            shop.tool("retire_record", record_id=uid)
            if tool == "retire"
            else shop.tool("ratify", **{tool: [uid]})
        )

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", failing_at(1, Path.replace, Killed()))
        judge()
    assert shop.show(uid)["status"] == status != shop.stored(uid)["status"]

    judge()
    assert shop.stored(uid)["status"] == status
    assert len(shop.events(uid)) == 2


@pytest.mark.parametrize("written", range(4))
def test_a_full_disk_changes_nothing_and_says_so(shop, monkeypatch, written):
    full = OSError(errno.ENOSPC, "No space left on device")
    monkeypatch.setattr(os, "fsync", failing_at(written, os.fsync, full))

    with shop.stays_untouched(), pytest.raises(Refused, match="No space left"):
        shop.decide("New", CHARGE)


def test_what_a_killed_writer_left_is_ignored_by_git_and_swept_by_the_next(shop):
    shop.write({".sidegraph/.writing-0.tmp": "half"})
    assert shop.status() == []

    shop.decide("New", CHARGE)

    assert not list(shop.store.glob(".writing-*"))
