"""TOML that people wrote, to values."""

import re
import tomllib

from memory import limits
from memory.store.encoding import Damaged, Json

# tomllib's time and memory grow with the square of a dotted key's parts.
_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = rf"(?:{_PART}){{{limits.JSON_DEPTH}}}"


def loads(text: str) -> Json:
    """Raises Damaged."""
    too_deep = Damaged(f"it is nested more than {limits.JSON_DEPTH} deep")
    if text.count(".") >= limits.JSON_DEPTH and re.search(_DEEP_KEY, text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Damaged(f"it is not valid TOML ({error})") from None
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise Damaged("it holds a number that is too long") from None
