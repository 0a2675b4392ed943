"""The completion scripts, in the real shells. bash and zsh get a terminal, and a real Tab."""

import os
import pty
import shutil
import subprocess
from functools import cache
from io import StringIO

import pytest
from django.core.management import call_command

from sidegraph_site.clients.launcher import VERBS
from tests.support import services

# What is typed, and what one Tab makes of it, in a folder that holds only notes.md.
CASES = {
    "rati": "ratify",
    "help rati": "help ratify",
    "--vers": "--version",
    "add Title --supers": "add Title --supersedes",
    "add Title --kind go": "add Title --kind gotcha",
    "add Title --kind=go": "add Title --kind=gotcha",
    "add remote --kind le": "add remote --kind lesson",
    "install cla": "install claude",
    "install --dry-run cur": "install --dry-run cursor",
    "remote forg": "remote forget-branches",
    "remote add --token-e": "remote add --token-env",
    "import --docs no": "import --docs notes.md",
    "blame no": "blame notes.md",
    "add Title --kind no": "add Title --kind no",
    "install not": "install not",
    "add Title --pythonp": "add Title --pythonp",
}
ECHO = 'sidegraph() { echo "$*" >> ../typed; }'
STARTS = {
    "bash": ("bash --norc --noprofile -i", "source ../_sidegraph"),
    "zsh, sourced": ("zsh -f -i", "autoload -U compinit; compinit -uD; source ../_sidegraph"),
    "zsh, from fpath": ("zsh -f -i", "fpath=(${PWD:h} $fpath); autoload -U compinit; compinit -uD"),
}


@cache
def script(shell):
    call_command("completion", shell, stdout=(out := StringIO()))
    return out.getvalue()


def prepare(shell, folder):
    """How to run the shell. With no PATH, a script that started a program would fail."""
    if not (program := shutil.which(shell)):
        services.missing(f"{shell} is not installed.")
    (folder / "_sidegraph").write_text(script(shell), "utf-8")
    (folder / "project").mkdir()
    (folder / "project/notes.md").touch()
    env = {"HOME": str(folder), "TERM": "xterm", "PATH": str(folder / "nothing"), "LANG": "C.UTF-8"}
    return {"executable": program, "cwd": folder / "project", "env": env}


@pytest.mark.parametrize("start", STARTS)
def test_tab_in_bash_and_zsh(start, tmp_path):
    command, load = STARTS[start]
    options = prepare(command.split()[0], tmp_path)
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(command.split(), **streams, **options, start_new_session=True):
        os.close(terminal)
        try:
            for line in (f"PS1='ready''>'; {ECHO}; {load}", *(f"sidegraph {typed}\t" for typed in CASES)):
                os.write(keyboard, f"{line}; echo 'en''ded'\n".encode())
                shown = b""
                while b"ready>" not in shown.partition(b"ended")[2]:
                    shown += os.read(keyboard, 65536)
            os.write(keyboard, b"exit\n")
        finally:
            os.close(keyboard)

    assert (tmp_path / "typed").read_text().splitlines() == list(CASES.values())


def test_fish(tmp_path):
    asks = "".join(
        f"echo (complete -C 'sidegraph {typed}' | string split -f1 \\t)\n" for typed in (*CASES, "")
    )
    command = ["fish", "--no-config", "-c", f"source ../_sidegraph\n{asks}"]

    done = subprocess.run(command, capture_output=True, text=True, **prepare("fish", tmp_path))

    *offered, verbs = done.stdout.splitlines()
    assert offered == ["" if typed == whole else whole.split()[-1] for typed, whole in CASES.items()]
    assert sorted(verbs.split()) == sorted(VERBS) and done.stderr == ""
