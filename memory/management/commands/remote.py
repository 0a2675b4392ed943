import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.conf import settings

from memory.actions import runs as ledger
from memory.errors import InvalidInput, SidegraphError
from memory.git import addresses
from memory.management.base import add_json_flag
from memory.management.site_verb import SiteVerb
from memory.models import Remote, TaskRun
from memory.recall import remotes
from memory.recall.text import counted, one_line
from memory.team import hosting, validation, webhooks
from memory.team.vault import Credentials

_WAIT = "fetch in this process, and fail if the fetch does (without a broker it always is)"

_SLUG = "as `remote list` gives it"


class Command(SiteVerb):
    help = "Add, list, fetch, change and remove the repositories that a team site hosts."
    example = "sidegraph remote add https://git.example.com/team/shop.git --token-file - < token.txt"

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def action(name: str, help: str) -> ArgumentParser:
            return actions.add_parser(name, help=help, description=help, allow_abbrev=False)

        add = action("add", "host a repository, and print its slug")
        add.add_argument("url", help="as for `git clone`")
        add.add_argument("--slug", default="", help="its name in addresses, for good (default: from the URL)")
        _add_settings(add)
        add_json_flag(action("list", "list the hosted repositories, and how each stands"), "them")
        fetch = action("fetch", "fetch now")
        fetch.add_argument("slugs", nargs="*", metavar="slug", help="(default: all)")
        fetch.add_argument("--wait", action="store_true", help=_WAIT)
        change = action("set", "change a repository's settings")
        change.add_argument("slug", help=_SLUG)
        change.add_argument("--url", help="credentials do not go along to another host")
        change.add_argument("--no-credentials", action="store_true", help="forget its token or key")
        _add_settings(change)
        action("webhook", "print a new secret for the webhook, which is not shown again").add_argument(
            "slug", help=_SLUG
        )
        action("forget-branches", "drop what is kept of deleted and rewritten branches").add_argument(
            "slug", help=_SLUG
        )
        action("remove", "delete the site's copy; the remote is not touched").add_argument("slug", help=_SLUG)

    def run(self, *, action: str, **options: Any) -> None:
        getattr(self, f"_{action.replace('-', '_')}")(**options)

    def _add(self, *, url: str, slug: str, name: str | None, protected: bool | None, **options: Any) -> None:
        remote = hosting.add(
            url,
            name=name or "",
            slug=slug,
            is_protected=bool(protected),
            credentials=_credentials(**options),
            host_keys=_read(options["host_keys_file"]),
        )
        self.say(remote.pk)
        self._warn_if_pasted(url)
        self._bring([remote], wait=options["wait"])

    def _list(self, *, as_json: bool, **options: Any) -> None:
        if as_json:
            self.say_json([remotes.described(remote) for remote in remotes.everything()])
        else:
            lines = "\n".join(map(_standing, remotes.everything()))
            self.say(lines or "The site hosts no repository. `sidegraph remote add URL` adds one.")

    def _fetch(self, *, slugs: list[str], wait: bool, **options: Any) -> None:
        self._bring([hosting.find(slug) for slug in slugs] or list(remotes.everything()), wait=wait)

    def _set(self, *, slug: str, url: str | None, no_credentials: bool, **options: Any) -> None:
        remote, given = hosting.find(slug), _credentials(**options)
        is_dropped = hosting.change(
            remote,
            url=url,
            name=options["name"],
            is_protected=options["protected"],
            credentials=given if no_credentials or given != Credentials() else None,
            host_keys=_read(options["host_keys_file"]) if options["host_keys_file"] else None,
        )
        self._warn_if_pasted(url or remote.url)
        if is_dropped:
            self.warn(
                "The credentials were for another host, and are forgotten. Give new ones if it needs any."
            )
        self._bring([remote], wait=options["wait"])

    def _webhook(self, *, slug: str, **options: Any) -> None:
        self.say(webhooks.renew_secret(hosting.find(slug)))
        self.warn(
            f"Give the host this secret, and {settings.SIDEGRAPH_SITE_URL}/webhooks/{slug}/ for pushes."
        )

    def _forget_branches(self, *, slug: str, **options: Any) -> None:
        self.say(f"Forgot {counted(hosting.forget_branches(hosting.find(slug)), 'lost tip')}.")

    def _remove(self, *, slug: str, **options: Any) -> None:
        hosting.remove(hosting.find(slug))
        self.say(f"Removed {slug}.")

    def _warn_if_pasted(self, url: str) -> None:
        if (address := addresses.read(url)).user or address.password:
            self.warn("The URL's credentials are kept apart, encrypted. Your shell's history may have them.")

    def _bring(self, chosen: list[Remote], *, wait: bool) -> None:
        from memory.tasks import fetching, runs  # Celery is slow to import.

        failed = 0
        for remote in chosen:
            if wait or settings.CELERY_TASK_ALWAYS_EAGER:
                failed += not fetching.update_now(remote)
                self.warn(_standing(hosting.find(remote.pk)))
            elif runs.wake(ledger.enqueue(TaskRun.Job.FETCH, remote.repository)):
                self.warn(f"A fetch of {remote.pk} is queued; `sidegraph remote list` shows how it went.")
            else:
                self.warn(
                    f"A fetch of {remote.pk} is queued, but the broker is down. It runs once that is back."
                )
        if failed:
            raise SidegraphError(
                f"{failed} of {len(chosen)} could not be brought up to date.",
                fix="`sidegraph remote set` changes a repository's settings.",
            )


