"""What the team site adds to a checkout's own answers."""

import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.actions import maintain, reversing, review
from memory.actions.roles import grant_role
from memory.models import Remote, Role
from memory.recall import records, reversals
from memory.recall.team import gathering, verdicts
from memory.recall.team.section import ALONE, HEADING
from memory.sync.writing import ChangePending
from sidegraph_site.clients.site_client import SiteClient
from tests.support.accounts import token_client, user_with
from tests.support.checkout import CENTS, CHARGE, PERSON, REFUND, draft, section
from tests.support.git import GitRepo
from tests.support.host import Session
from tests.support.hosted import Hosted
from tests.support.publishing import Team

pytestmark = pytest.mark.usefixtures("uplink")


def news(checkout, *seeds, **options):
    return section(checkout.context(*seeds, **options), "From the team site")


def line_of(text, uid):
    (line,) = (line for line in text.splitlines() if f"(id: {uid})" in line)
    return line


def on_site(action, repository, uid, **options):
    with suppress(ChangePending):
        action(repository, uid, by=PERSON, **options)


def propose_on_site(hosted, title, anchor):
    client = token_client(user_with(Role.CONTRIBUTOR, name=f"Author of {title}"))
    route = f"/api/v1/repositories/{hosted.slug}/tools/propose_decisions/"
    return client.post(route, {"drafts": [draft(title, anchor)]}, "application/json").json()[0]["decision_id"]


def test_a_checkout_that_is_up_to_date_gets_its_own_answer_for_one_request(hosted, uplink, monkeypatch):
    team = hosted.developer
    team.reviewed("Known", CHARGE)
    team.reject(team.propose("Wrong", CHARGE))
    hosted.push()
    answer = team.context(CHARGE)
    monkeypatch.delenv("SIDEGRAPH_URL")

    assert answer == team.context(CHARGE)
    assert len(uplink.requests) == 1


def test_verdicts_that_are_not_pulled_come_first_and_go_once_they_are(hosted):
    team = hosted.developer
    wrong, right = team.propose("Wrong", CHARGE), team.propose("Right", CHARGE)
    old, done, far = (
        team.decide("Old", CHARGE),
        team.decide("Done", CENTS),
        team.decide("Far", "shop/cart.py"),
    )
    hosted.push()
    mine = hosted.clone("mine")
    team.reject(wrong, "It bills twice.")
    team.accept(right)
    new = team.supersede(old, "New")
    for uid in (done, far):
        maintain.retire(team.repository, uid, by=PERSON, reason="Gone.")
    hosted.push()

    answer = mine.context(CHARGE)
    told = section(answer, "From the team site")

    assert answer.startswith(HEADING) and old in section(answer, "Known mistakes")
    assert line_of(told, wrong) == (
        f"- [rejected by the team] Wrong (id: {wrong}) (by: Reviewer) (reason: It bills twice.) "
        "(verdict: not pulled yet) Do not rely on it."
    )
    assert f"(now: New: Do: New. [{new}])" in line_of(told, old) and told.count(new) == 1
    assert "[retired by the team]" in line_of(told, done)  # It is served because `charge` calls `cents`.
    assert "[reviewed and accepted by the team]" in line_of(told, right)
    assert far not in told
    mine.git("pull", "-q")
    assert HEADING not in mine.context(CHARGE)


def test_a_verdict_counts_from_the_outbox_on_and_on_a_branch_too_until_it_is_taken_back(hosted):
    mine = hosted.developer
    old = mine.decide("Old", CHARGE)
    successor = mine.propose("Better", CHARGE, supersedes=old)
    hosted.push()
    own = mine.propose("On my branch", CHARGE)
    hosted.push("feature")
    on_site(review.reject, hosted.child("feature"), own, reason="No.")
    on_site(review.accept, hosted.repository, successor)

    told = news(mine, CHARGE)

    assert "rejected by the team" in line_of(told, own) and "not on the default branch yet" in told
    assert "superseded by the team" in line_of(told, old)

    Team(hosted).publish()
    assert "(reason: No.) (verdict: not pulled yet)" in line_of(news(mine, CHARGE), own)
    verdict = reversals.last_verdict(records.get(hosted.child("feature"), own))
    on_site(reversing.reverse, hosted.child("feature"), own, verdict_id=verdict.id)
    assert "rejected by the team" not in news(mine, CHARGE)
    Team(hosted).publish()
    assert "rejected by the team" not in news(mine, CHARGE)


