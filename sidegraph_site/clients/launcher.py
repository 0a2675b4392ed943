"""The `sidegraph` command. It loads Django only for a verb that needs it."""

from __future__ import annotations

import os
import sys

# Every import here is paid for by the tool hook, before each tool call.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_GROUPS = {
    "Start here": {
        "init": "create the store and build the code graph",
        "install": "connect an agent host, such as claude, codex or cursor",
        "add": "write a decision",
        "context": "show what an agent is told about some code",
        "serve": "serve the review pages, and print a sign-in link",
    },
    "Read": {
        "search": "ask the memory a question",
        "list": "list the decisions and facts",
        "show": "show one record, where its code went, and how that code changed",
        "blame": "show the decisions behind a file's lines",
        "impact": "show the records that a diff touches",
        "changes": "show what the memory has learnt since a date or a commit",
        "trace": "follow dependencies from some code, and show the records on the way",
        "orient": "show the code's communities and its most central symbols",
        "domains": "suggest, add and look into named areas of the code",
    },
    "Maintain": {
        "ratify": "list the proposals, or accept and reject them",
        "confirm": "say that a drifted record is still true",
        "retire": "end a record that has no successor",
        "flag": "say that a record is wrong, or that two contradict each other",
        "remind": "set the day on which a record is to be looked at again",
        "handoff": "leave a note for the next session on this branch",
        "anchor": "add, move or detach a record's anchors",
        "pin": "write the followed places of anchors into the store",
        "redact": "blank a secret that reached a record",
    },
    "Exchange": {
        "import": "bring in ADRs, reverts, comments, or a JSONL export",
        "bootstrap": "find the project's decision documents, and import them",
        "export": "write the memory as JSONL, ADRs, a vault, a map or a table, or to Notion",
        "audience": "say which exports may hold a record",
        "export-adr": "write the decisions as ADR files",
        "export-okf": "write the memory as an Open Knowledge Format bundle",
        "viz": "write a map of the memory as one HTML file",
    },
    "Health": {
        "doctor": "check the memory's health, and make the safe repairs",
        "verify": "check the store's files, and that no history was rewritten",
        "stats": "show health, size and use",
        "sync": "bring the files and the database into step",
        "refresh": "bring the code graph up to date",
        "compact": "pack closed records into the archive",
        "snapshot": "take, list and restore snapshots",
    },
    "Set-up": {
        "completion": "print a completion script for bash, zsh or fish",
        "embed": "fetch the model that ranks search results by meaning",
        "uninstall": "disconnect an agent host",
        "migrate": "the peer's sharding, which is not needed here",
        "require": "the peer's version floor, which is not needed here",
    },
    "Team site": {
        "team": "run a team site on this machine",
        "remote": "add and manage its repositories",
        "role": "grant and revoke roles",
        "token": "create and revoke agents' tokens",
        "digest": "send the digests that are due",
        "report": "tell the team site of this checkout's health and use",
    },
    "For programs": {
        "mcp": "run the MCP server on stdin and stdout",
        "hook": "answer an agent host's hook; the host runs this",
        "prepare-commit-msg": "suggest trailers for a commit message; git runs this",
        "merge-file": "merge two versions of a store file; git runs this",
    },
}
VERBS = {verb: about for group in _GROUPS.values() for verb, about in group.items()}
# These need no database, and loading Django would be most of their time. Each module has a `main`.
_WITHOUT_DJANGO = {
    "verify": "integrity.verify.command",
    "merge-file": "memory.store.merge_driver",
    "team": "sidegraph_site.team.command",
}
_SITE_VERBS = ("remote", "role", "token", "digest")
_PEER_HOOKS = ("session-start", "pre-tool-use", "subagent-start", "stop")
_OUR_PACKAGES = ("memory", "integrity")


