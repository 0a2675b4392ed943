"""Each kind of change to a symbol, however it arrives."""

import pytest

from memory.graph.follow.evidence import are_similar_names
from memory.graph.places import State
from tests.support.following import CHARGE, REFUND, REPORT, in_class, place

BILL = CHARGE.replace("charge", "bill")
EDITED = CHARGE.replace("retries=0", "retries=0, timeout=5")
STUB = "\ndef close(self):\n    pass\n"
GO = "package pay\n\nfunc (g *Gateway) Charge(c Card, n int) error {\n\treturn g.bank.Send(c.Token(), n)\n}\n"
TS = "export function charge(card: Card, n: number) {\n  return bank.send(vault.token(card), n, 'once')\n}\n"

FOLLOWED = {
    "rename": ({"a.py": CHARGE + REFUND}, "a.py::charge", {"a.py": BILL + REFUND}, "a.py::bill", False),
    "rename with an edit": (
        {"a.py": CHARGE + REFUND},
        "a.py::charge",
        {"a.py": EDITED.replace("charge", "bill") + REFUND},
        "a.py::bill",
        True,
    ),
    "move": (
        {"a.py": CHARGE + REFUND},
        "a.py::charge",
        {"a.py": REFUND, "b.py": CHARGE},
        "b.py::charge",
        False,
    ),
    "move with an edit": (
        {"a.py": CHARGE + REFUND},
        "a.py::charge",
        {"a.py": REFUND, "b.py": EDITED},
        "b.py::charge",
        True,
    ),
    "move and rename": ({"a.py": CHARGE}, "a.py::charge", {"a.py": "", "b.py": BILL}, "b.py::bill", False),
    "move and reformat": (
        {"a.py": CHARGE},
        "a.py::charge",
        {"a.py": None, "b.py": CHARGE.replace("retries=0)", "\n        retries=0,  # Once.\n    )")},
        "b.py::charge",
        False,
    ),
    "to another class": (
        {"a.py": in_class("Till", CHARGE, REFUND) + in_class("Bank", REPORT)},
        "a.py::Till.charge",
        {"a.py": in_class("Till", REFUND) + in_class("Bank", REPORT, CHARGE)},
        "a.py::Bank.charge",
        False,
    ),
    "a trivial method with its renamed class": (
        {"a.py": in_class("Till", CHARGE, REFUND, STUB), "c.py": in_class("Other", STUB)},
        "a.py::Till.close",
        {"a.py": in_class("Desk", CHARGE, REFUND, STUB)},
        "a.py::Desk.close",
        False,
    ),
    "a class": (
        {"a.py": in_class("Till", CHARGE, REFUND)},
        "a.py::Till",
        {"a.py": None, "b.py": in_class("Desk", CHARGE, REFUND)},
        "b.py::Desk",
        False,
    ),
    "a constant with its file": (
        {"a.py": "LIMIT = 3\n" + CHARGE + REFUND},
        "a.py::LIMIT",
        {"a.py": None, "pay/b.py": "LIMIT = 4\n" + CHARGE + REFUND},
        "pay/b.py::LIMIT",
        True,
    ),
    "swapped names": (
        {"a.py": CHARGE + REFUND},
        "a.py::charge",
        {"a.py": CHARGE.replace("charge", "refund") + REFUND.replace("refund", "charge")},
        "a.py::refund",
        False,
    ),
    "moved, and the name reused": (
        {"a.py": CHARGE},
        "a.py::charge",
        {"a.py": REPORT.replace("report", "charge"), "b.py": CHARGE},
        "b.py::charge",
        False,
    ),
    "renamed, with an alias left": (
        {"a.py": CHARGE},
        "a.py::charge",
        {"a.py": BILL + "charge = bill\n"},
        "a.py::bill",
        False,
    ),
    "go": ({"a.go": GO}, "a.go::Gateway.Charge", {"a.go": None, "b.go": GO}, "b.go::Gateway.Charge", False),
    "typescript": ({"a.ts": TS}, "a.ts::charge", {"a.ts": TS.replace("charge", "bill")}, "a.ts::bill", False),
}

LOST = {
    "a namesake exists": ({"a.py": CHARGE, "b.py": REPORT.replace("report", "charge")}, {"a.py": ""}),
    "a namesake appears": ({"a.py": CHARGE}, {"a.py": "", "b.py": REPORT.replace("report", "charge")}),
    "a copy existed": ({"a.py": CHARGE, "b.py": CHARGE}, {"a.py": ""}),
    "a near copy was its sibling": ({"a.py": CHARGE + EDITED.replace("charge", "bill")}, {"a.py": BILL}),
    "a copy moves": ({"a.py": CHARGE, "b.py": BILL + REFUND}, {"a.py": "", "b.py": REFUND, "c.py": BILL}),
    "a copy moves with its file": (
        {"a.py": CHARGE + REPORT, "b.py": CHARGE + REFUND},
        {"a.py": REPORT, "b.py": None, "c.py": CHARGE + REFUND},
    ),
    "the same trivial body appears": (
        {"a.py": "def charge():\n    pass\n"},
        {"a.py": "def other():\n    pass\n", "b.py": "def charge():\n    pass\n"},
    ),
}


