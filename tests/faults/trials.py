"""Killing one piece of work again and again, from the same start, and judging what it leaves."""

import json
import re
import shutil
from collections import Counter

from tests.faults.forked import outputs
from tests.support.checkout import CENTS, CHARGE, REFUND

LIST = ("list", "--json")
CONTEXT = ("context", CHARGE, REFUND, CENTS)
# What is compared, once the work is finished, with the same after a run that nobody stopped.
RESULT = (LIST, ("count_in_database",), ("verify",))


def standing(record):
    """Without its id and times, which differ from run to run."""
    anchors = sorted(f"{each['state']} {each['file_path']}::{each['name']}" for each in record["anchors"])
    return record["title"], record["status"], record["trust"], *record["flags"], *anchors


def standings(listed):
    return sorted(map(standing, json.loads(listed)))


class Trial:
    def __init__(self, shop, step, *, is_atomic):
        self.shop, self.step, self.is_atomic = shop, step, is_atomic
        self.folders = (shop.store, shop.home, shop.root / ".git/sidegraph")
        self.copies = [shop.root.with_name(f"start-{number}") for number in range(len(self.folders))]
        _copy(self.folders, self.copies)
        (listed,) = shop.do(LIST)
        self.before, self.acknowledged = standings(listed), {each["id"] for each in json.loads(listed)}
        _copy(self.copies, self.folders)
        whole = shop.kill(step, -1)
        self.points, self.result = whole.points, self._result([*outputs(whole.steps), *shop.do(*RESULT)])
        self.after = self.result["records"]

    def kill(self, point, after_seconds=0):
        """False if the work had ended by then."""
        _copy(self.copies, self.folders)
        victim = self.shop.kill(self.step, point, after_seconds)
        try:
            if victim.was_killed:
                self._judge(is_acknowledged=bool(outputs(victim.steps)), retries=not after_seconds)
        except AssertionError as error:
            error.add_note(f"Killed at {point} + {after_seconds} s, after {victim.points[-4:]}")
            raise
        return victim.was_killed

    def _judge(self, *, is_acknowledged, retries):
        verify = ("verify_mid_compact",) if self.step == ("compact",) else ("verify",)
        looks = (CONTEXT, LIST, CONTEXT, verify, ("check_database",))
        glance, listed, context, *rest = self.shop.do(*looks, *((self.step, *RESULT) if retries else ()))

        assert not list(self.shop.home.glob("*.damaged-*"))
        assert glance == context, "a quick look at the files missed what a full one found"
        assert self.acknowledged <= {record["id"] for record in json.loads(listed)}
        left = standings(listed)
        if is_acknowledged:
            assert left == self.after
        elif self.is_atomic:
            assert left in (self.before, self.after), (left, self.before, self.after)
        else:
            # One that arrives superseded says so only once its successor is there.
            whole = {(title, *rest) for title, _, *rest in (*self.before, *self.after)}
            assert {(title, *rest) for title, _, *rest in left} <= whole, (left, self.before, self.after)
            advice = "\n".join(line for line in context.splitlines() if "tried, reverted" not in line)
            assert not any(title in advice for title, status, *_ in self.after if status == "superseded")
        if retries:
            result = self._result(rest[-len(RESULT) - 1 :])
            assert result == self.result, (result, self.result)

    def _result(self, printed):
        answer, listed, kept, _ = printed
        store = self.shop.store
        files = {file.stem: json.loads(file.read_bytes()) for file in store.glob("decisions/*.json")}
        every = (json.loads(file.read_bytes()) for file in store.glob("events/*.json"))
        # Half a contradiction counts for nothing, so a retry rightly writes both halves.
        events = {each["record_id" if each["type"] == "flagged" else "id"]: each for each in every}.values()
        return {
            "records": standings(listed),
            "found": sorted(re.findall(r"Charge [a-z ]+", answer)) if self.step[0] == "search" else [],
            "only in the database": kept,
            # The peer reads these, and not the events.
            "files": sorted((file["title"], file["status"]) for file in files.values()),
            "bound": sorted(
                (files[uid]["title"], len(self.shop.stored(uid, "bindings")))
                for uid in files
                if self.shop.file(uid, "bindings").exists()
            ),
            "events": Counter(event["type"] for event in events if event["record_id"] in files),
            "hand-offs and packs": [len(list(store.glob(f"{name}/*"))) for name in ("handoffs", "archive")],
        }


def _copy(sources, targets):
    for source, target in zip(sources, targets, strict=True):
        shutil.rmtree(target, ignore_errors=True)
        if source.exists():
            shutil.copytree(source, target)
