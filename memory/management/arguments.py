"""Flags that several verbs share."""

from argparse import ArgumentParser, ArgumentTypeError


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise ArgumentTypeError("give a whole number, from 0")
    return int(text)


def add_window_flags(parser: ArgumentParser, what: str, limit: int) -> None:
    most = f"show at most N {what}; 0 for all (default: {limit})"
    parser.add_argument("--limit", type=whole_number, default=limit, metavar="N", help=most)
    parser.add_argument("--offset", type=whole_number, default=0, metavar="N", help="skip the first N")
