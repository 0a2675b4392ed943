"""Keeping the pieces of a repository's maps, so that a page reads only the few that it draws."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction

from integrity.models.maps import MapPart
from memory.models import Repository
from memory.store.encoding import Json
from memory.sync import tables

SURVEY, CHURN, DOMAINS = "survey", "churn", "domains"


def folder(path: str) -> str:
    return f"folder {path}"


def neighbours(path: str) -> str:
    return f"neighbours {path}"


def read(repository: Repository, names: Iterable[str]) -> dict[str, Any]:
    """Those that exist."""
    by_key = {_key(name): name for name in names}
    rows = MapPart.objects.filter(repository=repository).values_list("key", "content")
    return {by_key[key]: content for key, content in tables.among(rows, "key", by_key)}


def read_one(repository: Repository, name: str) -> Any:
    return read(repository, [name]).get(name)


def replace_all(repository: Repository, contents: Mapping[str, Json]) -> None:
    rows = [MapPart(repository=repository, key=_key(name), content=each) for name, each in contents.items()]
    with transaction.atomic():
        MapPart.objects.filter(repository=repository).delete()
        MapPart.objects.bulk_create(rows, batch_size=200)


def _key(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]
