import re
import shutil
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from integrity.dashboard import snapshots
from integrity.models.snapshots import Snapshot
from integrity.tasks import take_snapshot
from memory.actions import runs as ledger
from memory.git import runner
from memory.models import Repository, Role, TaskRun
from memory.store import times
from tests.support import checking, made_up_store
from tests.support.accounts import client_with
from tests.support.checkout import CHARGE

pytestmark = pytest.mark.usefixtures("jobs_wait")

SCRIPT = "<img/src=x/onerror=alert(1)>"


def html_of(client, path):
    response = client.get(path)
    assert response.status_code == 200
    return response.text


def text_of(client, path):
    return " ".join(strip_tags(html_of(client, path).replace("<", " <")).split()).replace(" .", ".")


def page_of(checkout):
    return f"/repositories/{checkout.repository.pk}/"


def queued():
    return list(TaskRun.objects.filter(state="queued").values_list("repository", "job"))


def queries_of(client, path):
    client.get(path)
    with CaptureQueriesContext(connection) as captured:
        html_of(client, path)
    return len(captured)


def made_up(folder, name, **counts):
    """A repository with an empty store, and a snapshot if it is given counts."""
    (folder / name / ".sidegraph").mkdir(parents=True)
    root = folder / name
    repository = Repository.objects.create(slug=name, name=name, root=root, store=root / ".sidegraph")
    if counts:
        Snapshot.objects.create(repository=repository, taken_at=times.now(), checked_at=times.now(), **counts)
    return repository


def test_the_worst_come_first_and_never_checked_is_not_healthy(admin_client, tmp_path):
    made_up(tmp_path, "a-healthy", broken=0)
    made_up(tmp_path, "b-partly", not_run=1)
    made_up(tmp_path, "c-advisory", advisory=5)
    made_up(tmp_path, "d-never")
    made_up(tmp_path, "e-degraded", degraded=1)
    made_up(tmp_path, "f-more-degraded", degraded=2)
    made_up(tmp_path, "g-broken", broken=1)

    html = html_of(admin_client, "/")

    assert "".join(re.findall(r'data-repository="(.)', html)) == "gfedcba"
    assert html.count("badge good") == 1 and "Never checked" in html


def test_the_list_leads_to_the_proposals_as_they_are_now(healthy, admin_client):
    first, _ = (healthy.propose(title, CHARGE) for title in ("One", "Two"))
    take_snapshot(healthy.repository.pk)
    assert "2 proposals wait for a verdict" in text_of(admin_client, "/")

    healthy.accept(first)

    assert "1 proposal waits for a verdict" in text_of(admin_client, "/")


def test_a_queue_that_was_never_read_in_is_unknown_and_not_empty(admin_client, tmp_path):
    made_up(tmp_path, "new")

    assert "have not been counted yet" in text_of(admin_client, "/")
    assert "Waiting unknown" in text_of(admin_client, "/repositories/new/")


def test_a_store_that_no_longer_opens_is_broken_and_its_queue_unknown(shop, admin_client):
    shop.propose("Never retry a charge", CHARGE)
    slug = shop.repository.pk
    (shop.store / "format").write_text("nonsense")
    take_snapshot(slug)

    assert re.search("Broken.*store-unreadable.*Waiting unknown", text_of(admin_client, "/"))
    assert "cannot be opened" in text_of(admin_client, f"/repositories/{slug}/")


@pytest.mark.parametrize(("removed", "said"), [("", "Gone"), (".sidegraph", "No store")])
def test_a_checkout_that_is_gone_says_so_and_is_no_longer_healthy(admin_client, tmp_path, removed, said):
    shutil.rmtree(made_up(tmp_path, "old", broken=0).root_path / removed)

    for path in ("/", "/repositories/old/"):
        assert said in text_of(admin_client, path) and "Healthy" not in text_of(admin_client, path)
    assert not queued()


def test_with_no_repository_it_says_what_to_do(admin_client):
    assert "Run sidegraph init" in text_of(admin_client, "/")


def test_the_list_costs_the_same_for_two_repositories_as_for_thirty(admin_client, tmp_path):
    counts = []
    for numbers in (range(2), range(2, 30)):
        TaskRun.objects.all().delete()
        for number in numbers:
            made_up(tmp_path, f"r{number}", degraded=1)
        counts.append((queries_of(admin_client, "/"), queries_of(admin_client, "/status/")))
        assert len(queued()) == 2  # One for each visit.

    assert counts[0] == counts[1]


