"""People are told, at most daily, when a queue is old or health has worsened."""

import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from integrity.dashboard import snapshots
from integrity.digests.sending import send_digests
from integrity.digests.tasks import send_digests as task
from memory.errors import SidegraphError
from memory.models import Repository, Role
from tests.support.accounts import user_with
from tests.support.checkout import CHARGE


@pytest.fixture
def days_pass(monkeypatch):
    def move(days):
        moment = timezone.now() + timedelta(days=days)
        monkeypatch.setattr(timezone, "now", lambda: moment)

    return move


@pytest.fixture
def mail(shop, settings, mailoutbox):
    settings.EMAIL_HOST, settings.SIDEGRAPH_SITE_URL = "mail.example.com", "https://memory.example.com"
    user_with(Role.REVIEWER, shop.repository)
    return mailoutbox


@pytest.fixture
def chat(settings):
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.bodies, server.status = [], 200
        settings.SIDEGRAPH_DIGEST_WEBHOOK = f"http://127.0.0.1:{server.server_port}/hooks/hunter2"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_reviewers_hear_of_an_old_queue_once_a_day_until_it_is_cleared(shop, mail, days_pass):
    uid = shop.propose("Waits", CHARGE)
    task()
    assert mail == []

    for days, sent in ((3, 1), (0.9, 1), (0.1, 2)):
        days_pass(days)
        task()
        assert len(mail) == sent
    assert mail[1].to == ["reviewer@example.com"] and "1 proposal, the oldest for 4 days" in mail[1].body
    assert f"https://memory.example.com/admin/review/?repository={shop.repository.pk}" in mail[1].body

    shop.accept(uid)
    days_pass(1)
    assert send_digests() == []


def test_only_those_who_review_a_repository_hear_of_it(shop, mail, days_pass):
    other = Repository.objects.create(slug="other", name="other", root="/none", store="/none")
    user_with(Role.REVIEWER, other, name="Elsewhere")
    user_with(Role.CONTRIBUTOR, shop.repository)
    user_with(Role.ADMINISTRATOR, name="Quiet").groups.add(Group.objects.create(name="No digest"))
    shop.propose("Waits", CHARGE)
    days_pass(3)

    assert shop.command("digest", "--dry-run").startswith("Would tell reviewer@example.com") and mail == []
    send_digests()

    assert [message.to for message in mail] == [["reviewer@example.com"]]


def test_a_problem_is_told_once_and_again_if_it_comes_back(shop, mail, days_pass):
    def told_of_damage(content):
        shop.write({".sidegraph/decisions/01ARZ3NDEKTSV4RRFFQ69G5FAV.json": content})
        snapshots.take(shop.repository)
        days_pass(1)
        mail.clear()
        send_digests()
        return any("[store-files-skipped]" in message.body for message in mail)

    assert [told_of_damage(content) for content in ("{", "[", None, "{")] == [True, False, False, True]


def test_the_webhook_is_tried_again_and_its_text_mentions_nobody(shop, chat, days_pass):
    Repository.objects.filter(pk=shop.repository.pk).update(name="<!channel> @all [shop](x)")
    shop.propose("Waits", CHARGE)
    days_pass(3)

    for chat.status in (500, 302):
        (failed,) = send_digests()
        assert f"status {chat.status}" in failed.error and "hunter2" not in failed.error
    chat.status = 200
    send_digests(), send_digests()

    assert len(chat.bodies) == 3 and not set("<!@[") & set(chat.bodies[-1]["text"])
    (told,) = chat.bodies[-1]["repositories"]
    assert (told["slug"], told["waiting"], told["days_waited"]) == (shop.repository.pk, 1, 3)


def test_the_command_says_when_there_is_no_channel(shop):
    with pytest.raises(SidegraphError, match="SIDEGRAPH_EMAIL_URL"):
        shop.command("digest")