@pytest.mark.parametrize(("before", "anchor", "after", "now", "drifted"), FOLLOWED.values(), ids=FOLLOWED)
def test_it_follows(project, how, before, anchor, after, now, drifted):
    project.commit(before)
    origin = project.capture(anchor)
    location = project.arrive(how, after).locate(origin)

    assert (location.state, location.place, location.drifted) == (State.MOVED, place(now), drifted)
    assert [(move.source, move.destination) for move in location.moves] == [(place(anchor), place(now))]
    assert "code" in location.moves[0].why


@pytest.mark.parametrize(("before", "after"), LOST.values(), ids=LOST)
def test_deleted_code_is_orphaned_although(project, how, before, after):
    project.commit(before)
    origin = project.capture("a.py::charge")
    assert project.arrive(how, after).where(origin) == "orphaned a.py::charge"


def test_two_equal_candidates_are_ambiguous(project, how):
    project.commit({"a.py": CHARGE + REFUND})
    origin = project.capture("a.py::charge")
    location = project.arrive(how, {"a.py": REFUND, "b.py": CHARGE, "c.py": CHARGE}).locate(origin)

    assert location.state == State.AMBIGUOUS
    assert location.candidates == (place("b.py::charge"), place("c.py::charge"))
    assert location.volatile


@pytest.mark.parametrize(
    "after",
    [
        {"a.py": "def charge(*args):\n    return bill(*args)\n" + BILL},
        {"a.py": "def charge(*args):\n    return b.charge(*args)\n", "b.py": CHARGE},
        {"a.py": EDITED, "b.py": CHARGE},
        {"a.py": REPORT.replace("report", "charge")},
    ],
    ids=["a wrapper", "a wrapper of the same name", "edited and copied", "rewritten"],
)
def test_it_stays_with_what_is_left(project, how, after):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    location = project.arrive(how, after).locate(origin)
    assert (location.state, location.place, location.drifted) == (State.LIVE, origin.place, True)


@pytest.mark.parametrize("broken", [CHARGE.replace("def charge(", "df charge "), EDITED + "\ndef (:\n"])
def test_a_syntax_error_neither_moves_nor_drifts(project, how, broken):
    project.commit({"a.py": CHARGE})
    origin = project.capture("a.py::charge")
    location = project.arrive(how, {"a.py": broken, "b.py": CHARGE}).locate(origin)
    assert (location.state, location.place, location.drifted) == (State.LIVE, origin.place, None)


def test_a_tiny_function_is_known_by_its_callers(project):
    source = "def ready():\n    return True\n\ndef start():\n    if ready():\n        run()\n"
    project.commit({"a.py": source})
    origin = project.capture("a.py::ready")
    project.commit({"a.py": source.replace("ready", "usable")})
    assert "its callers use the new name" in project.locate(origin).moves[0].why


def test_twin_methods_are_pulled_up_together(project):
    project.commit({"a.py": in_class("Till", CHARGE, REFUND) + in_class("Web", CHARGE, REPORT)})
    origins = project.capture_all(["a.py::Till.charge", "a.py::Web.charge"])
    project.commit(
        {"a.py": in_class("Base", CHARGE) + in_class("Till(Base)", REFUND) + in_class("Web(Base)", REPORT)}
    )
    assert [project.where(origin) for origin in origins] == ["moved a.py::Base.charge"] * 2


def test_a_generated_mirror_is_no_rival(project):
    project.commit({"src/a.py": CHARGE + REFUND, "dist/a.py": CHARGE + REFUND})
    origin = project.capture("src/a.py::charge")
    project.commit({"src/a.py": REFUND, "src/b.py": CHARGE, "dist/a.py": REFUND, "dist/b.py": CHARGE})
    assert project.where(origin) == "moved src/b.py::charge"


def test_a_heading_follows_its_section(project):
    text = "Cards are charged once, and a failure is shown to the customer instead of being retried.\n"
    project.commit({"a.md": f"# Charging\n\n{text}"})
    origin = project.capture("a.md::Charging")
    project.commit({"a.md": f"# Payments\n\n{text}"})
    assert project.where(origin) == "moved a.md::Payments"


