"""A team site's readers have clones of their own, and no business with the folders of its machine."""

import re
import sys

from django.conf import settings

from memory.models import Repository


def are_hidden(repository: Repository) -> bool:
    return repository.is_hosted or bool(settings.SIDEGRAPH_SITE_URL)


def without(text: str, repository: Repository) -> str:
    """A path into the checkout becomes one from its top, so a command works in any clone."""
    root = _whole(repository.root)
    text = re.sub(root, ".", re.sub(f"{root}/(?=[\\w.])", "", text))
    for folder in (repository.store, str(settings.SIDEGRAPH_HOME), str(settings.SIDEGRAPH_HOME.resolve())):
        text = re.sub(_whole(folder), "…", text)
    return text.replace(sys.executable, "python")


def shown(text: str, repository: Repository) -> str:
    return without(text, repository) if are_hidden(repository) else text


def _whole(folder: str) -> str:
    return rf"(?<![\w.-]){re.escape(folder)}(?![\w-]|\.\w)"
