import shutil

import pytest

from integrity.checks import Outcome, Severity, Surface, run_checks
from integrity.git_hooks.block import CALL
from tests.support.git_hooks import NAMES, line_to_add, script


def result(repository):
    return next(
        each for each in run_checks(repository, Surface.DOCTOR) if each.check == "refresh-hook-missing"
    )


def is_clean(shop):
    return result(shop.repository).outcome is Outcome.CLEAN


def test_with_no_hooks_it_advises_notifies_and_tells_the_agent_to_ask(shop):
    problem = result(shop.repository).problem

    assert problem.severity is Severity.ADVISORY and problem.earns_notice and not list(problem.findings())
    assert "ask the user" in problem.message and "sidegraph init --no-hooks" in problem.message
    assert problem.fix == "sidegraph init --hooks"


@pytest.mark.parametrize("flag", ["--hooks", "--no-hooks"])
def test_either_choice_clears_it_until_the_hooks_are_removed(shop, flag):
    shop.command("init", flag)
    assert is_clean(shop)

    shop.command("init", "--remove-hooks")
    assert not is_clean(shop)


def test_a_global_choice_clears_it(shop, tmp_path, monkeypatch):
    monkeypatch.setenv(
        "GIT_CONFIG_GLOBAL", str(script(tmp_path / "config", "[sidegraph]\ngraphRefresh = Off\n"))
    )

    assert is_clean(shop)


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("hooks/post-merge", None, "no call in post-merge)"),
        ("sidegraph-refresh/run", None, "helper is missing"),
        ("sidegraph-refresh/run", "#!/bin/sh\n", "out of date"),
        ("sidegraph-refresh/python", "/gone/python\n", "is gone"),
    ],
)
def test_a_part_that_is_broken_is_named_and_the_fix_mends_it(shop, path, content, cause):
    shop.command("init", "--hooks")
    shop.write({f".git/{path}": content})

    assert cause in result(shop.repository).problem.message
    shop.command("init", "--hooks")
    assert is_clean(shop)


@pytest.mark.parametrize(
    ("line", "mode", "counts"),
    [
        (CALL, 0o755, True),
        ("[ $# -gt 9 ] || sidegraph refresh &", 0o755, True),
        (CALL, 0o644, False),
        (f"  # {CALL}", 0o755, False),
        (f"true # {CALL}", 0o755, False),
        (".git/hooks/sidegraph-graph-refresh", 0o755, False),
    ],
)
def test_a_call_added_by_hand_counts_only_if_git_would_run_it(shop, line, mode, counts):
    shop.git("config", "core.hooksPath", "githooks")
    shop.command("init", "--hooks")
    for name in NAMES:
        script(shop.root / "githooks" / name, f"#!/bin/sh\n{line}\n", mode)

    assert is_clean(shop) == counts


def test_hooks_that_a_later_hooks_path_hides_do_not_count_until_husky_has_the_line(shop):
    shop.command("init", "--hooks")
    shop.git("config", "core.hooksPath", ".husky/_")
    for name in NAMES:
        script(shop.root / ".husky/_" / name, '#!/usr/bin/env sh\n. "$(dirname "$0")/h"\n')
    assert not is_clean(shop)

    output = shop.command("init", "--hooks")
    assert f"{shop.root}/.husky/post-commit " in output
    shop.write({f".husky/{name}": line_to_add(output) for name in NAMES})
    assert is_clean(shop)


def test_a_second_store_has_a_fix_of_its_own(shop):
    shop.command("init", "--hooks")
    (shop.root / "shop/.sidegraph").mkdir()
    inner = type(shop)(shop.root / "shop")

    assert result(inner.repository).problem.fix == f"sidegraph init --hooks --repo {inner.root}"
    inner.command("init", "--hooks")
    assert is_clean(inner) and is_clean(shop)


def test_it_does_not_run_for_documents_alone_or_outside_git(shop):
    shutil.rmtree(shop.root / "shop")
    shop.commit({"notes.md": "# Notes\n"})
    assert "no source code" in result(shop.repository).reason

    shutil.rmtree(shop.root / ".git")
    assert "not in a git repository" in result(shop.repository).reason
