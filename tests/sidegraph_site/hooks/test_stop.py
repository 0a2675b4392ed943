import json

import pytest

from tests.support.checkout import CENTS, CHARGE, REFUND, RETRY
from tests.support.host import Session

FILE = "shop/payments.py"


@pytest.fixture
def uids(shop, session):
    uids = {anchor: shop.decide(f"On {anchor}", anchor) for anchor in (REFUND, RETRY, CENTS)}
    uids[CHARGE] = shop.decide("A choice", CHARGE, kind="adr")
    shop.replace(FILE, "self.window", "self.days")  # Drift from before the session.
    shop.commit()
    session.start()
    return uids


def named(reason, uids):
    return {anchor for anchor, uid in uids.items() if uid in reason}


def test_after_work_with_nothing_captured_there_is_one_reminder(session, uids):
    session.really_edit("shop/cart.py", "self.net", "self.gross")

    output = session.send("stop")

    assert set(output) == {"decision", "reason"} and output["decision"] == "block"
    assert "approach that failed" in output["reason"] and "already says" in output["reason"]
    assert named(output["reason"], uids) == set()
    session.start("compact"), session.edit(FILE, "continue")
    assert session.send("stop") == {}


def test_it_names_the_records_whose_code_this_session_changed_or_removed(shop, session, uids):
    session.really_edit(FILE, "return receipt", "return receipt.id")
    session.really_edit(FILE, "            continue", "            continue  # Only a comment.")
    shop.commit()
    session.subagent("a").really_edit("shop/money.py", (shop.root / "shop/money.py").read_text(), "X = 1\n")

    reason = session.stop()

    assert named(reason, uids) == {CHARGE, CENTS} and "confirm_record" in reason


def test_an_edit_by_a_script_counts_but_a_pull_does_not(shop, session, uids):
    other = Session(shop)
    other.start()
    shop.replace(FILE, "attempts=3", "attempts=9")
    assert named(session.stop(), uids) == {RETRY}

    shop.commit()
    assert other.stop() == ""


def test_without_real_work_there_is_none(shop, session, uids):
    files = {f"docs/{number}.txt": "" for number in range(10)}
    shop.write(files)
    session.read(FILE), session.shell("ls > /dev/null")
    assert session.stop() == ""

    for path in files:
        session.read(path)
    assert session.stop()


def test_after_a_capture_there_is_none(shop, session, uids):
    session.edit(FILE, "continue")
    shop.propose("Learned", RETRY)

    assert session.stop() == ""


def test_it_never_loops(session, uids):
    session.edit(FILE, "continue")

    assert session.send("stop", stop_hook_active=True) == {}
    assert session.stop(stop_hook_active=False)


def test_with_no_tool_hook_the_transcript_says_what_was_edited(shop, session, uids, tmp_path):
    def transcript(tool):
        call = {"type": "tool_use", "name": tool, "input": {"file_path": str(shop.root / FILE)}}
        lines = ("torn {", json.dumps({"type": "assistant", "message": {"content": [call]}}))
        (file := tmp_path / f"{tool}.jsonl").write_text("\n".join(lines))
        return str(file)

    assert Session(shop, transcript_path=transcript("Read")).stop() == ""
    assert Session(shop, transcript_path=transcript("Edit")).stop()
