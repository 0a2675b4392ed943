"""A laptop tells the site of its health and use."""

import subprocess
from datetime import timedelta

import pytest

from integrity.laptops import payload, receiving
from integrity.laptops.reading import laptops, unshared_count
from integrity.models.reports import SHOWN_DAYS, LaptopReport
from memory.models import Role, Usage
from memory.recall.usage import Counts
from memory.store import times
from memory.uplink.failures import Refusal
from sidegraph_site.clients.hooks import project, team
from tests.support.accounts import token_client, user_with
from tests.support.checkout import CHARGE

ROUTE = "/api/v1/team/reports/"


def reporting(hosted):
    return laptops([hosted.repository]).get(hosted.slug, [])


def test_the_site_shows_what_nobody_has_pushed_until_somebody_does(hosted, uplink):
    mine = hosted.developer
    mine.decide("Merged", CHARGE)
    hosted.push()
    mine.git("switch", "-qc", "feature")
    mine.propose("On a pushed branch", CHARGE)
    hosted.push("feature")
    unpushed = mine.propose("Committed", CHARGE)
    mine.commit()
    mine.git("switch", "-q", "main")
    uncommitted = mine.propose("Only on disk", CHARGE)
    assert unshared_count(reporting(hosted)) is None

    assert "under shop" in mine.command("report")

    (laptop,) = reporting(hosted)
    assert (laptop.person, laptop.uncommitted, laptop.unpushed) == ("Contributor", [uncommitted], [unpushed])
    assert ("pending-ratification", "advisory") in laptop.problems and laptop.oldest < times.now()
    hosted.push()
    assert unshared_count(reporting(hosted)) == 1
    LaptopReport.objects.update(reported_at=times.now() - timedelta(days=SHOWN_DAYS + 1))
    assert reporting(hosted) == []


def test_a_dry_run_prints_what_is_sent_and_that_has_no_text_or_path(hosted, uplink, monkeypatch):
    mine = hosted.developer
    mine.git("remote", "set-url", "origin", "https://user:hunter2@git.example.com/acme/shop.git")
    uids = [mine.decide(f"Zebra {n}", CHARGE) for n in range(2)]
    mine.context(CHARGE, intent="Zebra")
    uplink.requests.clear()
    monkeypatch.setattr(payload, "MOST_IDS", 1)

    printed = mine.command("report", "--dry-run")

    assert uplink.requests == [] and max(uids) in printed and '"omitted": 1' in printed
    assert not [
        word for word in ("Zebra", "payments", "Gateway", "hunter2", str(mine.root)) if word in printed
    ]


def test_deliveries_add_up_over_checkouts_and_not_over_reports(hosted, uplink):
    uid = hosted.developer.decide("Known", CHARGE)
    hosted.push()
    for checkout in (hosted.developer, hosted.clone("second")):
        for _ in range(2):
            checkout.context(CHARGE)
            checkout.command("report")

    assert Counts(hosted.repository).deliveries_by_record() == {uid: 4}
    assert len(reporting(hosted)) == 2


def test_a_private_store_names_no_unshared_record(hosted, uplink):
    hosted.developer.git("config", "sidegraph.private", "true")
    hosted.developer.decide("Mine alone", CHARGE)

    hosted.developer.command("report")

    assert unshared_count(reporting(hosted)) is None


def test_reporting_needs_its_scope_and_a_contributor(hosted, uplink):
    uplink.sign_in(uplink.user, scopes=["read", "propose"])
    with pytest.raises(Refusal, match="lacks the scope `report`"):
        hosted.developer.command("report")
    uplink.sign_in(user_with(Role.READER))
    with pytest.raises(Refusal, match="role of contributor"):
        hosted.developer.command("report")
    uplink.sign_in(uplink.user, scopes=["report"])
    hosted.developer.command("report")
    assert len(reporting(hosted)) == 1


def test_reports_are_validated_and_bounded(hosted, monkeypatch):
    client, today = token_client(user_with(Role.CONTRIBUTOR)), times.now().date().isoformat()
    count = {"day": today, "route": "tool", "record": "A", "count": 2**31}
    report = {"repository": hosted.slug, "machine": "a\0\n" * 500, "checkout": "0" * 32, "version": "1"}

    def status(**fields):
        return client.post(ROUTE, report | fields, "application/json").status_code

    for bad in (
        {"checkout": "x"},
        {"uncommitted": ["<b>"]},
        {"unmerged": ["A"] * (payload.MOST_IDS + 1)},
        {"checks": [{"id": "a", "state": "great"}]},
        {"usage": [count | {"day": "soon"}]},
        {"usage": [count | {"count": -1}]},
        {"usage": [1]},
    ):
        assert status(**bad) == 400
    monkeypatch.setattr(receiving, "MOST_CHECKOUTS", 2)
    for digit in "123":
        assert status(checkout=digit * 32, usage=[count, count, count | {"day": "0001-01-01"}]) == 200
    assert {report.checkout[0] for report in LaptopReport.objects.all()} == {"2", "3"}
    assert Usage.objects.filter(subject="A").count() == 2


def test_a_session_reports_only_if_asked_to_and_at_most_hourly(shop, monkeypatch):
    started, here = [], project.around(str(shop.root))
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", lambda command, **options: started.append(command))
        team.report_if_due(here)
        assert started == []
        patch.setenv("SIDEGRAPH_REPORT", "on")
        team.report_if_due(here)
        team.report_if_due(here)
        assert len(started) == 1
        patch.setattr(team, "REPORT_EVERY_SECONDS", 0)
        team.report_if_due(here)
        assert len(started) == 2
