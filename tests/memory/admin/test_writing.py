import pytest

from memory.models import PendingChange, Role
from tests.support.accounts import client_with
from tests.support.checkout import CHARGE, REFUND, draft
from tests.support.hosted import hosted  # noqa: F401

WRITE = "/admin/write/"


@pytest.fixture
def reviewer(shop):
    return client_with(Role.REVIEWER, shop.repository)


def written_by(client, form, address=WRITE):
    return client.post(address, form, follow=True).context["item"].uid


def superseding(client, uid):
    """The form's address, and its values as a browser would send them back."""
    address = f"{WRITE}?supersedes={uid}"
    page = client.get(address).context
    values = {field.name: field.value() or "" for field in page["form"]}
    shown = {"seen_digest": page["old"].digest, "seen_status": page["old"].status, "shown": page["shown"]}
    return address, values | shown


@pytest.mark.parametrize("policy", ["", "[review]\nrequired = true\n"])
def test_a_reviewer_s_own_record_is_reviewed_by_them_and_a_double_submit_writes_once(shop, reviewer, policy):
    shop.configure(policy)
    form = draft("Send a key", CHARGE, "", "deploy", context="One.\r\nTwo.", tags="money, Retry")

    first = reviewer.post(WRITE, form, follow=True)
    uid = first.context["item"].uid
    with shop.stays_untouched():
        assert written_by(reviewer, form) == uid

    assert "is a proposal" not in first.text
    assert (shop.state(uid), shop.stored(uid)["ratified_by"]) == ("accepted reviewed", "Reviewer")
    assert (shop.stored(uid)["context"], shop.show(uid)["labels"]) == (
        "One.\nTwo.",
        ["tag:money", "tag:retry"],
    )
    assert uid in shop.mistakes(CHARGE)


def test_a_contributor_s_record_is_a_proposal_and_a_reader_has_no_form(shop, reviewer):
    own = written_by(client_with(Role.CONTRIBUTOR, shop.repository), draft("Mine", CHARGE))
    asked = written_by(reviewer, draft("Unsure", CHARGE, propose="yes"))

    assert shop.state(own) == shop.state(asked) == "proposed unreviewed"
    assert shop.stored(own)["provenance"]["author"] == "Contributor"
    with shop.stays_untouched():
        assert client_with(Role.READER).post(WRITE, draft("No", CHARGE)).status_code == 403


def test_a_fact_can_be_evidence_in_place_of_having_an_anchor(shop, reviewer):
    decision = shop.decide("Send a key", CHARGE)
    form = {"statement": "It billed twice.", "source": "The ledger", "supports": decision}

    uid = written_by(reviewer, form, f"{WRITE}?type=fact")

    assert (shop.state(uid), shop.stored(uid, "facts")["supports"]) == ("accepted reviewed", [decision])


def test_an_error_is_explained_and_keeps_what_was_typed(shop, reviewer):
    mistakes = {
        "This field is required": {"title": " "},
        "Select a valid choice": {"kind": "hunch"},
        "through its anchors": {"anchors": [""]},
        f"Candidates: {CHARGE}": {"anchors": ["shop/payments.py::Gateway.charg"]},
        "could mean several things": {"anchors": ["total"]},
        "outside the repository": {"anchors": ["../elsewhere.py"]},
        "over the limit": {"anchors": ["a\0" * 600]},
        "over 64 KB": {"choice": "x" * 70_000},
        "over 200 characters": {"tags": "t" * 300},
    }

    with shop.stays_untouched():
        for error, fields in mistakes.items():
            page = reviewer.post(WRITE, draft("Title", CHARGE, rejected="An hour of work.") | fields)
            assert error in page.text and "An hour of work." in page.text, error


def test_proposing_what_was_rejected_shows_the_reason(shop):
    shop.reject(shop.propose("Retry for ever", CHARGE), "It bills twice.")

    page = client_with(Role.CONTRIBUTOR).post(WRITE, draft("Retry for ever", CHARGE))

    assert page.status_code == 200 and "It bills twice." in page.text


def test_superseding_starts_from_the_old_record_and_keeps_its_anchors_even_lost_ones(shop, reviewer):
    old = shop.decide("Old", CHARGE, "shop/money.py", tags=["money"], initiative="Billing")
    shop.commit({"shop/money.py": None})
    address, form = superseding(reviewer, old)
    assert "Nothing differs" in reviewer.post(address, form).text

    new, again = (written_by(reviewer, form | {"title": "New"}, address) for _ in range(2))

    assert new == again and shop.stored(old)["status"] == "superseded"
    assert shop.state(new) == "accepted reviewed" and shop.stored(new)["choice"] == "Do: Old."
    assert (shop.places(new), shop.show(new)["labels"]) == (shop.places(old), shop.show(old)["labels"])


def test_superseding_is_bound_to_the_text_that_was_shown(shop, reviewer):
    old = shop.decide("Old", CHARGE)
    address, form = superseding(reviewer, old)
    shop.edit(old, choice="Do: Something else.")

    with shop.stays_untouched():
        page = reviewer.post(address, form | {"title": "New", "anchors": [REFUND]})

    assert "changed after it was shown" in page.text and "<ins>Something else</ins>" in page.text
    assert 'value="New"' in page.text and REFUND in page.text


def test_a_record_that_was_superseded_meanwhile_gets_no_second_successor(shop, reviewer):
    old = shop.decide("Old", CHARGE)
    address, form = superseding(reviewer, old)
    theirs = shop.supersede(old, "Theirs")

    with shop.stays_untouched():
        assert f"Work from its successor, {theirs}" in reviewer.post(address, form | {"title": "Ours"}).text


def test_with_several_repositories_only_those_that_can_be_written_are_offered(shop, tmp_path):
    clones = [shop.clone(tmp_path / name).repository for name in ("one", "two")]

    page = client_with(Role.CONTRIBUTOR, *clones).get(WRITE, {"anchor": CHARGE})

    assert [name for _, name in page.context["choices"]] == ["one", "two"] and "anchor=shop" in page.text


def test_on_a_hosted_repository_the_record_is_pending_once_and_has_its_address(hosted):  # noqa: F811
    client = client_with(Role.REVIEWER, hosted.repository)

    pages = [client.post(WRITE, draft("Send a key", CHARGE), follow=True) for _ in range(2)]

    (change,) = PendingChange.objects.all()
    for page in pages:
        assert page.redirect_chain == [(f"/records/{change.about[0]}/", 302)]
        assert "not in the files yet" in page.text and "reviewed by you" not in page.text
