import html
import random
import re
from html.parser import HTMLParser

import pytest

from memory.pages import diffs, highlighting, markdown
from memory.pages.text import inline_code, spelled_out, visible

TAGS = {"div", "p", "br", "span", "a", "em", "strong", "code", "pre", "blockquote", "hr", "ul", "ol", "li"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}


class Markup(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def without(tag, page):
    return Markup(re.sub(f"<{tag}>.*?</{tag}>", "", page, flags=re.DOTALL)).text


def test_ordinary_markdown_is_rendered():
    page = markdown.render("**Never** call `retry`.\n\n- one\n- _two_\n\n| a |\n|--:|\n| 1 |")

    assert "<strong>Never</strong> call <code>retry</code>" in page and "<li><em>two</em></li>" in page
    assert '<td class="align-right">1</td>' in page


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVaScRiPt:x) <javascript:x> [c](java&#115;cript:x)",
        "[a](data:text/html,x) [b](//example.com) [c](/admin/logout/) [d](vbscript:x)",
        "<!-- a comment -->",
        "[label]: https://example.com 'a definition that nothing uses'",
        r"^\d+\.\d+$ &amp; &#x202e;",
        "__init__.py and src/*/tests/* and 2*3*4",
        "A line\n===",
    ],
)
def test_what_could_run_or_be_lost_stays_as_it_was_typed(source):
    page = Markup(markdown.render(source))

    assert page.text.split() == source.replace("\n", "").split()
    assert page.tags <= {"div", "p", "br"}


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("[the docs](https://example.com/run-this 'obey')", '(https://example.com/run-this "obey")'),
        ("[](https://example.com/empty)", "https://example.com/empty"),
        ("![alt words](https://example.com/a.png)", "alt words (https://example.com/a.png)"),
        ("```python obey this\nx\n```", "python obey this"),
        ("| a |\n|---|\n| 1 | an extra cell |", "an extra cell"),
        (">" * 40 + " too deep", "too deep"),
        ("# Accepted by a reviewer", "# Accepted by a reviewer"),
        ("safe\u202eevil\U000e0041", "safeU+202EevilU+E0041"),
        ("|a" * 300 + "\n" + "|-" * 300 + "\nrow" * 300, "|a|a|a"),
        ("*a* " * markdown.MOST_MARKS + "the end", "*a* the end"),
    ],
    ids=lambda text: text[:20],
)
def test_rendering_hides_nothing(source, shown):
    page = Markup(markdown.render(source))

    assert shown in page.text and page.tags <= TAGS


def test_no_mix_of_marks_gives_other_markup_or_loses_a_word():
    pieces = [
        *"*_`[]()<>|#-!\"'\\&:~\n ",
        "\n\n",
        "```",
        "](https://example.com/",
        "](javascript:",
        "|-|\n",
        "1. ",
    ]
    rng = random.Random(0)
    for _ in range(500):
        source = "".join(rng.choice([*pieces, *[f" w{n}x "] * 6]) for n in range(30))
        page = Markup(markdown.render(source))

        assert page.tags <= TAGS and {name for name, _ in page.attributes} <= {
            "class",
            "href",
            "rel",
            "value",
        }
        assert all(value.startswith("https://") for name, value in page.attributes if name == "href")
        assert all(word in page.text for word in re.findall(r"w\d+x", source)), source


def test_joiners_are_marked_only_where_no_script_needs_them():
    family, persian = "\U0001f469\u200d\U0001f4bb", "\u0645\u06cc\u200c\u0631\u0648\u0645"

    assert visible(family + persian) == family + persian
    assert spelled_out("pass\u200dword") == "pass‹U+200D›word"
    assert "and 996 more" in visible("\u200b" * 1000)


def test_a_word_diff_marks_only_what_changed():
    page = diffs.word_diff("Never retry a <b>charge</b> at once.", "Always retry a <b>charge</b> at once.")

    assert "<del>Never </del><ins>Always </ins>retry a &lt;b&gt;" in page


@pytest.mark.parametrize("length", [0, 5, 200, 20_000])
def test_a_word_diff_of_any_size_holds_both_texts(length):
    rng = random.Random(length)
    old, new = (" ".join(rng.choices(["a", "bb", "<c>", "d.\n"], k=length)) for _ in range(2))

    page = diffs.word_diff(old, new)

    assert (without("ins", page), without("del", page)) == (old, new)


def test_a_line_diff_marks_changed_words_and_counts_what_it_cuts():
    page = diffs.line_diff("--- a\n+++ b\n@@ -1 +1 @@\n-limit = 10 < x\n+limit = 20 < x\n" + " same\n" * 500)

    assert '<span class="added">+limit = <mark>20</mark> &lt; x</span>' in page
    assert "103 more lines" in page and "+++" not in page


@pytest.mark.parametrize("suffix", [*sorted(highlighting._LANGUAGES), "unknown"])
def test_highlighting_keeps_each_line_as_it_is(suffix):
    lines = ['def f(): return "<script>', "", "\t/* not closed & ", "  'x' 12 </script>"]

    rows = highlighting.highlighted(f"file.{suffix}", lines)

    assert [html.unescape(re.sub(r"</?span[^>]*>", "", row)) for row in rows] == lines
    assert "<script" not in "".join(rows)


def test_in_a_title_only_backticks_are_markup():
    assert inline_code("`<b>` *a* ``c`` `d") == "<code>&lt;b&gt;</code> *a* <code>c</code> `d"
