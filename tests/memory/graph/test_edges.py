import pytest

from memory.graph.cache import MemoryCache
from memory.graph.edges import Edges, body_term, defines_term, incoming_terms, incoming_words, terms
from memory.graph.parses import Parses
from memory.graph.tree import WorkingTree

PROJECTS = {
    "python: relative imports, aliases and re-exports": (
        {
            "src/shop/__init__.py": "from .pay import charge\nfrom .base import *",
            "src/shop/pay.py": "def charge(): ...\ndef refund(): ...",
            "src/shop/base.py": "class Base:\n def log(self): ...",
            "tests/user.py": "import shop.pay\nfrom shop import charge as bill, Base, pay\n"
            "class A(Base):\n def f(self): bill(); self.log()\n"
            "def g(): shop.pay.refund()\ndef h(): pay.refund()",
        },
        {
            "A inherits src/shop/base.py::Base",
            "A.f calls src/shop/pay.py::charge",
            "A.f calls src/shop/base.py::Base.log",
            "g calls src/shop/pay.py::refund",
            "h calls src/shop/pay.py::refund",
        },
    ),
    "python: namesakes of libraries, parameters and builtins": (
        {
            "shop/__init__.py": "",
            "shop/json.py": "def dumps(): ...\ndef print(): ...",
            "shop/user.py": "import json\ndef run(): ...\ndef f(run): run(); json.dumps(); print()\n"
            "class A:\n def open(self): ...\n def g(self): open()",
        },
        set(),
    ),
    "python: cycles": (
        {
            "a.py": "from user import x, B\nclass A(B): ...",
            "user.py": "from a import x, A\nclass B(A):\n def f(self): x(); self.y()",
        },
        {"B inherits a.py::A"},
    ),
    "python: a value of unknown type": (
        {
            "a.py": "class A:\n def pay_out(self): ...\n def pay_in(self): ...\n def get(self): ...\n"
            "class B:\n def pay_in(self): ...",
            "user.py": "import a\ndef f(x): x.pay_out(); x.pay_in(); x.get()",
        },
        {"f calls a.py::A.pay_out?"},
    ),
    "typescript": (
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}, // Why.\n}',
            "src/pay/index.ts": "export * from './charge.js'",
            "src/pay/charge.ts": "export function charge() {}",
            "src/cart.tsx": "export default class Cart { add() {} }",
            "src/user.ts": "import * as pay from '@/pay'\nimport Basket from './cart'\n"
            "function f() { pay.charge(); const b = new Basket(); b.add() }",
        },
        {"f calls src/pay/charge.ts::charge", "f calls src/cart.tsx::Cart", "f calls src/cart.tsx::Cart.add"},
    ),
    "commonjs": (
        {
            "a.js": "function charge() {}\nmodule.exports = { charge }",
            "b.js": "module.exports = function () {}",
            "user.js": "const { charge: bill } = require('./a'), run = require('./b')\n"
            "function f() { bill(); run() }",
        },
        {"f calls a.js::charge", "f calls b.js::default"},
    ),
    "go": (
        {
            "go.mod": "module example.com/shop/v2\n",
            "shop.go": "package shop\nfunc Open() {}",
            "pay/a.go": "package pay\ntype Card struct{}",
            "pay/b.go": "package pay\nfunc (Card) Pay() {}",
            "cmd/log.go": "package main\nfunc log() {}",
            "cmd/user.go": 'package main\nimport (\n"example.com/shop/v2"\np "example.com/shop/v2/pay"\n)\n'
            "func f(c *p.Card) { shop.Open(); c.Pay(); log() }",
        },
        {"f calls shop.go::Open", "f calls pay/b.go::Card.Pay", "f calls cmd/log.go::log"},
    ),
    "rust": (
        {
            "money/Cargo.toml": '[package]\nname = "shop-money"',
            "money/src/lib.rs": "pub fn round() {}",
            "src/lib.rs": "mod pay; mod user;",
            "src/pay/mod.rs": "pub struct Card; impl Card { pub fn new() {} } pub fn refund() {}",
            "src/user.rs": "use crate::pay::{self, Card as C}; use shop_money::round;\n"
            "fn f() { C::new(); pay::refund(); round() } fn g() { super::pay::refund() }",
        },
        {
            "f calls src/pay/mod.rs::Card.new",
            "f calls src/pay/mod.rs::refund",
            "f calls money/src/lib.rs::round",
            "g calls src/pay/mod.rs::refund",
        },
    ),
    "java": (
        {
            "main/a/Base.java": "package a; class Base { void log() {} }",
            "main/b/Util.java": "package b; class Util { static void round() {} }",
            "main/c/Math.java": "package c; class Math { static void abs() {} }",
            "test/a/user.java": "package a; import static b.Util.round;\n"
            "class U extends Base { void f() { log(); round(); Math.abs(); } }",
        },
        {
            "U inherits main/a/Base.java::Base",
            "U.f calls main/a/Base.java::Base.log",
            "U.f calls main/b/Util.java::Util.round",
        },
    ),
    "csharp": (
        {
            "Pay/Card.cs": "namespace Pay; class Card { void Charge() {} }",
            "App/Types.cs": "class Base { void Log() {} }",
            "App/user.cs": "using Pay; class U : Base { void F(Card c) { c.Charge(); Log(); } }",
        },
        {
            "U inherits App/Types.cs::Base",
            "U.F calls App/Types.cs::Base.Log",
            "U.F calls Pay/Card.cs::Card.Charge",
        },
    ),
    "ruby": (
        {
            "lib/shop/http_client.rb": "module Shop\n class HTTPClient\n def self.get; end\n end\nend",
            "lib/shop/user.rb": "require 'shop/http_client'\nmodule Shop\n def f\n HTTPClient.get\n end\nend",
        },
        {"Shop.f calls lib/shop/http_client.rb::Shop.HTTPClient.get"},
    ),
    "php": (
        {
            "src/Pay/Card.php": "<?php namespace App\\Pay; class Card { static function make() {} }",
            "src/Logger.php": "<?php namespace App; class Logger {}",
            "src/user.php": "<?php namespace App; use App\\Pay\\Card as C; use Psr\\Logger;\n"
            "function f() { C::make(); new Logger(); new \\App\\Pay\\Card(); }",
        },
        {"f calls src/Pay/Card.php::Card.make", "f calls src/Pay/Card.php::Card"},
    ),
    "c": (
        {
            "include/all.h": '#include "pay.h"\n',
            "include/pay.h": '#include "all.h"\nint charge(void);',
            "src/pay.c": "int charge(void) { return 1; }",
            "src/other.c": "static int refund(void) { return 1; }",
            "src/user.c": "#include <all.h>\nvoid f() { charge(); refund(); }",
        },
        {"f calls src/pay.c::charge"},
    ),
}
SHOP = {
    "pay.py": "class Card:\n def charge(self): log()\n def refund(self): ...\ndef log(): ...",
    "user.py": "from pay import Card\ndef buy(card: Card): card.charge()",
    "other.py": "def charge(): ...\ncharge()",
}


