import json

import pytest

from tests.support.checkout import CENTS, CHARGE, REFUND, Refused, draft, section


def add(shop, *anchors, **fields):
    return shop.tool("add_decision", **draft("A point", *anchors, **fields))


def propose(shop, *drafts, **arguments):
    return shop.tool("propose_decisions", drafts=list(drafts), **arguments)


def test_a_decision_is_written_in_the_peer_s_exact_form(shop):
    uid = add(shop, {"file_path": "shop/payments.py", "name": "charge"}, rejected="Größe", tags="a b, c")[
        "id"
    ]

    stored = shop.stored(uid)
    assert shop.file(uid).read_bytes() == (
        json.dumps(stored, sort_keys=True, indent=2, ensure_ascii=False) + "\n"
    ).encode("utf-8")
    assert set(stored) == {
        *("id", "title", "kind", "context", "choice", "rejected", "consequences", "status", "scope", "layer"),
        *("valid_from", "valid_to", "supersedes", "ratified_by", "ratified_at", "provenance"),
    }
    assert (stored["status"], stored["ratified_by"]) == ("accepted", None)
    assert stored["provenance"]["commit"] == shop.git("rev-parse", "HEAD")
    assert [binding["tier"] for binding in shop.stored(uid, "bindings")] == [0, 0, 2]
    assert shop.show(uid)["labels"] == ["tag:a-b", "tag:c"]


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        ("charge", CHARGE),
        ("Gateway.charge", CHARGE),
        ("shop.payments.Gateway.charge", CHARGE),
        ("./shop/payments.py::charge()", CHARGE),
        ("shop\\payments.py::Gateway.charge", CHARGE),
        ("shop/payments.py:7", CHARGE),
        ("{root}/shop/money.py::cents", CENTS),
        ("money.py", "shop/money.py"),
        ({"file_path": "shop/money.py", "name": "money.py"}, "shop/money.py"),
        ("deploy/limits.yaml", "deploy/limits.yaml"),
        ("deploy/", "deploy"),
        (".", "."),
    ],
)
def test_a_write_says_what_each_anchor_resolved_to(shop, typed, place):
    wrote = add(shop, typed.format(root=shop.root) if isinstance(typed, str) else typed)

    assert [anchor["resolved_to"] for anchor in wrote["anchors"]] == [place]
    assert wrote["id"] in shop.mistakes(place)


def test_an_ambiguous_anchor_is_reported_with_candidates_and_the_record_is_kept(shop):
    wrote = add(shop, "total", CHARGE)

    (skipped,) = wrote["anchors_skipped"]
    assert skipped["candidates"] == ["shop/cart.py::Cart.total", "shop/cart.py::Quote.total"]
    assert shop.places(wrote["id"]) == [f"live {CHARGE}"]


def test_an_anchor_that_is_not_found_is_kept_and_takes_hold_when_its_code_comes(shop):
    wrote = add(shop, "shop/payments.py::Gateway.charges")

    assert wrote["anchors_orphaned"][0]["candidates"] == [CHARGE]
    assert shop.state(wrote["id"]) == "accepted unreviewed orphaned"
    assert shop.mistakes(CHARGE) == ""
    shop.replace(
        "shop/payments.py", "    def refund", "    def charges(self):\n        pass\n\n    def refund"
    )
    assert wrote["id"] in shop.mistakes("Gateway.charges")


@pytest.mark.parametrize("path", ["../elsewhere.py", "/etc/hostname", "C:\\code\\a.py"])
def test_a_path_outside_the_repository_is_never_stored(shop, path):
    wrote = add(shop, path)

    assert wrote["anchors_skipped"][0]["reason"] == "outside-repository"
    assert shop.places(wrote["id"]) == []


