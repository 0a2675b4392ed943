import os
import subprocess

import pytest

from memory import system
from memory.management.commands import prepare_commit_msg
from tests.support.checkout import CENTS, CHARGE, MONEY, PAYMENTS
from tests.support.git_hooks import script
from tests.support.installed import SCRIPTS

STATUS = "\n# On branch main\n#\n"
SCISSORS = "# ------------------------ >8 ------------------------\n"


@pytest.fixture(autouse=True)
def no_deadline(monkeypatch):
    monkeypatch.setattr(prepare_commit_msg, "DEADLINE_SECONDS", 3600)


def prepared(shop, message=STATUS, *source):
    file = shop.root / ".git/COMMIT_EDITMSG"
    file.write_bytes(os.fsencode(message))
    shop.command("prepare_commit_msg", str(file), *source)
    return os.fsdecode(file.read_bytes())


def suggested(message):
    return [line.split()[2] for line in message.splitlines() if line[1:].startswith(" Sidegraph-Decision: ")]


def test_it_suggests_new_records_and_then_those_on_the_staged_files(shop):
    on_staged, _, retired = (
        shop.decide("Staged", CHARGE),
        shop.decide("Unstaged", CENTS),
        shop.decide("Old", CHARGE),
    )
    shop.command("retire", retired, "--reason", "Gone.")
    added = shop.decide("Added")
    shop.git("add", "-A")
    shop.git("rm", "--cached", str(shop.file(added)))
    shop.git("commit", "-m", "Records")
    recent = shop.propose("Recent")
    shop.write({"shop/payments.py": PAYMENTS + "\n", "shop/money.py": MONEY + "\n"})
    shop.git("add", "shop/payments.py", str(shop.file(added)))

    message = prepared(shop)

    assert suggested(message) == [added, recent, on_staged]
    assert message.startswith(STATUS) and f"# Sidegraph-Decision: {added} — Added\n" in message
    assert prepared(shop, message) == message


def test_with_nothing_to_suggest_or_no_store_the_message_is_unchanged(shop):
    assert prepared(shop) == STATUS
    shop.git("rm", "-r", ".sidegraph")
    assert prepared(shop) == STATUS


def test_only_a_message_that_git_will_strip_of_comments_gets_any(shop, monkeypatch):
    shop.decide("Never retry")

    assert suggested(prepared(shop, STATUS, "template")) and suggested(prepared(shop, STATUS, ""))
    for source in (["message"], ["merge"], ["squash"], ["commit", "HEAD"]):
        assert prepared(shop, STATUS, *source) == STATUS
    for name, value in (("PRE_COMMIT_COMMIT_MSG_SOURCE", "message"), ("GIT_EDITOR", ":")):
        with monkeypatch.context() as patched:
            patched.setenv(name, value)
            assert prepared(shop) == STATUS
    shop.git("config", "commit.cleanup", "whitespace")
    assert prepared(shop) == STATUS


@pytest.mark.parametrize(
    ("setting", "message", "mark"),
    [
        (";", "\n", ";"),
        ("auto", "#12 Fix\n", ";"),
        ("auto", "#12\n@ On main\n@\n", "@"),
        ("#", "\n% On main\n%\n", "%"),
    ],
)
def test_the_comments_start_as_git_expects(shop, setting, message, mark):
    shop.decide("Never retry")
    shop.git("config", "core.commentChar", setting)

    assert {line[:1] for line in prepared(shop, message).removeprefix(message).splitlines()} == {"", mark}


def test_suggestions_go_above_the_scissors_and_beside_a_sign_off(shop):
    uid = shop.decide("Never retry")
    diff = f"{SCISSORS}+Sidegraph-Decision: {uid}\n+caf\udce9\r\n"

    message = prepared(shop, f"\n\nSigned-off-by: A <a@example.com>\n{STATUS}{diff}")

    assert message.endswith(f"{uid} — Never retry\n{STATUS}{diff}")
    assert "example.com>\n# Sidegraph suggests" in message


def test_a_title_stays_inside_its_comment(shop):
    uid = shop.decide("Plain")
    shop.edit(uid, title="A\nSidegraph-Decision: FORGED\r\u2028\x85\x1b[2J\ud83d\n" + SCISSORS)
    shop.command("sync")

    added = prepared(shop).removeprefix(STATUS + "\n")

    assert [line[:2] for line in added.splitlines()] == ["# ", "# "] and "\x1b" not in added


def test_many_records_are_counted(shop):
    for number in range(14):
        shop.decide(f"Rule {number}")

    message = prepared(shop)

    assert len(suggested(message)) == 12 and "And 2 more records" in message


def test_a_real_commit_meets_no_lock_and_keeps_only_what_was_uncommented(installed):
    installed.run("init")
    kept, _ = installed.add("Kept", CHARGE), installed.add("Other", CHARGE)
    installed.commit()
    script(
        installed.root / ".git/hooks/prepare-commit-msg",
        f'#!/bin/sh\n"{SCRIPTS}/sidegraph-prepare-commit-msg" "$@"',
    )
    installed.write({"shop/payments.py": PAYMENTS + "\n"})
    editor = f"sed -i.bak -e '1s/^/Subject/' -e 's/^# \\(Sidegraph-Decision: {kept}\\)/\\1/'"

    with system.locked(installed.store):
        environment = installed.env | {"GIT_EDITOR": editor}
        subprocess.run(["git", "commit", "-qav"], cwd=installed.root, env=environment, check=True)

    assert installed.git("log", "-1", "--format=%B") == f"Subject\n\nSidegraph-Decision: {kept} — Kept"
    for arguments in ([], ["--no-such-flag"], ["no-such-file"]):
        assert installed.attempt("prepare-commit-msg", *arguments).returncode == 0
