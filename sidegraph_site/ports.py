"""The `--port` of `serve` and `team`."""

from argparse import ArgumentParser

from memory.errors import InvalidInput


def add_argument(parser: ArgumentParser, usual: int) -> None:
    parser.add_argument("--port", type=int, help=f"default: {usual}, or any free port if that is taken")


def check(port: int | None) -> None:
    if port is not None and not 0 <= port <= 65535:
        raise InvalidInput(f"--port is {port}.", fix="Use a number from 0 to 65535.")
