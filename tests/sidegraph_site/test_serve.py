import http.client
import socket
import stat
from urllib.parse import urlsplit

import pytest


@pytest.fixture
def link(installed):
    installed.run("init")
    with installed.serving() as link:
        yield urlsplit(link)


def get(link, path, **headers):
    connection = http.client.HTTPConnection(link.netloc)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def test_only_the_printed_link_signs_in_and_only_once(installed, link):
    assert get(link, "/api/v1/repositories/").status == 403
    assert get(link, "/admin/").headers["Location"].startswith("/admin/login/")

    cookies = [cookie.partition(";")[0] for cookie in get(link, link.path).headers.get_all("Set-Cookie")]

    assert get(link, link.path).status == 403
    assert str(installed.root) in get(link, "/api/v1/repositories/", Cookie="; ".join(cookies)).text
    assert get(link, "/admin/", Host="rebound.example").status == 400
    assert "DEBUG" not in get(link, "/absent").text
    assert stat.S_IMODE((installed.home / "secret-key").stat().st_mode) == 0o600


def test_a_port_that_is_taken_is_named(installed):
    installed.run("init")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = installed.attempt("serve", "--no-browser", "--port", str(taken.getsockname()[1]))

    assert refused.returncode == 1 and "Choose another --port" in refused.stderr


@pytest.mark.parametrize("content", [None, b"not a database" * 999], ids=["deleted", "corrupt"])
def test_the_pages_come_back_after_the_database_is_lost(installed, link, content):
    cookies = [cookie.partition(";")[0] for cookie in get(link, link.path).headers.get_all("Set-Cookie")]
    for file in installed.home.glob("mirror.sqlite3*"):
        file.unlink()
    if content:
        (installed.home / "mirror.sqlite3").write_bytes(content)

    assert get(link, "/admin/", Cookie="; ".join(cookies)).headers["Location"].startswith("/admin/login/")
    assert get(link, "/healthz").status == 200
