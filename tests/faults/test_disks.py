"""Full and read-only disks. Each is a small tmpfs, so these need the right to mount one."""

import shutil
import subprocess
from contextlib import suppress

import pytest

from tests.faults.forked import adding


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self, spare=0):
        self.empty()
        with (self.folder / "filling").open("wb", buffering=0) as filling:
            with pytest.raises(OSError, match="No space left"):
                for _ in range(64):
                    filling.write(bytes(2**18))
            filling.truncate(filling.tell() - spare)

    def empty(self):
        (self.folder / "filling").unlink(missing_ok=True)

    def remount(self, how):
        subprocess.run(["mount", "-o", f"remount,{how}", self.folder], check=True)


@pytest.fixture
def disk_at(tmp_path):
    """Puts a folder, with what it holds, on a disk of its own."""
    mounted = []

    def mount(folder):
        contents = shutil.copytree(folder, tmp_path / "contents")
        with suppress(FileNotFoundError):
            if not subprocess.run(["mount", "-t", "tmpfs", "-o", "size=6m", "tmpfs", folder]).returncode:
                mounted.append(folder)
        if not mounted:
            pytest.skip("A tmpfs cannot be mounted here.")
        shutil.copytree(contents, folder, dirs_exist_ok=True)
        return Disk(folder)

    yield mount
    for folder in mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_store_is_read_and_refuses_writes_untouched(forked, disk_at, surfaces):
    disk = disk_at(forked.store)
    disk.fill()

    with forked.stays_untouched():
        surfaces.assert_refused(surfaces.writes(), "could not be written", "No space left")
        surfaces.assert_refused([surfaces.command("handoff", "Next: refunds.")], "No space left")
        surfaces.assert_read()
        assert "Charge once" in surfaces.tool_hook()

    disk.empty()
    surfaces.assert_works()


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_home_that_cannot_be_written_is_named(forked, disk_at, surfaces, fault):
    disk = disk_at(forked.home)
    disk.fill() if fault == "full" else disk.remount("ro")

    with forked.stays_untouched():
        surfaces.assert_refused(
            (*surfaces.reads(), *surfaces.writes()), "SIDEGRAPH_HOME", "No record is lost"
        )
        assert "SIDEGRAPH_HOME" in surfaces.session_start()
        assert surfaces.tool_hook() == ""

    disk.empty() if fault == "full" else disk.remount("rw")
    surfaces.assert_works()


def test_a_home_that_fills_up_during_a_write_costs_nothing(forked, disk_at, surfaces):
    disk, statuses = disk_at(forked.home), []
    for kilobytes in (40, 120, 200, 2000):
        disk.fill(spare=kilobytes * 1024)
        done = surfaces.command(*adding("By the command"))
        assert done.returncode == 0 or "has room" in done.stderr
        statuses.append(done.returncode)

    assert (statuses[0], statuses[-1]) == (1, 0)
    assert not list(forked.home.glob("*.damaged-*"))
    surfaces.assert_works()


def test_a_full_git_directory_stops_only_the_hooks_and_they_say_so(forked, disk_at, surfaces):
    disk = disk_at(forked.root / ".git")
    disk.fill()

    surfaces.assert_works()
    told = surfaces.session_start()
    assert "No space left" in told and "get_task_context" in told
    assert surfaces.tool_hook() == ""

    disk.empty()
    assert "Charge once" in surfaces.tool_hook()


def test_a_read_only_checkout_is_served_and_its_writes_outlive_even_a_damaged_database(
    forked, disk_at, surfaces
):
    disk = disk_at(forked.root)
    disk.remount("ro")

    surfaces.assert_read()
    assert "Charge once" in surfaces.tool_hook()
    surfaces.assert_refused(surfaces.writes(), "waits as pending change")
    forked.tear_page("memory_record")
    assert "saved from it: 2" in surfaces.command("list").stderr

    disk.remount("rw")
    assert surfaces.command("sync").returncode == 0
    assert len(list(forked.store.glob("decisions/*"))) == 3
    surfaces.assert_works()
