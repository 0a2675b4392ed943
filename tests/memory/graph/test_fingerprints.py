import json

import pytest

from memory.graph import extract
from memory.graph.fingerprints import Fingerprint, comparable, fingerprint_text, similarity

CHARGE = """
def charge(account, amount, retries=3):
    if amount <= 0:
        raise ValueError("The amount must be positive")
    for attempt in range(retries):
        receipt = account.gateway.submit(amount, key=account.next_key())
        if receipt.accepted:
            account.balance -= amount
            return receipt
    raise Declined(account)
"""
WRAPPERS = {
    "python": "def f():\n    {}\n",
    "javascript": "function f() {{ {} }}",
    "typescript": "function f() {{ {} }}",
    "go": "package p\nfunc f() {{ {}\n}}",
    "rust": "fn f() {{ {} }}",
    "java": "class f {{ void g() {{ {} }} }}",
    "csharp": "class f {{ void g() {{ {} }} }}",
    "ruby": "def f\n{}\nend",
    "php": "<?php function f() {{ {} }}",
    "c": "void f() {{ {} }}",
    "markdown": "# f\n\n{}",
}


def fingerprint(code, name, language="python"):
    assert not extract.outline(language, code.encode()).has_errors
    return extract.fingerprints(language, code.encode(), [name])[name]


def digest(language, body):
    return fingerprint(WRAPPERS[language].format(body), "f", language).digest


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("python", "return 1", '"""Why."""\n    return 1  # One.'),
        ("python", "x = 'it\\'s'", 'x = u"it\'s"'),
        ("python", "x = 'a' f'{b}' 'c'", 'x = f"a{b}c"'),
        ("python", "x = R'\\d', '\\xAB'", 'x = (r"\\d", "\\xab")'),
        ("python", "x = 0XFF + 1E5 + .5 + 1.", "x = 0xff + 1e5 + 0.5 + 1.0"),
        ("python", "g(a, [b])", "g(\n a,\n [b,],\n)"),
        ("python", "return a + \\\n b", "return ((a + b))"),
        ("python", "for (a, b) in c: d; e", "for a, b in c:\n      d\n      e"),
        ("python", "with a as b, c: del (d, e)", "with (a as b, c,): del d, e"),
        ("python", "with a as b: pass", "with (a as b): pass"),
        ("python", "class A(): pass", "class A: pass"),
        ("python", "g((x for x in y))", "g(x for x in y)"),
        ("python", "x: dict[a, b] | None = 1", "x: (dict[a, b] | None) = 1"),
        ("javascript", "g(x => x, 'a', {'k': 1.50, 'm'() {}})", 'g((x) => x, "a", { k: 1.5, m() {}, },);'),
        ("javascript", "return (a && (b && new C))", "return a && b && new C();"),
        ("javascript", ";[a, b,] = [1.0, /x/gi]", "[a, b] = [1, /x/ig]"),
        ("javascript", "return <a b='c'>one two <i /></a>", 'return (<a b="c">\n one\n two{" "}\n<i/></a>)'),
        ("javascript", "css`a{color:red}`", "css`\n a {\n color: red;\n }`"),
        ("typescript", "type A = 'a' | (B); g(x => 1)", 'type A =\n | "a"\n | B\n g((x) => 1)'),
        ("typescript", "type A = { 'a': 1, b(): 2 }", "type A = { a: 1; b(): 2; }"),
        ("go", "if (a) { g(0XF); }; h := func() (int) {}", "if a {\ng(\n0xF,\n)\n}\nh := func() int {}"),
        ("rust", "match a { A => { b } _ => { return; } }", "match a { A => b, _ => return, }"),
        ("rust", "g(|x| { x }); m!(a, b,)", "g(|x| x,); m![a, b]"),
        ("java", 'g(a + "one two");', 'g(a + ("one "\n + "two"));'),
        ("csharp", 'g(@"one two", (1));', 'g(@"one " + @"two", 1);'),
        ("ruby", "g({:a => 'b'}) { |x| x }", 'g({a: "b",}) do |x|\n x\n end'),
        ("php", "$a = array('x', TRUE, new B);", '$a = ["x", true, new B(),];'),
        (
            "c",
            'g("one two", (1UL));\n#define A(x) x+1\n',
            'g("one "\n"two", 1ul);\n#  define A(x) \\\n x + 1\n',
        ),
        ("markdown", "* One *two*\nthree\n\n|a|\n|-|", "- One _two_ three\n\n| a   |\n| --- |"),
    ],
)
def test_formatting_keeps_the_digest(language, before, after):
    assert digest(language, before) == digest(language, after)


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("python", "if a:\n        b\n        c", "if a:\n        b\n    c"),
        ("python", "(a + b) * c", "a + b * c"),
        ("python", "y = (x,)", "y = (x)"),
        ("python", "a[x,]", "a[x]"),
        ("python", "a[1:]", "a[:1]"),
        ("python", "g((a, b))", "g(a, b)"),
        ("python", "a < b", "a <= b"),
        ("python", "x = 1", "x = 1.0"),
        ("python", "x = 'a b'", "x = 'a  b'"),
        ("python", "x = 'a'", "x = b'a'"),
        ("python", "x = 'a'", "x = a"),
        ("python", "x = '{a}'", "x = f'{a}'"),
        ("python", "x = '\\n'", "x = r'\\n'"),
        ("python", "x = ['a', 'b']", "x = ['a' 'b']"),
        ("python", "def g(a=1): pass", "def g(a=2): pass"),
        ("python", "def g(a: int): pass", "def g(a: str): pass"),
        ("javascript", "[a, , b]", "[a, b]"),
        ("javascript", "for (; a; ) {}", "for (a; ; ) {}"),
        ("javascript", "a && (b || c)", "a && b || c"),
        ("javascript", "a - (b - c)", "a - b - c"),
        ("javascript", "`a ${b}`", "`a${b}`"),
        ("javascript", "x = {[a]: 1}", "x = {a: 1}"),
        ("javascript", "return\na", "return a"),
        ("typescript", "let a: string", "let a: number"),
        ("go", "g(a[1:])", "g(a[:1])"),
        ("go", 'g(" ")', 'g("")'),
        ("rust", "g()", "g();"),
        ("rust", "let a = (x,);", "let a = (x);"),
        ("rust", "m!(a; b)", "m!(a, b)"),
        ("java", 'g(a + (b + "c"));', 'g(a + b + "c");'),
        ("ruby", "g('#{a}')", 'g("#{a}")'),
        ("php", "g('$a');", 'g("$a");'),
        ("php", "g('\\n');", 'g("\\n");'),
        ("c", "for (; a; ) {}", "for (a; ; ) {}"),
        ("markdown", "Always retry.", "Never retry."),
    ],
)
def test_an_edit_changes_the_digest(language, before, after):
    assert digest(language, before) != digest(language, after)


