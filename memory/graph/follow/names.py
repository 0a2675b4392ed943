"""The parts of paths and names by which moved code is compared."""

import re

from memory.graph.places import Place


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return file_name(path).rsplit(".", 1)[0].strip("_").lower()


def suffix_of(path: str) -> str:
    return path[path.rindex(".") :] if "." in file_name(path) else ""


def is_nearer(place: Place, twin: Place, target: Place) -> bool:
    """Whether `twin` is this place in a mirrored tree, such as a generated copy, far from `target`."""
    if (file_name(place.path), place.name) != (file_name(twin.path), twin.name):
        return False
    top, twins_top, targets_top = (each.path.partition("/")[0] for each in (place, twin, target))
    return top == targets_top != twins_top


def last_part(name: str) -> str:
    """`charge` from `Gateway.charge(int)`."""
    return re.split(r"\.|::|#", name.partition("(")[0])[-1]
