"""Requests to Notion's API, at its rate. The token goes to that address alone, and into no message."""

import json
import re
import time
from collections.abc import Iterator
from http.client import HTTPException
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit
from urllib.request import Request

from memory import switches
from memory.errors import InvalidInput, SidegraphError
from memory.recall.text import echo
from memory.store import encoding
from memory.store.encoding import Json
from memory.store.secrets import BLANK
from memory.uplink.transport import MOST_ANSWER_BYTES, is_loopback_host, opener_for

ADDRESS = "https://api.notion.com"
VERSION = "2025-09-03"
PAGE_SIZE = 100
# Notion allows three requests a second.
PAUSE_SECONDS = 0.34
ATTEMPTS = 6
LONGEST_WAIT_SECONDS = 300
TIMEOUT_SECONDS = 65

# With these, Notion did nothing. After any other failure, it may have.
_TURNED_AWAY = (429, 529)
_PASSING = (0, 409, 500, 502, 503, 504)
_AGAIN = "Run the export again: it goes on from where it stopped."
_FIXES = {
    401: "Set SIDEGRAPH_NOTION_TOKEN to the connection's secret.",
    403: "Let the connection read, insert and update content.",
    404: "Check --page, and add the connection to that page in Notion.",
}


class NotionError(SidegraphError):
    code = "notion"

    def __init__(self, cause: str, *, fix: str = "", status: int = 0) -> None:
        super().__init__(cause, fix=fix)
        self.status = status


class _Reply(NamedTuple):
    status: int  # 0 if none came.
    text: str
    retry_after: str = ""


def encoded(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()


class Client:
    """It has no way to send DELETE."""

    def __init__(self) -> None:
        self._token = _token()
        self._address, is_loopback = _address()
        self._opener = opener_for(is_loopback)
        self._not_before = 0.0
        self.requests = 0

    def get(self, path: str) -> Json:
        return self._call("GET", path, None)

    def update(self, path: str, body: Json) -> Json:
        return self._call("PATCH", path, body)

    def create(self, path: str, body: Json) -> Json:
        return self._call("POST", path, body, can_repeat=False)

    def append(self, block: str, children: list[Json]) -> None:
        self._call("PATCH", f"blocks/{block}/children", {"children": children}, can_repeat=False)

    def children(self, block: str) -> Iterator[Json]:
        paging: Json = {"page_size": PAGE_SIZE}
        while True:
            answer = self.get(f"blocks/{block}/children?{urlencode(paging)}")
            yield from answer["results"]
            if not answer["has_more"]:
                return
            paging["start_cursor"] = answer["next_cursor"]

    def rows(self, source: str) -> Iterator[Json]:
        """Oldest first, some twice: a query ends at 10,000 rows, and the next starts at its last minute."""
        window: Json = {
            "page_size": PAGE_SIZE,
            "sorts": [{"timestamp": "created_time", "direction": "ascending"}],
        }
        query, since, last, is_cut = window, "", "", False
        while True:
            answer = self._call("POST", f"data_sources/{source}/query", query)
            yield from answer["results"]
            last = answer["results"][-1]["created_time"] if answer["results"] else last
            is_cut |= (answer.get("request_status") or {}).get("type") == "incomplete"
            if answer["has_more"]:
                query = query | {"start_cursor": answer["next_cursor"]}
            elif not is_cut:
                return
            elif last == since:
                raise NotionError("Notion does not list all of the database's rows, so nothing was written.")
            else:
                since, is_cut = last, False
                query = window | {
                    "filter": {"timestamp": "created_time", "created_time": {"on_or_after": since}}
                }

    def _call(self, method: str, path: str, body: Json | None, *, can_repeat: bool = True) -> Json:
        """What could make a second page is not repeated. The next export looks whether the first exists."""
        for attempt in range(ATTEMPTS):
            time.sleep(max(0.0, self._not_before - time.monotonic()))
            self._not_before = time.monotonic() + PAUSE_SECONDS
            reply = self._exchange(method, path, body)
            if not (reply.status in _TURNED_AWAY or (can_repeat and reply.status in _PASSING)):
                break
            wait = int(reply.retry_after) if re.fullmatch("[0-9]{1,9}", reply.retry_after) else 2**attempt
            if wait > LONGEST_WAIT_SECONDS:
                raise NotionError(f"Notion asks for a pause of {wait:,} seconds.", fix=_AGAIN)
            self._not_before = max(self._not_before, time.monotonic() + wait)
        return _answer(reply)

    def _exchange(self, method: str, path: str, body: Json | None) -> _Reply:
        headers = {"Authorization": f"Bearer {self._token}", "Notion-Version": VERSION}
        headers |= {"Content-Type": "application/json", "User-Agent": "sidegraph-site"}
        content = None if body is None else encoded(body)
        self.requests += 1
        try:
            request = Request(f"{self._address}/v1/{path}", content, headers, method=method)
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                text = response.read(MOST_ANSWER_BYTES).decode(errors="replace").replace(self._token, BLANK)
                return _Reply(response.status, text, response.headers.get("Retry-After", "").strip())
        except (OSError, HTTPException, ValueError) as error:
            return _Reply(
                0, getattr(getattr(error, "reason", error), "strerror", None) or type(error).__name__
            )


def _answer(reply: _Reply) -> Json:
    if not reply.status:
        raise NotionError(f"Notion could not be reached: {reply.text}.", fix=_AGAIN)
    try:
        answer = encoding.parse(reply.text)
    except encoding.Damaged:
        answer = None
    if reply.status == 200 and isinstance(answer, dict):
        return answer
    message = echo(answer.get("message", ""), 300) if isinstance(answer, dict) else "it is not its API's JSON"
    raise NotionError(
        f"Notion answered with status {reply.status}: {message.rstrip('.')}.",
        fix=_FIXES.get(reply.status, _AGAIN),
        status=reply.status,
    )


def _token() -> str:
    if not re.fullmatch("[!-~]{8,}", token := switches.setting("NOTION_TOKEN")):
        cause = "does not look like a token" if token else "is not set"
        raise InvalidInput(f"SIDEGRAPH_NOTION_TOKEN {cause}.", fix=_FIXES[401])
    return token


def _address() -> tuple[str, bool]:
    """And whether it is on this machine. It is not quoted back, since it may hold a password."""
    address = (switches.setting("NOTION_URL") or ADDRESS).rstrip("/").removesuffix("/v1")
    try:
        parts = urlsplit(address)
    except ValueError:
        parts = urlsplit("")
    is_loopback = is_loopback_host(parts.hostname or "")
    is_safe = parts.scheme == "https" or (parts.scheme == "http" and is_loopback)
    if not (is_safe and parts.hostname) or re.search(r"[?#@\s]", address):
        raise InvalidInput(
            "SIDEGRAPH_NOTION_URL is neither a plain https address nor one on this machine.",
            fix="Unset it to use Notion itself.",
        )
    return address, is_loopback
