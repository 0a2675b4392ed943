"""Code that was moved or renamed and much rewritten in one step, as a squashed history brings it."""

import pytest

from memory.graph.places import State
from tests.support.following import CHARGE, REFUND, REPORT, in_class, place

REWRITTEN = """
def take_payment(order):
    token = order.vault.tokenise(order.expiry, order.card_number)
    receipt = order.gateway.send(order.amount, token, order.retries)
    ledger.append(receipt)
"""
GROWN = """
def charge_card(card, amount, clock):
    if clock.is_holiday() or amount > ceiling:
        raise Declined(clock.now)
    token = vault.tokenise(card.number, card.expiry)
    for attempt in backoff(policy):
        outcome = processor.submit(attempt, token)
        metrics.count(outcome.status)
    return outcome
"""
UNRELATED = REPORT.replace("report", "charge_card")
CHARGE_CARD = CHARGE.replace("charge", "charge_card")
EQUALS = "\ndef __eq__(other):\n    return {}\n"
SHOW = "\ndef __str__():\n    return template.format(self.title, self.total, {})\n"


def after(project, before, anchor, files):
    project.commit(before)
    origin = project.capture(anchor)
    project.commit(files)
    return project.locate(origin)


def test_what_left_and_what_arrived_are_paired_if_each_fits_the_other_best(project):
    location = after(
        project, {"a.py": CHARGE + REFUND}, "a.py::charge", {"a.py": REFUND + REPORT + REWRITTEN}
    )
    assert location.place == place("a.py::take_payment")
    assert "best match" in location.moves[0].why
    assert location.moves[0].confidence <= 0.75


def test_two_arrivals_that_fit_equally_are_not_chosen_between(project):
    twins = REWRITTEN + REWRITTEN.replace("take_payment", "take_deposit")
    location = after(project, {"a.py": CHARGE + REFUND}, "a.py::charge", {"a.py": REFUND + twins})
    assert location.state == State.ORPHANED


def test_an_arrival_that_fits_two_equally_goes_to_neither(project):
    before = {"a.py": CHARGE + CHARGE.replace("charge", "bill") + REFUND}
    assert after(project, before, "a.py::charge", {"a.py": REFUND + REWRITTEN}).state == State.ORPHANED


def test_a_rival_with_a_better_partner_of_its_own_does_not_count(project):
    bill = """
def bill(order, card, amount):
    vault.tokenise(order.card).send(gateway, ledger, retries).append(receipt, token, number, expiry)
    printer.invoice(customer.address)
"""
    files = {"a.py": REFUND + REWRITTEN, "b.py": bill}
    location = after(project, {"a.py": CHARGE + bill + REFUND}, "a.py::charge", files)
    assert location.place == place("a.py::take_payment")


def test_a_helper_cut_out_of_a_function_does_not_take_its_records(project):
    shell = (
        "\ndef charge(card, amount):\n    return take_payment(ledger.order(card, amount), vault, gateway)\n"
    )
    files = {"a.py": REFUND + REWRITTEN, "b.py": shell}
    assert after(project, {"a.py": CHARGE + REFUND}, "a.py::charge", files).place != place(
        "a.py::take_payment"
    )


@pytest.mark.parametrize(("code", "state"), [(GROWN, State.MOVED), (UNRELATED, State.ORPHANED)])
def test_a_rare_name_needs_only_a_trace_of_the_code(project, code, state):
    files = {"a.py": REFUND, "b.py": code}
    assert after(project, {"a.py": CHARGE_CARD + REFUND}, "a.py::charge_card", files).state == state


@pytest.mark.parametrize(("name", "state"), [("Timeout", State.MOVED), ("Limits", State.ORPHANED)])
def test_a_conventional_method_needs_a_class_of_a_similar_name(project, name, state):
    old = EQUALS.format("self.connect_wait == other.connect_wait and self.read_wait == other.read_wait")
    new = EQUALS.format("self.connect_wait == other.connect_wait and other.read == self.read and wait")
    before = {"a.py": in_class("TimeoutConfig", old, CHARGE) + REFUND}
    files = {"a.py": REFUND, "b.py": in_class(name, new, REPORT)}
    assert after(project, before, "a.py::TimeoutConfig.__eq__", files).state == state


@pytest.mark.parametrize(("name", "state"), [("CardTills", State.MOVED), ("Kiosk", State.ORPHANED)])
def test_a_rewritten_class_with_a_similar_name_in_the_same_spot_takes_its_members(project, name, state):
    stub = "\ndef __len__():\n    return 0\n"
    before = {"a.py": REFUND + in_class("CardTill", stub, CHARGE) + REPORT}
    files = {"a.py": REFUND + in_class(name, stub, GROWN) + REPORT}
    assert after(project, before, "a.py::CardTill.__len__", files).state == state


def test_code_goes_to_the_name_that_was_its_alias(project):
    before = {"a.py": in_class("Till", CHARGE, SHOW.format("self.day")) + "    __repr__ = __str__\n"}
    files = {"a.py": in_class("Till", CHARGE, SHOW.format("now()").replace("__str__", "__repr__"))}
    location = after(project, before, "a.py::Till.__str__", files)
    assert location.place == place("a.py::Till.__repr__")
    assert "alias" in location.moves[0].why