def command(name, *lines):
    idiom = ["options = parse(arguments)", "client = connect(options.host, options.token)"]
    return f"\ndef {name}(arguments):\n" + "".join(f"    {line}\n" for line in [*idiom, *lines])


@pytest.mark.parametrize(
    ("line", "where"),
    [
        ("show(client.assigned(viewer), mentioned, authored)", "moved status.py::run"),
        ("show(client.clone(remote), depth, upstream)", "orphaned a.py::issue_status"),
    ],
    ids=["its own words", "only the project's idioms"],
)
def test_a_function_that_is_renamed_moved_and_edited_is_known_by(project, line, where):
    sibling = command("logout", "client.forget()")
    own = "show(client.assigned(viewer), mentioned, authored)"
    project.commit({"a.py": command("issue_status", own) + sibling})
    origin = project.capture("a.py::issue_status")
    project.commit({"a.py": sibling, "status.py": command("run", "pager.start(terminal, colour=True)", line)})
    assert project.where(origin) == where


def test_a_function_becomes_a_method_in_its_own_file(project):
    project.commit({"a.py": CHARGE + in_class("Till", REFUND)})
    origin = project.capture("a.py::charge")
    project.commit({"a.py": in_class("Till", REFUND, BILL.replace("card", "plan").replace("vault", "safe"))})
    assert project.where(origin) == "moved a.py::Till.bill"


def test_a_class_takes_the_name_of_its_factory(project):
    factory = "\ndef Till():\n    return _Till()\n"
    project.commit({"a.py": in_class("_Till", CHARGE, REFUND) + factory})
    origin = project.capture("a.py::_Till")
    project.commit({"a.py": in_class("Till", CHARGE, REFUND, REPORT)})
    assert project.where(origin) == "moved a.py::Till"


@pytest.mark.parametrize(
    ("a", "b", "similar"),
    [
        ("findFork", "findForks", True),
        ("BadAlorithm", "BadAlgorithm", True),
        ("get_user", "set_user", False),
        ("encoding_of", "decoding_of", False),
    ],
)
def test_a_respelt_name_is_similar_and_an_opposite_is_not(a, b, similar):
    assert are_similar_names(a, b) is similar


def test_a_trivial_method_follows_a_class_that_leaves_an_alias(project):
    project.commit({"a.py": in_class("Till", CHARGE, STUB)})
    origin = project.capture("a.py::Till.close")
    project.commit({"a.py": in_class("Desk", CHARGE, STUB) + "Till = Desk\n"})
    assert project.where(origin) == "moved a.py::Desk.close"


def test_a_struct_takes_the_name_of_its_interface(project):
    interface = "type Gateway interface {\n\tCharge(c Card, n int) error\n}\n"
    struct = GO + "type Gateway struct {\n\tbank Bank\n\tretries int\n\tledger map[string]Receipt\n}\n"
    project.commit({"a.go": struct.replace("Gateway", "gateway") + interface})
    origin = project.capture("a.go::gateway.Charge")
    project.commit({"a.go": struct})
    assert project.where(origin) == "moved a.go::Gateway.Charge"


def test_an_empty_struct_is_known_by_its_methods(project):
    source = GO + "type Gateway struct{}\nfunc (g *Gateway) Close() { g.pool.Drain(timeout, true) }\n"
    project.commit({"a.go": source})
    origin = project.capture("a.go::Gateway")
    project.commit({"a.go": None, "b.go": "package pay\n", "new/c.go": source.replace("Gateway", "Acquirer")})
    assert project.where(origin) == "moved new/c.go::Acquirer"


def test_a_method_that_every_plugin_has_does_not_go_to_a_new_plugin(project):
    def plugin(name, key, product):
        info = f"Info(id=prefix + slug({key}), make=lambda: registry.new({product}))"
        return in_class(name, f"\ndef describe(registry):\n    return {info}\n")

    project.commit(
        {"a.py": plugin("Disk", "d", "e"), "b.py": plugin("Web", "w", "x") + plugin("Mail", "m", "n")}
    )
    origin = project.capture("a.py::Disk.describe")
    others = plugin("Web", "w", "y") + plugin("Mail", "m", "o")
    project.commit({"a.py": "", "b.py": others, "c.py": plugin("Queue", "q", "r")})
    assert project.where(origin) == "orphaned a.py::Disk.describe"


def test_a_function_does_not_tie_with_one_inside_it(project):
    project.commit({"a.py": CHARGE + REFUND})
    origin = project.capture("a.py::charge")
    inner = EDITED.replace("\n", "\n    ")
    project.commit({"a.py": REFUND, "b.py": f"def charge(card, amount):{inner}return charge\n"})
    assert project.where(origin) == "moved b.py::charge"
