import json
from pathlib import Path

import pytest

from memory import limits
from memory.errors import InvalidInput, StoreUnavailable
from memory.store import snapshots
from tests.support.checkout import CENTS, CHARGE

STRANGER = "01JB2Y5T7K3M9QWERTYASDFGHJ"


def test_a_dry_run_reports_the_same_and_writes_nothing(shop, other):
    shop.decide("One", CHARGE)

    with other.stays_untouched():
        planned = other.take(shop, "--dry-run")
    assert not snapshots.listed(other.repository.project)

    assert other.take(shop) == planned | {"dry_run": False}
    assert planned["summary"]["added"] == len(snapshots.listed(other.repository.project)) == 1


def test_each_kind_of_bad_line_is_named_and_nothing_is_written(shop, other, lines_of):
    shop.decide("One", CHARGE)
    shop.decide("Two", CENTS)
    header, good, line = lines_of(shop)
    event, entity = line["events"][0], line["entities"][0]

    def record(**fields):
        return line | {"record": line["record"] | fields}

    cases = {
        "not a JSON object": [],
        "`type` is 'note'": line | {"type": "note"},
        "`id` is not an id": line | {"id": "../../x"},
        "which is not the line's `id`": record(id=STRANGER),
        "`title` is missing": record(title=None),
        "not a clear time": record(valid_from="01/02/2026"),
        "longer than the limit of 64 KB": record(context="x" * 70_000),
        "larger than the limit of 1 MB": record(extra="x" * limits.RECORD_FILE_BYTES),
        f"`supersedes` names {STRANGER}": record(supersedes=STRANGER),
        "leads back to this decision": record(supersedes=line["id"]),
        "has its successor": record(status="superseded"),
        "an entity that neither": line | {"entities": []},
        "about another record": line | {"events": [event | {"record_id": good["id"]}]},
        "not a ULID": line | {"events": [event | {"id": "zzz"}]},
        "belongs in `verifications`": line | {"events": [event | {"type": "verified"}]},
        "a different events/": line | {"events": [event | {"id": good["events"][0]["id"]}]},
        "a different entities/": line | {"entities": [entity, good["entities"][0] | {"canonical_name": "x"}]},
        "line 2 has another decision": good | {"record": good["record"] | {"title": "Else"}},
    }
    start = f"{json.dumps(header)}\n{json.dumps(good)}\n".encode()
    texts = {cause: json.dumps(value).encode() for cause, value in cases.items()}
    texts |= {"not valid JSON": b'{"type": "dec', "not UTF-8": b'{"type": "\xe9"}', "nested": b"[" * 5000}
    texts["too large"] = json.dumps(record(extra=1.5)).replace("1.5}", "1e999}").encode()
    for cause, text in texts.items():
        with other.stays_untouched(), pytest.raises(InvalidInput, match=f"line 3: .*{cause}"):
            other.take(start + text)


def test_a_file_that_is_cut_short_empty_too_new_or_indented_is_refused(shop, other, lines_of):
    shop.decide("One", CHARGE)
    header, line = lines_of(shop)

    for content, cause in (
        ([header], "1 line short"),
        ([], "empty"),
        ([header | {"version": 2}, line], "newer"),
        (json.dumps([line], indent=2).encode(), "each object on one line"),
    ):
        with other.stays_untouched(), pytest.raises(InvalidInput, match=cause):
            other.take(content)


def test_a_file_reads_alike_however_it_was_saved(shop, other):
    uid = shop.decide("Größe", CHARGE)
    text = shop.command("export", "jsonl")
    loose = (
        text.replace('"accepted"', '" Accepted"')
        .replace('"title"', '"Title"')
        .replace('"tier":2', '"tier":"2"')
    )

    other.take(loose.replace("\n", "\r\n\r\n").encode("utf-16"))

    for folder in ("decisions", "bindings"):
        assert other.file(uid, folder).read_bytes() == shop.file(uid, folder).read_bytes()
    for content in (
        text.encode("utf-8-sig") * 2,
        text.replace("\n", "\r").encode(),
        text.split("\n")[1].encode(),
    ):
        assert other.outcomes(content) == {uid: "unchanged"}


def test_a_loose_date_is_written_as_the_peer_reads_it(shop, other):
    uid = shop.decide("One", CHARGE)
    shop.edit(uid, valid_from="1 March 2026")

    other.take(shop)

    assert other.stored(uid)["valid_from"] == "2026-03-01T00:00:00.000000Z"


def test_secrets_neither_leave_nor_arrive(shop, other, lines_of):
    uid = shop.decide("One", CHARGE)
    shop.edit(uid, context="Use password=hunter2024 here.")
    shop.accept(uid)
    _, line = lines_of(shop)
    assert line["record"]["context"] == "Use password=[REDACTED] here."

    line["events"][0]["reason"] = "Also password=hunter2025"
    assert other.take([line])["redacted"] == 1

    assert not [file for file, (content, _) in other.contents().items() if b"hunter" in content]
    assert other.state(uid) == "accepted external"


@pytest.mark.parametrize("landed", [1, 4, 7, 9])
def test_a_retry_completes_an_import_that_was_stopped(shop, other, monkeypatch, landed):
    old = shop.reviewed("One", CHARGE)
    new = shop.supersede(old, "Two", CENTS)
    names = []

    def stopping(self, target, replace=Path.replace):
        names.extend([target] if target.is_relative_to(other.store) else [])
        if len(names) > landed:
            raise OSError(5, "Input/output error")
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stopping)
        with pytest.raises(StoreUnavailable):
            other.take(shop)
    assert all(record["anchors"] and record["trust"] == "external" for record in other.json("list"))

    other.take(shop)

    assert [other.state(old), other.state(new)] == ["accepted external", "proposed external"]
    assert [other.places(uid) for uid in (old, new)] == [shop.places(uid) for uid in (old, new)]
    other.check()


def test_a_damaged_file_of_the_store_is_not_overwritten(shop, other):
    uid = shop.decide("One", CHARGE)
    other.write({f".sidegraph/decisions/{uid}.json": '{"title": "Half'})

    with other.stays_untouched(), pytest.raises(InvalidInput, match=r"line 2: this store has a damaged"):
        other.take(shop)


def test_a_whole_export_can_follow_a_filtered_one_that_cut_a_link(shop, other):
    old = shop.decide("One", CHARGE)
    new = shop.supersede(old, "Two")
    shop.command("audience", new, "public")
    other.take(shop.command("export", "jsonl", "--audience", "public").encode())

    assert other.outcomes(shop) == {old: "added", new: "kept"}
    assert [other.state(old), other.state(new)] == ["deprecated external", "accepted external"]
    other.check()
