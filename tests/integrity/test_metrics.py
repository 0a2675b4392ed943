from prometheus_client.parser import text_string_to_metric_families

from integrity.dashboard import snapshots
from memory.models import Repository, Role
from tests.support.accounts import token_client, user_with
from tests.support.checkout import CHARGE


def scraped(client):
    answer = client.get("/metrics", headers={"accept": "application/openmetrics-text;version=1.0.0"})
    assert answer.status_code == 200
    families = text_string_to_metric_families(answer.content.decode())
    return {
        (
            sample.name.removeprefix("sidegraph_"),
            *(value for _, value in sorted(sample.labels.items())),
        ): sample.value
        for family in families
        for sample in family.samples
    }


def test_metrics_give_the_queue_and_the_checks_and_leave_out_what_is_unknown(shop):
    slug, scraper = shop.repository.pk, token_client(user_with(Role.READER), ["read"])
    shop.propose("Waits", CHARGE)
    shop.write({".sidegraph/decisions/01ARZ3NDEKTSV4RRFFQ69G5FAV.json": "{"})

    before = scraped(scraper)
    snapshots.take(shop.repository)
    after = scraped(scraper)

    assert before["queue_items", "proposed", slug] == before["up", "database"] == 1
    assert not [key for key in before if key[0] in ("records", "check_severity")]
    assert after["records", slug] == 1
    assert after["check_severity", "store-files-skipped", slug] == 2
    assert after["check_severity", "code-drift", slug] == 0


def test_metrics_name_only_the_repositories_that_the_caller_may_read(shop, client):
    other = Repository.objects.create(slug="other", name="other", root="/none", store="/none")

    figures = scraped(token_client(user_with(Role.READER, other), ["read"]))

    assert ("queue_items", "proposed", "other") in figures
    assert not [key for key in figures if shop.repository.pk in key]
    assert client.get("/metrics").status_code == 403
