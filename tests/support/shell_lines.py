"""The calls of `sidegraph` in a text that is meant for a shell."""

import shlex
from itertools import takewhile


def calls_in(text):
    """Each call's arguments, the verb first. A call starts a line, or follows a prompt or an operator."""
    for line in text.replace("\\\n", "").splitlines():
        if "sidegraph " not in line:
            continue
        lexer = shlex.shlex(line.replace(" 2>", " >"), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = ["$", *lexer]
        for at, word in enumerate(words):
            if word == "sidegraph" and words[at - 1] in ("$", "|", "&&", "--", "run:"):
                yield list(takewhile(lambda each: each.strip("();<>|&"), words[at + 1 :]))
