import base64
import hmac
import json
import time
from io import StringIO

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.core import serializers
from django.core.management import call_command
from django.test import Client

from memory import limits
from memory.actions import review
from memory.errors import Conflict, InvalidInput, SidegraphError
from memory.git.remotes import Unauthorised
from memory.models import Record, Remote, Repository, Role, TaskRun
from memory.models.access import AuditEntry
from memory.sync.writing import ChangePending
from memory.team import hosting, vault, webhooks
from memory.team.vault import Credentials
from tests.support.accounts import client_with
from tests.support.checkout import CENTS, CHARGE, PERSON
from tests.support.git_server import git_server

TOKEN = "plain-words-that-open-the-host"
PAGES = "/admin/memory/remote/"


@pytest.fixture
def unfetched(db, settings, tmp_path, monkeypatch):
    """Jobs are only queued, so no URL is ever asked."""
    settings.SIDEGRAPH_HOME, settings.CELERY_TASK_ALWAYS_EAGER = tmp_path, False
    monkeypatch.setattr("memory.tasks.runs.wake", lambda run: True)
    return hosting.add("https://git.invalid/team/shop.git", credentials=Credentials(token=TOKEN))


def remote_verb(*arguments):
    said = StringIO()
    call_command("remote", *arguments, stdout=said, stderr=said)
    return said.getvalue()


def all_that_is_stored():
    models = (Remote, Repository, TaskRun, AuditEntry)
    return serializers.serialize("json", [row for model in models for row in model.objects.all()])


def private_key(protection):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return Ed25519PrivateKey.generate().private_bytes(*form, protection).decode()


def test_slugs_are_short_and_a_repository_is_hosted_once(unfetched):
    assert unfetched.pk == "shop"
    assert hosting.add("git@git.invalid:other/Shop.git").pk == "shop-2"
    assert hosting.add("https://git.invalid/ü").pk == "repo"
    with pytest.raises(Conflict, match="already, as shop"):
        hosting.add("https://git.invalid/team/shop/")


