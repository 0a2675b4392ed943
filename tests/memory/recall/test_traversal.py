import random

import networkx
import pytest

from memory.errors import InvalidInput, NotFound
from tests.support.checkout import CENTS, CHARGE, REFUND, Refused

ORDERS = """\
from shop.payments import Gateway


class Till:
    def __init__(self, order):
        self.paid = pay(order)

    def close(self):
        return 0


def pay(order):
    gateway = Gateway()
    return gateway.charge(order, order.total)


def sell(order):
    return Till(order)
"""
PAY, SELL = "shop/orders.py::pay", "shop/orders.py::sell"


@pytest.fixture
def orders(shop):
    shop.commit({"shop/orders.py": ORDERS})
    return shop


def reached(answer):
    return {node["place"]: node["depth"] for node in answer["nodes"]}


@pytest.mark.parametrize("seed", range(2))
def test_random_programs_are_traced_as_networkx_does(shop, seed):
    chance = random.Random(seed)
    graph = networkx.gnm_random_graph(24, 36, seed=seed, directed=True)
    place = {n: f"app/m{n % 5}.py::f{n}" for n in graph}
    files = {f"app/m{m}.py": "".join(f"import app.m{k}\n" for k in range(5) if k != m) for m in range(5)}
    for n in graph:
        calls = [f"f{to}()" if to % 5 == n % 5 else f"app.m{to % 5}.f{to}()" for to in graph[n]]
        files[f"app/m{n % 5}.py"] += f"\n\ndef f{n}():\n    return [{', '.join(calls)}]\n"
    shop.commit(files | {"app/__init__.py": ""})

    for start in chance.sample(sorted(graph), 4):
        for mode, view in (("dependencies", graph), ("dependents", graph.reverse())):
            depth = chance.randint(1, 6)
            answer = shop.tool("explore_code", mode=mode, seed=place[start], depth=depth, form="full")
            distances = networkx.single_source_shortest_path_length(view, start)
            assert reached(answer) == {place[n]: d for n, d in distances.items() if 0 < d <= depth}
            assert answer["completeness"]["complete"] == (max(distances.values()) <= depth)
        goal = chance.choice([n for n in graph if n != start])
        path = shop.tool(
            "explore_code", mode="path", seed=place[start], to=place[goal], depth=30, form="full"
        )
        ways = [pair for pair in ((start, goal), (goal, start)) if networkx.has_path(graph, *pair)]
        assert len(path["nodes"]) == (networkx.shortest_path_length(graph, *ways[0]) if ways else 0)
        assert (path["found"], path["reversed"]) == (bool(ways), ways == [(goal, start)])


def test_dependents_come_with_their_chain_and_the_records_on_the_way(orders):
    on_class = orders.decide("One gateway", "shop/payments.py::Gateway")
    on_seed, on_pay = orders.decide("Whole cents", CENTS), orders.propose("Pay once", PAY)
    orders.decide("Beside the way", REFUND)
    orders.tool("retire_record", record_id=orders.decide("Ended", CHARGE))

    answer = orders.json("trace", CENTS, "--dependents", "--depth", "9", "--via", "calls")

    till = "shop/orders.py::Till"
    assert reached(answer) == {CHARGE: 1, PAY: 2, f"{till}.__init__": 3, till: 4, SELL: 5}
    assert [(edge["source"], edge["target"]) for edge in answer["nodes"][1]["chain"]] == [
        (CHARGE, CENTS),
        (PAY, CHARGE),
    ]
    assert [record["id"] for record in answer["records"]] == [on_seed, on_class, on_pay]
    assert answer["completeness"]["complete"]


def test_a_file_or_a_directory_stands_for_all_that_is_in_it(orders):
    orders.commit({"main.py": "from shop.orders import sell\n\nsell(1)\n"})

    of_file = orders.json("trace", "shop/money.py", "--dependents", "--depth", "1")

    assert reached(of_file) == {"shop/payments.py": 1, CHARGE: 1}
    assert reached(orders.json("trace", "shop", "--dependents")) == {"main.py": 1}


