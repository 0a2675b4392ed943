import pytest

from tests.support.checkout import CENTS, CHARGE, Refused


def found(shop, **filters):
    return [record["title"] for record in shop.tool("retrieve_decisions", **filters)["decisions"]]


@pytest.fixture
def stocked(shop):
    shop.supersede(shop.decide("Old", CHARGE), "Don't use Foo::bar at 100%")
    shop.decide("Rounding", CENTS, kind="adr")
    shop.propose("Perhaps", CENTS)
    return shop


def test_with_no_filter_there_is_an_overview(stocked):
    overview = stocked.tool("retrieve_decisions")

    assert (overview["overview"], overview["total"]) == (True, 4)
    assert overview["counts"]["status"] == {"accepted": 2, "proposed": 1, "superseded": 1}


def test_filters_narrow_the_open_decisions_newest_first(stocked):
    assert found(stocked, files=["shop/money.py"]) == ["Perhaps", "Rounding"]
    assert found(stocked, files="shop", kind="adr") == ["Rounding"]
    assert found(stocked, status="superseded,proposed") == ["Perhaps", "Old"]
    assert found(stocked, query="old") == []
    assert found(stocked, query="old", include_superseded=True) == ["Old"]
    assert stocked.tool("retrieve_decisions", files=["lib/money.py"])["unresolved_files"] == [
        {"path": "lib/money.py", "reason": "file-not-found", "candidates": ["shop/money.py"]}
    ]


@pytest.mark.parametrize("query", ["don't", "foo::BAR", "%", "100% use"])
def test_a_query_is_text_and_never_syntax(stocked, query):
    assert found(stocked, query=query) == ["Don't use Foo::bar at 100%"]


@pytest.mark.parametrize(("page", "returned"), [({"limit": 2}, 2), ({"budget_chars": 1400}, 1)])
def test_a_page_counts_what_it_left_out(stocked, page, returned):
    result = stocked.tool("retrieve_decisions", files=["."], **page)

    assert (result["matched"], result["returned"], result["omitted"]) == (3, returned, 3 - returned)
    assert next(iter(page)) in result["hint"]


def test_facts_are_listed_with_their_statements(shop):
    shop.tool("add_fact", statement="Takes 2 s", source="bench", anchors=[CHARGE])

    assert [fact["statement"] for fact in shop.tool("list_facts", files=["shop"])["facts"]] == ["Takes 2 s"]


def test_an_entity_s_history_holds_every_record_on_its_code_under_any_spelling(stocked):
    stocked.decide("Short name", {"file_path": "shop/payments.py", "name": "charge"})

    entity = stocked.tool("find_entity", name="charge", file_path="shop/payments.py")
    history = stocked.tool("get_entity_history", entity_id=entity["entity_id"])

    assert len(entity["bindings"]) == 3
    assert [record["status"] for record in history["records"]] == ["accepted", "accepted", "superseded"]


def test_an_entity_that_is_absent_or_ambiguous_is_said_to_be(shop):
    for owner in ("Cart", "Quote"):
        shop.write({f"{owner}.py": f"def load(): return {owner}\n"})
        shop.decide(owner, f"{owner}.py::load")

    assert shop.tool("find_entity", name="absent") == {"found": False}
    assert len(shop.tool("find_entity", name="load")["candidates"]) == 2
    with pytest.raises(Refused, match="find_entity"):
        shop.tool("get_entity_history", entity_id="absent")
