"""Odd files."""

import pytest

from memory import limits
from memory.graph import extract, syntax
from memory.graph.symbols import Outline

CODE = "# Déjà vu\ndef café():\n    return 'é'\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "latin-1"])
def test_the_encoding_makes_no_difference(encoding):
    content = CODE.replace("\n", "\r\n").encode(encoding)

    assert extract.outline("python", content).get("café").spans == ((2, 3),)
    assert extract.fingerprints("python", content, None) == extract.fingerprints(
        "python", CODE.encode(), None
    )


def test_emoji_before_a_name_do_not_shift_it():
    outline = extract.outline("javascript", f"/* {'🚀' * 700} */ function launch() {{}}".encode())

    assert ([symbol.name for symbol in outline.symbols], outline.has_errors) == (["launch"], False)


def test_a_syntax_error_keeps_what_parses():
    outline = extract.outline("python", b"def good(): pass\n\nx = = 1\n\nclass Later: pass\n")

    assert outline.has_errors
    assert outline.get("good") and outline.get("Later")


@pytest.mark.parametrize(
    "content",
    [
        b"function f() {}\0",
        b"function f(a){return a+1};" * 100,
        b"function f() {}\n" + b" \n" * (limits.SOURCE_BYTES // 2),
        b"function f() {\n" * 5000 + b"}\n" * 5000,
    ],
    ids=["binary", "minified", "too large", "definitions inside each other"],
)
def test_some_files_are_not_parsed_and_still_have_a_fingerprint(content):
    assert extract.outline("javascript", content) == Outline()
    assert list(extract.fingerprints("javascript", content, ["f", ""])) == [""]


def test_one_long_literal_is_not_minified_code():
    assert extract.outline("python", b"KEY = '%b'\n" % (b"a" * 5000)).get("KEY")


def test_deep_nesting_does_not_recurse():
    content = b"X = " + b"[\n" * 5000 + b"]\n" * 5000

    assert extract.fingerprints("python", content, None)["X"].size == 10_002


def test_a_long_run_of_stray_tokens_is_not_parsed():
    assert extract.outline("python", b"x = " + b"[{(\n" * 3000) == Outline()


def test_a_parse_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(syntax, "PARSE_SECONDS", -1)

    assert extract.outline("python", b"def never_parsed_before(): pass\n") == Outline()
