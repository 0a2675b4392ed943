import html
import json
import re

from memory.actions import maintain
from memory.models import Role
from tests.support.accounts import client_with
from tests.support.checkout import CENTS, CHARGE, MONEY, PERSON
from tests.support.hosted import hosted  # noqa: F401


def words_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def test_the_address_to_share_is_the_same_in_every_clone(shop, tmp_path):
    uid = shop.decide("Shared", CHARGE)
    shop.commit()
    clone = shop.clone(tmp_path / "clone")
    client = client_with(Role.READER, clone.repository)

    for spelling in (uid, uid.lower()):
        page = client.get(f"/records/{spelling}/")
        assert page.context["repository"] == clone.repository
        assert f'data-copy="http://testserver/records/{uid}/"' in page.text


def test_a_record_in_another_s_repository_is_like_one_that_does_not_exist(shop, tmp_path):
    other = shop.clone(tmp_path / "other")
    uid = shop.decide("Private", CHARGE, tags=["private"])
    shop.tool("retire_record", record_id=uid)
    client, key = client_with(Role.ADMINISTRATOR, other.repository), shop.repository.key(uid)
    entity = shop.repository.anchor_set.get().entity_id

    for page in (f"/records/{uid}/", "/records/x%00/", f"/admin/memory/decision/{key}/change/"):
        assert client.get(page).status_code == 404
    assert client.get("/admin/anchor-diff/", {"record": key, "entity": entity}).status_code == 404
    assert client.get("/admin/symbols/", {"repository": shop.repository.pk}).status_code == 404
    for model in ("decision", "event", "entity", "binding"):
        page = client.get(f"/admin/memory/{model}/").text
        assert not re.search(f"rivate|retired|{shop.repository.pk}", page), model


def test_the_page_tells_the_record_s_history_and_use(shop, admin_client):
    first = shop.decide("First", CHARGE)
    second = shop.supersede(first, "Second")
    shop.accept(second, reason="Seen in the logs.")
    shop.tool("add_fact", statement="It billed twice.", source="The ledger", supports=[second])
    maintain.confirm(shop.repository, second, by=PERSON)
    assert "Delivered Unknown" in words_of(admin_client.get(f"/records/{second}/"))
    shop.context(CHARGE)
    shop.context(CHARGE)

    page = words_of(admin_client.get(f"/records/{second}/"))

    assert re.search("Written by Tester.*on main.*Accepted by Reviewer.*Seen in the logs.*Confirmed", page)
    assert re.search("First superseded.*Second accepted", page)
    assert "It billed twice." in page and "Delivered 2 times in 1 day" in page
    assert "Take back the confirmation" in page
    assert "no longer in force. Second is." in words_of(admin_client.get(f"/records/{first}/"))


def test_the_page_shows_where_the_code_went_how_it_changed_and_its_place_at_the_host(shop, admin_client):
    uid = shop.decide("Whole cents", CENTS)
    shop.git("remote", "add", "origin", "https://user:secret@github.com/team/shop.git")
    shop.commit()
    shop.commit({"shop/money.py": None, "shop/amounts.py": MONEY})
    head = shop.commit({"shop/amounts.py": MONEY.replace("* 100", "* 1000")})

    page = admin_client.get(f"/records/{uid}/")
    (fragment,) = re.findall('data-fragment="([^"]*)"', page.text)

    assert f"Moved from {CENTS} to shop/amounts.py::cents" in words_of(page)
    assert (
        f"https://github.com/team/shop/blob/{head}/shop/amounts.py#L1" in page.text
        and "secret" not in page.text
    )
    for headers in ({"X-Requested-With": "XMLHttpRequest"}, {}):
        assert "<mark>1000</mark>" in admin_client.get(html.unescape(fragment), headers=headers).text


def test_the_changes_to_an_ignored_file_are_not_shown(shop, admin_client):
    shop.commit({"local.py": "mode = 1\n"})
    uid = shop.decide("Local settings", "local.py")
    shop.git("rm", "-q", "--cached", "local.py")
    shop.commit({".gitignore": "local.py\n", "local.py": "mode = 'private'\n"})

    page = admin_client.get(f"/records/{uid}/").text
    (fragment,) = re.findall('data-fragment="([^"]*)"', page)

    for shown in (page, admin_client.get(html.unescape(fragment)).text):
        assert "Only files that git tracks" in shown and "private" not in shown


def test_a_record_that_the_peer_wrote_has_a_timeline_without_events(shop, admin_client):
    record = {"id": "old", "kind": "adr", "title": "Old", "context": "c", "choice": "c", "status": "accepted"}
    record |= {
        "valid_from": "2020-01-01T00:00:00Z",
        "ratified_at": "2020-01-02T00:00:00Z",
        "ratified_by": "Lead",
    }
    shop.write({".sidegraph/decisions/old.json": json.dumps(record | {"provenance": {"source": "human"}})})
    assert shop.repository

    assert re.search("Timeline Written.*Accepted by Lead", words_of(admin_client.get("/records/old/")))


def test_each_role_is_offered_only_what_it_may_do(shop):
    uid = shop.propose("Waiting", CHARGE)
    offers = {
        "/admin/write/": Role.CONTRIBUTOR,
        "supersedes=": Role.CONTRIBUTOR,
        'value="accept"': Role.REVIEWER,
    }

    for role in Role:
        page = client_with(role, shop.repository).get(f"/records/{uid}/").text
        assert {offer for offer in offers if offer in page} == {
            o for o, needed in offers.items() if role >= needed
        }


def test_a_verdict_on_a_branch_s_proposal_is_shown_as_pending(hosted):  # noqa: F811
    old = hosted.developer.decide("Old", CHARGE)
    hosted.push()
    uid = hosted.developer.propose("New", CHARGE, supersedes=old)
    hosted.push("feature")
    client = client_with(Role.REVIEWER, hosted.repository)
    page = client.get(f"/records/{uid}/")
    assert "only on the branch feature" in words_of(page) and "def charge" in words_of(page)
    assert client.get("/admin/memory/decision/", {"repository": hosted.slug}).context["cl"].result_count == 2

    form = {"verdict": "accept", "seen": re.findall('name="seen" value="([^"]*)"', page.text)}
    after = client.post(page.context["verdict_url"], form, follow=True)

    assert 'data-state="pending"' in after.text and 'value="accept"' not in after.text
    assert "Accepted 1" not in after.text and after.context["item"].status == "proposed"
