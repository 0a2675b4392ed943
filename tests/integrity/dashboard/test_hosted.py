import html
import re

import pytest
from django.utils.html import strip_tags

from integrity.dashboard import history
from integrity.models.reports import LaptopReport
from integrity.models.snapshots import Standing
from integrity.tasks import take_snapshot
from memory.actions import review
from memory.errors import SidegraphError
from memory.models import Repository, Role, TaskRun
from memory.sync.writing import ChangePending
from memory.team import hosting, mirroring
from tests.support import checking
from tests.support.accounts import client_with, user_with
from tests.support.checkout import CHARGE, PERSON

pytestmark = pytest.mark.usefixtures("jobs_wait")


def checked(slug):
    take_snapshot(slug)
    return history.latest_of(Repository.objects.get(pk=slug))


def test_the_checks_of_a_persons_checkout_are_left_out(hosted):
    snapshot = checked(hosted.slug)

    names = {state.id for state in snapshot.states}
    assert snapshot.standing == Standing.HEALTHY and "remote-unreachable" in names
    assert not names & {"refresh-hook-missing", "host-hooks-broken", "store-uncommitted"}


def test_a_branchs_proposals_are_stranded_waiting_and_no_repository_of_their_own(hosted, admin_client):
    hosted.developer.propose("Never retry a charge", CHARGE)
    hosted.push("feature/retries")

    snapshot = checked(hosted.slug)

    assert [(each["branch"], each["proposed"]) for each in snapshot.branches] == [("feature/retries", 1)]
    assert snapshot.waiting == 1
    assert {state.id: state.fix for state in snapshot.problems} == {"branch-only-records": ""}
    assert client_with(Role.READER, hosted.repository).get("/").text.count("data-repository=") == 1
    child = admin_client.get(f"/repositories/{hosted.child('feature/retries').pk}/", follow=True)
    assert "Review 1 proposal" in child.text and "branch=feature%2Fretries" in child.text


def test_every_link_of_a_repositorys_page_opens_for_a_reader(hosted):
    uid = hosted.developer.propose("Never retry a charge", CHARGE)
    hosted.push()
    with pytest.raises(ChangePending):
        review.accept(hosted.repository, uid, by=PERSON)
    checked(hosted.slug)
    reader = client_with(Role.READER, hosted.repository)

    page = reader.get(f"/repositories/{hosted.slug}/").text

    assert re.search("Outbox.*1 pending", page, re.S)
    for link in set(re.findall('<a [^>]*href="(/[^"]*)"', page)):
        assert reader.get(html.unescape(link), follow=True).status_code == 200, link


def test_a_fix_names_no_folder_of_the_server_and_works_in_a_clone(hosted):
    uid = hosted.developer.decide("Never retry a charge", CHARGE)
    hosted.push()
    hosted.developer.file(uid).write_text("{")
    hosted.push()
    (problem,) = checked(hosted.slug).problems

    page = client_with(Role.READER, hosted.repository).get(f"/repositories/{hosted.slug}/").text
    checking.carry_out(hosted.developer, problem.fix)
    hosted.push()

    assert problem.id == "store-files-skipped" and problem.id in page and str(hosted.folder) not in page
    assert checked(hosted.slug).standing == Standing.HEALTHY


def test_the_records_that_only_a_laptop_has_are_unknown_until_one_reports(hosted, admin_client):
    def laptops():
        page = admin_client.get(f"/repositories/{hosted.slug}/").text
        return " ".join(strip_tags(re.search('<section[^>]*"laptops".*?</section>', page, re.S)[0]).split())

    assert "Unknown: no laptop has reported" in laptops()
    LaptopReport.objects.create(
        repository=hosted.repository,
        user=user_with(Role.CONTRIBUTOR, hosted.repository),
        machine="desk",
        reported_at=checking.ago(hours=2),
        uncommitted=None,
        unmerged=[checking.id_from(days=3), checking.id_from(days=1)],
        checks={"store-uncommitted": "not-run", "graph-stale": "degraded"},
    )

    assert laptops().endswith(
        "Contributor desk The oldest was written 3 days ago. "
        "unknown 2 graph-stale, degraded 1 not run 2 hours ago"
    )


def test_a_failed_fetch_counts_at_once_and_clears_with_the_next_that_works(hosted, admin_client):
    checked(hosted.slug)
    away = hosted.bare.root.rename(hosted.folder / "away")
    with pytest.raises(SidegraphError):
        hosted.update()

    assert ">Degraded<" in admin_client.get("/").text
    assert TaskRun.objects.filter(job="snapshot", state="queued").exists()
    assert [state.id for state in checked(hosted.slug).problems] == ["remote-unreachable"]
    away.rename(hosted.bare.root)
    hosted.update()
    assert checked(hosted.slug).standing == Standing.HEALTHY


def test_a_remote_that_nothing_fetches_any_more_is_a_problem(hosted):
    with checking.later(days=3):
        (problem,) = checked(hosted.slug).problems

    assert "not been fetched for 3 days" in problem.message


def test_a_remote_that_was_never_fetched_says_so_and_is_broken_once_that_fails(hosted, admin_client):
    remote = hosting.add(str(hosted.folder / "missing.git"))
    assert "Not fetched yet" in admin_client.get(f"/repositories/{remote.pk}/").text
    with pytest.raises(SidegraphError):
        mirroring.update(remote)

    assert checked(remote.pk).standing == Standing.BROKEN
    listed = admin_client.get("/").text
    assert listed.index(">Broken<") < listed.index(f'data-repository="{hosted.slug}"')
    assert admin_client.post(f"/repositories/{remote.pk}/jobs/", {"job": "fetch"}).status_code == 302
    assert TaskRun.objects.filter(repository=remote.pk, job="fetch", state="queued").exists()