def test_a_decorator_is_part_of_the_code():
    assert fingerprint("@cache" + CHARGE, "charge").digest != fingerprint(CHARGE, "charge").digest


@pytest.mark.parametrize(
    ("language", "code", "prefix"),
    [
        ("python", "def NAME(n): return NAME(n - 1)", ""),
        ("python", "class A:\n def NAME(self): self.NAME(); self.file.old(); old()", "A."),
        ("python", "NAME = 3", ""),
        ("javascript", "const NAME = (n) => NAME(n - 1)", ""),
        ("java", "class NAME { NAME() {} static NAME make() { return new NAME(); } }", ""),
    ],
)
def test_a_rename_keeps_the_digest(language, code, prefix):
    old, new = (fingerprint(code.replace("NAME", name), prefix + name, language) for name in ("old", "fresh"))

    assert old.digest == new.digest


def test_an_edit_changes_only_its_symbol_and_those_around_it():
    code = b"class A:\n def f(self): return 1\n def g(self): return 2\ndef h(): return 2\n"
    before, after = (extract.fingerprints("python", text, None) for text in (code, code.replace(b"1", b"3")))

    assert {name for name in before if before[name] != after[name]} == {"A", "A.f"}


def test_an_overload_keeps_its_digest_when_it_becomes_the_only_one():
    both = fingerprint("class A { void f(int a) { g(); } void f() {} }", "A.f(int)", "java")

    assert both == fingerprint("class A { void f(int a) { g(); } }", "A.f(int)", "java")


def test_similarity_sees_through_annotations_and_moderate_edits():
    original = fingerprint(CHARGE, "charge")
    typed = CHARGE.replace(
        "account, amount, retries=3)", "account: Account, amount: int, retries: int = 3) -> Receipt"
    )
    edited = CHARGE.replace("charge", "bill").replace("<= 0", "< MINIMUM").replace("Declined", "Refused")
    unrelated = "def load(path):\n for line in open(path):\n  if line:\n   return line.split()"

    assert similarity(original, fingerprint(typed, "charge")) == 1
    assert 0.7 < similarity(original, fingerprint(edited, "bill")) < 1
    assert similarity(original, fingerprint(unrelated, "load")) < 0.15


def test_similarity_is_estimated_for_large_code_in_a_small_fingerprint():
    def table(start):
        return fingerprint(f"T = [{', '.join(f'row{n}' for n in range(start, start + 3000))}]", "T")

    assert similarity(table(0), table(1000)) == pytest.approx(0.5, abs=0.15)
    assert similarity(table(0), table(5000)) < 0.1
    assert len(json.dumps(table(0).to_json())) < 400


def test_it_survives_json():
    original = fingerprint(CHARGE, "charge")

    assert Fingerprint.from_json(json.loads(json.dumps(original.to_json()))) == original


@pytest.mark.parametrize(
    "damage", [{"v": None}, {"digest": ""}, {"size": -1}, {"sketch": "ab"}, {"sketch": "a!c"}]
)
def test_junk_is_refused(damage):
    with pytest.raises(ValueError, match="not a fingerprint"):
        Fingerprint.from_json(fingerprint(CHARGE, "charge").to_json() | damage)


@pytest.mark.parametrize("difference", [{"v": 99}, {"grammar": "python-0.1"}])
def test_digests_of_another_scheme_or_grammar_cannot_be_compared(difference):
    ours = fingerprint(CHARGE, "charge")

    assert comparable(ours, fingerprint("X = 1", "X"))
    assert not comparable(ours, Fingerprint.from_json(ours.to_json() | difference))


def test_plain_text_is_compared_without_whitespace_or_encoding():
    original = fingerprint_text("clé: a\nother: b\n".encode())

    assert original == fingerprint_text("clé:   a\r\n\r\nother: b".encode("utf-16"))
    assert original.digest != fingerprint_text("clé: a\nother: c\n".encode()).digest


def test_binary_content_is_compared_byte_for_byte():
    assert similarity(fingerprint_text(b"\0 a"), fingerprint_text(b"\0 a")) == 1
    assert similarity(fingerprint_text(b"\0 a"), fingerprint_text(b"\0  a")) == 0
