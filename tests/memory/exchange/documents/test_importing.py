import json

import pytest

from memory.actions import maintain
from memory.errors import InvalidInput, NotFound
from memory.exchange import documents
from memory.store.layout import Folder, Key
from memory.store.merge import Merge
from tests.memory.exchange.documents.samples import adr, bring, statuses
from tests.support.checkout import AGENT, CHARGE, PERSON, Checkout

A, B, C = "0001-cron.md", "0002-queue.md", "0003-stream.md"


@pytest.fixture
def shop(shop):
    """Whatever an import writes must be a legal change to the store."""
    yield shop
    assert shop.json("verify", "--against", "HEAD")["violations"] == []


def commit_on(checkout, day, files=None):
    checkout.write(files or {})
    checkout.git("add", "-A")
    checkout.git("commit", "-qm", "Change", f"--date={day}T23:30:00-0800")


def test_an_adr_becomes_a_derived_record_on_the_code_that_it_names(shop):
    choice = (
        "`Gateway.charge` and `cents()` read `limits.yaml`; see [the cart](../../shop/cart.py#L2). "
        "Not `total`, `shop/gone.py` or `requests.get`."
    )
    row = bring(shop, {A: adr("1. Queue charges", choice=choice)})[A]

    record = shop.show(row["id"])
    assert (record["title"], record["status"], record["trust"]) == ("Queue charges", "accepted", "derived")
    assert (record["source"], record["valid_from"][:10]) == (f"docs/adr/{A}", "2021-03-04")
    assert {anchor["written"] for anchor in record["anchors"]} == {
        *(CHARGE, "shop/money.py::cents", "deploy/limits.yaml", "shop/cart.py", f"docs/adr/{A}")
    }
    assert "Queue charges" in shop.context(CHARGE)


def test_only_an_accepted_document_is_in_force(shop):
    said = ("Accepted", "Draft", "Rejected", "Deprecated", "Superseded")
    files = {
        f"000{n}-x.md": adr(f"Is {word}", word, "Use `Gateway.charge`.") for n, word in enumerate(said, 1)
    }

    states = [shop.state(row["id"]) for row in bring(shop, files).values()]

    assert states == [
        *("accepted derived", "proposed unreviewed", "rejected derived"),
        *("deprecated derived", "superseded derived"),
    ]
    assert all(row["outcome"] == "unchanged" for row in bring(shop).values())


def test_a_dry_run_prints_the_same_table_and_names_each_skipped_file(shop):
    files = {A: adr("Cron"), "template.md": adr("X"), "plan.png": b"\x89PNG", "big.md": "x" * 600_000}
    shop.write(
        {f"docs/adr/{name}": text for name, text in (files | {B: adr("Café").encode("cp1252")}).items()}
    )

    with shop.stays_untouched():
        preview = shop.command("import", "--docs", "docs/adr", "--dry-run")

    assert (
        preview == shop.command("import", "--docs", "docs/adr") + "This was a dry run: nothing was written.\n"
    )
    for reason in ("is a template", "not Markdown", "limit of 512 KB", "save the file as UTF-8", "4 skipped"):
        assert reason in preview


def test_importing_again_changes_nothing_however_the_file_is_saved(shop):
    text = adr("Café")
    bring(shop, {A: text})
    stored = shop.contents()

    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert bring(shop, {A: text.replace("\n", "\r\n").encode(encoding)})[A]["outcome"] == "unchanged"
    assert shop.contents().keys() == stored.keys()


def test_each_edit_supersedes_the_last_even_a_return_to_old_words(shop):
    ids = [bring(shop, {A: adr("Cron", choice=choice)})[A]["id"] for choice in ("One.", "Two.", "One.")]

    assert [shop.show(uid)["supersedes"] for uid in ids] == [None, *ids[:2]]
    assert [shop.show(uid)["status"] for uid in ids] == ["superseded", "superseded", "accepted"]


@pytest.mark.parametrize(
    "said",
    [
        ("Proposed", "Accepted", "Deprecated", "Accepted", "Proposed"),
        ("Proposed", "Rejected", "Proposed", "Superseded", "Accepted"),
    ],
)
def test_the_record_follows_its_documents_status(shop, said):
    for status in said:
        row = bring(shop, {A: adr("Cron", status)})[A]
        still_open = [each for _, each in statuses(shop) if each in ("accepted", "proposed")]

        assert shop.show(row["id"])["status"] == row["status"] == status.lower()
        assert still_open == [status.lower()] * (status in ("Accepted", "Proposed"))
        assert bring(shop)[A]["outcome"] == "unchanged"
        shop.commit()


