import os

import pytest

from tests.support.git_hooks import COMMIT, NAMES, hooked_git, jobs_started, line_to_add, script

BEGIN, END = "# >>> sidegraph refresh >>>\n", "# <<< sidegraph refresh <<<\n"


def hook(shop, name="post-commit"):
    return shop.root / ".git/hooks" / name


def git_files(shop):
    files = [*shop.root.glob(".git/hooks/*"), *shop.root.glob(".git/sidegraph-refresh/*")]
    return {file: (file.read_bytes(), file.lstat().st_mode) for file in files if file.is_file()}


def test_it_installs_three_hooks_and_a_second_run_changes_no_byte(shop):
    with shop.stays_untouched():
        shop.command("init", "--hooks")
    installed = git_files(shop)

    shop.command("init", "--hooks")

    assert git_files(shop) == installed
    for name in NAMES:
        assert hook(shop, name).read_text().startswith(f"#!/bin/sh\n{BEGIN}")
        assert os.access(hook(shop, name), os.X_OK)


def test_commits_merges_and_switches_refresh_but_file_checkouts_and_new_branches_do_not(shop):
    shop.command("init", "--hooks")

    assert jobs_started(shop, "switch", "-c", "side") == 0
    assert jobs_started(shop, *COMMIT) == 1
    assert jobs_started(shop, "checkout", "main", "--", "shop/cart.py") == 0
    assert jobs_started(shop, "switch", "main") == 1
    assert jobs_started(shop, "merge", "--ff-only", "side") == 1


@pytest.mark.parametrize(
    "theirs",
    [
        "#!/bin/sh\ntouch ran\nexit 0\n",
        "#!/usr/bin/env bash\nset -eu\nexec touch ran",
        "#! /usr/bin/env -S bash -e\n# caf\udce9\n\ntouch ran\n\n",
    ],
)
def test_another_hook_keeps_its_bytes_and_both_run(shop, theirs):
    file = script(hook(shop), os.fsencode(theirs), 0o750)
    before = git_files(shop)

    shop.command("init", "--hooks")

    assert file.read_bytes().splitlines(keepends=True)[1] == BEGIN.encode()
    assert jobs_started(shop, *COMMIT) == 1 and (shop.root / "ran").exists()
    shop.command("init", "--remove-hooks")
    assert git_files(shop) == before


@pytest.mark.parametrize("theirs", ["#!/bin/sh\n", "#!/bin/sh"])
def test_a_hook_of_only_a_shebang_is_not_taken_for_one_that_we_created(shop, theirs):
    script(hook(shop), theirs)

    shop.command("init", "--hooks")
    shop.command("init", "--remove-hooks")

    assert hook(shop).read_text() == theirs and not hook(shop, "post-merge").exists()


def test_what_was_added_to_a_hook_that_we_created_survives_removal(shop):
    shop.command("init", "--hooks")
    script(hook(shop), hook(shop).read_text() + "make lint\n")

    shop.command("init", "--remove-hooks")

    assert hook(shop).read_text() == "#!/bin/sh\nmake lint\n"


@pytest.mark.parametrize(
    ("content", "mode", "cause"),
    [
        ("#!/bin/sh\necho\n", 0o644, "not executable"),
        ("#!/bin/sh\r\necho\r\n", 0o755, "CRLF"),
        ("#!/usr/bin/env python3\nprint()\n", 0o755, "not a shell script"),
        ("#!/usr/bin/env fish\n", 0o755, "not a shell script"),
        ("#!/bin/sh\n'''exec' python \"$0\"\n' '''\nprint()\n", 0o755, "not a shell script"),
        ("\ufeff#!/bin/sh\n", 0o755, "not a shell script"),
        ("\x7fELF\0", 0o755, "not a shell script"),
        ("", 0o755, "not a shell script"),
        (f"#!/bin/sh\n{BEGIN}echo\n", 0o755, "damaged"),
        (f"#!/bin/sh\n{END}{BEGIN}", 0o755, "damaged"),
        (f"#!/bin/sh\n{BEGIN}{END}{BEGIN}{END}", 0o755, "damaged"),
    ],
)
def test_a_hook_that_cannot_be_changed_safely_is_left_alone_with_the_line_to_add(shop, content, mode, cause):
    file = script(hook(shop), content, mode)
    before = git_files(shop)[file]

    output = shop.command("init", "--hooks")

    assert git_files(shop)[file] == before
    assert f"Left {file} alone" in output and cause in output
    assert line_to_add(output) in hook(shop, "post-merge").read_text()