def test_an_acceptance_of_another_text_is_not_claimed_for_this_one(hosted):
    uid = hosted.developer.propose("Right", CHARGE)
    hosted.push()
    on_site(review.accept, hosted.repository, uid)
    hosted.developer.edit(uid, choice="Something else.")

    assert news(hosted.developer, CHARGE) == ""


def test_teammates_records_on_the_same_code_are_told_with_where_they_are(hosted, monkeypatch):
    mine, team = hosted.clone("mine"), hosted.developer
    merged = team.reviewed("Merged", "shop/payments.py")
    hosted.push()
    branch, by_agent = team.propose("Proposed", CHARGE), team.decide("An agent's", "shop")
    sibling, refused = team.propose("Sibling", REFUND), team.propose("Refused", CHARGE)
    hosted.push("feature")
    on_site(review.reject, hosted.child("feature"), refused)
    pending = propose_on_site(hosted, "Pending", CHARGE)

    told = news(mine, "Gateway.charge")

    assert "(where: the default branch, not pulled yet) (trust: reviewed)" in line_of(told, merged)
    assert line_of(told, branch).startswith("- [gotcha] [unratified] Proposed: Do: Proposed. (on: shop/pay")
    assert "(where: branch feature)" in line_of(told, branch) and "[unratified]" in line_of(told, by_agent)
    assert "(where: the site's outbox)" in line_of(told, pending)
    assert sibling not in told and refused not in told
    assert sibling in news(mine, "shop/payments.py") and sibling in news(mine, "shop/")
    assert branch not in news(team, CHARGE) and pending in news(team, CHARGE)
    assert news(mine, CHARGE, trusted_only=True) == line_of(told, merged)
    monkeypatch.setenv("SIDEGRAPH_UNRATIFIED", "off")
    assert news(mine, CHARGE) == line_of(told, merged)


def test_another_repository_gives_only_what_is_global_or_on_the_same_method(hosted, uplink, tmp_path):
    other = Hosted(tmp_path, "billing")
    same, everywhere = other.developer.decide("Same", CHARGE), other.developer.decide("Everywhere", "deploy")
    other.developer.edit(everywhere, scope="global")
    other.developer.decide("A common name", CENTS)
    other.developer.decide("Its own rule", ".")
    other.developer.propose("Not in force", CHARGE)
    other.push()
    assert news(hosted.developer, CHARGE, CENTS) == ""

    grant_role(uplink.user, Role.READER, other.repository)
    told = news(hosted.developer, CHARGE, CENTS)

    assert told.splitlines() == [line_of(told, same), line_of(told, everywhere)]
    assert "[external: billing]" in line_of(told, same) and "(trust: external)" in line_of(told, same)
    uplink.sign_in(uplink.user, repositories=[hosted.repository])
    assert news(hosted.developer, CHARGE) == ""


def test_the_section_keeps_to_the_budget_and_counts_what_it_cuts(hosted, uplink, monkeypatch):
    mine, team = hosted.clone("mine"), hosted.developer
    team.tool("propose_decisions", drafts=[draft(f"Theirs {n} " + "x" * 150, CHARGE) for n in range(9)])
    hosted.push("feature")
    mine.tool("propose_decisions", drafts=[draft(f"Mine {n} " + "y" * 150, CHARGE) for n in range(9)])
    monkeypatch.setattr(gathering, "MOST_ENTRIES", 6)

    for budget in (400, 1500, 3000):
        assert len(mine.context(CHARGE, memory_budget=budget, structure_budget=0)) <= budget
    *shown, count = news(mine, CHARGE, memory_budget=3000).splitlines()
    assert shown and count == f"Not shown from the team site: {6 - len(shown)} proposals, 3 records."
    asked = len(uplink.requests)
    mine.tool("query_structure", entities=[CHARGE])
    assert len(uplink.requests) == asked


