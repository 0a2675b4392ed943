"""What `init` does about agent hosts."""

import shutil
from collections.abc import Callable
from pathlib import Path

from integrity.hosts import peer, report, setup
from integrity.hosts.catalog import CLAUDE, HOSTS, Host
from integrity.hosts.draft import Draft
from integrity.hosts.settings import Settings
from memory.recall.text import echo

_POLICY = "SIDEGRAPH_RATIFY_POLICY"
_CLAUDES_SETTINGS = ".claude/settings.json"


def offer_hosts(root: Path, *, ask: Callable[[str], bool] | None, say: Callable[[str], None]) -> None:
    """Connect each detected host that the person agrees to. Without `ask`, nothing is written."""
    found = Draft(root)
    hosts = [host for host in HOSTS.values() if _is_detected(found, host)]
    if not hosts:
        say(f"To connect an agent, run `sidegraph install HOST`. The hosts: {', '.join(HOSTS)}.")
    for host in hosts:
        replaces = bool(peer.plugins(found, host) or peer.files_that_call_it(found, host))
        if setup.is_installed(found, host) and not replaces:
            say(f"{host.title} is connected.")
        elif ask is None:
            what = "replace the peer's entries there" if replaces else "connect it"
            say(f"Found {host.title}. To {what}, run `sidegraph install {host.id}`.")
        elif ask(_question(host, replaces=replaces)):
            draft = setup.install(root, host)
            for line in (*report.changes(draft), *(list(report.refusals(draft)) or [host.next_step])):
                say(line)


def set_ratify_policy(root: Path, policy: str) -> str:
    """As with the peer, a policy that is already set stays."""
    elsewhere = f"For other hosts, export {_POLICY}={policy}."
    with setup.drafting(root) as draft, draft.editing(_CLAUDES_SETTINGS):
        settings = Settings(draft, CLAUDE, _CLAUDES_SETTINGS)
        if (present := settings.get("env", _POLICY)) is not None:
            return f"{_CLAUDES_SETTINGS} keeps the {_POLICY} that it has: {echo(present)}. {elsewhere}"
        settings.put(("env", _POLICY), policy)
    done = f"Set {_POLICY}={policy} in {_CLAUDES_SETTINGS}, from Claude Code's next start."
    return f"{next(report.refusals(draft), done)} {elsewhere}"


def _is_detected(draft: Draft, host: Host) -> bool:
    return (
        any(map(draft.exists, host.signs))
        or any(map(shutil.which, host.programs))
        or bool(peer.files_that_call_it(draft, host))
    )


def _question(host: Host, *, replaces: bool) -> str:
    if replaces:
        return f"{host.title} is set up for the peer, the `sidegraph` package on PyPI. Replace its entries?"
    return f"Connect {host.title}? This adds an MCP server, hooks and a few instructions to the project."
