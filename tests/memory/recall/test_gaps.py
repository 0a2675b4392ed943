from tests.support.checkout import CENTS, CHARGE


def test_no_list_is_complete_while_a_record_cannot_be_read(shop):
    base = shop.commit()
    uid, lost = shop.decide("Retry once", CHARGE), shop.decide("Retry in cents", CENTS)
    shop.tool("add_domain", slug="shop", title="Shop", summary="All.", path_prefixes=["shop"])
    questions = [
        ("search_memory", {"query": "retry"}),
        ("search_memory", {"show": "changes", "at": base}),
        ("search_memory", {"show": "suggestions"}),
        ("explore_code", {"mode": "dependencies", "seed": CHARGE}),
        ("explore_code", {"mode": "path", "seed": CHARGE, "to": CENTS}),
        ("explore_code", {"mode": "related", "seed": uid}),
        ("explore_code", {"mode": "impact", "seed": base}),
        ("drill_down", {"domain_slug": "shop"}),
    ]

    def reasons():
        return [shop.tool(tool, **arguments)["completeness"]["reason"] or "" for tool, arguments in questions]

    assert not any(reasons())
    shop.file(lost).write_text("{")
    assert all("1 file of the store cannot be read" in reason for reason in reasons())