def test_a_repositorys_page_costs_the_same_however_many_records_it_has(shop, admin_client):
    counts = []
    for records in (20, 200):
        made_up_store.fill(shop.root, records)
        take_snapshot(shop.repository.pk)
        counts.append([queries_of(admin_client, page_of(shop) + end) for end in ("", "status/", "history/")])

    assert counts[0] == counts[1]
    assert counts[0][1] <= 5


def test_a_visit_runs_no_git_but_queues_one_snapshot_and_says_so(shop, admin_client, monkeypatch):
    path = page_of(shop)
    with monkeypatch.context() as patch:
        patch.setattr(runner.subprocess, "Popen", None)
        texts = [text_of(admin_client, each) for each in (path, path, "/")]

    assert "The checks have not run yet" in texts[0] and "Health snapshot is queued" in texts[1]
    assert "Checking now" in texts[2]
    assert queued() == [(shop.repository.pk, "snapshot")]


def test_a_snapshot_is_due_again_after_a_change_or_a_while_and_not_before(healthy, admin_client):
    def is_queued_by(path):
        html_of(admin_client, path)
        if was_queued := bool(queued()):
            take_snapshot(healthy.repository.pk)
        return was_queued

    assert is_queued_by("/") and not is_queued_by("/")
    healthy.propose("Never retry a charge", CHARGE)
    assert is_queued_by("/")
    healthy.commit()
    assert is_queued_by("/")
    with checking.later(minutes=2):
        assert not is_queued_by("/") and is_queued_by(page_of(healthy))
    with checking.later(minutes=20):
        assert is_queued_by("/")


def test_a_failed_snapshot_is_shown_and_not_asked_for_again_at_once(shop, admin_client):
    ledger.finish(ledger.enqueue("snapshot", shop.repository), error="The disk is full.")

    assert "Health snapshot failed just now. The disk is full." in text_of(admin_client, page_of(shop))
    assert "The last attempt to check it failed" in text_of(admin_client, "/")
    assert not queued()
    with checking.later(minutes=6):
        html_of(admin_client, "/")
    assert queued()


def test_a_problem_has_its_id_severity_records_and_fixes(healthy, admin_client):
    uid = healthy.reviewed("Never retry a charge", CHARGE)
    healthy.edit(uid, choice="Always retry.")
    take_snapshot(healthy.repository.pk)

    problem = re.search(
        '<article[^>]*"edited-since-review".*?</article>', html_of(admin_client, page_of(healthy)), re.S
    )[0]

    assert ">degraded<" in problem and "First seen" in problem
    assert f"<code>sidegraph ratify --accept {uid}</code>" in problem
    links = [link.replace("&amp;", "&") for link in re.findall('href="(.*?)"', problem)]
    assert [link.partition("?")[0] for link in links] == [f"/records/{uid}/", "/admin/review/"]
    for link in links:
        assert "Always retry." in admin_client.get(link, follow=True).text


def test_a_check_that_did_not_run_gives_its_reason_and_is_not_green(healthy, admin_client):
    healthy.git("branch", "-m", "trunk")
    take_snapshot(healthy.repository.pk)

    text = text_of(admin_client, page_of(healthy))

    assert "Partly checked" in text and "Stranded unknown" in text
    assert "not run branch-only-records Since just now There is no default branch" in text


def test_titles_and_the_names_of_branches_and_files_stay_text(healthy, admin_client):
    healthy.git("switch", "-qc", SCRIPT)
    healthy.decide("On a branch", CHARGE)
    healthy.commit()
    healthy.git("switch", "-q", "main")
    healthy.propose(f"`{SCRIPT}`", CHARGE)
    healthy.write({".sidegraph/decisions/`<img src=x>`.json": "{"})
    take_snapshot(healthy.repository.pk)
    ledger.finish(ledger.enqueue("scan", healthy.repository), error=SCRIPT)

    html = html_of(admin_client, page_of(healthy))
    status = admin_client.get(f"{page_of(healthy)}status/").json()["html"]

    assert html.count("&lt;img/src=x") >= 4 and "&lt;img src=x" in html and "&lt;img" in status
    assert not re.search("<img.src=x", html + status)


def test_the_status_follows_a_run_from_the_queue_to_its_end(shop, admin_client):
    def status():
        answer = admin_client.get(f"{page_of(shop)}status/").json()
        return answer["stamp"], " ".join(strip_tags(answer["html"]).split())

    response = admin_client.post(f"{page_of(shop)}jobs/", {"job": "refresh"})
    run = TaskRun.objects.get()

    assert response.url == page_of(shop)
    assert status() == (str(run.pk), "Graph refresh is queued.")
    with checking.later(minutes=2):
        assert "No worker has taken it up" in status()[1]
    ledger.start(run), ledger.report(run, "Parsing source files", 1200, 3000)
    assert status()[1] == "Graph refresh is running: parsing source files, 1,200 of 3,000."
    ledger.retry(run, error="Another writer is at work.", seconds=5)
    assert status()[1] == "Graph refresh will be tried again. Another writer is at work."
    ledger.start(run), ledger.finish(run)
    assert status() == ("", "Graph refresh is done.")