@pytest.mark.parametrize(
    "old, new",
    [
        (f"Superseded by [2. Queue]({B})", "Accepted"),
        ("superseded by ADR-0002", "Accepted"),
        ("Superseded by Queue", "Accepted"),
        ("Accepted", "Accepted\n\nSupersedes ADR 1"),
    ],
)
@pytest.mark.parametrize("is_later", [False, True])
def test_superseded_by_links_the_two_records(shop, old, new, is_later):
    if is_later:
        bring(shop, {A: adr("Cron")})
        shop.commit()

    rows = bring(shop, {A: adr("Cron", old), B: adr("Queue", new, date="2022-01-02")})

    assert statuses(shop) == [("Cron", "superseded"), ("Queue", "accepted")]
    assert shop.show(rows[B]["id"])["supersedes"] == rows[A]["id"]
    assert shop.show(rows[A]["id"])["valid_to"][:10] == "2022-01-02"
    with shop.stays_untouched():
        bring(shop)


def test_one_document_may_replace_several_and_a_loop_is_cut(shop):
    files = {A: adr("Cron"), B: adr("Queue"), C: adr("Stream", "Accepted, supersedes ADR-1 and ADR-2")}
    loop = {"0004-x.md": adr("X", "Superseded by ADR-5"), "0005-y.md": adr("Y", "Superseded by ADR-4")}

    rows = bring(shop, files | loop)

    assert [shop.show(rows[old]["id"])["superseded_by"] for old in (A, B)] == [[rows[C]["id"]]] * 2
    assert [title for title, status in statuses(shop) if status != "superseded"] == ["Stream"]


def test_a_proposed_successor_ends_nothing_until_it_is_accepted(shop):
    rows = bring(shop, {A: adr("Cron"), B: adr("Queue", "Proposed\n\nSupersedes ADR-1")})
    assert statuses(shop) == [("Cron", "accepted"), ("Queue", "proposed")]

    shop.accept(rows[B]["id"])

    assert statuses(shop) == [("Cron", "superseded"), ("Queue", "accepted")]
    with shop.stays_untouched():
        bring(shop)


def test_an_edit_does_not_undo_a_persons_review(shop):
    first = bring(shop, {A: adr("Cron")})[A]["id"]
    shop.accept(first)

    for choice in ("Two.", "Three."):
        row = bring(shop, {A: adr("Cron", choice=choice)})[A]

    assert statuses(shop) == [("Cron", "accepted"), ("Cron", "proposed"), ("Cron", "superseded")]
    assert (shop.show(first)["trust"], row["status"]) == ("reviewed", "proposed")
    shop.commit()
    shop.accept(row["id"])
    assert shop.show(first)["status"] == "superseded"


def test_ending_a_reviewed_record_is_asked_for_once(shop):
    uid = bring(shop, {A: adr("Cron")})[A]["id"]
    shop.accept(uid)

    for _ in range(2):
        row = bring(shop, {A: adr("Cron", "Deprecated")})[A]

    assert row["status"] == "accepted" and "until a person retires it" in row["reason"]
    assert [event["type"] for event in shop.events(uid)].count("requested") == 1


def test_the_successor_of_a_reviewed_record_is_a_proposal(shop):
    shop.accept(bring(shop, {A: adr("Cron")})[A]["id"])

    bring(shop, {A: adr("Cron", "Superseded by ADR-2"), B: adr("Queue")})

    assert statuses(shop) == [("Cron", "accepted"), ("Queue", "proposed")]
    with shop.stays_untouched():
        assert {row["outcome"] for row in bring(shop).values()} == {"unchanged"}


def test_what_was_ended_here_does_not_come_back(shop):
    rows = bring(shop, {A: adr("Cron"), B: adr("Queue", "Proposed"), C: adr("Stream")})
    maintain.retire(shop.repository, rows[A]["id"], by=AGENT, reason="Gone.")
    shop.reject(rows[B]["id"])
    shop.supersede(rows[C]["id"], "Batch")

    with shop.stays_untouched():
        bring(shop)


def test_a_renamed_document_keeps_its_record(shop):
    uid = bring(shop, {A: adr("Cron")})[A]["id"]
    shop.commit()
    shop.git("mv", f"docs/adr/{A}", f"docs/adr/{B}")
    shop.commit()

    assert documents.survey(shop.repository) == []
    (found,) = shop.json("search", "cron")["results"]
    assert (found["source"], found["provenance"]["ref"]) == (f"docs/adr/{B}", f"docs/adr/{A}")
    assert bring(shop)[B]["id"] == uid
    assert shop.show(bring(shop, {B: adr("Timers", choice="Other.")})[B]["id"])["supersedes"] == uid


def test_a_deleted_document_leaves_its_record_and_says_so(shop):
    uid = bring(shop, {A: adr("Cron"), B: adr("Queue")})[A]["id"]
    (shop.root / "docs/adr" / A).unlink()

    assert f"until they are retired: {uid}" in shop.command("import", "--docs", "docs/adr")


def test_two_clones_write_one_record_and_merge_cleanly(shop, tmp_path):
    commit_on(shop, "2019-05-06", {f"docs/adr/{A}": adr("Cron", choice="Use `retry`.", date="")})
    other = Checkout(shop.clone(tmp_path / "other").root)
    other.git("config", "user.name", "Another")
    for checkout in (shop, other):
        checkout.commit({f"{checkout.root.name}.txt": "x"})
        bring(checkout)
        checkout.commit()

    shop.git("pull", "-q", "--no-rebase", "--no-edit", str(other.root))

    (record,) = shop.json("list")
    assert (record["trust"], record["flags"], record["valid_from"][:10]) == ("derived", [], "2019-05-06")


