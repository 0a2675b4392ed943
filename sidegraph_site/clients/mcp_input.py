"""The host's requests on their way to the SDK, within the limits.

The SDK would read a line of any length into memory, and refuses deep JSON without the request's id.
"""

import json
import re
from collections.abc import Awaitable, Callable

import anyio
import mcp_types as types

from memory import limits
from memory.store import encoding

_ESCAPE = re.compile(
    r"\\(?:ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?P<half>ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE
)
# A request's own id comes before or after its `params`, which may hold other ids.
_ID = r'\s*"id"\s*:\s*(0|-?[1-9][0-9]{0,19}|"[^"\\\x00-\x1f]*")\s*'
_OTHER = r'\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*'
_FIRST_ID = re.compile(rf"\s*\{{(?:{_OTHER},)*{_ID},")
_LAST_ID = re.compile(rf",{_ID}(?:,{_OTHER})*\}}\s*\Z")
_EDGE = 1000


def mended(request: str) -> str:
    """A host that cuts text inside an emoji sends half a surrogate pair, and the SDK refuses the call."""
    return _ESCAPE.sub(lambda found: r"\ufffd" if found["half"] else found[0], request)


class Requests(anyio.AsyncFile[str]):
    refuse: Callable[[types.JSONRPCError], Awaitable[None]]

    async def readline(self) -> str:
        while True:
            line = await self._part()
            if not (message := _beyond_limits(line)):
                return mended(line)
            start, end = line[:_EDGE], line[-_EDGE:]
            while len(line) > limits.REQUEST_BYTES and not line.endswith("\n"):
                line = await self._part()
                end = (end + line[-_EDGE:])[-_EDGE:]
            await self.refuse(_refusal(message, start, end))

    async def _part(self) -> str:
        return await anyio.to_thread.run_sync(self.wrapped.readline, limits.REQUEST_BYTES + 1)


def _beyond_limits(line: str) -> str:
    if len(line) - line.endswith("\n") > limits.REQUEST_BYTES:
        return f"The request is over the limit of {limits.REQUEST_BYTES // 2**20} MB. Split it."
    try:
        if line.count("[") + line.count("{") > limits.JSON_DEPTH:
            encoding.parse(line)
    except encoding.Damaged as damage:
        return f"The request cannot be read: {damage}."
    return ""


def _refusal(message: str, start: str, end: str) -> types.JSONRPCError:
    """It has the request's id, because the host would otherwise go on waiting."""
    found = _FIRST_ID.match(start) or _LAST_ID.search(end)
    error = types.ErrorData(code=types.INVALID_REQUEST, message=message)
    return types.JSONRPCError(jsonrpc="2.0", id=json.loads(found[1]) if found else None, error=error)
