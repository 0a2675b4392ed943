import os

import pytest

from memory import limits
from memory.graph.places import Place
from memory.pages import hosts
from memory.pages.excerpts import excerpt
from memory.recall import symbols
from tests.support.checkout import CHARGE

COMMIT = "a" * 40


def test_a_symbol_is_shown_with_its_own_line_numbers(shop):
    shown = excerpt(shop.repository, Place.read(CHARGE))

    assert [number for number, _ in shown.lines] == [5, 6, 7, 8]
    assert '<span class="keyword">def</span>' in shown.lines[0][1]


def test_only_tracked_plain_files_inside_the_repository_are_shown(shop, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "limits.yaml").write_text("private")
    (shop.root / "link.py").symlink_to(outside / "limits.yaml")
    (shop.root / "inner.py").symlink_to(".env")
    shop.commit({".gitignore": ".env\n", ".env": "private", "pipe.txt": "text"})
    shop.write({"untracked.py": "private", "deploy/limits.yaml": None, "pipe.txt": None})
    (shop.root / "deploy").rmdir()
    (shop.root / "deploy").symlink_to(outside)
    os.mkfifo(shop.root / "pipe.txt")
    paths = [
        "link.py",
        "inner.py",
        ".env",
        "untracked.py",
        "deploy/limits.yaml",
        "pipe.txt",
        ".git/config",
        "shop",
    ]
    paths += ["../outside/limits.yaml", "shop/../.env", str(outside / "limits.yaml"), "", "a\0b"]

    for path in paths:
        shown = excerpt(shop.repository, Place(path))
        assert shown.problem and not shown.lines, path
    shop.commit({"deploy": None, "pipe.txt": None})
    assert excerpt(shop.repository, Place("untracked.py")).lines


def test_long_huge_and_binary_files_are_cut_and_say_so(shop):
    huge = "line\n" * (limits.SOURCE_BYTES // 4)
    shop.commit({"long.txt": "x" * 1000 + "\ny\n" * 50, "huge.txt": huge, "picture.png": b"\x89PNG\0"})
    long, huge, binary = (
        excerpt(shop.repository, Place(path), 10) for path in ("long.txt", "huge.txt", "picture.png")
    )

    assert (len(long.lines), long.cut, long.is_huge) == (10, 90, False)
    assert "600 more characters" in long.lines[0][1]
    assert huge.is_huge and "binary" in binary.problem


def test_a_secret_in_tracked_code_is_blanked_and_the_lines_keep_their_numbers(shop):
    key = "-----BEGIN PRIVATE KEY-----\nbody\n-----END PRIVATE KEY-----"
    shop.commit({"keys.txt": f"password=hunter2hunter2\n{key}\nafter\n"})

    lines = excerpt(shop.repository, Place("keys.txt")).lines

    assert "hunter2" not in str(lines) and "body" not in str(lines) and lines[-1] == (5, "after")
    assert "body" not in str(excerpt(shop.repository, Place("keys.txt"), first=3).lines)


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github.com:Team/Shop.git", f"https://github.com/Team/Shop/blob/{COMMIT}/a%20%23.py#L3"),
        (
            "https://user:secret@gitlab.example.com:8443/a/b/c.git?token=secret",
            f"https://gitlab.example.com:8443/a/b/c/-/blob/{COMMIT}/a%20%23.py#L3",
        ),
        ("ssh://git@bitbucket.org:22/t/s", f"https://bitbucket.org/t/s/src/{COMMIT}/a%20%23.py#lines-3"),
        ("https://codeberg.org/t/s/", f"https://codeberg.org/t/s/src/commit/{COMMIT}/a%20%23.py#L3"),
    ],
)
def test_a_link_to_the_host_is_in_its_style_and_holds_no_credentials(remote, address):
    assert hosts.read_remote(remote).file(COMMIT, "a #.py", 3) == address


@pytest.mark.parametrize(
    "remote",
    [
        "",
        "/srv/shop.git",
        "file:///a/b",
        "C:/a/b",
        "javascript://x/a/b",
        "https://u:12/secret@h/a/b",
        "ext::sh -c a/b",
    ],
)
def test_a_remote_without_pages_gives_no_link(remote):
    assert hosts.read_remote(remote) is None


def test_a_half_typed_anchor_is_completed(shop):
    shop.command("refresh")
    meant = dict.fromkeys(("char", "GATEWAY.ch", "pay::charge"), CHARGE)
    meant |= {"money.py::": "shop/money.py::cents", "limits": "deploy/limits.yaml", "deploy": "deploy"}

    assert {typed: str(symbols.suggest(shop.repository, typed).best[0].place) for typed in meant} == meant


def test_suggestions_come_only_from_the_repository_that_is_asked_about(shop, tmp_path, admin_client):
    other = shop.clone(tmp_path / "other")
    other.commit({"plans.py": "def chart_a_takeover(): pass\n"})
    for checkout in (shop, other):
        checkout.command("refresh")

    def suggested(typed):
        answer = admin_client.get("/admin/symbols/", {"repository": shop.repository.pk, "q": typed})
        return [each["value"] for each in answer.json()["results"]]

    assert suggested("char") == [CHARGE]
    assert [suggested(odd) for odd in ("\0", "%", "z" * 5000, "(::(", "é")] == [[]] * 5
