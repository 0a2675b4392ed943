import html
import re
from itertools import combinations

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from integrity.explore import annotated, domains, folders, neighbourhood, parts, survey
from integrity.explore.treemap import Treemap
from memory.errors import SidegraphError
from memory.git import runner
from memory.models import Repository, Role, TaskRun, Usage
from memory.tasks import background
from tests.support.accounts import client_with
from tests.support.checkout import CART, CENTS, CHARGE, REFUND, RETRY, Checkout
from tests.support.hosted import hosted  # noqa: F401

SCRIPT = '<script>alert("x")</script>'


@pytest.fixture
def visit(shop, admin_client):
    def visit(name, *route, checkout=shop, status=200, **query):
        response = admin_client.get(reverse(name, args=[checkout.repository.pk, *route]), query)
        assert response.status_code == status
        return response

    return visit


def tiles(response):
    _, _, drawn = response.context["map"].drawings()[0]
    return {tile.description.partition(":")[0]: tile for tile in drawn}


def answers(response):
    blocks = re.findall(r'<pre class="answer">(.*?)</pre>', response.text, re.DOTALL)
    return [html.unescape(re.sub(r"</?span[^>]*>", "", block)).removesuffix("\n") for block in blocks]


def add_domain(shop, slug, *prefixes):
    shop.tool("add_domain", slug=slug, title=slug.title(), summary="An area.", path_prefixes=list(prefixes))


def overlap(one, other):
    return all(one[n] < other[n] + other[n + 2] and other[n] < one[n] + one[n + 2] for n in (0, 1))


def test_busy_code_with_no_memory_stands_out_until_it_has_a_record(shop, visit):
    for number in range(4):
        shop.commit({"shop/cart.py": f"{CART}# {number}\n", "CHANGES.md": f"{number}\n"})
    shop.decide("Send a key", CHARGE)
    shop.propose("Not yet memory", "shop/cart.py")

    page = visit("treemap")
    drawn = tiles(page)
    assert drawn["shop/cart.py"].description == "shop/cart.py: 5 changes, no records"
    assert [drawn[path].level for path in ("shop/cart.py", "shop/payments.py", "CHANGES.md")] == [
        "bare",
        "some",
        "other",
    ]
    area = {path: tile.box.width * tile.box.height for path, tile in drawn.items()}
    assert area["shop/cart.py"] == pytest.approx(5 * area["shop/payments.py"], rel=0.03)
    assert page.context["neglected"][0][0].path == "shop/cart.py"

    shop.decide("Totals are in cents", "shop/cart.py::Cart.total")
    assert tiles(visit("treemap", folder="shop"))["shop/cart.py"].level == "some"


def test_missing_history_is_unknown_and_not_zero(shop, visit, tmp_path):
    shop.commit({"shop/cart.py": "changed = 1\n"})
    shallow = shop.clone(tmp_path / "shallow", "--depth=1")
    page = visit("treemap", checkout=shallow)
    assert "This is a shallow clone." in page.text and ">unknown<" in page.text
    assert tiles(page)["shop/cart.py"].description == "shop/cart.py: no records"

    shallow.git("fetch", "--unshallow")
    assert "2 changes" in tiles(visit("treemap", checkout=shallow))["shop/cart.py"].description

    unborn = Checkout.create(tmp_path / "unborn")
    unborn.init()
    assert "No files yet" in visit("treemap", checkout=unborn).text
    unborn.write({"first.py": ""})
    assert "There are no commits." in visit("treemap", checkout=unborn).text


