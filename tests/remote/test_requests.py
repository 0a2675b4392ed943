"""One request to a site that misbehaves."""

import json
import socket
import threading
import time
from contextlib import suppress

import pytest

from memory.uplink import site as sites
from memory.uplink import transport
from memory.uplink.failures import SiteFailure, Unreachable
from memory.uplink.site import Site
from tests.support.uplink import serving

TOKEN = "a-token-for-the-tests"


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    monkeypatch.setenv("SIDEGRAPH_HOME", str(tmp_path))


@pytest.fixture
def no_network(monkeypatch):
    """The host names that were looked up. Each lookup hangs until the test is over."""
    names, is_over = [], threading.Event()

    def look_up(host, *arguments, **options):
        names.append(host)
        is_over.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("no_proxy", "*")
    yield names
    is_over.set()


def failure(url, token=TOKEN, seconds=30):
    with pytest.raises(SiteFailure) as raised:
        Site(url, token).glance("team/news/", dict, seconds=seconds).answer()
    assert TOKEN not in str(raised.value)
    return str(raised.value)


def test_the_token_goes_in_a_header_to_the_api_and_past_any_proxy_on_loopback(monkeypatch):
    with serving(lambda handler: handler.answer(200, b'{"a": 1}')) as server, serving(print) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")

        assert Site(f"{server.url}/", TOKEN).post("x/", {"half": "\ud83d"}, seconds=30) == {"a": 1}

    ((path, headers, body),) = server.requests
    assert (path, headers["Authorization"], proxy.requests) == ("/api/v1/x/", f"Bearer {TOKEN}", [])
    assert json.loads(body) == {"half": "\ud83d"}


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        ("http://site.example.com", TOKEN, "not sent over plain http"),
        ("http://localhost.example.com", TOKEN, "not sent over plain http"),
        (f"https://user:{TOKEN}@site.example.com", TOKEN, "not a plain web address"),
        ("site.example.com", TOKEN, "not a plain web address"),
        ("https://site.example.com:port", TOKEN, "not a plain web address"),
        ("", TOKEN, "SIDEGRAPH_URL is not set"),
        ("https://site.example.com", "", "SIDEGRAPH_TOKEN is not set"),
        ("https://site.example.com", f"{TOKEN}\nX: y", "does not look like a token"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_sent(no_network, url, token, cause):
    assert cause in failure(url, token)
    assert no_network == []


def test_a_variable_that_a_host_left_unexpanded_is_unset(monkeypatch):
    monkeypatch.setenv("SIDEGRAPH_REPOSITORY", "${env:SIDEGRAPH_REPOSITORY}")

    assert Site.configured().repository == ""


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(status):
    with (
        serving(print) as other,
        serving(lambda handler: handler.answer(status, Location=other.url)) as server,
    ):
        assert "redirect" in failure(server.url)

    assert other.requests == []


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (
            401,
            json.dumps({"error": {"code": "bad-token", "message": f"Not {TOKEN}."}}),
            "refused SIDEGRAPH_TOKEN",
        ),
        (502, f"<h1>Bearer {TOKEN}</h1>", "is down"),
        (200, "<h1>Sign in</h1>", "not a team site's API"),
        (404, "{}", "not a team site's API"),
        (200, "[" * 100_000, "not a team site's API"),
        (200, "1" * 200_001, "answer is over"),
    ],
    ids=["refusal", "proxy", "page", "missing", "deep", "huge"],
)
def test_an_answer_that_is_no_use_is_one_sentence(monkeypatch, status, body, cause):
    monkeypatch.setattr(transport, "MOST_ANSWER_BYTES", 200_000)
    with serving(lambda handler: handler.answer(status, body.encode())) as server:
        assert cause in failure(server.url)


def test_an_answer_that_is_cut_short_leaves_the_outcome_open():
    def respond(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n{}")

    with serving(respond) as server, pytest.raises(Unreachable):
        Site(server.url, TOKEN).post("x/", {}, seconds=30)


def test_the_deadline_covers_a_lookup_that_hangs(no_network):
    assert "did not answer within 0.1 seconds" in failure("https://site.example.com", seconds=0.1)


@pytest.mark.parametrize(
    "start", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["head", "body"]
)
def test_the_deadline_covers_a_server_that_drips(start):
    def drip(handler):
        handler.wfile.write(start)
        with suppress(OSError):
            while not server.is_closing.wait(0.02):
                handler.wfile.write(b" ")

    with serving(drip) as server:
        assert "did not answer" in failure(server.url, seconds=0.2)


def test_a_site_that_kept_a_call_waiting_is_left_alone_for_a_while(monkeypatch, tmp_path):
    with serving(lambda handler: server.is_closing.wait()) as server:
        failure(server.url, seconds=0.2)
        server.respond = lambda handler: handler.answer(200, b"{}")

        assert "asked again within 60 seconds" in failure(server.url)
        assert [TOKEN in file.read_text() for file in tmp_path.iterdir()] == [False]

        later = time.time() + sites.REST_SECONDS
        monkeypatch.setattr(time, "time", lambda: later)
        assert Site(server.url, TOKEN).glance("x/", dict, seconds=30).answer() == {}


def test_a_site_that_failed_at_once_is_asked_again_at_once(monkeypatch):
    monkeypatch.setattr(sites, "_NOTICEABLE_SECONDS", 30)
    with serving(lambda handler: handler.answer(503)) as server:
        failure(server.url)
        server.respond = lambda handler: handler.answer(200, b"{}")

        assert Site(server.url, TOKEN).glance("x/", dict, seconds=30).answer() == {}