@pytest.mark.parametrize("job", ["", "publish", "fetch", "scan\0", "x" * 5000])
def test_a_job_that_has_no_button_is_refused(shop, admin_client, job):
    response = admin_client.post(f"{page_of(shop)}jobs/", {"job": job}, follow=True)

    assert "Nothing was started" in response.text
    assert [kind for _, kind in queued()] == ["snapshot"]


def test_a_reader_sees_only_their_repositories_and_queues_nothing(shop, tmp_path):
    made_up(tmp_path, "other", broken=1)
    ledger.enqueue("snapshot", Repository.objects.get(pk="other"))
    reader = client_with(Role.READER, shop.repository)

    assert reader.get("/status/").json() == {"stamp": ""}
    assert "other" not in re.findall('data-repository="(.*?)"', html_of(reader, "/"))
    assert {reader.get(f"/repositories/other/{end}").status_code for end in ("", "status/", "history/")} == {
        404
    }
    assert "Refresh the graph" not in text_of(reader, page_of(shop))
    assert reader.post(f"{page_of(shop)}jobs/", {"job": "scan"}).status_code == 403


def test_a_team_site_shows_no_folder_of_a_checkout_on_its_machine(shop, admin_client, settings):
    shop.write({".gitignore": ".sidegraph/\n"})
    take_snapshot(shop.repository.pk)
    assert str(shop.root) in html_of(admin_client, page_of(shop))

    settings.SIDEGRAPH_SITE_URL = "https://sidegraph.example.com"

    html = html_of(admin_client, "/") + html_of(admin_client, page_of(shop))
    assert "&gt;&gt; .gitignore" in html and str(shop.root) not in html


def lines_of(html, title):
    """The points of each piece of line in a chart, and the chart's description."""
    svg = re.search(f"<h3>{title}.*?(<svg.*?</svg>)", html, re.S)[1]
    paths = re.findall(r'<path d="([^"]*)" class="line reactive', svg)
    numbers = [[float(number) for number in re.findall(r"[\d.]+", path)] for path in paths]
    return [list(zip(each[::2], each[1::2], strict=True)) for each in numbers], svg


def test_a_chart_has_a_true_time_axis_gaps_for_unknowns_and_a_text(healthy, admin_client):
    for hours, waiting in ((100, 4), (99, 6), (90, 9), (80, None), (50, 2), (40, 3)):
        moment = times.now() - timedelta(hours=hours)
        Snapshot.objects.create(
            repository=healthy.repository, taken_at=moment, waiting=waiting, is_latest=False
        )

    html = html_of(admin_client, page_of(healthy))

    (before, after), svg = lines_of(html, "Proposals")
    (first, _), (second, _), (third, _) = before
    assert (third - second) / (second - first) == pytest.approx(9, rel=0.01) and len(after) == 2
    assert 'aria-label="Waiting: from 4 to 3, and at most 9."' in svg
    assert not re.search("style|<script", svg)
    assert "Not known in this period" in html
    assert "No snapshot in this period" in html_of(admin_client, f"{page_of(healthy)}?span=day")
    assert html_of(admin_client, f"{page_of(healthy)}history/").count('<th scope="row">') == 6


def test_five_hundred_snapshots_are_drawn_with_few_points_and_keep_their_peak_and_gap(healthy, admin_client):
    odd = {123: 90, 300: None}
    Snapshot.objects.bulk_create(
        Snapshot(
            repository=healthy.repository,
            taken_at=checking.ago(hours=hours),
            waiting=odd.get(hours, 5),
            is_latest=False,
        )
        for hours in range(500)
    )

    (before, after), _ = lines_of(html_of(admin_client, page_of(healthy)), "Proposals")

    assert len(before) + len(after) < 70
    assert [len({height for _, height in piece}) for piece in (before, after)] == [1, 2]


def test_one_snapshot_is_a_dot_in_each_chart(healthy, admin_client):
    snapshots.take(healthy.repository)

    svgs = re.findall(
        '<svg[^>]*class="chart".*?</svg>', html_of(admin_client, f"{page_of(healthy)}?span=%00")
    )

    assert len(svgs) == 7 and all("<circle" in svg for svg in svgs)
