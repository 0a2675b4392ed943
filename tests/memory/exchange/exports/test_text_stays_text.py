import random
import re

import pytest
import yaml
from markdown_it import MarkdownIt

from memory.exchange.exports import markup, table
from memory.exchange.exports.withholding import Withheld

PIECES = (
    *(
        "\n",
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "word",
        "- ",
        "1. ",
        "# ",
        "> ",
        "---",
        "===",
        "`",
        "``",
        "```",
        "~~~",
    ),
    *("<b>", "<http://a.example>", "[a](b)", "![a](b)", "[[a]]", "[a]: b", "|", "\\", "*", "_", "&lt;", "\r"),
)
HARMLESS = {"paragraph", "inline", "text", "softbreak", "bullet_list", "ordered_list", "list_item"}
HARMLESS |= {"fence", "code_inline", "code_block"}


def kinds_in(text):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    found = [*tokens, *(child for token in tokens for child in token.children or ())]
    return [re.sub("_(open|close)$", "", token.type) for token in found if token.nesting >= 0]


def test_no_text_makes_markup_or_swallows_what_follows():
    rng = random.Random(0)
    for _ in range(1500):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 12)))
        page = markup.page(f"# {markup.inline(text)}", markup.block(text), "# End")

        assert [kind for kind in kinds_in(page) if kind not in HARMLESS] == ["heading"] * 2, text


def test_lists_code_and_plain_words_are_kept():
    text = "Call `cents(x[0])` in snake_case:\n\n- one\n  - two\n\n```\na < b\n```"

    assert markup.block(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("```dataviewjs\nrun()", "```\nrun()\n```"),
        ("`$= run()`", r"\`\$= run()\`"),
        ("![[Secrets]] #tag %% hidden", r"!\[\[Secrets\]\] \#tag \%% hidden"),
    ],
)
def test_obsidian_gets_nothing_to_run_embed_or_hide(text, shown):
    assert markup.block(text) == shown


def test_front_matter_holds_any_text():
    values = {"title": 'Cache: "two"\n---\nstatus: accepted', "tags": ["no", "*a"]}

    assert yaml.safe_load(markup.front_matter(values).strip("-")) == values


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t1", " \n=1", "\uff1d1"])
def test_a_formula_becomes_text(text):
    assert table.cell(text).startswith("'")


def test_a_formula_stays_text_where_semicolons_part_cells():
    assert table.cell("a;=1\n-cmd|x\n- a list") == "a;'=1\n'-cmd|x\n- a list"
    assert table.cell("1 + 1 = 2") == "1 + 1 = 2"


def test_a_withheld_id_is_found_in_any_spelling_and_place():
    uid = "01JB2Y5T7K3M9QWERTYASDFGHJ"
    value = {"note": f"See x{uid.lower()}.json, adr-7. Not adr-70, nor a cache.", "ids": [uid, "b"], uid: 1}

    assert Withheld([uid, "ADR-7", "cache"]).from_value(value) == {
        "note": "See [withheld].json, [withheld]. Not adr-70, nor a cache.",
        "ids": ["b"],
        "[withheld]": 1,
    }