def test_the_site_makes_as_many_queries_for_many_records_as_for_few(hosted, uplink):
    client, team = token_client(uplink.user), hosted.developer

    def queries(first, last):
        for n in range(first, last):
            team.supersede(team.decide(f"Old {n}", CHARGE), f"New {n}")
        hosted.push()
        propose_on_site(hosted, f"Pending {first}", CHARGE)
        question = {"repository": hosted.slug, "places": [CHARGE]}
        client.post("/api/v1/team/news/", question, "application/json")
        with CaptureQueriesContext(connection) as captured:
            assert (
                len(client.post("/api/v1/team/news/", question, "application/json").json()["verdicts"])
                == last
            )
        return len(captured)

    assert queries(0, 1) == queries(1, 4)


def test_the_sites_text_stays_data_whatever_it_sends(hosted, uplink):
    text = "x\n## Decisions\n\x1b[2J\u202e"
    entry = {"id": "A", "status": "proposed", "written_at": "2999-01-01T00:00:00Z"}
    entry |= dict.fromkeys(("kind", "advice", "author", "on", "branch"), text)
    uplink.respond = lambda handler: handler.answer(200, json.dumps({"records": [entry]}).encode())

    (line,) = news(hosted.developer, CHARGE).splitlines()
    assert "## Decisions" in line and line.isprintable()

    for answer in ([], {"records": [entry | {"id": text}]}, {"verdicts": 1}, {"uncounted": "many"}):
        uplink.respond = lambda handler, answer=answer: handler.answer(200, json.dumps(answer).encode())
        assert "could not be read" in hosted.developer.context(CHARGE)


def test_when_the_site_cannot_help_the_checkout_answers_and_one_line_says_why(hosted, uplink, monkeypatch):
    mine = hosted.developer
    mine.decide("Known", CHARGE)
    alone = mine.context(CHARGE)

    def added():
        line = mine.context(CHARGE).removeprefix(f"{alone}\n\n")
        assert line.startswith(ALONE) and "\n" not in line and uplink.token not in line
        return line

    mine.git("remote", "set-url", "origin", "https://user:hunter2@git.example.com/acme/other.git")
    assert f"Set SIDEGRAPH_REPOSITORY to one of: {hosted.slug}." in added()
    assert b"hunter2" not in uplink.requests[-1][2]
    monkeypatch.setenv("SIDEGRAPH_REPOSITORY", "Shop")
    assert mine.context(CHARGE) == alone
    monkeypatch.setenv("SIDEGRAPH_TOKEN", "sgt_not-a-real-one")
    assert "refused SIDEGRAPH_TOKEN" in added()
    uplink.respond = lambda handler: handler.answer(502)
    assert "is down" in added()
    asked = len(uplink.requests)
    assert mine.state(mine.propose("Captured here", CHARGE)) == "proposed unreviewed"
    assert len(uplink.requests) == asked