def test_nothing_is_written_through_a_link(shop):
    script(shop.root / "githooks/post-commit", "#!/bin/sh\n")
    hook(shop).symlink_to("../../githooks/post-commit")
    hook(shop, "post-merge").symlink_to("../../githooks/gone")

    with shop.stays_untouched():
        assert shop.command("init", "--hooks").count("it is a symbolic link") == 2
        hook(shop).parent.rename(shop.root / ".git/old-hooks")
        hook(shop).parent.symlink_to("../githooks")
        assert shop.command("init", "--hooks").count("its folder is a symbolic link") == 3


def test_with_a_hooks_path_no_hook_is_written_and_the_printed_line_works(shop):
    shop.git("config", "core.hooksPath", "githooks")

    with shop.stays_untouched():
        output = shop.command("init", "--hooks")

    assert shop.git("config", "core.hooksPath") == "githooks" and not hook(shop).exists()
    assert all(f"{shop.root}/githooks/{name}" in output for name in NAMES)
    script(shop.root / "githooks/post-commit", f"#!/bin/sh\n{line_to_add(output)}\n")
    assert jobs_started(shop, *COMMIT) == 1
    assert "githooks/post-commit" not in shop.command("init", "--hooks")


def test_a_hooks_path_that_names_the_usual_folder_is_no_obstacle(shop):
    shop.git("config", "core.hooksPath", ".git/hooks")

    shop.command("init", "--hooks")

    assert jobs_started(shop, *COMMIT) == 1


def test_the_blocks_of_the_peer_and_of_graphify_are_named_and_kept(shop):
    theirs = (
        "#!/bin/sh\n# >>> sidegraph graph refresh >>>\n:\n# <<< sidegraph graph refresh <<<\n"
        "# graphify-hook-start\n:\n# graphify-hook-end\n"
    )
    script(hook(shop), theirs)

    output = shop.command("init", "--hooks")
    shop.command("init", "--remove-hooks")

    assert "a block of Graphify" in output and "a block of the `sidegraph` package" in output
    assert hook(shop).read_text() == theirs


def test_removal_clears_the_helper_and_the_choice_and_creates_no_store(shop):
    shop.command("init", "--hooks")
    shop.command("init", "--no-hooks")
    shop.store.rename(shop.root / "elsewhere")

    shop.command("init", "--remove-hooks")

    assert not shop.store.exists() and not list(shop.root.glob(".git/sidegraph-refresh*"))
    assert "graphrefresh" not in shop.git("config", "--list")
    assert "nothing to remove" in shop.command("init", "--remove-hooks")


def test_removal_is_partial_where_a_link_or_damaged_markers_keep_a_block(shop):
    shop.command("init", "--hooks")
    linked = hook(shop).rename(shop.root / "linked")
    hook(shop).symlink_to(linked)
    damaged = script(hook(shop, "post-merge"), hook(shop, "post-merge").read_text().replace(END, ""))
    before = linked.read_bytes(), damaged.read_bytes()

    with pytest.raises(SystemExit, match="1"):
        shop.command("init", "--remove-hooks")

    assert (linked.read_bytes(), damaged.read_bytes()) == before
    assert not hook(shop, "post-checkout").exists()
    with hooked_git(shop.root) as git:
        assert git(*COMMIT, "--quiet") == ""


def test_a_block_is_removed_from_a_hook_that_was_since_converted_renamed_or_switched_off(shop):
    for name in NAMES:
        script(hook(shop, name), "#!/bin/sh\necho\n")
    shop.command("init", "--hooks")
    script(hook(shop), hook(shop).read_text().replace("\n", "\r\n"))
    hook(shop, "post-merge").rename(hook(shop, "post-merge.legacy"))
    hook(shop, "post-checkout").chmod(0o644)

    shop.command("init", "--remove-hooks")

    assert hook(shop).read_bytes() == b"#!/bin/sh\r\necho\r\n"
    assert (
        hook(shop, "post-merge.legacy").read_text()
        == hook(shop, "post-checkout").read_text()
        == "#!/bin/sh\necho\n"
    )


def test_the_hooks_are_silent_once_sidegraph_is_gone(shop):
    shop.command("init", "--hooks")
    (shop.root / ".git/sidegraph-refresh/python").write_text("/gone/python\n")

    with hooked_git(shop.root) as git:
        assert git(*COMMIT, "--quiet") == ""