@pytest.mark.parametrize(
    ("flag", "remedy"), [("--depth", "depth"), ("--max-nodes", "max_nodes"), ("--max-edges", "max_edges")]
)
def test_each_budget_says_that_it_cut_the_answer(orders, flag, remedy):
    done = orders.json("trace", CENTS, "--dependents", flag, "1")["completeness"]

    assert (done["complete"], done["matched"]) == (False, None)
    assert f"Raise {remedy}" in done["next"]
    assert "Not complete" in orders.command("trace", CENTS, "--dependents", flag, "1", "--form", "compact")


def test_pages_add_up_to_the_whole(orders):
    ask = {"mode": "dependents", "seed": CENTS, "depth": 9, "form": "full"}
    nodes, offset = [], 0
    while offset is not None:
        page = orders.tool("explore_code", **ask, limit=2, offset=offset)
        nodes, offset = nodes + page["nodes"], page["completeness"]["next_offset"]
        assert not page["completeness"]["complete"]

    assert nodes == orders.tool("explore_code", **ask)["nodes"]


def test_the_short_forms_are_lines(orders):
    uid = orders.decide("Charge\nonce \x1b[2J", CHARGE)
    record = f"! [gotcha] Charge once \ufffd[2J (trust: unreviewed) (id: {uid})"
    ask = {"mode": "dependents", "seed": CENTS, "via": "calls"}

    assert orders.tool("explore_code", **ask, form="compact")["lines"] == [
        f"1 {CHARGE}",
        f"  {record}",
        f"2 {PAY}",
    ]
    assert orders.tool("explore_code", **ask)["lines"] == [
        f"{CENTS} (function, line 1)",
        f"  called by {CHARGE} (method, line 5)",
        f"    {record}",
        f"    called by {PAY} (function, line 12)",
    ]


def test_no_path_is_not_claimed_when_a_budget_ran_out(orders):
    assert "From shop/orders.py::sell to" in orders.command("trace", SELL, "--to", CENTS)
    assert orders.json("trace", SELL, "--to", "Cart.total")["completeness"]["complete"]

    cut = orders.json("trace", SELL, "--to", CENTS, "--depth", "2")

    assert (cut["found"], cut["completeness"]["complete"]) == (False, False)


def test_records_around_a_record_fade_with_each_hop(orders):
    start, beside = orders.decide("Start", CENTS), orders.decide("Same code", CENTS)
    near, far = orders.decide("Caller", CHARGE), orders.reviewed("Caller's caller", PAY)
    fact = orders.tool(
        "add_fact", statement="Floats drift", source="a test", supports=[start], anchors=["Cart.total"]
    )
    orders.decide("Too far", SELL)

    answer = orders.json("trace", "--record", start)

    scores = {record["id"]: record["score"] for record in answer["records"]}
    assert scores == {beside: 0.7, near: 0.35, fact["id"]: 0.35, far: 0.25}
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert orders.json("trace", "--record", start, "--decay", "0.9")["records"][0]["id"] == far
    assert f"{PAY} calls {CHARGE}" in orders.command("trace", "--record", start)
    assert "1 hop: evidence" in orders.tool("explore_code", mode="related", seed=start)["lines"]


def test_a_file_that_is_not_parsed_does_not_pass_for_one_with_no_edges(shop):
    done = shop.json("trace", "deploy/limits.yaml", "--dependents")["completeness"]

    assert not done["complete"] and "not parsed" in done["reason"]


def test_bad_questions_say_what_is_wrong(shop):
    with pytest.raises(InvalidInput, match=r"Cart\.total.*Quote\.total"):
        shop.command("trace", "total")
    with pytest.raises(NotFound, match="no file or symbol"):
        shop.command("trace", "nowhere")
    with pytest.raises(InvalidInput, match="SEED, or --record"):
        shop.command("trace")
    with pytest.raises(InvalidInput, match="decay"):
        shop.command("trace", "--record", "x", "--decay", "nan")
    for arguments, cause in (
        ({"mode": "path", "seed": CENTS}, "`to` is blank"),
        ({"mode": "dependents", "seed": CENTS, "depth": 51}, "from 0 to 50"),
        ({"mode": "overview", "form": "sarif"}, "only impact"),
        ({"mode": "dependents", "seed": "../x.py"}, "outside the repository"),
    ):
        with pytest.raises(Refused, match=cause):
            shop.tool("explore_code", **arguments)
