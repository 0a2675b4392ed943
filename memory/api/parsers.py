from typing import IO, Any

from rest_framework.parsers import BaseParser

from memory import limits
from memory.errors import InvalidInput
from memory.store import encoding


class TooLarge(InvalidInput):
    code = "too-large"


class BoundedJSONParser(BaseParser):
    """DRF's own parser reads a body of any size and depth."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        body = stream.read(limits.REQUEST_BYTES + 1)
        if len(body) > limits.REQUEST_BYTES:
            raise TooLarge(
                f"The request is over the limit of {limits.REQUEST_BYTES // 2**20} MB.", fix="Split it."
            )
        try:
            return encoding.parse(encoding.decode(body))
        except encoding.Damaged as damage:
            raise InvalidInput(f"The request cannot be read: {damage}.") from None
