"""A team site's readers have clones of their own, and no business with the folders of its machine."""

import re
import sys

from django.conf import settings

from memory.models import Repository


def are_hidden(repository: Repository) -> bool:
    return repository.is_hosted or bool(settings.SIDEGRAPH_SITE_URL)


def from_the_top(text: str, repository: Repository) -> str:
    """A path into the checkout becomes one from its top, so a command works in any clone."""
    if repository.root in text:
        root = _whole(repository.root)
        text = re.sub(root, ".", re.sub(f"{root}/(?=[\\w.])", "", text))
    return re.sub(_whole(repository.store), "…", text) if repository.store in text else text


def without(text: str, repository: Repository) -> str:
    """Only for our own messages: the site's folder may be `/data`, which a record can mention too."""
    text = from_the_top(text, repository)
    for folder in (settings.SIDEGRAPH_HOME, settings.SIDEGRAPH_HOME.resolve()):
        text = re.sub(_whole(str(folder)), "…", text)
    return text.replace(sys.executable, "python")


def shown(text: str, repository: Repository) -> str:
    return without(text, repository) if are_hidden(repository) else text


def _whole(folder: str) -> str:
    return rf"(?<![\w.-]){re.escape(folder)}(?![\w-]|\.\w)"
