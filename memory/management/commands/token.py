from argparse import ArgumentParser
from typing import Any

from memory.actions import tokens
from memory.errors import NotFound
from memory.management.base import add_json_flag
from memory.management.site_verb import SiteVerb, account, repository_named
from memory.models import Role
from memory.models.access import Scope, Token
from memory.recall import access
from memory.store.encoding import Json


class Command(SiteVerb):
    help = "Make, list and revoke the tokens with which agents use a site's API."
    example = "sidegraph token create maintainer --name laptop --scope read,propose"

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="print a new token, which cannot be shown again")
        create.add_argument("user", help="the account that it acts for")
        create.add_argument("--name", default="agent", help="where it will be used")
        create.add_argument("--scope", action="append", help=f"of {', '.join(Scope.values)} (default: read)")
        create.add_argument(
            "--repository", action="append", metavar="SLUG", help="only there (default: wherever the user is)"
        )
        create.add_argument("--days", type=int, help="until it expires (default: 90)")
        listing = actions.add_parser("list", help="list tokens, newest first")
        listing.add_argument("user", nargs="?", help="only this account's")
        add_json_flag(listing, "them")
        actions.add_parser("revoke", help="end a token").add_argument(
            "id", type=int, help="from `token list`"
        )

    def run(self, *, action: str, **options: Any) -> None:
        getattr(self, f"_{action}")(**options)

    def _create(self, *, user: str, name: str, days: int | None, **options: Any) -> None:
        owner = account(user)
        scopes = [each.strip() for each in ",".join(options["scope"] or [Scope.READ]).lower().split(",")]
        repositories = [repository_named(slug) for slug in options["repository"] or ()]
        token, secret = tokens.issue_token(owner, name, scopes=scopes, repositories=repositories, days=days)
        self.say(secret)
        self.warn(
            f"This is token {token.pk}. It expires on {token.expires_at:%Y-%m-%d}, and is not shown again."
        )
        needed = Role.READER if token.scopes == [Scope.READ] else Role.CONTRIBUTOR
        if not all(access.has_role(owner, needed, where) for where in (*repositories, None)):
            self.warn(
                f"To do all that, {owner} needs the role of {needed.label.lower()}: `sidegraph role grant`."
            )

    def _list(self, *, user: str | None, as_json: bool, **options: Any) -> None:
        listed = access.tokens_of(None if user is None else account(user))
        if as_json:
            self.say_json([_as_json(token) for token in listed])
        else:
            self.say(
                "\n".join(map(_as_line, listed)) or "There is no token. `sidegraph token create` makes one."
            )

    def _revoke(self, *, id: int, **options: Any) -> None:
        token = access.tokens_of(None).filter(pk=id).first()
        if token is None:
            raise NotFound(f"There is no token {id}.", fix="`sidegraph token list` shows them.")
        tokens.revoke_token(token)
        self.say(f"Revoked {token}.")


def _as_line(token: Token) -> str:
    state = f"until {token.expires_at:%Y-%m-%d}" if token.state == "active" else token.state
    used = f"last used {token.last_used_at:%Y-%m-%d %H:%M}" if token.last_used_at else "never used"
    reach = f" in {', '.join(token.repositories)}" if token.repositories else ""
    return f"{token.pk}  {token.user}  {token}  {', '.join(token.scopes)}{reach}; {state}; {used}"


def _as_json(token: Token) -> Json:
    times = {
        name: getattr(token, name) for name in ("created_at", "expires_at", "revoked_at", "last_used_at")
    }
    return {
        "id": token.pk,
        "user": token.user.get_username(),
        **{name: getattr(token, name) for name in ("name", "hint", "scopes", "repositories", "state")},
        **{name: time and time.isoformat() for name, time in times.items()},
    }