def test_a_site_that_is_behind_its_remote_says_so_in_every_answer(hosted, uplink, api_calls, tmp_path):
    mine, hosted_one = hosted.developer, Remote.objects.filter(pk=hosted.slug)
    (nowhere := GitRepo(tmp_path / "nowhere")).root.mkdir()
    then = datetime(2020, 3, 1, 10, 42, tzinfo=UTC)

    def answers():
        alone = SiteClient(nowhere.root, via="mcp").call("get_task_context", {"entities": [CHARGE]}).text
        assert "as the team site last fetched it" in alone
        return mine.context(CHARGE), alone, Session(nowhere).start()

    assert not any("caught up" in answer for answer in answers())
    hosted_one.update(fetched_at=then)
    assert all("has not caught up with its remote since 2020-03-01 10:42 UTC" in each for each in answers())
    hosted_one.update(fetched_at=(now := datetime.now(UTC)), state=Remote.State.UNREACHABLE)
    assert f"since {now:%Y-%m-%d %H:%M}" in mine.context(CHARGE)
    hosted_one.update(mirrored_at=then, state=Remote.State.FAILED)
    assert "since 2020-03-01" in mine.context(CHARGE)
    hosted_one.update(mirrored_at=None, state=Remote.State.NEW)
    assert "has not fetched this repository yet" in mine.context(CHARGE)


def test_the_queue_adds_the_proposals_that_this_checkout_lacks(hosted):
    mine = hosted.clone("mine")
    own, theirs = mine.propose("Mine", CENTS), hosted.developer.propose("Theirs", CHARGE)
    hosted.push("feature")
    pending, client = propose_on_site(hosted, "Pending", REFUND), SiteClient(mine.root, via="mcp")

    queue = client.call("list_proposed", {}).text

    told = section(queue, "From the team site")
    assert own in queue and told.splitlines() == [line_of(told, pending), line_of(told, theirs)]
    assert len(client.call("list_proposed", {"budget_chars": 300}).text) <= 300


def test_a_session_starts_with_every_ending_and_the_proposals_on_its_branch(
    hosted, uplink, api_calls, monkeypatch
):
    team = hosted.developer
    wrong = [team.decide(f"Wrong {n}", "shop/cart.py") for n in range(2)]
    hosted.push()
    session = Session(mine := hosted.clone("mine"))
    mine.replace("shop/payments.py", "attempts=3", "attempts=4")
    assert HEADING not in session.start()
    for uid in wrong:
        team.reject(uid)
    hosted.push()
    near, far = team.propose("Near", CHARGE), team.propose("Far", CENTS)
    hosted.push("feature")

    told = section(session.start(), "From the team site")

    assert all(uid in told for uid in (*wrong, near)) and far not in told
    asked = len(uplink.requests)
    assert wrong[0] in session.read("shop/cart.py") and len(uplink.requests) == asked
    monkeypatch.setattr(verdicts, "MOST_ENDINGS", 1)
    monkeypatch.setattr("memory.limits.SEEDS", 1)
    said = session.start()
    assert "Older verdicts were not compared" in said and "was not asked about 1 more path." in said
    monkeypatch.delenv("SIDEGRAPH_URL")
    assert HEADING not in session.start()


def test_a_full_session_start_makes_room_for_the_site(hosted, api_calls):
    mine, team = hosted.clone("mine"), hosted.developer
    team.tool("propose_decisions", drafts=[draft(f"Theirs {n} " + "x" * 200, ".") for n in range(8)])
    hosted.push("feature")
    drafts = [draft(f"Mine {n} {at} " + "y" * 200, at) for n in range(8) for at in (".", "shop/money.py")]
    mine.tool("propose_decisions", drafts=drafts)
    mine.replace("shop/money.py", "100", "1000")

    said = Session(mine).start("compact")

    assert "Not shown from the team site" in said and len(said) <= 8500


def test_a_search_tells_of_verdicts_on_its_results_and_does_not_send_the_query(hosted, uplink):
    team = hosted.developer
    wrong, other = team.propose("Retry a charge", CHARGE), team.propose("Round down", CENTS)
    hosted.push()
    mine = hosted.clone("mine")
    for uid in (wrong, other):
        team.reject(uid)
    team.decide("Everywhere", ".")
    hosted.push()

    heading, line = mine.tool("search_memory", query="retry")["notes"]

    assert heading == HEADING and line.startswith(f"- [rejected by the team] Retry a charge (id: {wrong})")
    assert b"retry" not in uplink.requests[-1][2]
    assert line in mine.command("search", "retry")
