"""A local stand-in for Notion's API, with its own clock. It refuses what is past the documented limits."""

import json
import re
import threading
import uuid
from collections import deque
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "only-for-the-stand-in"
PARENT = "0123abcd-0000-4000-8000-00000000cafe"


class Refusal(Exception):
    def __init__(self, status, message, **headers):
        self.status, self.message, self.headers = status, message, headers


def require(condition, message, status=400):
    if not condition:
        raise Refusal(status, message)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def check_sizes(value):
    if isinstance(value, list):
        require(len(value) <= 100, "an array has over 100 items")
    elif isinstance(value, dict):
        require(units(value.get("content", "")) <= 2000, "a text has over 2000 characters")
    for inner in value if isinstance(value, list) else value.values() if isinstance(value, dict) else ():
        check_sizes(inner)


def as_read(value):
    """Notion sends each rich text back with its `plain_text`."""
    if isinstance(value, list):
        return list(map(as_read, value))
    if not isinstance(value, dict):
        return value
    plain = {"plain_text": value["text"]["content"]} if "text" in value else {}
    return {name: as_read(inner) for name, inner in value.items()} | plain


def text_of(value):
    return "".join(piece["plain_text"] for piece in value.get("rich_text", value.get("title")))


class Notion:
    def __init__(self):
        self.now = 1_800_000_000.0
        self.databases, self.sources, self.pages, self.blocks = {}, {}, {}, {}
        self.children = {PARENT: []}
        self.writes, self.refusals = [], []
        self.largest_page, self.largest_query = 100, 10_000
        # Each is (pattern of "METHOD path", status, whether the request is carried out first).
        self.mishaps = []
        self._recent, self._closed_until = deque(maxlen=3), 0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def page_of(self, uid):
        (page,) = [each for each in self.pages.values() if text_of(each["properties"]["Sidegraph ID"]) == uid]
        return page

    def texts_of(self, uid):
        return [text_of(block[block["type"]]) for block in self.children[self.page_of(uid)["id"]]]

    def answer(self, method, target, headers, content):
        require(headers["Authorization"] == f"Bearer {TOKEN}", f"invalid: {headers['Authorization']}", 401)
        require(headers["Notion-Version"] == "2025-09-03", "missing version")
        is_crowded = len(self._recent) == 3 and self.now - self._recent[0] < 1
        if is_crowded or self.now < self._closed_until:
            self.refusals.append("too fast")
            raise Refusal(429, "rate limited", **{"Retry-After": "1"})
        self._recent.append(self.now)
        require(len(content) <= 500_000, "the request is over 500 KB")
        body = json.loads(content) if content else dict(parse_qsl(urlsplit(target).query))
        check_sizes(body)
        require(not (body.get("archived") or body.get("in_trash") or body.get("erase_content")), "deleting")
        request = f"{method} {urlsplit(target).path.removeprefix('/v1/')}"
        mishap = next((each for each in self.mishaps if re.match(each[0], request)), None)
        if not mishap:
            return self._route(request, as_read(body))
        self.mishaps.remove(mishap)
        if mishap[2]:
            self._route(request, as_read(body))
        self._closed_until = self.now + 30 if mishap[1] in (429, 529) else 0
        raise Refusal(mishap[1], "a mishap", **{"Retry-After": "30"} if self._closed_until else {})

    def _route(self, request, body):
        if not re.match("GET|.*/query", request):
            self.writes.append(request)
        for pattern, known, act in (
            ("GET blocks/(.+)/children", self.children, lambda uid: self._paged(self.children[uid], body)),
            ("PATCH blocks/(.+)/children", self.children, lambda uid: self.append(uid, body["children"])),
            ("PATCH blocks/(.+)", self.blocks, lambda uid: self.blocks[uid].update(body)),
            ("GET databases/(.+)", self.databases, self.databases.get),
            ("GET data_sources/(.+)", self.sources, self.sources.get),
            ("PATCH data_sources/(.+)", self.sources, lambda uid: self._add_columns(uid, body["properties"])),
            ("POST data_sources/(.+)/query", self.sources, lambda uid: self._query(uid, body)),
            ("PATCH pages/(.+)", self.pages, lambda uid: self._set(self.pages[uid], body["properties"])),
            ("POST databases()", [""], lambda _: self.create_database(body)),
            ("POST pages()", [""], lambda _: self._create_page(body)),
        ):
            if found := re.fullmatch(pattern, request):
                require(found[1] in known, "could not find it", 404)
                return act(found[1]) or {}
        raise Refusal(400, "invalid request URL")

    def _paged(self, items, body):
        require(int(body.get("page_size", 100)) <= 100, "page_size is over 100")
        start = int(body.get("start_cursor", 0))
        end = start + min(int(body.get("page_size", 100)), self.largest_page)
        has_more = end < len(items)
        return {
            "results": items[start:end],
            "has_more": has_more,
            "next_cursor": str(end) if has_more else None,
        }

    def _query(self, source, body):
        since = body.get("filter", {}).get("created_time", {}).get("on_or_after", "")
        rows = [
            page for page in self.pages.values() if page["source"] == source and page["created_time"] >= since
        ]
        answer = self._paged(rows[: self.largest_query] if "sorts" in body else rows[::-1], body)
        return answer | ({"request_status": {"type": "incomplete"}} if rows[self.largest_query :] else {})

    def append(self, parent, children):
        for child in children:
            block = {"id": str(uuid.uuid4())} | child
            self.blocks[block["id"]] = block
            self.children[parent].append(block)

    def create_database(self, body):
        require(body["parent"]["page_id"] in self.children, "could not find the page", 404)
        uid, source = str(uuid.uuid4()), str(uuid.uuid4())
        self.sources[source] = {"id": source, "properties": {}}
        self._add_columns(source, body["initial_data_source"]["properties"])
        self.databases[uid] = {"id": uid, "data_sources": [{"id": source}]}
        self.append(body["parent"]["page_id"], [{"id": uid, "type": "child_database"}])
        return self.databases[uid]

    def _add_columns(self, source, columns):
        for name, column in columns.items():
            (kind,) = column
            require(
                kind != "relation" or column[kind]["data_source_id"] in self.sources, "no such data source"
            )
            self.sources[source]["properties"][name] = {
                "type": kind,
                "id": "title" if kind == "title" else name,
            }

    def _create_page(self, body):
        created = f"{datetime.fromtimestamp(self.now, UTC):%Y-%m-%dT%H:%M}:00.000Z"
        page = {"id": str(uuid.uuid4()), "source": body["parent"]["data_source_id"], "created_time": created}
        page["properties"] = {}
        self._set(page, body["properties"])
        self.pages[page["id"]], self.children[page["id"]] = page, []
        self.append(page["id"], body.get("children", []))
        return page

    def _set(self, page, properties):
        kinds = {
            column["id"]: column["type"] for column in self.sources[page["source"]]["properties"].values()
        }
        for name, value in properties.items():
            require(list(value) == [kinds.get(name)], f"{name} is not a property of that type")
            for option in value.get("multi_select", []) + ([value["select"]] if "select" in value else []):
                require("," not in option["name"] and 0 < units(option["name"]) <= 100, "invalid option")
            require(all(link["id"] in self.pages for link in value.get("relation", ())), "no such page")
        page["properties"] |= properties


@contextmanager
def serving(notion):
    """Yields its address."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            try:
                status, headers, answer = (
                    200,
                    {},
                    notion.answer(self.command, self.path, self.headers, content),
                )
            except Refusal as refusal:
                status, headers, answer = refusal.status, refusal.headers, {"message": refusal.message}
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_GET = do_POST = do_PATCH = do_DELETE = respond

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
