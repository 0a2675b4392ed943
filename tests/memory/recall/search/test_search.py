"""One suite, which runs on SQLite and again on PostgreSQL."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory import system
from memory.errors import InvalidInput, NotFound
from memory.models import Role, SearchEntry, SearchIndex, SearchTerm
from memory.recall.search import Filters, candidates, search
from memory.recall.window import Window
from memory.sync import words
from tests.support import made_up_store
from tests.support.accounts import client_with
from tests.support.checkout import CENTS, CHARGE, REFUND, RETRY, Refused
from tests.support.reviewing import Page

RECORDS = {
    "Amounts are whole cents": (CENTS, "Floats lose pennies when totals are summed.", "Keep integers."),
    "Never retry a charge": (
        CHARGE,
        "A timeout does not mean that the bank refused.",
        "Don't send it again.",
    ),
    "Refunds close after thirty days": (REFUND, "The acquirer refuses later ones.", "Raise TooLate."),
    "Exports use the invoiceNumber": (RETRY, "Audit wants them in order; see a/b.py.", "Sort with Foo::bar."),
    "Les dépenses sont arrondies": (CENTS, "Règle comptable.", "Arrondir une seule fois."),
    "缓存必须在部署之后清空": (RETRY, "旧价格会留下。", "先清空。"),
    "データベースの接続を使い回さない": (RETRY, "フォークの後で壊れる。", "毎回つなぐ。"),
    "A multi-agent run shares one filename": (RETRY, "They overwrote each other.", "Add the process id."),
}


def found(shop, query, **options):
    return [each["title"] for each in shop.tool("search_memory", query=query, **options)["results"]]


@pytest.fixture
def filled(shop):
    for title, (anchor, context, choice) in RECORDS.items():
        shop.decide(title, anchor, context=context, choice=choice)
    return shop


def test_questions_find_their_record_and_no_input_is_syntax(filled):
    cases = {
        "Why do we not use floats for money?": "Amounts",
        "is retrying charges safe": "Never retry",
        "how long until a refund is refused?": "Refunds",
        "invoice_number": "Exports",
        "number of the invoice": "Exports",
        "DEPENSE arrondie": "Les dép",
        "为什么要清空缓存": "缓存",
        "缓": "缓存",
        "なぜデータベースの接続が壊れるのですか": "データ",
        "file name": "A multi",
        "acquir": "Refunds",
        "Gateway.refund": "Refunds",
        "don't": "Never retry",
        "a/b.py": "Exports",
        "multi-agent": "A multi",
        "Foo::bar": "Exports",
        "charge retry OR": "Never retry",
        '"whole cents': "Amounts",
        "cents* NOT (floats) NEAR ^ ' \\ | & ! : \0": "Amounts",
    }
    with filled.stays_untouched():
        first = {query: "".join(found(filled, query)[:1]) for query in cases}

    assert {query: title for query, title in first.items() if not title.startswith(cases[query])} == {}


def test_below_the_floor_nothing_is_relevant(filled):
    for query in (
        "Which Kubernetes ingress terminates TLS for the bank?",
        "%",
        "'; DROP TABLE x; --",
        "搜索引擎",
    ):
        answer = filled.tool("search_memory", query=query)
        assert (answer["results"], answer["notes"]) == ([], ["Nothing relevant."]), query
        assert answer["completeness"]["complete"]
    assert filled.command("search", "kubernetes") == "Nothing relevant.\nRanked by text.\n"


def test_words_that_lie_far_apart_answer_no_question_unless_all_are_there(shop):
    filler = " ".join(f"word{number}" for number in range(40))
    shop.decide("Apart", CHARGE, context=f"A ledger. {filler} A voucher. {filler} An auditor.")
    shop.decide("Together", CHARGE, context=f"An auditor reads the ledger of vouchers. {filler} {filler}")

    assert found(shop, "Does an auditor sign the ledger of vouchers?") == ["Together"]
    assert set(found(shop, "auditor ledger voucher")) == {"Together", "Apart"}


def test_bad_input_is_refused_with_its_cause(shop):
    for query, cause in ((" ", "empty"), ("a" * 2001, "2,000 characters")):
        with pytest.raises(InvalidInput, match=cause):
            search(shop.repository, query)
    with pytest.raises(NotFound, match="no domain `money`"):
        search(shop.repository, "cents", Filters(domain="money"))
    with pytest.raises(InvalidInput, match="outside the repository"):
        search(shop.repository, "cents", Filters(paths=["../.."]))
    with pytest.raises(Refused, match="Use one of"):
        shop.tool("search_memory", query="cents", kind="rumour")
    with pytest.raises(Refused, match="needs `at`"):
        shop.tool("search_memory", show="changes")
    with pytest.raises(Refused, match="needs `record_id`"):
        shop.tool("leave_note", action="flag", text="Wrong.")


def test_filters(shop):
    shop.decide("Lock in charge", CHARGE)
    shop.decide("Lock in cents", CENTS, kind="adr")
    shop.reviewed("Lock in deploy", "deploy/limits.yaml")
    shop.propose("Lock proposed", "deploy")
    shop.tool("add_fact", statement="Lock fact", source="log", anchors=[REFUND])
    shop.tool("add_domain", slug="money", title="Money", summary="Sums.", path_prefixes=["shop/money.py"])

    def only(**filters):
        return sorted(title.split()[-1] for title in found(shop, "lock", **filters))

    assert only(kind="adr,fact") == ["cents", "fact"]
    assert only(status="proposed") == ["proposed"]
    assert only(trust="reviewed") == ["deploy"]
    assert only(paths=["deploy"]) == ["deploy", "proposed"]
    assert only(paths=["shop/pay"]) == only(paths=["Deploy"]) == []
    assert only(domain="money") == ["cents"]
    shop.commit()
    shop.git("mv", "shop/money.py", "shop/coins.py")
    shop.commit()
    assert only(domain="money") == ["cents"]
    assert [each["title"] for each in shop.json("search", "lock", "--trusted-only")["results"]] == [
        "Lock in deploy"
    ]


def test_trust_weights_the_ranking(shop):
    shop.reviewed("Batch the ledger", CHARGE)
    shop.decide("Batch the ledger", REFUND)

    first, second = shop.json("search", "batch ledger")["results"]

    assert (first["trust"], second["trust"]) == ("reviewed", "unreviewed")
    assert second["score"] == pytest.approx(first["score"] * 0.7, abs=0.01)


def test_what_has_ended_is_counted_and_not_served(shop):
    old = shop.decide("Poll the bank", CHARGE)
    shop.supersede(old, "Take webhooks")

    answer = shop.json("search", "poll bank")

    assert (answer["results"], answer["left_out"]) == ([], {"superseded": 1})
    assert (
        found(shop, "poll bank", status="any") == found(shop, old.lower(), status="any") == ["Poll the bank"]
    )


def test_the_index_follows_edits_moves_and_removals(shop):
    uid, gone = shop.decide("Round once", CENTS), shop.decide("Round twice", RETRY)
    shop.commit()
    assert len(found(shop, "round")) == 2
    shop.edit(uid, choice="Truncate.")
    shop.file(gone).unlink()
    shop.git("mv", "shop/money.py", "shop/coinage.py")
    shop.commit()

    assert found(shop, "round") == found(shop, "truncate") == found(shop, "coinage") == ["Round once"]
    assert found(shop, "twice") == []

    def index():
        totals = SearchIndex.objects.values_list("records", "terms").get()
        return totals, sorted(SearchTerm.objects.values_list("term", "records"))

    kept = index()
    SearchIndex.objects.update(analyser=f"before {words.VERSION}")
    found(shop, "round")
    assert index() == kept
    assert SearchEntry.objects.filter(is_file=False).count() == 1


def test_symbols(shop):
    shop.decide("Never twice", CHARGE)
    shop.write(
        {"shop/tax.ts": "export function computeSalesTax() {}\n", "shop/a.py": "cardSent = send_card = 1\n"}
    )

    def symbols(query, **options):
        found = shop.tool("search_memory", query=query, **options)["symbols"]
        return [(each["file_path"], each["name"], each["records"]) for each in found]

    assert symbols("gateway charge") == [("shop/payments.py", "Gateway.charge", 1)]
    assert (
        symbols("sales tax")
        == symbols("who calls compute_sales_tax?")
        == [("shop/tax.ts", "computeSalesTax", 0)]
    )
    assert [name for _, name, _ in symbols("send card")] == ["send_card", "cardSent"]
    assert symbols("total", paths=["deploy"]) == []
    shop.write({"shop/tax.ts": "export function duty() {}\n"})
    assert symbols("sales tax") == []
    cut = shop.tool("search_memory", query="total", limit=1)["symbols_completeness"]
    assert (cut["complete"], cut["matched"]) == (False, 2)


def test_pages_join_up_and_say_what_is_left(shop):
    made_up_store.fill(shop.root, 40)
    whole = search(shop.repository, "stale lock", window=Window())
    seen, offset = [], 0
    while offset is not None:
        page = shop.tool("search_memory", query="stale lock", limit=9, offset=offset, budget_chars=9000)
        assert not page["completeness"]["complete"] and page["completeness"]["next"]
        assert page["completeness"]["matched"] == len(whole["results"]) > 9
        seen += [each["id"] for each in page["results"]]
        offset = page["completeness"]["next_offset"]

    assert whole["completeness"]["complete"]
    assert seen == [each["id"] for each in whole["results"]]


def test_among_too_many_matches_the_best_is_found_and_the_cut_is_told(shop, monkeypatch):
    monkeypatch.setattr(candidates, "MOST", 10)
    best = shop.decide("Stale lock on a zeppelin", CHARGE)
    found(shop, "zeppelin")
    made_up_store.fill(shop.root, 60)

    answer = shop.json("search", "why is the zeppelin lock stale after a restart?")

    assert answer["results"][0]["id"] == best
    assert (answer["completeness"]["complete"], answer["completeness"]["matched"]) == (False, None)
    assert "Over 10 records" in answer["completeness"]["reason"]


def test_a_warm_search_writes_nothing(shop, monkeypatch):
    monkeypatch.setattr(system, "settled", lambda stamp, seen_at: stamp)
    shop.decide("Round once", CENTS)
    for _ in range(2):
        found(shop, "round")

    with CaptureQueriesContext(connection) as queries:
        assert found(shop, "round") == ["Round once"]

    assert [each["sql"] for each in queries if not each["sql"].startswith("SELECT")] == []


def test_another_checkout_has_its_own_index(shop, tmp_path):
    other = shop.clone(tmp_path / "other")
    other.decide("Round twice", CENTS)
    shop.decide("Round once", CENTS)

    assert (found(other, "round"), found(shop, "round")) == (["Round twice"], ["Round once"])


def test_the_admin_ranks_in_the_same_way(shop):
    shop.decide("Charges time out", CHARGE, context="The bank is slow.")
    shop.decide("Ledger first", REFUND, context="A charge that times out leaves no line.")
    shop.decide("Round once", CENTS)
    client = client_with(Role.READER)
    query = "why did the charge time out?"

    listed = client.get("/admin/memory/decision/", {"q": query}).context["cl"].result_list

    assert [row.title for row in listed] == found(shop, query) == ["Charges time out", "Ledger first"]
    assert "Nothing matches" in Page.at(client, "/admin/memory/decision/", q="kubernetes").text


def test_a_redacted_secret_leaves_the_index_at_once(shop):
    uid = shop.decide("Log in first", CHARGE, context="The word is zq7sesame42.")
    assert shop.json("search", "zq7sesame42")["results"]

    shop.command("redact", uid, "--text", "zq7sesame42")

    tables = [name for name in connection.introspection.table_names() if name.startswith("memory_search")]
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"SELECT * FROM {table}")
            assert "7sesame4" not in repr(cursor.fetchall()), table
    assert "memory_searchterm" in tables