@pytest.mark.parametrize(
    ("url", "given", "cause"),
    [
        ("/srv/shop.git", {}, "does not fetch from a folder.* SIDEGRAPH_GIT_TRANSPORTS=https,ssh,file"),
        ("../shop.git", {}, "whole path"),
        ("http://git.invalid/a", {}, "does not fetch over http"),
        ("https://git.invalid/a", {"slug": "../up"}, "A slug is"),
        ("https://git.invalid/a", {"slug": "shop--0123456789ab"}, "A slug is"),
        ("https://git.invalid/a", {"name": "a\0b"}, "A name is"),
        ("https://ci:a%0Ahost=b@git.invalid/a", {}, "not one line"),
        ("git@git.invalid:a", {"credentials": Credentials(token=TOKEN)}, "for an HTTPS URL"),
        ("git@git.invalid:a", {"credentials": Credentials(ssh_key="ssh-ed25519 AAAA")}, "not a private key"),
        ("git@git.invalid:a", {"host_keys": "yes"}, "ssh-keyscan"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(db, url, given, cause):
    with pytest.raises(InvalidInput, match=cause):
        hosting.add(url, **given)
    assert not Repository.objects.exists()


def test_an_ssh_key_must_open_without_a_passphrase(unfetched):
    locked = private_key(serialization.BestAvailableEncryption(b"phrase"))
    with pytest.raises(InvalidInput, match="passphrase"):
        hosting.add("git@git.invalid:a", credentials=Credentials(ssh_key=locked))
    key = private_key(serialization.NoEncryption())
    remote = hosting.add("git@git.invalid:a", credentials=Credentials(ssh_key=key.replace("\n", "\r\n")))
    assert vault.access_to(remote).ssh_key == key.strip()


def test_credentials_stay_with_their_host(unfetched):
    assert not hosting.change(unfetched, url="https://GIT.invalid:443/team/moved.git")
    assert vault.access_to(unfetched).token == TOKEN
    Remote.objects.update(url="https://other.invalid/shop.git")
    assert not vault.access_to(Remote.objects.get()).token
    assert hosting.change(unfetched, url="https://git.invalid:8443/team/shop.git")
    assert not unfetched.credentials
    hosting.change(unfetched, url="https://pasted@other.invalid/shop.git")
    assert (unfetched.url, vault.access_to(unfetched).token) == ("https://other.invalid/shop.git", "pasted")


def test_a_new_secret_key_needs_the_old_one_for_one_fetch(unfetched, settings):
    old, settings.SECRET_KEY = settings.SECRET_KEY, "another key"
    with pytest.raises(Unauthorised, match="secret key has changed"):
        vault.access_to(unfetched)
    settings.SECRET_KEY_FALLBACKS = [old]
    vault.reseal(unfetched)
    settings.SECRET_KEY_FALLBACKS = []
    assert vault.access_to(Remote.objects.get()).token == TOKEN


def test_the_command_adds_mends_lists_and_removes(hosted, settings, monkeypatch, caplog):
    settings.SIDEGRAPH_GIT_TRANSPORTS = ("http",)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with git_server(hosted.folder, TOKEN) as host:
        with pytest.raises(SidegraphError, match="1 of 1"):
            remote_verb("add", f"{host.url}/shop.git".replace("//", "//ci:mistaken-token@"), "--slug", "web")
        said = remote_verb("list")
        assert "not let in" in said
        assert "mistaken-token" not in said + all_that_is_stored()

        monkeypatch.setattr("sys.stdin", StringIO(f"{TOKEN}\n"))
        said += remote_verb("set", "web", "--token-file", "-", "--protected", "--name", "Web")
    listed = {row["slug"]: row for row in json.loads(remote_verb("list", "--json"))}["web"]
    assert (listed["name"], listed["state"], listed["is_protected"]) == ("Web", "ready", True)
    assert TOKEN not in said + str(listed) + all_that_is_stored() + caplog.text

    clone = hosting.find("web").repository.root_path
    assert remote_verb("remove", "web") == "Removed web.\n"
    assert not clone.parent.exists()


def test_removing_waits_for_unpublished_verdicts_and_then_leaves_no_row(hosted):
    uid = hosted.developer.propose("Send a key", CHARGE)
    hosted.push()
    hosted.developer.propose("Round half up", CENTS)
    hosted.push("topic")
    away = hosted.bare.root.rename(hosted.folder / "away")
    with pytest.raises(ChangePending):
        review.accept(hosted.repository, uid, by=PERSON)
    with pytest.raises(Conflict, match="1 change that the site has not published"):
        hosting.remove(hosted.remote)

    away.rename(hosted.bare.root)
    remote_verb("fetch")
    hosting.remove(hosted.remote)
    assert not Repository.objects.filter(is_hosted=True).exists()
    assert not Record.objects.exclude(repository=hosted.developer.repository).exists()


def test_the_page_adds_a_repository_without_cloning_or_showing_a_secret(unfetched, admin_client):
    form = {"url": f"https://ci:{TOKEN}@git.invalid/cart.git", "token": TOKEN, "ssh_key": TOKEN}
    refused = admin_client.post(f"{PAGES}add/", form).content.decode()
    assert "An SSH key is for an SSH URL" in refused
    assert 'value="https://git.invalid/cart.git"' in refused

    page = admin_client.post(f"{PAGES}add/", {"url": form["url"]}, follow=True).content.decode()
    cart = hosting.find("cart")
    assert "waiting for a worker" in page
    assert (vault.access_to(cart).user, cart.repository.root_path.exists()) == ("ci", False)
    assert TOKEN not in refused + page + admin_client.get(PAGES).content.decode() + all_that_is_stored()

    secret = admin_client.post(f"{PAGES}cart/webhook/").context["secret"]
    assert secret not in admin_client.get(f"{PAGES}cart/change/").content.decode() + all_that_is_stored()
    assert admin_client.post(f"{PAGES}cart/delete/").status_code == 302
    assert [remote.pk for remote in Remote.objects.all()] == ["shop"]


def test_only_the_sites_administrator_sets_a_url(unfetched):
    hosting.add("https://git.invalid/hidden.git")
    manager = client_with(Role.ADMINISTRATOR, unfetched.repository)
    manager.post(f"{PAGES}shop/change/", {"url": "https://other.invalid/a", "is_protected": "on"})
    changed = hosting.find("shop")
    assert (changed.url, changed.is_protected, vault.access_to(changed).token) == (unfetched.url, True, TOKEN)
    assert "hidden" not in manager.get(PAGES).content.decode().replace('type="hidden"', "").replace(
        "-hidden", ""
    )
    routes = ("add/", "shop/delete/", "hidden/change/", "hidden/webhook/")
    assert [manager.post(PAGES + route).status_code for route in routes] == [403, 403, 404, 404]
    assert client_with(Role.REVIEWER).post(f"{PAGES}shop/webhook/").status_code == 403


def deliver(headers, body=b"{}", slug="shop"):
    return Client(enforce_csrf_checks=True).post(
        f"/webhooks/{slug}/", body, "application/json", headers=headers
    )


def as_github(secret, body=b"{}"):
    return {"X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()}


def as_gitlab(secret, age=0):
    sent_at = str(int(time.time()) - age)
    digest = hmac.digest(base64.b64decode(secret[6:]), f"id.{sent_at}.{{}}".encode(), "sha256")
    signatures = f"v1,other v1,{base64.b64encode(digest).decode()}"
    return {"webhook-id": "id", "webhook-timestamp": sent_at, "webhook-signature": signatures}


def test_a_burst_of_signed_deliveries_becomes_one_fetch(unfetched):
    secret = webhooks.renew_secret(unfetched)
    odd = b'\xff{"repository": {"clone_url": "https://other.invalid/a"}'
    answers = [
        deliver(as_github(secret, odd), odd),
        deliver({"X-Gitlab-Token": secret}),
        deliver(as_gitlab(secret)),
    ]
    assert [answer.status_code for answer in answers] == [202] * 3
    assert list(TaskRun.objects.values_list("repository", "job", "requests")) == [("shop", "fetch", 3)]
    assert hosting.find("shop").notified_at


def test_every_unproven_delivery_gets_one_answer_and_causes_nothing(unfetched):
    answers = [deliver({"X-Gitlab-Token": ""}), deliver(as_github(""))]  # It has no secret yet.
    old, secret = webhooks.renew_secret(unfetched), webhooks.renew_secret(unfetched)
    answers += [
        *(deliver(headers) for headers in ({}, as_github(old), as_gitlab(secret, age=400))),
        deliver({"X-Gitlab-Token": "é", "webhook-timestamp": "9" * 5000}),
        deliver(as_github(secret), b"{ }"),
        deliver(as_github(secret), slug="unknown"),
    ]
    assert {(answer.status_code, answer.content) for answer in answers} == {(403, answers[0].content)}
    large = b" " * (limits.REQUEST_BYTES + 1)
    assert deliver(as_github(secret, large), large).status_code == 413
    assert not TaskRun.objects.exists()
