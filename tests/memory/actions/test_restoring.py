import shutil
from pathlib import Path

import pytest

from memory.errors import Conflict, InvalidInput, NotFound, StoreUnavailable
from memory.store import snapshots
from tests.support.checkout import CENTS, CHARGE


def files(shop):
    return {file: content for file, (content, _) in shop.contents().items()}


def ids(shop):
    return {record["id"] for record in shop.json("list")}


def test_a_compaction_is_undone_byte_for_byte_and_so_is_the_undoing(shop):
    shop.supersede(shop.decide("Retry twice", CHARGE), "Never retry")
    shop.commit()
    loose = files(shop)
    shop.command("compact")
    packed = files(shop)

    assert [each["reason"] for each in shop.json("snapshot")] == ["before compact"]
    undo = shop.json("snapshot", "restore", "latest")["undo"]
    assert files(shop) == loose != packed and len(ids(shop)) == 2

    shop.command("snapshot", "restore", undo)
    assert files(shop) == packed and len(ids(shop)) == 2


def test_what_was_written_since_leaves_only_by_force_and_can_be_brought_back(shop):
    first = shop.propose("Never retry", CHARGE)
    name = shop.json("snapshot", "take")["name"]
    shop.accept(first)
    with shop.stays_untouched(), pytest.raises(Conflict, match="1 event"):
        shop.command("snapshot", "restore", name)
    second = shop.decide("Count in cents", CENTS)

    with shop.stays_untouched():
        assert shop.json("snapshot", "restore", name, "--dry-run")["records_leaving"] == [second]
        with pytest.raises(Conflict, match=second):
            shop.command("snapshot", "restore", name)
    undo = shop.json("snapshot", "restore", name, "--force")["undo"]
    assert ids(shop) == {first} and shop.state(first) == "proposed unreviewed"

    shop.command("snapshot", "restore", undo)
    assert ids(shop) == {first, second} and shop.state(first) == "accepted reviewed"


def test_a_repair_is_undone_even_for_a_file_that_is_not_utf8(shop):
    uid = shop.decide("Never retry", CHARGE)
    content = shop.file(uid).read_text().encode("utf-16")
    shop.write({f".sidegraph/decisions/{uid}.json": None, ".sidegraph/decisions/copy of it.json": content})
    before = files(shop)
    shop.command("doctor", "--fix")
    assert files(shop) != before

    shop.command("snapshot", "restore", "LATEST", "--force")

    assert files(shop) == before


def test_a_deleted_store_comes_back(shop):
    uid = shop.decide("Never retry", CHARGE)
    shop.command("snapshot", "take")
    shutil.rmtree(shop.store)

    shop.command("snapshot", "restore", "latest")

    assert ids(shop) == {uid}


def test_automatic_snapshots_push_out_neither_a_persons_nor_any_when_nothing_changed(shop):
    project = shop.repository.project
    shop.command("snapshot", "take", "--reason", "mine")
    for number in range(snapshots.KEPT + 2):
        shop.configure(f"# {number}\n")
        snapshots.take(project, f"change {number}")
        snapshots.take(project, "no change")

    reasons = [snapshot.reason for snapshot in snapshots.listed(project)]
    assert reasons == [*(f"change {number}" for number in range(11, 1, -1)), "mine"]
    # Restoring takes one more, which pushes out the very snapshot that is being restored.
    shop.configure("# Another\n")
    shop.command("snapshot", "restore", snapshots.listed(project)[-2].name)
    assert (shop.store / "config.toml").read_text() == "# 2\n"


def test_with_no_snapshot_there_is_no_compaction(shop):
    shop.supersede(shop.decide("Retry twice", CHARGE), "Never retry")
    folder = snapshots.take(shop.repository.project, "test").folder.parent
    shutil.rmtree(folder)
    folder.write_text("in the way")

    with shop.stays_untouched(), pytest.raises(StoreUnavailable, match="No snapshot"):
        shop.command("compact")


def test_a_snapshot_that_lost_a_file_is_refused(shop):
    uid = shop.decide("Never retry", CHARGE)
    Path(shop.json("snapshot", "take")["path"], f"decisions/{uid}.json").unlink()

    with shop.stays_untouched(), pytest.raises(Conflict, match="of its"):
        shop.command("snapshot", "restore", "latest", "--force")


def test_redact_reaches_loose_and_packed_copies_in_snapshots(shop):
    uid = shop.decide("Retry twice", CHARGE)
    shop.supersede(uid, "Never retry")
    loose = shop.file(uid).read_text()
    shop.command("compact")
    shop.file(uid).write_text(loose)
    for file in (shop.file(uid), *shop.store.glob("archive/*")):
        shop.replace(file, "Why:", "It was password=" + "a1b2c3")
    shop.command("snapshot", "take")

    def holders():
        copies = (file for each in shop.json("snapshot") for file in Path(each["path"]).rglob("*.json*"))
        return [file.suffix for file in copies if b"a1b2c3" in file.read_bytes()]

    assert sorted(holders()) == [".json", ".jsonl"]
    shop.command("redact", uid)
    assert holders() == []


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["restore"], InvalidInput),
        (["restore", "latest"], NotFound),
        (["restore", "../.."], NotFound),
        (["take", "--dry-run"], InvalidInput),
        (["take", "mine"], InvalidInput),
    ],
)
def test_bad_arguments_are_refused(shop, arguments, error):
    with pytest.raises(error):
        shop.command("snapshot", *arguments)
