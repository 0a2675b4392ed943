"""Each verb's command and parser. Django must be set up."""

from django.core.management import BaseCommand, get_commands, load_command_class
from django.core.management.base import CommandParser

from sidegraph_site.clients.launcher import command_name


def command_of(verb: str) -> BaseCommand:
    name = command_name(verb)
    return load_command_class(get_commands()[name], name)


def parser_of(verb: str) -> CommandParser:
    """It raises CommandError for bad arguments."""
    return command_of(verb).create_parser("sidegraph", verb)
