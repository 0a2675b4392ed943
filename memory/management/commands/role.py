import sys
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import Group, User
from django.db import transaction

from memory.actions import accounts, roles
from memory.errors import InvalidInput, NotFound
from memory.management.base import add_json_flag
from memory.management.site_verb import SiteVerb, account, repository_named
from memory.models import Repository, Role
from memory.models.access import Grant
from memory.recall import access
from memory.recall.text import echo
from memory.store.encoding import storable


class Command(SiteVerb):
    help = "Give, take and list the roles of a site's users and groups."
    example = "sidegraph role grant maintainer reviewer --repository shop --create"

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        grant = actions.add_parser("grant", help="give a role, in place of any other there")
        revoke = actions.add_parser("revoke", help="take a role away")
        for action in (grant, revoke):
            action.add_argument("name", help="the account, or with --group the group")
            action.add_argument("--group", action="store_true", help="the name is a group's")
            where = action.add_mutually_exclusive_group(required=True)
            where.add_argument("--repository", metavar="SLUG", help="in this repository")
            where.add_argument(
                "--everywhere", action="store_true", help="in all repositories, later ones too"
            )
        grant.add_argument(
            "role",
            type=str.lower,
            choices=[role.name.lower() for role in Role],
            help="each includes those before it",
        )
        grant.add_argument("--create", action="store_true", help="create the account or group if it is new")
        grant.add_argument("--email", default="", help="the account's address, for commits and digests")
        grant.add_argument(
            "--password-stdin", action="store_true", help="set the password from standard input"
        )
        listing = actions.add_parser("list", help="list the roles")
        listing.add_argument("--repository", metavar="SLUG", help="only those that hold there")
        add_json_flag(listing, "them")

    def run(self, *, action: str, repository: str | None, **options: Any) -> None:
        where = None if repository is None else repository_named(repository)
        getattr(self, f"_{action}")(where, **options)

    def _grant(self, where: Repository | None, *, name: str, role: str, group: bool, **options: Any) -> None:
        if group and (options["email"] or options["password_stdin"]):
            raise InvalidInput("A group has no e-mail address and no password.")
        password = sys.stdin.readline().rstrip("\r\n") if options["password_stdin"] else None
        with transaction.atomic():
            holder = _holder(name, group=group, create=options["create"])
            if isinstance(holder, User) and options["email"]:
                accounts.set_email(holder, options["email"])
            if isinstance(holder, User) and password is not None:
                accounts.set_password(holder, password)
            self.say(f"Granted {roles.grant_role(holder, Role[role.upper()], where)}.")
        if isinstance(holder, User) and not holder.has_usable_password():
            self.warn("The account has no password. If it needs one, run this again with --password-stdin.")

    def _revoke(self, where: Repository | None, *, name: str, group: bool, **options: Any) -> None:
        holder = _holder(name, group=group, create=False)
        grant = access.grants_held_by(holder).filter(repository=where).first()
        if grant is None:
            raise NotFound(
                f"{echo(name)} was granted no role there.", fix="`sidegraph role list` shows them."
            )
        roles.revoke_role(grant)
        self.say(f"Revoked {grant}.")
        if isinstance(holder, User) and where and (left := access.role_of(holder, where)):
            self.warn(f"{holder} is still {left.label.lower()} there, through a group or a wider role.")

    def _list(self, where: Repository | None, *, as_json: bool, **options: Any) -> None:
        grants = access.grants_in(where)
        if as_json:
            self.say_json([_as_json(grant) for grant in grants])
        else:
            self.say(
                "\n".join(map(str, grants)) or "Nobody has a role yet. `sidegraph role grant` gives one."
            )


def _holder(name: str, *, group: bool, create: bool) -> User | Group:
    if create:
        return accounts.group_named(name) if group else accounts.usable_account(name)
    if not group:
        return account(name)
    if found := Group.objects.filter(name=storable(name)).first():
        return found
    raise NotFound(f"No group is named {echo(name)}.", fix="`sidegraph role grant --create` makes one.")


def _as_json(grant: Grant) -> dict[str, str | None]:
    return {
        "user": grant.user.get_username() if grant.user else None,
        "group": grant.group.name if grant.group else None,
        "role": Role(grant.role).name.lower(),
        "repository": grant.repository_id,
    }