def test_sides_that_dated_a_document_differently_merge_to_the_earlier_day():
    sides = [{"id": "A", "valid_from": f"{year}-01-01T00:00:00Z"} for year in (2024, 2019)]

    assert Merge().objects(Key(Folder.DECISIONS, "A"), None, *sides) == sides[1]


def test_an_undated_document_has_the_day_of_its_first_commit_under_any_name(shop):
    commit_on(shop, "2018-02-03", {"notes/cron.md": adr("Cron", date="")})
    (shop.root / "docs/adr").mkdir(parents=True)
    shop.git("mv", "notes/cron.md", f"docs/adr/{A}")
    commit_on(shop, "2020-04-01", {f"docs/adr/{B}": adr("Queue", date="04/03/2020")})

    rows = bring(shop, None, "--dry-run")
    assert (rows[A]["date"], rows[B]["date"]) == ("2018-02-03", "2020-04-03")
    assert "could be 2020-03-04 or 2020-04-03" in rows[B]["reason"]
    assert bring(shop, {C: adr("Stream", date="25/03/2020")})[B]["date"] == "2020-03-04"


def test_a_document_from_elsewhere_is_external_and_a_link_is_not_followed(shop, tmp_path):
    (tmp_path / "far.md").write_text(adr("Far", choice="Use `retry`."))
    shop.write({f"docs/adr/{A}": adr("Cron")})
    (shop.root / "docs/adr" / B).symlink_to(tmp_path / "far.md")

    assert "is a link" in bring(shop)[B]["reason"]
    (row,) = shop.json("import", "--docs", str(tmp_path / "far.md"))["rows"]
    assert (row["source"], shop.state(row["id"])) == ("../far.md", "accepted external")


def test_secrets_are_blanked_and_long_texts_are_cut(shop):
    choice = "Connect with password=hunter2hunter2 " + "word " * 20_000

    row = bring(shop, {A: adr("Cron", choice=choice)})[A]

    assert "hunter2" not in json.dumps(shop.stored(row["id"]))
    assert "Blanked 1 secret" in row["reason"] and "Cut to the limit: choice" in row["reason"]


def test_the_flags_shape_new_records_and_do_not_count_as_edits(shop):
    files = {A: adr("Cron", choice="word " * 100), B: adr("Queue")}
    flags = (
        "--propose",
        "--kind",
        "constraint",
        "--tag",
        "Old Docs",
        "--section-limit",
        "200",
        "--limit",
        "1",
    )

    rows = bring(shop, files, *flags)

    record = shop.show(rows[A]["id"])
    assert (record["status"], record["kind"], record["labels"]) == (
        "proposed",
        "constraint",
        ["tag:old-docs"],
    )
    assert len(record["choice"]) <= 200 and rows[B]["outcome"] == "skipped"
    assert [row["outcome"] for row in bring(shop).values()] == ["unchanged", "new"]


def test_where_review_is_required_nothing_is_accepted(shop):
    shop.configure("[review]\nrequired = true\n")

    assert bring(shop, {A: adr("Cron")})[A]["status"] == "proposed"


def test_a_profile_knows_where_its_documents_are(shop):
    plan = "# Cart\n\n## Summary\n\nOne table.\n"
    shop.write({"specs/001-cart/plan.md": plan, "notes/plan.md": plan})

    def outcomes(*flags):
        return [
            (row["source"], row["status"])
            for row in shop.json("import", "--profile", "spec-kit", *flags)["rows"]
        ]

    assert outcomes("--docs") == [("specs/001-cart/plan.md", "proposed")]
    assert outcomes("--docs", "notes") == [("notes/plan.md", "")]
    assert outcomes("--docs", "notes", "--any-doc") == [("notes/plan.md", "proposed")]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (("--docs", "nowhere"), "There is no nowhere"),
        (("--docs", "--git"), "one source"),
        (("--docs", "--path", "shop"), "--path is for"),
        (("--profile", "other"), "not a profile"),
        (("--any-doc",), "is for documents"),
        (("0001-a.md",), "use `--docs"),
    ],
)
def test_a_wrong_command_says_what_to_change(shop, arguments, message):
    with pytest.raises((InvalidInput, NotFound), match=message):
        shop.command("import", *arguments)


def test_the_survey_counts_what_is_not_imported_yet(shop):
    names = (
        f"docs/adr/{A}",
        "docs/adr/template.md",
        "api/decisions/x.md",
        f"tests/adr/{A}",
        "adr-001-x.md",
        "x.md",
    )
    shop.write({name: adr("Cron") for name in names})
    assert documents.survey(shop.repository) == [(".", 1), ("api/decisions", 1), ("docs/adr", 1)]

    for folder in (".", "docs/adr"):
        assert documents.import_folder(shop.repository, folder, by=PERSON).counts()["new"] == 1

    assert documents.survey(shop.repository) == [("api/decisions", 1)]
