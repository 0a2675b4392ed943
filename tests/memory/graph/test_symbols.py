import pytest

from memory.graph import extract
from memory.graph.symbols import Outline

SHOP = extract.outline(
    "python",
    b"""\
class Gateway:
    @traced
    def charge(self):
        def send(): ...
        send()

    def refund(self): ...

class Voucher:
    def refund(self): ...
    def recharge(self): ...

def send(): ...
""",
)
OVERLOADED = extract.outline(
    "java", b"class A {\n void f(int a, String b) {}\n void f() {}\n void g(int a) {}\n}"
)
GUIDE = extract.outline("markdown", b"# Guide\n\n## C# notes\n\nText.\n\n## v1.2\n\n### retry()\n")


def names(symbols):
    return [symbol.name for symbol in symbols]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("send", ["send"]),
        ("charge", ["Gateway.charge"]),
        (".charge()", ["Gateway.charge"]),
        ("Gateway::charge", ["Gateway.charge"]),
        ("Gateway#charge", ["Gateway.charge"]),
        ("Gateway->charge()", ["Gateway.charge"]),
        ("charge.send", ["Gateway.charge.send"]),
        ("refund", ["Gateway.refund", "Voucher.refund"]),
        ("voucher.REFUND", ["Voucher.refund"]),
        ("arge", []),
        ("", []),
        ("()", []),
    ],
)
def test_find_reads_a_typed_name(typed, found):
    assert names(SHOP.find(typed)) == found


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("f", ["A.f"]),
        ("A.f()", ["A.f()"]),
        ("f(int, String)", ["A.f(int,String)"]),
        ("A.g()", ["A.g"]),
        ("g(int)", ["A.g(int)"]),
        ("g(long)", []),
    ],
)
def test_find_tells_overloads_apart(typed, found):
    assert names(OVERLOADED.find(typed)) == found


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("c# notes", ["Guide.C# notes"]),
        ("v1.2", ["Guide.v1.2"]),
        ("retry()", ["Guide.v1.2.retry()"]),
        ("2", []),
    ],
)
def test_find_takes_a_heading_as_one_segment(typed, found):
    assert names(GUIDE.find(typed)) == found


def test_overloads_are_one_symbol_and_also_one_each():
    assert OVERLOADED.get("A.f").spans == ((2, 2), (3, 3))
    assert OVERLOADED.get("A.f(int,String)").short_name == "f(int,String)"
    assert OVERLOADED.enclosing("A.f()") == ["A.f", "A"]
    assert OVERLOADED.at_line(3).name == "A.f()"


def test_the_only_overload_keeps_its_name():
    assert OVERLOADED.get("A.g(int)").spans == OVERLOADED.get("A.g").spans
    assert OVERLOADED.get("A.g(long)") is None


def test_at_line_gives_the_innermost_symbol():
    assert names(map(SHOP.at_line, (1, 2, 4, 5))) == [
        "Gateway",
        "Gateway.charge",
        "Gateway.charge.send",
        "Gateway.charge",
    ]
    assert SHOP.at_line(8) is None


def test_a_heading_spans_its_section():
    assert [symbol.spans for symbol in GUIDE.symbols] == [((1, 9),), ((3, 5),), ((7, 9),), ((9, 9),)]


def test_enclosing_goes_outwards():
    assert SHOP.enclosing("Gateway.charge.send") == ["Gateway.charge", "Gateway"]
    assert SHOP.enclosing("missing") == []


def test_plain_copies_have_the_same_body():
    assert SHOP.get("Gateway.refund").body == SHOP.get("Voucher.recharge").body != SHOP.get("send").body


def test_a_damaged_outline_is_refused():
    with pytest.raises(ValueError, match="damaged"):
        Outline.decode(SHOP.encode()[:-1])