def _add_settings(parser: ArgumentParser) -> None:
    parser.add_argument("--name", help="as people see it")
    parser.add_argument(
        "--protected", action=BooleanOptionalAction, help="publish to sidegraph/verdicts, for a pull request"
    )
    parser.add_argument("--user", default="", help="the name that goes with the token, if the host needs one")
    secret = parser.add_mutually_exclusive_group()
    secret.add_argument("--token-file", metavar="FILE", help="holds an HTTPS token; - is stdin")
    secret.add_argument("--token-env", metavar="NAME", help="a variable that holds an HTTPS token")
    secret.add_argument("--ssh-key-file", metavar="FILE", help="holds a private key; - is stdin")
    parser.add_argument("--host-keys-file", metavar="FILE", help="holds the output of `ssh-keyscan HOST`")
    parser.add_argument("--wait", action="store_true", help=_WAIT)


def _credentials(
    *, user: str, token_file: str | None, token_env: str | None, ssh_key_file: str | None, **_: Any
) -> Credentials:
    token = os.environ.get(token_env, "") if token_env else _read(token_file)
    given = Credentials(user, token.strip(), _read(ssh_key_file).strip())
    if (token_env or token_file or ssh_key_file) and not given:
        raise InvalidInput("The file or the variable that should hold the secret is empty.")
    return given


def _read(file: str | None) -> str:
    """No message names the file: a secret is easily typed in its place."""
    if not file:
        return ""
    try:
        if file == "-":
            return sys.stdin.read(validation.SECRET_CHARACTERS + 1)
        with Path(file).open(encoding="utf-8") as stream:
            return stream.read(validation.SECRET_CHARACTERS + 1)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not text"
        raise InvalidInput(
            f"The file cannot be read: {cause}.", fix="Give its path, or - for stdin."
        ) from None


def _standing(remote: Remote) -> str:
    fetched = f"fetched {remote.fetched_at:%Y-%m-%d %H:%M} UTC" if remote.fetched_at else ""
    left_out = f"branches left out: {remote.branches_left_out}" if remote.branches_left_out else ""
    facts = (
        remote.pk,
        remote.url,
        remote.get_state_display().lower(),
        remote.default_branch,
        fetched,
        left_out,
    )
    advice = f"\n  {one_line(f'{remote.error} {remote.fix}')}" if remote.error else ""
    return "  ".join(filter(None, facts)) + advice