def test_names_that_differ_only_in_case_keep_their_own_records(shop):
    shop.replace("shop/cart.py", "class Quote", "def cart():\n    return Cart()\n\n\nclass Quote")
    of_class, of_function = (
        shop.decide("Class", "shop/cart.py::Cart"),
        shop.decide("Func", "shop/cart.py::cart"),
    )

    mistakes = shop.mistakes("shop/cart.py::cart")
    assert of_function in mistakes and of_class not in mistakes


def test_a_retry_writes_once_but_the_same_words_about_other_code_are_another_record(shop):
    first = add(shop, CHARGE)["id"]

    with shop.stays_untouched():
        assert add(shop, CHARGE)["id"] == first
    assert add(shop, REFUND)["id"] != first


@pytest.mark.parametrize(
    "more", [{"tags": ["new"]}, {"initiative": "Q3"}, {"drift_when": "charge AND refund"}]
)
def test_a_write_that_adds_something_is_not_taken_for_a_retry(shop, more):
    first, second = add(shop, CHARGE, REFUND)["id"], add(shop, CHARGE, REFUND, **more)["id"]

    assert first != second == add(shop, CHARGE, REFUND, **more)["id"]


def test_the_same_statement_about_another_page_is_another_fact(shop):
    wrote = [
        shop.tool("add_fact", statement="Limited", source="docs", url=f"https://example.com/{n}")
        for n in "121"
    ]

    assert wrote[0]["id"] == wrote[2]["id"] != wrote[1]["id"]
    assert "no anchor" in wrote[0]["notes"][0]


def test_a_repeated_proposal_is_recognised_whatever_its_case_or_spacing(shop):
    uid = shop.propose("Never retry", CHARGE)

    (again,) = propose(shop, draft("never  RETRY", CHARGE))

    assert (again["status"], again["duplicate_of"]) == ("deduped", uid)


def test_a_rejected_proposal_is_recognised_with_its_reason_but_another_choice_is_new(shop):
    shop.reject(shop.propose("Never retry", CHARGE), "Only true in the sandbox.")

    same, other = propose(shop, draft("Never retry", CHARGE), draft("Never retry", CHARGE, choice="Once."))

    assert same["status"] == "deduped"
    assert "rejected: Only true in the sandbox." in same["reason"]
    assert other["status"] == "written"


def test_an_agent_cannot_add_what_a_person_rejected(shop):
    shop.reject(shop.propose("A point", CHARGE))

    assert add(shop, CHARGE)["status"] == "proposed"


def test_one_bad_draft_costs_no_other(shop):
    near = shop.decide("Earlier", CHARGE)
    evidence = [{"statement": "Seen", "source": "log"}, {"statement": "No source"}]

    bad, good = propose(shop, draft("Bad", kind="hunch"), draft("Good", CHARGE, facts=evidence))

    assert bad["status"] == "rejected" and "`kind`: Use one of adr" in bad["reason"]
    assert [fact["status"] for fact in good["facts"]] == ["written", "rejected"]
    assert [neighbour["id"] for neighbour in good["neighbors"]] == [near]
    assert shop.show(good["facts"][0]["fact_id"])["supports"] == [good["decision_id"]]


def test_a_successor_takes_over_the_anchors_where_they_are_today(shop):
    old = shop.decide("Old", CENTS, tags=["money"])
    shop.replace("shop/money.py", "cents", "pennies")

    new = shop.supersede(old, "New")

    assert shop.places(new) == ["live shop/money.py::pennies"]
    assert shop.show(new)["labels"] == ["tag:money"]
    assert shop.stored(old)["valid_to"] == shop.stored(new)["valid_from"]
    with pytest.raises(Refused, match=f"superseded already.*{new}"):
        shop.supersede(old, "Newer")


