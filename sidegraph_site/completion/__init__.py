"""Completion scripts. Each holds all that it offers, so that a key press starts no program."""

from sidegraph_site.completion import bash, fish, zsh

SHELLS = {"bash": bash.script, "zsh": zsh.script, "fish": fish.script}
