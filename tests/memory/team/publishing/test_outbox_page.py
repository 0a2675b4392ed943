"""The outbox in the admin."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from memory.models import PendingChange, Role
from tests.support.accounts import client_with
from tests.support.publishing import now

PAGE = "admin:memory_pendingchange_changelist"


def act(client, action, *changes, **more):
    data = {"action": action, "_selected_action": [change.pk for change in changes], **more}
    return client.post(reverse(PAGE), data, follow=True).text


def test_it_shows_where_each_change_stands_and_only_a_reviewer_of_that_repository_may_act(team, shop):
    uids = team.proposals("Send <script>the key</script>", "Log the card", "Keep the receipt")
    published, conflicting = team.accept(uids[0]), team.accept(uids[1])
    team.developer.edit(uids[1], choice="Never log it.")
    team.push()
    team.publish()
    pending = team.reject(uids[2])
    reader = client_with(Role.READER, team.repository)
    reviewer = client_with(Role.REVIEWER, team.repository)
    stranger = client_with(Role.REVIEWER, shop.repository, name="Stranger")

    page = reader.get(reverse(PAGE)).text
    for text in (
        "Send &lt;script&gt;",
        now(published).commit[:10],
        "was edited after",
        "not in the files yet",
    ):
        assert text in page
    assert uids[0] not in stranger.get(reverse(PAGE)).text
    for client in (reader, stranger):
        act(client, "withdraw", pending, confirmed="yes")
    act(reviewer, "forget", published, confirmed="yes")
    assert "Withdraw 1 change?" in act(reviewer, "withdraw", pending, published)
    assert PendingChange.objects.count() == 3

    page = act(reviewer, "withdraw", pending, published, confirmed="yes")
    assert "Withdrew 1 change" in page
    assert f"Change {published.pk} is published" in page
    assert "Queued 1 change again" in act(reviewer, "retry", conflicting)
    assert "Forgot 1 change" in act(client_with(Role.ADMINISTRATOR), "forget", published, confirmed="yes")
    assert [(change, change.state) for change in PendingChange.objects.all()] == [(conflicting, "pending")]

    def queries():
        with CaptureQueriesContext(connection) as made:
            reviewer.get(reverse(PAGE))
        return len(made)

    few = queries()
    PendingChange.objects.bulk_create(
        PendingChange(repository=team.repository, summary="Accept", title="More", about=uids)
        for _ in range(20)
    )
    assert queries() == few