def test_a_fact_s_successor_keeps_what_it_supports(shop):
    decision = shop.decide("Decided", CHARGE)
    old = shop.tool("add_fact", statement="Took 5 s", source="bench", supports=[decision])["id"]

    shop.tool("supersede_fact", old_fact_id=old, statement="Takes 1 s", source="bench")

    mistakes = shop.mistakes(CHARGE)
    assert "evidence: Takes 1 s [bench]" in mistakes and "Took" not in mistakes


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"choice": " "}, "`choice` is blank"),
        ({"context": "x" * 70_000}, "`context` is longer than the limit of 64 KB"),
        ({"anchors": [f"f{n}.py" for n in range(201)]}, "`anchors`: It has 201 entries; the limit is 200"),
        ({"anchors": [{}]}, "`anchors` is blank"),
        ({"anchors": [{"name": "retry", "relation": "likes"}]}, "`relation` is `likes`"),
    ],
)
def test_bad_input_names_the_argument_and_writes_nothing(shop, fields, message):
    with shop.stays_untouched(), pytest.raises(Refused, match=message):
        shop.tool("add_decision", **draft("Bad", CHARGE) | fields)


def test_capture_keeps_what_git_said_and_nothing_of_this_machine(shop):
    shop.git("remote", "add", "origin", "https://me:hunter2@Example.com/team/shop.git")
    commit = shop.commit(message="Tidy up")
    shop.replace("shop/money.py", "100", "101")

    (event,) = shop.events(add(shop, str(shop.root / "shop/money.py"))["id"])

    assert event["git"] == {
        "branch": "main",
        "commit": commit,
        "subject": "Tidy up",
        "worktree": "",
        "remote": "example.com/team/shop",
        "dirty_count": 1,
        "dirty_files": ["shop/money.py"],
        "diffstat": {"insertions": 1, "deletions": 1},
    }
    written = b"".join(content for content, _ in shop.contents().values())
    assert b"hunter2" not in written and str(shop.root).encode() not in written


@pytest.mark.parametrize("state", ["detached", "no commits", "git is missing"])
def test_no_state_of_git_fails_a_save(shop, monkeypatch, state):
    if state == "git is missing":
        monkeypatch.setenv("PATH", "")
    else:
        shop.git("checkout", "-q", *(["--detach"] if state == "detached" else ["--orphan", "new"]))

    uid = add(shop, CHARGE)["id"]

    assert uid in shop.mistakes(CHARGE)
    git = shop.events(uid)[0]["git"]
    assert git.get("unreadable", False) == ("dirty_count" not in git) == (state == "git is missing")


def test_a_domain_is_proposed_then_labels_the_records_inside_it(shop):
    domain = {"slug": "pay", "title": "Payments", "summary": "Money moves here.", "path_prefixes": ["shop"]}
    uid = shop.tool("add_domain", **domain)["domain_id"]
    outcomes = shop.tool("propose_domains", drafts=[domain, domain | {"slug": "No Good"}])
    assert [outcome["status"] for outcome in outcomes] == ["skipped", "rejected"]

    shop.accept(uid)

    assert shop.show(add(shop, CHARGE)["id"])["labels"] == ["domain:pay"]
    (listed,) = shop.tool("list_domains")["domains"]
    assert (listed["status"], listed["trust"], listed["member_count"]) == ("accepted", "reviewed", 4)


def test_a_domain_stays_in_force_until_its_successor_is_accepted(shop):
    old = shop.tool("add_domain", slug="pay", title="Pay", summary="Old.", path_prefixes=["shop"])[
        "domain_id"
    ]
    shop.accept(old)
    new = shop.tool(
        "supersede_domain", old_slug_or_id="pay", new_slug="pay", new_title="Pay", new_summary="New."
    )
    assert shop.stored(old, "domains")["status"] == "accepted"

    shop.accept(new["domain_id"])

    assert shop.stored(old, "domains")["status"] == "superseded"
    assert shop.stored(new["domain_id"], "domains")["path_prefixes"] == ["shop"]


def test_a_proposal_is_served_apart_and_marked(shop):
    uid = shop.propose("Perhaps", CHARGE)

    answer = shop.context(CHARGE)

    assert section(answer, "Unratified proposals").startswith("- [gotcha] [unratified] Perhaps")
    assert answer.count(uid) == 1
