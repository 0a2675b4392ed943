import csv
import re

import pytest
import yaml

from memory.errors import InvalidInput
from tests.support.checkout import CENTS, CHARGE, Checkout

FORMATS = ("jsonl", "adr", "obsidian", "okf", "html", "csv", "json")


@pytest.fixture
def packed(db, tmp_path):
    return Checkout.from_fixture("peer-store-0.18", tmp_path)


def exported(checkout, format, out):
    checkout.command("export", format, "--out", str(out))
    return {file.relative_to(out).as_posix(): file.read_text("utf-8") for file in out.rglob("*.md")}


def properties(note):
    return yaml.safe_load(note.split("---\n")[1])


def test_two_clones_export_the_same_bytes_and_stay_clean(packed, tmp_path):
    outputs = []
    for checkout in (packed, packed.clone(tmp_path / "clone")):
        out = tmp_path / f"out{len(outputs)}"
        with checkout.stays_untouched():
            for format in FORMATS:
                checkout.command("export", format, "--out", str(out / format))
        outputs.append(
            {file.relative_to(out): file.read_bytes() for file in out.rglob("*") if file.is_file()}
        )

    assert outputs[0] == outputs[1]
    assert {path.parts[0] for path in outputs[0]} >= set(FORMATS)


def test_the_vault_has_every_record_and_domain_and_no_broken_link(packed, tmp_path):
    notes = exported(packed, "obsidian", tmp_path / "vault")

    by_id = {properties(note).get("id"): note for path, note in notes.items() if path != "Home.md"}
    for record in packed.json("list"):
        assert properties(by_id[record["id"]])["status"] == record["status"]
        assert ("not current" in by_id[record["id"]]) == (record["status"] in ("superseded", "rejected"))
    links = {f"{target}.md" for note in notes.values() for target in re.findall(r"\[\[(.+?)\|", note)}
    assert links == notes.keys() - {"Home.md"}
    payments = next(note for path, note in notes.items() if path.startswith("Domains/Payments"))
    assert "|A charge without a key bills twice]]" in payments
    assert "Round once" not in payments


def test_any_title_makes_a_note_of_its_own_inside_the_vault(shop, tmp_path):
    titles = ["../../up", "CON", "a/b", "A:B", "...", "語" * 150, "x]] [[y|z"]
    for title in titles:
        shop.decide(title, CHARGE)

    notes = [path for path in exported(shop, "obsidian", tmp_path / "vault") if path.startswith("Decisions/")]

    assert len({path.casefold() for path in notes}) == len(titles)
    assert all(re.fullmatch(r"Decisions/\w[\w ]* \(\w{6}\)\.md", path) for path in notes), notes


def test_the_okf_bundle_has_the_peers_names_and_no_proposal(packed, tmp_path):
    packed.command("export_okf", "--out", str(tmp_path / "okf"))
    pages = exported(packed, "okf", tmp_path / "okf")

    page = pages["decisions/retry-a-charge-three-times-01mapcr0m78mvddw62b9qygwb3.md"]
    assert properties(page)["supersedes"] == "01mapcr0ke2r1gh3hxhvprjce5"
    assert properties(pages["index.md"])["okf_version"] == "0.1"
    assert "(/domains/payments.md)" in page
    assert "A cart holds at most" not in "".join(pages.values())
    links = {target for page in pages.values() for target in re.findall(r"\]\(/(.+?)\)", page)}
    assert links == pages.keys() - {"index.md", "log.md"}
    assert all(properties(pages[path])["type"] for path in links if not path.endswith("/index.md"))


def test_csv_reads_back_with_its_text_and_without_a_formula(shop, tmp_path):
    context = 'Two lines,\n"quoted" — é'
    uid = shop.decide("=HYPERLINK(1)", CHARGE, CENTS, context=context, choice="@here")
    shop.command("export", "csv", "--out", str(tmp_path / "a.csv"))

    with (tmp_path / "a.csv").open(newline="", encoding="utf-8") as stream:
        (row,) = csv.DictReader(stream)

    assert (row["id"], row["title"], row["choice"], row["context"]) == (
        uid,
        "'=HYPERLINK(1)",
        "'@here",
        context,
    )
    assert row["anchors"] == f"{CENTS}\n{CHARGE}"


def test_viz_has_the_peers_figures_and_filters(packed):
    whole = packed.json("viz")
    assert whole["stats"] == {
        **{"decisions": 13, "facts": 4, "entities": 15, "supersede_links": 3, "truncated": 0},
        **{"orphaned_bindings": 1, "degraded_bindings": 0, "dangling_records": 0},
    }

    problems = packed.json("viz", "--only-problems")
    assert [node["label"] for node in problems["nodes"]] == [
        "Coupons were applied after rounding",
        "apply_coupon",
    ]
    current = packed.json("viz", "--no-superseded")
    assert {node["detail"].get("status") for node in current["nodes"]} == {"accepted", "proposed", None}
    few = packed.json("viz", "--max-nodes", "5")
    assert (len(few["nodes"]), few["stats"]["truncated"], few["stats"]["orphaned_bindings"]) == (5, 27, 1)
    for graph in (whole, problems, current, few):
        ends = {edge[end] for edge in graph["edges"] for end in ("from", "to")}
        assert ends <= {node["id"] for node in graph["nodes"]}


def test_viz_writes_both_files_or_neither(shop, tmp_path):
    (tmp_path / "map.json").write_text("Mine")

    with pytest.raises(SystemExit, match="2"):
        shop.command("viz", "--out", str(tmp_path / "map"))
    assert not (tmp_path / "map.html").exists()

    shop.command("viz", "--out", str(tmp_path / "other"))
    assert sorted(file.name for file in tmp_path.glob("other*")) == ["other.html", "other.json"]


def test_an_edited_note_is_kept_and_the_exit_status_says_so(shop, tmp_path):
    exported(shop, "obsidian", tmp_path / "vault")
    (tmp_path / "vault/Home.md").write_text("Mine")
    shop.decide("New")

    assert "create Decisions/New" in shop.command(
        "export", "vault", "--out", str(tmp_path / "dry"), "--dry-run"
    )
    with pytest.raises(SystemExit, match="2"):
        exported(shop, "obsidian", tmp_path / "vault")

    assert (tmp_path / "vault/Home.md").read_text() == "Mine"
    assert list(tmp_path.glob("*/Decisions/New*")) == list(tmp_path.glob("vault/Decisions/*")) != []


@pytest.mark.parametrize("out", [".sidegraph/decisions/all.json", ".git/hooks/pre-commit"])
def test_nothing_is_exported_into_the_store_or_git(shop, out):
    with pytest.raises(InvalidInput, match="inside the store or git"):
        shop.command("export", "json", "--out", str(shop.root / out))


def test_one_file_goes_to_standard_output_and_not_into_a_folder(shop, tmp_path):
    assert shop.command("export", "csv", "--out", "/dev/stdout").startswith('"id","type"')
    with pytest.raises(InvalidInput, match="one file, not a folder"):
        shop.command("export", "csv", "--out", f"{tmp_path}/new/")
