"""Search, the past, flags, reminders and suggestions on a hosted repository, as a token's holder asks."""

import pytest

from memory.models import Remote, Role, TaskRun
from memory.models.access import Scope
from memory.recall import suggestions
from memory.tasks import runs
from tests.support.accounts import token_client, user_with
from tests.support.checkout import CENTS, CHARGE
from tests.support.hosted import Hosted
from tests.support.publishing import Team


def asker(hosted, client):
    def ask(tool, status=200, slug=hosted.slug, **arguments):
        answer = client.post(f"/api/v1/repositories/{slug}/tools/{tool}/", arguments, "application/json")
        assert answer.status_code == status, answer.content
        return answer.json()

    return ask


def titles(answer):
    return [each["title"] for each in answer["results"]]


@pytest.fixture
def ask(hosted):
    return asker(hosted, token_client(user_with(Role.CONTRIBUTOR, hosted.repository)))


def test_the_default_branch_is_searched_as_it_is_and_as_it_was(hosted, ask):
    old = hosted.developer.decide("Retry once", CHARGE)
    first = hosted.push()
    hosted.developer.supersede(old, "Retry twice")
    hosted.push()
    hosted.developer.propose("Retry for ever", CHARGE)
    hosted.push("work")

    assert titles(ask("search_memory", query="retry")) == ["Retry twice"]
    assert titles(ask("search_memory", query="retry", at=first)) == ["Retry once"]
    assert "Retry once" in ask("get_task_context", entities=[CHARGE], at=first)["text"]
    assert ask("search_memory", show="changes", at=first)["counts"] == {"added": 1, "superseded": 1}
    assert titles(ask("search_memory", slug=hosted.child("work").pk, query="ever")) == ["Retry for ever"]


def test_each_list_says_that_the_site_is_behind(hosted, ask):
    uid = hosted.developer.decide("Retry once", CHARGE)
    first = hosted.push()
    runs.request(TaskRun.Job.INDEX, hosted.repository)
    questions = [
        ("search_memory", {"query": "retry"}),
        ("search_memory", {"show": "changes", "at": first}),
        ("search_memory", {"show": "suggestions"}),
        ("explore_code", {"mode": "dependents", "seed": CENTS}),
        ("explore_code", {"mode": "path", "seed": CHARGE, "to": CENTS}),
        ("explore_code", {"mode": "related", "seed": uid}),
        ("explore_code", {"mode": "impact", "seed": f"{first}~1..{first}"}),
    ]

    def reasons():
        return [ask(tool, **arguments)["completeness"]["reason"] or "" for tool, arguments in questions]

    assert not any(reasons())
    Remote.objects.update(state=Remote.State.FAILED)
    assert all("has not caught up" in reason for reason in reasons())


def test_suggestions_say_what_was_not_compared(hosted, ask, monkeypatch):
    for title in ("Retry a charge", "Never retry a charge", "Keep the receipt"):
        hosted.developer.decide(title, CHARGE)
    hosted.push()
    TaskRun.objects.all().delete()

    def reason():
        return ask("search_memory", show="suggestions")["completeness"]["reason"]

    assert "has not compared" in reason()
    runs.request(TaskRun.Job.INDEX, hosted.repository)
    assert reason() is None
    monkeypatch.setattr(suggestions, "MOST_ON_ONE_PLACE", 2)
    monkeypatch.setattr(suggestions, "MOST_STORED", 1)
    assert "only the newest 2" in reason() and "keeps only 1" in reason()


def test_flags_and_reminders_reach_git_and_a_reader_leaves_none(hosted, ask):
    team, developer = Team(hosted), hosted.developer
    one, other, third = (developer.reviewed(title, CHARGE) for title in ("Retry once", "Send once", "Log it"))
    hosted.push()
    flag = {"action": "flag", "record_id": one, "contradicts": other, "text": "They clash."}
    asker(hosted, token_client(user_with(Role.READER), [Scope.READ]))("leave_note", 403, **flag)
    ask("leave_note", 403, action="handoff", text="Next.")

    assert ask("leave_note", **flag)["status"] == "pending"
    assert ask("leave_note", **flag)["pending"]["change"] == hosted.repository.pending_changes.get().pk
    assert ask("leave_note", action="remind", record_id=third, date="2030-01-01")["status"] == "pending"
    team.publish()
    hosted.update()
    team.pull()

    assert ask("search_memory", query="retry")["results"][0]["contested_by"][0]["id"] == other
    assert developer.state(other) == "accepted reviewed contested"
    assert developer.show(third)["look_again"] == "2030-01-01"


def test_the_workspace_holds_only_what_the_token_may_read(hosted, tmp_path):
    bank = Hosted(tmp_path, "bank")
    bank.developer.decide("Settle in cents", CENTS)
    bank.push()
    hosted.developer.configure('[workspace]\nbank = "../anywhere"\n')
    hosted.push()
    user = user_with(Role.READER)

    for repositories, is_seen in (((), True), ([hosted.repository], False)):
        ask = asker(hosted, token_client(user, [Scope.READ], repositories))
        found = ask("search_memory", query="cents", workspace=True)
        assert (titles(found), found["completeness"]["complete"]) == (["Settle in cents"] * is_seen, is_seen)
        assert ("Settle" in ask("get_task_context", entities=[CENTS], workspace=True)["text"]) == is_seen
    ask("search_memory", 404, slug=bank.slug, query="cents")
