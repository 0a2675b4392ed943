"""git is missing, or never answers."""

import json
import shutil

from tests.faults.forked import adding
from tests.support.checkout import PAYMENTS


def test_without_git_records_are_read_and_written(forked, surfaces, tmp_path):
    forked.env["PATH"] = str(tmp_path / "nothing")

    assert "1 record in force" in surfaces.session_start()
    assert "Charge once" in surfaces.tool_hook()
    surfaces.assert_works()


def test_what_was_guessed_without_git_is_looked_at_again_when_it_is_back(forked, tmp_path):
    def place():
        (record,) = json.loads(forked.do(("list", "--json"))[0])
        return [(anchor["file_path"], anchor["name"], anchor["state"]) for anchor in record["anchors"]]

    # Only the history shows that each step was small.
    forked.commit()
    renamed = PAYMENTS.replace("def charge", "def take")
    forked.commit({"shop/payments.py": renamed})
    forked.commit(
        {
            "shop/payments.py": renamed.replace("receipt = self.send(", "return queue.put(self, 7, ").replace(
                "        self.ledger.append(receipt)\n        return receipt\n", ""
            )
        }
    )
    with_git, forked.env["PATH"] = forked.env["PATH"], str(tmp_path / "nothing")
    guessed = place()
    forked.env["PATH"] = with_git

    assert place() == [("shop/payments.py", "Gateway.take", "moved")] != guessed


def test_a_git_that_hangs_is_given_up_on(forked, surfaces, tmp_path):
    hanging = tmp_path / "bin/git"
    hanging.parent.mkdir()
    hanging.write_text(f'#!/bin/sh\necho "$*" >>{tmp_path}/calls\nexec {shutil.which("sleep")} 100\n')
    hanging.chmod(0o755)
    forked.env["PATH"] = str(hanging.parent)
    # The waits are real, but a hundred times shorter.
    forked.job_options, surfaces.is_long = {"haste": 100}, False

    surfaces.assert_works()
    (tmp_path / "calls").write_text("")
    assert surfaces.command(*adding("With few waits")).returncode == 0
    assert 1 <= len((tmp_path / "calls").read_text().splitlines()) <= 2
