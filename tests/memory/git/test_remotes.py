import os
import shlex
from pathlib import Path

import pytest

from memory.errors import InvalidInput
from memory.git import addresses, clones, remotes
from memory.git.remotes import Access
from memory.git.runner import GitError
from tests.support.git import GitRepo
from tests.support.git_server import git_server
from tests.support.hosted import bare_remote

TOKEN = "made-up token $(of) the 'test'"


@pytest.fixture
def bare(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    remote, developer = bare_remote(tmp_path / "shop.git"), GitRepo.create(tmp_path / "developer")
    developer.commit({"a.txt": "a"})
    developer.git("push", "-q", str(remote.root), "main")
    return remote


def fetched(tmp_path, access):
    root = tmp_path / "clone"
    root.mkdir(exist_ok=True)
    clones.prepare(root, access.url, remotes.ask(root, access).object_format)
    remotes.fetch(root, access)
    return GitRepo(root)


def commit_on(repo, parent, message):
    identity = ("-c", "user.name=Tester", "-c", "user.email=tester@example.com")
    return repo.git(*identity, "commit-tree", f"{parent}^{{tree}}", "-p", parent, "-m", message)


def program(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


@pytest.mark.parametrize(
    "url",
    [
        *(
            "",
            "shop",
            "../shop",
            "--upload-pack=x",
            "-o:x",
            "ext::sh -c x",
            "fd::3",
            "helper::https://example.com/a",
        ),
        *("git://example.com/a", "ssh://-oProxyCommand=x/a", "ssh://-x@example.com/a", "git@example.com:-x"),
        *(
            "https://example.com",
            "https://example.com:0/a",
            "https://example.com/a\nb",
            "https://example.com/\ud800",
        ),
        *(
            "https://example.com/a?token=hidden",
            "ssh://git:hidden@example.com/a",
            "https://a:hid/den@example.com/a",
        ),
        "git:hidden@example.com:a",
    ],
)
def test_an_odd_url_is_refused_without_being_repeated(url):
    with pytest.raises(InvalidInput) as refusal:
        addresses.read(url)
    assert "hid" not in str(refusal.value)


def test_a_url_is_parted_from_its_credentials():
    pasted = addresses.read(" HTTPS://ci:p%40ss@Example.com/team/shop.git ")
    assert pasted == ("https://Example.com/team/shop.git", "https", "https://example.com:443", "ci", "p@ss")
    short = addresses.read("git@example.com:shop.git")
    assert (short.url, short.server, short.name) == (
        "git@example.com:shop.git",
        "ssh://example.com:22",
        "shop",
    )


def test_git_itself_holds_to_the_allowed_transports(bare, tmp_path):
    with pytest.raises(remotes.Refused, match="SIDEGRAPH_GIT_TRANSPORTS"):
        fetched(tmp_path, Access(str(bare.root), ["https", "ssh"]))


def test_a_push_tells_a_moved_branch_from_a_refusal_and_never_forces(bare, tmp_path):
    access = Access(str(bare.root), ["file"])
    clone = fetched(tmp_path, access)
    base = clones.tips(clone.root)["main"]
    first, rival = commit_on(clone, base, "First"), commit_on(clone, base, "Rival")

    remotes.push(clone.root, access, first, "main")
    with pytest.raises(remotes.Moved):
        remotes.push(clone.root, access, rival, "main")
    with pytest.raises(GitError, match="Not a commit's id"):
        remotes.push(clone.root, access, f"+{rival}", "main")
    program(bare.root / "hooks/pre-receive", "echo 'main is protected'; exit 1")
    with pytest.raises(remotes.Refused, match="main is protected"):
        remotes.push(clone.root, access, commit_on(clone, first, "Second"), "main")
    assert bare.git("rev-parse", "main") == clones.tips(clone.root)["main"] == first

    # Another push arrives while this one is under way.
    program(
        bare.root / "hooks/pre-receive", f"env -u GIT_QUARANTINE_PATH git update-ref refs/heads/main {base}"
    )
    with pytest.raises(remotes.Moved):
        remotes.push(clone.root, access, commit_on(clone, first, "Second"), "main")


def test_a_token_reaches_its_host_and_no_argument_or_file(bare, tmp_path, monkeypatch):
    kept = tmp_path / "kept-credentials"
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {kept}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    arguments = []
    with git_server(tmp_path, TOKEN) as host:
        host.on_login = lambda: arguments.extend(arguments_below(os.getpid()))
        access = Access(f"{host.url}/shop.git", ["http"], token=TOKEN)
        clone = fetched(tmp_path, access)
        commit = commit_on(clone, clones.tips(clone.root)["main"], "Verdict")
        remotes.push(clone.root, access, commit, "sidegraph/verdicts")

    assert bare.git("rev-parse", "sidegraph/verdicts") == commit
    assert host.logins == {f"x-access-token:{TOKEN}"}
    assert any(b"shop.git" in each for each in arguments) or not Path("/proc/self").exists()
    files = [file.read_bytes() for file in clone.root.rglob("*") if file.is_file()]
    assert not any(TOKEN.encode() in each for each in (*arguments, *files, repr(access).encode()))
    assert not kept.exists()
    with pytest.raises(remotes.Unreachable):
        remotes.push(clone.root, access, commit, "main")


def arguments_below(pid):
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in listing.read_text().split():
            yield Path(f"/proc/{child}/cmdline").read_bytes()
            yield from arguments_below(child)


def test_wrong_credentials_and_a_wrong_url_are_told_apart(bare, tmp_path):
    with git_server(tmp_path, TOKEN) as host:
        for token in ("", "mistaken-token"):
            with pytest.raises(remotes.Unauthorised) as refusal:
                fetched(tmp_path, Access(f"{host.url}/shop.git", ["http"], token=token))
            assert "mistaken-token" not in str(refusal.value) + refusal.value.transcript
        with pytest.raises(remotes.NoSuchRepository):
            fetched(tmp_path, Access(f"{host.url}/other.git", ["http"], token=TOKEN))


def test_a_redirect_does_not_carry_the_token_to_another_server(bare, tmp_path):
    with git_server(tmp_path, TOKEN) as host, git_server(tmp_path, TOKEN) as other:
        host.moved_to = other.url
        with pytest.raises(remotes.RemoteError):
            fetched(tmp_path, Access(f"{host.url}/shop.git", ["http"], token=TOKEN))
    assert host.logins
    assert not other.logins


def test_ssh_never_prompts_checks_the_host_and_leaves_no_key_behind(bare, tmp_path, monkeypatch):
    seen = shlex.quote(str(tmp_path / "seen"))
    program(
        tmp_path / "bin/ssh",
        f"""for word; do
            echo "$word" >> {seen}
            case $word in *File=*) eval "cat ${{word#*=}}" >> {seen}-files;; esac
        done
        exec sh -c "$word\"""",
    )
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    access = Access(f"git@git.invalid:{bare.root}", ["ssh"], ssh_key="THE KEY", host_keys="THE HOST")
    assert "main" in clones.tips(fetched(tmp_path, access).root)

    words = (tmp_path / "seen").read_text().splitlines()
    assert {"BatchMode=yes", "StrictHostKeyChecking=yes", "IdentitiesOnly=yes"} <= set(words)
    assert set((tmp_path / "seen-files").read_text().splitlines()) == {"THE KEY", "THE HOST"}
    keys = [Path(word.split('"')[1]) for word in words if word.startswith("IdentityFile")]
    assert not any(key.is_file() and b"THE KEY" in key.read_bytes() for key in keys)