def test_history_is_read_once_for_each_head_and_never_by_a_page_or_a_refresh(shop, visit, monkeypatch):
    commands, start = [], runner.Process.__init__

    def noting(self, root, *arguments, **options):
        commands.append(arguments)
        start(self, root, *arguments, **options)

    def readings():
        return sum("--name-status" in each and "--date-order" in each for each in commands)

    monkeypatch.setattr(runner.Process, "__init__", noting)
    shop.command("refresh")
    with monkeypatch.context() as served:
        served.setattr(background, "is_on", lambda: True)
        assert "Not drawn yet" in visit("treemap").text
        assert visit("map-progress").json() == {"is_behind": True, "error": ""} and readings() == 0
    visit("treemap")
    shop.decide("Send a key", CHARGE)
    assert tiles(visit("treemap"))["shop/payments.py"].level == "some" and readings() == 1


def test_a_failed_job_is_named_on_the_page_and_not_run_by_every_visit(visit, monkeypatch):
    def fail(repository):
        raise SidegraphError("The disk is full.")

    monkeypatch.setattr(survey, "take", fail)
    assert "The disk is full." in visit("treemap").text and "The disk is full." in visit("domain-map").text
    assert "The disk is full." in visit("map-progress").json()["error"]
    assert TaskRun.objects.filter(job="maps").count() == 1


