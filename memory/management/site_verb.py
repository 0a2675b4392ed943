"""What the verbs that manage a site's accounts share. They need the database, and no checkout."""

from typing import Any

from django.contrib.auth.models import User

from memory.errors import NotFound
from memory.management.base import Verb
from memory.models import Repository
from memory.recall.text import echo, some_of
from memory.store.encoding import storable
from memory.sync.database import with_database


class SiteVerb(Verb):
    def handle(self, *args: Any, **options: Any) -> None:
        with_database(lambda: self.run(**options))

    def run(self, *args: Any, **options: Any) -> None:
        raise NotImplementedError


def account(name: str) -> User:
    if user := User.objects.filter(username=storable(name)).first():
        return user
    raise NotFound(f"No account is named {echo(name)}.", fix="`sidegraph role grant --create` makes one.")


def repository_named(slug: str) -> Repository:
    known = Repository.objects.filter(parent=None)
    if repository := known.filter(pk=storable(slug)).first():
        return repository
    slugs = some_of(list(known.values_list("slug", flat=True)), 20)
    raise NotFound(
        f"No repository has the slug {echo(slug)}.",
        fix=f"The slugs are {slugs}." if slugs else "`sidegraph remote add` adds one.",
    )
