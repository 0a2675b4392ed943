"""reStructuredText as Markdown, by way of docutils' tree."""

import re
import textwrap
from collections.abc import Iterable
from functools import cache, partial
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states

from memory import limits
from memory.exchange.documents.document import Skipped
from memory.recall.text import fence_for

# Sphinx adds roles and directives that docutils does not know.
_ROLE = re.compile(r":([\w:.+-]{1,100}):`([^`]*)`")
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+)::(.*)")
_SILENT = (nodes.comment, nodes.target, nodes.substitution_definition, nodes.image, nodes.pending, nodes.raw)


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    # A document may read no other file and no URL, and its mistakes are not ours to print.
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight = "none"
    settings.line_length_limit = 10**6
    return settings


def _bounded_inliner() -> Any:
    """Not a subclass: docutils builds its patterns from the attributes of the instance's own class."""
    inliner: Any = states.Inliner()
    parse = inliner.parse

    def bounded(text: str, *context: Any) -> Any:
        if len(text) > limits.PARAGRAPH_CHARACTERS:
            limit = f"{limits.PARAGRAPH_CHARACTERS:,} characters"
            raise Skipped(f"a paragraph is longer than the limit of {limit}; divide it")
        return parse(text, *context)

    inliner.parse = bounded
    return inliner


def as_markdown(text: str) -> str:
    document = utils.new_document("document", _settings())
    try:
        Parser(inliner=_bounded_inliner()).parse(text, document)
    except Skipped:
        raise
    except Exception as error:  # docutils lets its own failures through, of any type.
        raise Skipped(f"its reStructuredText cannot be parsed ({type(error).__name__})") from None
    return _Writer(document).blocks(document.children, 0)


class _Writer:
    def __init__(self, document: nodes.document) -> None:
        self.targets = {
            name: target["refuri"]
            for target in document.findall(nodes.target)
            for name in target["names"]
            if "refuri" in target
        }

    def blocks(self, children: Iterable[Any], depth: int) -> str:
        return "\n\n".join(filter(None, (self.block(child, depth) for child in children)))

    def block(self, node: Any, depth: int) -> str:
        inside = partial(self.blocks, node.children, depth)
        match node:
            case nodes.section():
                return self.blocks(node.children, depth + 1)
            case nodes.title() if isinstance(node.parent, nodes.section):
                return f"{'#' * min(depth, 6)} {self.inline(node)}"
            case nodes.title() | nodes.rubric():
                return f"**{self.inline(node)}**"
            case nodes.system_message():
                return _unknown(node)
            case _ if isinstance(node, _SILENT):
                return ""
            case nodes.literal_block() | nodes.doctest_block():
                return _fenced(node.astext())
            case nodes.bullet_list() | nodes.enumerated_list():
                marker = "- " if isinstance(node, nodes.bullet_list) else "1. "
                return "\n".join(_item(marker, self.blocks(item.children, depth)) for item in node.children)
            case nodes.field() | nodes.definition_list_item():
                return _item("- ", f"{self.inline(node[0]).rstrip(':')}: {self.blocks(node[1:], depth)}")
            case nodes.table():
                return self.table(node, depth)
            case nodes.Admonition():
                return textwrap.indent(inside(), "> ", lambda _: True)
            case nodes.TextElement() | nodes.Text():
                return re.sub(r"(?m)^(?=#|```|~~~|[-=]+$)", r"\\", self.inline(node))
        return inside()

    def table(self, node: Any, depth: int) -> str:
        rows = [
            [" ".join(self.blocks(cell.children, depth).split()).replace("|", r"\|") for cell in row.children]
            for row in node.findall(nodes.row)
        ]
        rows[1:1] = [["---"] * len(row) for row in rows[:1]]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def inline(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return str(node.astext())
        text = "".join(map(self.inline, node.children))
        match node:
            case nodes.literal() | nodes.title_reference():
                return f"`{' '.join(text.split())}`"
            case nodes.strong():
                return f"**{text}**"
            case nodes.emphasis():
                return f"*{text}*"
            case nodes.problematic():
                return _ROLE.sub(_role, text)
            case nodes.reference():
                address = node.get("refuri") or self.targets.get(node.get("refname"))
                return f"[{text}]({address})" if address and address != text else text
            case nodes.target() | nodes.system_message():
                return text if isinstance(node, nodes.target) else ""
        return text


def _role(found: re.Match[str]) -> str:
    content = " ".join(found[2].split())
    label, _, target = (
        content.removesuffix(">").partition("<") if content.endswith(">") else ("", "", content)
    )
    if found[1] in ("doc", "ref", "download"):
        return f"[{label.strip() or target}]({target.replace(' ', '-')})"
    return f"`{target.lstrip('~!.')}`"


def _unknown(message: Any) -> str:
    """What docutils gave up on: code with Sphinx's options, a notice, or a heading at an odd level."""
    source = next((block.astext() for block in message.findall(nodes.literal_block)), "")
    first, _, rest = source.partition("\n")
    if directive := _DIRECTIVE.match(first):
        body = textwrap.dedent(re.sub(r"(?m)^[ \t]+:[\w-]+:.*\n", "", rest)).strip("\n")
        if directive[1] in ("code", "code-block", "sourcecode"):
            return _fenced(body)
        return f"> Deprecated. {' '.join(body.split())}" if directive[1] == "deprecated" else ""
    if re.search(r"(?i)inconsistent title|title level inconsistent", message.astext()):
        return "## " + next((line.strip() for line in source.split("\n") if re.search(r"\w", line)), "")
    return ""


def _fenced(code: str) -> str:
    fence = fence_for(code)
    return f"{fence}\n{code}\n{fence}"


def _item(marker: str, text: str) -> str:
    return marker + textwrap.indent(text, " " * len(marker)).lstrip()
