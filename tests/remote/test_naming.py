import pytest

from memory.uplink.naming import identity, is_same, remotes_of
from tests.support.git import GitRepo


@pytest.mark.parametrize(
    "url",
    [
        "https://git.example.com/acme/shop",
        "https://git.example.com/Acme/Shop.git/",
        "HTTPS://Git.Example.com:443//acme/shop.git",
        "https://user:pa/ss@w?o#rd@git.example.com/acme/shop.git",
        "https://git.example.com/acme/shop.git?private_token=secret",
        "https://git.example.com/scm/acme/shop.git",
        "https://git.example.com/acme/_git/shop",
        "git@git.example.com:acme/shop.git",
        "git@ssh.git.example.com:v3/acme/shop",
        "git.example.com:/acme/shop",
        "ssh://git@git.example.com:2222/acme/shop.git",
        "git://git.example.com/acme/%73hop",
    ],
)
def test_every_spelling_of_an_address_gives_one_identity_with_no_credentials(url):
    assert identity(url) == "git.example.com/acme/shop"


@pytest.mark.parametrize(
    "url", ["", "ext::ssh -i secret host", "https://", "https://user:secret@host", "ssh://[::1"]
)
def test_an_unclear_address_gives_none(url):
    assert identity(url) == ""


@pytest.mark.parametrize(
    ("mine", "expected"),
    [
        ("work/acme/shop", True),
        ("git.example.com-work/acme/shop", True),
        ("other.example.com/acme/shop", False),
        ("git.example.com/fork/shop", False),
        ("/acme/shop", False),
    ],
)
def test_an_ssh_alias_stands_for_the_host_and_another_host_does_not(mine, expected):
    assert is_same(mine, "git.example.com/acme/shop") is expected


def test_a_checkout_names_origin_first_and_as_git_would_expand_it(tmp_path):
    repo = GitRepo.create(tmp_path / "shop")
    repo.git("remote", "add", "backup", "../backup.git")
    repo.git("config", "url.git@git.example.com:.insteadOf", "work:")
    repo.git("remote", "add", "origin", "work:acme/shop")
    (repo.root / "part").mkdir()

    assert remotes_of(repo.root) == ["git.example.com/acme/shop", identity(f"file://{tmp_path}/backup")]
    assert remotes_of(repo.root / "part") == []
