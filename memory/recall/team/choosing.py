"""Which repository a remote client means. Only those that it may read are looked at, or named."""

from collections.abc import Sequence

from django.db.models import QuerySet

from memory.errors import InvalidInput, NotFound
from memory.models import Remote, Repository
from memory.recall.text import echo, some_of
from memory.uplink.naming import identity, is_same

_MOST_CHOICES = 20


def chosen(
    visible: QuerySet[Repository],
    name: str = "",
    remotes: Sequence[str] = (),
    *,
    or_only: bool = False,
    how: str = "Set SIDEGRAPH_REPOSITORY to",
) -> Repository:
    """By slug or name; else by the first remote that the site has; else, if allowed, the only one."""
    choices = visible.filter(parent=None)
    if name:
        found = list(choices.filter(pk=name)) or list(choices.filter(name__iexact=name))
        cause = f"The site has no repository `{echo(name)}` for this token."
    elif remotes or not or_only:
        found = list(choices.filter(pk__in=_with_remote(choices, remotes)))
        cause = "The site has no repository with this checkout's remotes for this token."
    else:
        found, cause = list(choices[: _MOST_CHOICES + 1]), "This token can read no repository."
    if len(found) == 1:
        return found[0]
    slugs = list(choices.values_list("slug", flat=True))
    fix = f"{how} one of: {some_of(slugs, _MOST_CHOICES)}." if slugs else "Ask an administrator for a role."
    if found:
        raise InvalidInput("Several of the site's repositories could be meant.", fix=fix)
    raise NotFound(cause, fix=fix)


def _with_remote(choices: QuerySet[Repository], remotes: Sequence[str]) -> list[str]:
    urls = Remote.objects.filter(repository__in=choices).values_list("repository", "url")
    hosted = {slug: identity(url) for slug, url in urls}
    for mine in remotes:
        exact = [slug for slug, theirs in hosted.items() if mine == theirs]
        if found := exact or [slug for slug, theirs in hosted.items() if is_same(mine, theirs)]:
            return found
    return []