def isolate() -> None:
    """Keep the user's own packages, and their Django and Celery settings, out of this process."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "sidegraph_site.settings"
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    ours = os.path.realpath(f"{os.path.dirname(__file__)}/../..")

    def shadows(entry: str) -> bool:
        files = (name + ending for name in _OUR_PACKAGES for ending in ("/__init__.py", ".py"))
        return any(os.path.exists(os.path.join(entry, file)) for file in files) and (
            os.path.realpath(entry) != ours
        )

    # Moved to the end rather than dropped: the folder may hold libraries that we need as well.
    sys.path.sort(key=shadows)


def collect_garbage_rarely() -> None:
    """Importing and syncing make many objects and few cycles, so the usual threshold only costs time."""
    import atexit
    import gc

    gc.set_threshold(200_000, 20, 100)
    # Python's last collection would walk every module only to free memory that is about to go anyway.
    atexit.register(gc.freeze)


def main() -> None:
    arguments = sys.argv[1:]
    # The peer's commands are `sidegraph-VERB`.
    called = os.path.splitext(os.path.basename(sys.argv[0]))[0].removeprefix("sidegraph-")
    if called in VERBS or called in _PEER_HOOKS:
        arguments[:0] = [called] if called in VERBS else ["hook", called]
    if arguments[:1] == ["help"] and arguments[1:] and not arguments[1].startswith("-"):
        arguments = [arguments[1], "--help"]
    verb = arguments[0] if arguments else "--help"
    if "SIDEGRAPH_TEAM_CHOSE" in os.environ and verb not in _SITE_VERBS:
        from sidegraph_site.team import saved

        # `snapshot` is for a checkout too, so only sourced settings turn it to a site's database.
        if verb == "snapshot":
            saved.enter()
        else:
            saved.leave()
    if verb == "hook" and not {"-h", "--help"}.intersection(arguments):
        isolate()
        from sidegraph_site.clients.hooks import entry

        entry.main(arguments[1:])
        os._exit(0)  # Its output is flushed, and an orderly end would cost a tenth of its time.
    elif verb == "prepare-commit-msg":
        _never_failing(lambda: _run(verb, arguments[1:]))
    elif verb in VERBS:
        _restart_if_ascii()
        guarded(lambda: _run(verb, arguments[1:]))
    elif verb in ("help", "-h", "--help"):
        guarded(lambda: print(usage(in_full="--all" in arguments)))
    elif verb == "--version":
        from importlib.metadata import version

        print(f"sidegraph {version('sidegraph-site')}")
    else:
        from difflib import get_close_matches

        hint = "".join(f" Did you mean `{close}`?" for close in get_close_matches(verb, VERBS, n=1))
        print(
            f"sidegraph: there is no verb {verb[:40]!a}.{hint} `sidegraph --help` lists them.",
            file=sys.stderr,
        )
        sys.exit(2)


def _restart_if_ascii() -> None:
    """In the C locale with UTF-8 mode off, Python would garble an argument's non-ASCII letters."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})


def manage() -> None:
    """`manage.py`: Django's own commands as well as ours."""

    def run() -> None:
        import django
        from django.core.management import execute_from_command_line

        from sidegraph_site.team import saved

        if saved.CHOSEN in os.environ:
            saved.enter()
        django.setup()
        execute_from_command_line()

    guarded(run)


def usage(*, in_full: bool) -> str:
    """Unless `in_full`, it fits one screen: only the first group's verbs are described."""
    groups = list(_GROUPS.items())
    described = len(groups) if in_full else 1
    parts = [
        "usage: sidegraph VERB [options]",
        "Keeps a team's decisions in git, tied to code, and gives them to coding agents.",
        *(
            "\n".join((f"{title}:", *(f"  {verb:<{19 if in_full else 8}} {verbs[verb]}" for verb in verbs)))
            for title, verbs in groups[:described]
        ),
        "\n".join(f"{title + ':':<13} {' '.join(verbs)}" for title, verbs in groups[described:]),
        "`sidegraph VERB --help` has a verb's flags and an example."
        + ("" if in_full else "\n`sidegraph help --all` describes every verb."),
    ]
    return "\n\n".join(filter(None, parts))


def command_name(verb: str) -> str:
    """`manage.py migrate` is Django's own."""
    return "migrate_store" if verb == "migrate" else verb.replace("-", "_")


def _run(verb: str, arguments: list[str]) -> None:
    if verb in _WITHOUT_DJANGO:
        from importlib import import_module

        if status := import_module(_WITHOUT_DJANGO[verb]).main(arguments):
            sys.stdout.flush()
            sys.exit(status)
        return
    if verb in _SITE_VERBS and not {"-h", "--help"}.intersection(arguments):
        _find_site()
    import django

    from sidegraph_site.verbs import command_of

    django.setup()
    if verb == "mcp":
        from sidegraph_site.clients import quick_imports

        quick_imports.rest_framework()
        quick_imports.mcp()
    command_of(verb).run_from_argv(["sidegraph", verb, *arguments])


def _find_site() -> None:
    """`serve` has accounts and remotes too, so with no team site these verbs still work."""
    from sidegraph_site.team import saved

    if not saved.enter():
        print(
            "sidegraph: No team site runs here, and SIDEGRAPH_SITE_URL is not set. "
            "This uses the database of `sidegraph serve`.",
            file=sys.stderr,
        )


def _never_failing(run: Callable[[], None]) -> None:
    """Any exit status but 0 would abort the person's commit."""
    try:
        guarded(run)
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
    except Exception as error:
        print(f"sidegraph: no trailers were suggested ({type(error).__name__}).", file=sys.stderr)


def guarded(run: Callable[[], None]) -> None:
    """Ends with a sentence, not a traceback, for whatever a user can cause."""
    import io

    isolate()
    collect_garbage_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    from django.core.exceptions import ImproperlyConfigured

    from memory.errors import SidegraphError

    try:
        run()
        sys.stdout.flush()
    except (SidegraphError, ImproperlyConfigured) as error:
        from memory.recall.text import printable

        sys.exit(f"sidegraph: {printable(str(error))}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python must not fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        sys.exit(f"sidegraph: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