def test_a_large_tree_is_drawn_with_few_tiles_that_never_meet_and_the_rest_is_counted(db):
    repository = Repository.objects.create(slug="large")
    changes = {f"src/main/p{n % 9}/q{n % 31}/f{n}.py": 1 + 900 // (n + 1) for n in range(5000)}
    listings = folders.listings(changes, changes, {"src/main/p8": {"key"}}, {})
    parts.replace_all(repository, {parts.folder(path): each for path, each in listings.items()})

    drawn = Treemap(repository, "", by_files=False, has_history=True)
    assert [entry.path for entry in drawn.entries] == ["src/main"]
    assert drawn.entries[0].level(by_changes=True) == "thin"
    for _, whole, shown in drawn.drawings():
        leaves = [tile.box for tile in shown if tile.level != "opened"]
        assert 10 < len(shown) < 500 and all(box.x + box.width <= whole.width for box in leaves)
        assert not any(overlap(*pair) for pair in combinations(leaves, 2))
        assert any(re.match(r"\d+ more in src/main", tile.description) for tile in shown)


def test_a_file_shows_each_record_beside_its_symbol(shop, visit):
    for title, anchor in (
        ("On charge", CHARGE),
        ("On retry", RETRY),
        ("On file", "shop/payments.py"),
        ("Up", "shop"),
    ):
        shop.decide(title, anchor)
    shop.reject(shop.propose("Untrue", REFUND))

    page = visit("code", "shop/payments.py")
    file = page.context["file"]
    beside = [
        (part.lines[0][0], [each.records[0].title for each in notes]) for part, notes in file.sections()
    ]
    assert beside == [(1, ["On file"]), (5, ["On charge"]), (16, ["On retry"])]
    assert [notes.records[0].title for notes in file.above] == ["Up"] and "Untrue" not in page.text
    assert page.text.count('class="line"') == 22 and "anchor=shop/payments.py%3A%3Aretry" in page.text
    assert "Write a record" not in client_with(Role.READER).get(page.request["PATH_INFO"]).text


def test_a_long_file_is_paged_at_its_symbols_and_records_left_out_are_counted(shop, visit, monkeypatch):
    monkeypatch.setattr(annotated, "LINES", 10)
    monkeypatch.setattr(annotated, "ROOM_BESIDE", 1)
    for title in ("Older", "Newer"):
        shop.decide(title, RETRY)
    pages = [visit("code", "shop/payments.py", page=number).text for number in (1, 2, 3)]
    numbers = [[int(number) for number in re.findall(r'id="L(\d+)"', page)] for page in pages]
    assert numbers == [[*range(1, 10)], [*range(10, 16)], [*range(16, 23)]] and "?page=3#L16" in pages[0]

    page = visit("code", "shop/payments.py", symbol="retry").text
    assert 'id="symbol"' in page and "Newer" in page and "Older" not in page and "1 not shown" in page


def test_only_tracked_files_are_shown_and_never_through_a_link(shop, visit, tmp_path):
    (tmp_path / "outside").write_text("PRIVATE")
    (shop.root / "link.py").symlink_to(tmp_path / "outside")
    shop.commit()
    shop.write({"untracked.py": "PRIVATE"})
    for path in ("link.py", "untracked.py"):
        assert "PRIVATE" not in visit("code", path).text
    for path in ("../outside", "shop/../../outside", ".git/config", "a\0b", "x" * 5000, "/etc/passwd"):
        visit("code", path, status=404)
    assert visit("code", "shop", status=302).url.endswith("/map/?folder=shop")


def test_a_records_map_has_its_story_its_code_and_what_is_on_and_next_to_that(shop, visit):
    add_domain(shop, "payments", "shop")
    old = shop.decide("Old", CHARGE)
    uid = shop.supersede(old, "New", CHARGE)
    shop.tool("add_fact", statement="Measured", source="A test", supports=[uid])
    for title, anchor in ("Same", CHARGE), ("Callee", CENTS), ("Sibling", RETRY), ("Far", "shop/cart.py"):
        shop.decide(title, anchor)

    cards = visit("record-map", uid).context["map"].cards
    assert {re.sub(r", proposed", "", card.description) for card in cards} == {
        *("this record: New", "it supersedes, superseded: Old", "evidence: Measured", "domain: Payments"),
        *(f"anchor: {CHARGE}", "on the same code: Same", f"called by the anchor: {CENTS}"),
        *("on that code: Callee", f"in the same file: {RETRY}", "on that code: Sibling"),
    }
    assert not any(
        overlap((*one[:2], 212, 58), (*other[:2], 212, 58)) for one, other in combinations(cards, 2)
    )
    assert visit("record-map", uid).context["map"].cards == cards
    assert "successor: New" in [card.description for card in visit("record-map", old).context["map"].cards]


def test_domains_are_sized_by_memory_and_tied_by_records_and_code(shop, visit, monkeypatch):
    assert "No domains yet" in visit("domain-map").text
    monkeypatch.setattr(domains, "MOST_DRAWN", 3)
    for slug in ("payments", "money", "cart", "unused"):
        add_domain(shop, slug, f"shop/{slug}.py")
    shop.decide("Both", CHARGE, "shop/cart.py")
    shop.decide("One", REFUND)

    page = visit("domain-map")
    rows = {row.domain.slug: row for row in page.context["map"].rows}
    assert [(slug, row.records) for slug, row in rows.items()] == [
        ("payments", 2),
        ("cart", 1),
        ("money", 0),
        ("unused", 0),
    ]
    ties = {tie.other.slug: (tie.records, bool(tie.edges)) for tie in rows["payments"].ties}
    assert (
        ties == {"cart": (1, False), "money": (0, True)}
        and "1 smaller domain is only in the table" in page.text
    )
    for drawing in page.context["map"].drawings():
        assert max(drawing.circles, key=lambda circle: circle.radius).label == "Payments"
        for one, other in combinations(drawing.circles, 2):
            assert one.is_left != other.is_left or abs(one.y - other.y) > one.radius + other.radius


def test_trying_seeds_gives_the_tools_and_the_hooks_own_words_and_counts_nothing(shop, visit, session):
    for title, anchor in ("Send a key", CHARGE), ("Three tries", RETRY), ("No floats", "shop"):
        shop.decide(title, anchor)
    options = {"task_type": "review", "memory_budget": 900, "structure_budget": 200}

    shown = answers(visit("try-seeds", seeds=f"shop/payments.py\r\n{RETRY}", **options))
    shop.command("stats")
    assert not Usage.objects.exists()
    assert shown[0] == shop.tool(
        "get_task_context", files=["shop/payments.py", RETRY], **options
    ).removesuffix("\n")
    assert shown[1] == session.read("shop/payments.py")
    assert "Send a key" in shown[2].partition("Nearby, by title only")[2]


def test_seeds_wait_for_a_job_while_much_is_unparsed(shop, visit, monkeypatch):
    shop.commit({f"many/part_{number}.py": "step = 1\n" for number in range(40)})
    with monkeypatch.context() as served:
        served.setattr(background, "is_on", lambda: True)
        page = visit("try-seeds", seeds="step")
        assert "data-catching-up" in page.text and not answers(page)
    assert answers(visit("try-seeds", seeds="step"))


@pytest.mark.parametrize(
    ("query", "refusal"),
    [
        ({"seeds": " "}, "required"),
        ({"seeds": "a\n" * 21}, "at most 20"),
        ({"seeds": "::"}, "is blank"),
        ({"seeds": "a", "memory_budget": "9" * 5000}, "whole number"),
        ({"seeds": "a", "task_type": "other"}, "valid choice"),
    ],
)
def test_bad_seeds_are_refused_beside_their_field(visit, query, refusal):
    assert refusal in visit("try-seeds", **query).text


def test_names_stay_text_and_odd_addresses_are_not_found(shop, visit):
    path = '<img src=x>/a\n"b.py'
    shop.commit({path: "x = 1\n"})
    shop.tool("add_domain", slug="odd", title=SCRIPT, summary="An area.", path_prefixes=["."])
    uid = shop.decide(SCRIPT, "shop/cart.py", "<img src=x>")
    for page in (
        *(visit("treemap", page="9" * 30), visit("treemap", folder="<img src=x>"), visit("code", path)),
        *(
            visit("domain-map", page="x"),
            visit("record-map", uid),
            visit("try-seeds", seeds=f"{SCRIPT}\nCart\na\0b"),
        ),
    ):
        assert "<script>alert" not in page.text and "<img src=x" not in page.text
    for odd in ("..", "\0", "x" * 5000):
        visit("treemap", folder=odd, status=404)
        visit("record-map", odd, status=404)


def test_no_page_asks_more_of_the_database_as_records_grow(shop, visit, monkeypatch):
    add_domain(shop, "payments", "shop")
    uid = shop.decide("First", CHARGE)
    pages = [("treemap",), ("code", "shop/payments.py"), ("domain-map",), ("record-map", uid), ("try-seeds",)]

    def queries(records):
        for number in range(records):
            for anchor in (CHARGE, CENTS, "shop"):
                shop.decide(f"{anchor} {records} {number}", anchor)
        counts = []
        for page in pages:
            for _ in range(2):
                visit(*page, seeds=CHARGE)
            with CaptureQueriesContext(connection) as made:
                visit(*page, seeds=CHARGE)
            counts.append(len(made))
        return counts

    monkeypatch.setattr(neighbourhood, "ROOM_FOR_RECORDS", 2)
    assert queries(1) == queries(4)
    assert "on the same code: 3 more" in visit("record-map", uid).text


def test_a_hosted_repository_and_its_branches_have_maps_for_those_with_a_role(hosted):  # noqa: F811
    uid = hosted.developer.decide("Send a key", CHARGE)
    hosted.push()
    hosted.developer.git("switch", "-qc", "work")
    proposal = hosted.developer.propose("On a branch", CENTS)
    hosted.push("work")
    slug, child = hosted.repository.pk, hosted.child("work").pk
    reader, outsider = client_with(Role.READER, hosted.repository), client_with(None)
    for address, words in (
        (reverse("treemap", args=[slug]), "shop/payments.py: 1 change, 1 record"),
        (reverse("code", args=[slug, "shop/payments.py"]), "Send a key"),
        (reverse("try-seeds", args=[slug]) + f"?seeds={CHARGE}", "Send a key"),
        (reverse("record-map", args=[slug, uid]), "Gateway.charge"),
        (reverse("record-map", args=[child, proposal]), CENTS),
        (reverse("code", args=[child, "shop/money.py"]), "On a branch"),
    ):
        assert words in reader.get(address).text and outsider.get(address).status_code in (302, 404)
    assert not TaskRun.objects.filter(state="failed")
