"""Why a team site gave no answer."""

from memory.errors import SidegraphError


class SiteFailure(SidegraphError):
    """The site gave no usable answer. The message never holds the token."""

    code = "site"


class Unreachable(SiteFailure):
    """It may or may not have received the request."""


class Refusal(SiteFailure):
    """The site answered with one of the API's errors, whose code this has."""

    def __init__(self, code: str, cause: str, *, fix: str = "") -> None:
        super().__init__(cause, fix=fix)
        self.code = code


def too_slow(seconds: float) -> Unreachable:
    return Unreachable(f"The team site did not answer within {seconds:g} seconds.")
