"""The freshness token: what a page showed, signed, so that "what you saw" can be trusted when it comes back.

It grants nothing. The role is checked apart from it.
"""

from django.core import signing

from memory.errors import InvalidInput
from memory.recall.cases import Case
from memory.recall.sights import Glance, Sight, sight_of

_SALT = "review-sight-1"


def token_of(case: Case) -> str:
    sight = sight_of(case)
    return signing.dumps([sight.key, sight.glances, sight.code], salt=_SALT, compress=True)


def sight_in(token: str) -> Sight:
    try:
        key, glances, code = signing.loads(token, salt=_SALT)
    except signing.BadSignature:
        raise InvalidInput(
            "This form does not say what you were shown, so nothing was written.", fix="Read it again."
        ) from None
    return Sight(key, {uid: Glance(*glance) for uid, glance in glances.items()}, code)
