"""How paths and names are spelled in the store, and when two spellings are one entity."""

import hashlib
import posixpath
import re

from memory.graph.places import Place, Target

REPOSITORY_NAME = "/"
_ULID_DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def normal_path(path: str) -> str:
    """With slashes, and without `./` or a closing slash. Blank stays blank."""
    path = path.strip().replace("\\", "/")
    return posixpath.normpath(path) if path else ""


def names_its_file(name: str, path: str) -> bool:
    """The peer anchors a whole file by giving the end of its path as the name."""
    return bool(path) and f"/{path}".casefold().endswith(f"/{name.strip()}".casefold())


def entity_identity(name: str, path: str | None) -> str:
    """Equal for entities that the peer holds to be the same. An abstract entity has no path."""
    if path is not None:
        if names_its_file(name, path):
            name = posixpath.basename(path)
        name = name.strip().lstrip(".").partition("(")[0].lower()
    return hashlib.sha256(repr((name, path)).encode()).hexdigest()[:32]


def entity_id(name: str, path: str | None, attempt: int = 0) -> str:
    """An id in the form of a ULID that every branch gives this very spelling, so their files are equal.

    A later `attempt` is for when the entity that had the id has been pinned to other code.
    """
    return id_from(name, path, attempt)


def id_from(*parts: str | int | None) -> str:
    """An id in the form of a ULID that depends on nothing but these."""
    number = int(hashlib.sha256(ascii(parts).encode()).hexdigest(), 16)
    # The zeros keep the part that a ULID's time would fill within the past.
    return "00" + "".join(_ULID_DIGITS[number >> shift & 31] for shift in range(0, 120, 5))


def descriptor_name(target: str, place: Place) -> str:
    """The `name` that stands for a place in the store and in answers."""
    if target == Target.REPOSITORY:
        return REPOSITORY_NAME
    if target == Target.SYMBOL:
        return place.name
    return posixpath.basename(place.path) + ("/" if target == Target.DIRECTORY else "")


def described(name: str, path: str) -> tuple[Target, Place]:
    """The reverse of `descriptor_name`."""
    if path == "." and name in (REPOSITORY_NAME, "."):
        return Target.REPOSITORY, Place(".")
    if name.endswith("/") and names_its_file(name[:-1], path):
        return Target.DIRECTORY, Place(path)
    if names_its_file(name, path):
        return Target.FILE, Place(path)
    return Target.SYMBOL, Place(path, name.strip())


def slug_of(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")
