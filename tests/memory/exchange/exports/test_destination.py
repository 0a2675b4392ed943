import json

import pytest

from memory import system
from memory.errors import InvalidInput
from memory.exchange.exports.destination import MANIFEST, Refused, write_file, write_folder

TEN = {f"notes/{number}.md": f"Note {number}\n" for number in range(10)}


def export(folder, files, **options):
    return write_folder(folder, files, **{"kind": "vault"} | options)


def contents(folder):
    return {
        file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()
    }


def without(count):
    return dict(list(TEN.items())[count:])


@pytest.fixture
def out(tmp_path):
    export(tmp_path / "out", TEN)
    return tmp_path / "out"


def test_it_creates_updates_and_removes_its_own_files_and_no_others(out):
    (out / "notes/mine.md").write_text("Mine")

    changes = export(out, without(1) | {"notes/1.md": "Changed", "new/a.md": "New"})

    assert (changes.created, changes.updated, changes.removed) == (
        ["new/a.md"],
        ["notes/1.md"],
        ["notes/0.md"],
    )
    assert [(out / path).read_text() for path in ("notes/1.md", "notes/mine.md")] == ["Changed", "Mine"]
    export(out, without(1))
    assert not (out / "new").exists()
    assert not (out / "notes/0.md").exists()


def test_the_same_export_touches_nothing_and_neither_does_a_dry_run(out):
    before = contents(out)

    assert export(out, TEN).unchanged == list(TEN)
    assert export(out, without(2), dry_run=True).removed == ["notes/0.md", "notes/1.md"]
    assert export(out.with_name("other"), TEN, dry_run=True).created == list(TEN)
    assert contents(out.parent) == before


def test_it_stops_before_removing_over_thirty_percent(out):
    before = contents(out)

    with pytest.raises(Refused, match="4 of the 10 files"):
        export(out, without(4) | {"new.md": "New"})

    assert contents(out) == before
    assert len(export(out, without(3), dry_run=True).removed) == 3
    assert len(export(out, {}, allow_removals=True).removed) == 10


def test_it_refuses_a_folder_that_is_not_its_own(out, tmp_path):
    with pytest.raises(Refused, match="no export of ours wrote"):
        export(tmp_path, TEN, allow_removals=True)
    with pytest.raises(Refused, match="another format"):
        export(out, TEN, kind="okf")
    with pytest.raises(Refused, match="not a folder"):
        export(out / "notes/0.md", TEN)
    (out / MANIFEST).write_text("<<<<<<< ours\n")
    with pytest.raises(Refused, match="cannot say which files are ours"):
        export(out, TEN)


def test_edited_and_foreign_files_are_left_and_reported_every_time(out):
    mine = ["mine.md", "notes/0.md", "notes/1.md"]
    for path in mine:
        (out / path).write_text("Mine")

    for _ in range(2):
        assert list(export(out, without(1) | {"mine.md": "Theirs"}).kept) == mine
    assert {(out / path).read_text() for path in mine} == {"Mine"}


def test_line_endings_and_a_bom_are_no_edit(out):
    for path in ("notes/0.md", MANIFEST):
        (out / path).write_bytes(b"\xef\xbb\xbf" + (out / path).read_bytes().replace(b"\n", b"\r\n"))

    assert export(out, TEN | {"notes/0.md": "Changed"}).updated == ["notes/0.md"]


def test_neither_a_manifest_nor_a_link_leads_outside(out, tmp_path):
    (tmp_path / "0.md").write_text(TEN["notes/0.md"])
    (out / "link").symlink_to(tmp_path)
    manifest = json.loads((out / MANIFEST).read_text())
    paths = ("../0.md", str(tmp_path / "0.md"), "link/0.md")
    manifest["files"] |= dict.fromkeys(paths, manifest["files"]["notes/0.md"])
    (out / MANIFEST).write_text(json.dumps(manifest))

    assert list(export(out, TEN | {"link/new.md": "New"}).kept) == ["link/0.md", "link/new.md"]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["0.md", "out"]
    with pytest.raises(InvalidInput, match="not a path inside"):
        export(out, {"../new.md": "New"})


def test_an_export_that_stopped_halfway_still_owns_what_it_wrote(out, monkeypatch):
    def fail_at_five(path, content, *, write=system.replace_file, **options):
        if path.name == "5.md":
            raise OSError(28, "No space left on device")
        write(path, content, **options)

    with monkeypatch.context() as patch:
        patch.setattr(system, "replace_file", fail_at_five)
        with pytest.raises(InvalidInput, match="No space left"):
            export(out, dict.fromkeys(TEN, "Second"))

    assert export(out, dict.fromkeys(TEN, "Third")).updated == list(TEN)


def test_one_file_replaces_only_an_empty_file_or_its_own(tmp_path):
    ours, theirs = tmp_path / "ours.csv", tmp_path / "theirs.csv"
    ours.touch()
    theirs.write_text("Mine")
    write_file(ours, "First", kind="csv")
    write_file(ours, "Second", kind="csv")
    assert ours.read_text() == "Second"

    ours.write_text("Mine")
    for file, cause in ((ours, "edited"), (theirs, "no export of ours")):
        with pytest.raises(Refused, match=cause):
            write_file(file, "Third", kind="csv")
        assert file.read_text() == "Mine"