@pytest.fixture
def checkout(tmp_path):
    def make(files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        return WorkingTree(tmp_path, set(files), Parses(MemoryCache()))

    return make


def lines(edges):
    return [f"{edge.source} {edge.relation} {edge.target}" for edge in edges]


@pytest.mark.parametrize(("files", "expected"), PROJECTS.values(), ids=PROJECTS)
def test_names_resolve_across_files(checkout, files, expected):
    edges = Edges(checkout(files)).outgoing(list(files)[-1])

    uses = [edge for edge in edges if edge.relation in ("calls", "inherits")]
    assert {f"{e.source.name} {e.relation} {e.target}{'?' * e.inferred}" for e in uses} == expected


@pytest.mark.parametrize("files", [files for files, _ in PROJECTS.values()], ids=PROJECTS)
def test_every_edge_can_be_found_from_its_target(checkout, files):
    tree = checkout(files)

    for path in files:
        for edge in Edges(tree).outgoing(path):
            assert edge in Edges(tree).incoming(*edge.target, among=[path])
            if edge.relation != "contains":
                assert terms(tree.outline(path)) & incoming_terms(*edge.target)
                assert any(word in files[path] for word in incoming_words(*edge.target))


def test_outgoing_covers_a_symbol_and_what_it_contains(checkout):
    assert lines(Edges(checkout(SHOP)).outgoing("pay.py", "Card")) == [
        "pay.py::Card contains pay.py::Card.charge",
        "pay.py::Card contains pay.py::Card.refund",
        "pay.py::Card.charge calls pay.py::log",
    ]


def test_incoming_covers_a_symbol_or_a_file_and_no_namesake(checkout):
    edges = Edges(checkout(SHOP))

    assert lines(edges.incoming("pay.py", "Card.charge", ["user.py", "other.py", "gone.py"])) == [
        "user.py::buy calls pay.py::Card.charge"
    ]
    assert lines(edges.incoming("pay.py", "", ["user.py", "other.py"])) == [
        "user.py imports pay.py",
        "user.py imports pay.py::Card",
        "user.py::buy calls pay.py::Card.charge",
    ]


def test_terms_find_definitions_and_copies_and_are_selective(checkout):
    outline = checkout(SHOP).outline("pay.py")

    assert {defines_term("card::CHARGE()"), body_term(outline.get("log"))} <= terms(outline)
    assert not terms(outline) & (incoming_terms("pay.py", "Card.refund") | incoming_terms("user.py"))
    assert defines_term("Guide (draft).Setup") == defines_term("setup") == defines_term("A.setup(int)")
    assert len(defines_term("x" * 500)) == 100
