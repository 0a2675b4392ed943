import pytest

from memory.errors import SidegraphError
from tests.support.checkout import CHARGE


def behind(shop, *options, file="lines.txt"):
    hunks = shop.json("blame", file, *options)["hunks"]
    return {(hunk["start"], hunk["end"]): [record["id"] for record in hunk["records"]] for hunk in hunks}


def test_each_hunk_has_the_records_that_its_commit_names_or_that_were_written_at_it(shop):
    named = shop.decide("Never retry", CHARGE)
    shop.commit({"lines.txt": "a\nb\nc\nd\n"})
    shop.commit({"lines.txt": "a\nB\nC\nd\n"}, f"Shout\n\nSidegraph-Decision: {named} — An old label")
    shop.commit({"lines.txt": "a\nB\nC\nD\n"})
    fact = shop.tool("add_fact", statement="Slow.", source="A trace")["id"]
    shop.write({"lines.txt": "a\nB\nC\nD\ne\n"})

    assert behind(shop) == {(1, 1): [], (2, 3): [named], (4, 4): [fact], (5, 5): []}
    assert behind(shop, "--range", "3,4") == {(3, 3): [named], (4, 4): [fact]}
    assert f"{named} (decision): Never retry" in shop.command("blame", "lines.txt")
    assert shop.json("blame", "lines.txt")["hunks"][-1]["date"] is None


def test_the_json_has_the_peers_keys_and_follows_a_superseded_record_into_the_archive(shop):
    old = shop.decide("Old", CHARGE)
    new = shop.supersede(old, "New")
    shop.command("compact")
    commit = shop.commit(
        {"lines.txt": "a\n"}, f"Add\n\nsidegraph-decision: {old.lower()}\nSidegraph-Decision: GONE -- Lost"
    )

    report = shop.json("blame", "lines.txt")

    (hunk,) = report.pop("hunks")
    assert report == {"file": "lines.txt", "omitted": 0, "cap": None}
    assert (hunk["sha"], hunk["date"]) == (commit, shop.git("log", "-1", "--format=%aI"))
    assert [
        [each[key] for key in ("id", "kind", "label", "resolved", "superseded_by")]
        for each in hunk["records"]
    ] == [
        [old, "decision", "Old", True, new],
        ["GONE", None, "Lost", False, None],
    ]


def test_a_squashed_message_counts_but_a_comment_or_a_mention_does_not(shop):
    message = (
        "Squash\n\n    Sidegraph-Decision: A\n\n# Sidegraph-Decision: B\nSee Sidegraph-Decision: C\nThe end."
    )
    shop.commit({"lines.txt": "a\n"}, message)

    assert behind(shop) == {(1, 1): ["A"]}


def test_beyond_the_cap_hunks_with_records_are_kept_and_the_rest_counted(shop):
    lines = [f"{number}\n" for number in range(120)]
    shop.commit({"lines.txt": "".join(lines)})
    lines[::2] = ["even\n"] * 60
    shop.commit({"lines.txt": "".join(lines)})
    shop.commit({"lines.txt": "".join(lines) + "last\n"}, "Last\n\nSidegraph-Decision: A")

    report = shop.json("blame", "lines.txt")

    assert (len(report["hunks"]), report["omitted"], report["cap"]["rows"]) == (50, 71, 50)
    assert report["hunks"][-1]["records"] and "And 71 more hunks" in shop.command("blame", "lines.txt")


@pytest.mark.parametrize("name", ["-L1,1", "a *.txt", ":(top)x", "caf\u00e9\n.txt"])
def test_a_files_name_is_only_a_name(shop, name):
    shop.commit({name: f"{'0' * 40} 7 7 1\n"})

    assert behind(shop, file=f"./{name}") == {(1, 1): []}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.py"], "not a file"),
        (["shop"], "not a file"),
        (["new.py"], "Name a committed file"),
        (["shop/money.py", "--range", "90,99"], "has only 3 lines"),
        (["shop/money.py", "--range", "0,1"], "two line numbers"),
        (["shop/money.py", "--range", "/def/"], "two line numbers"),
    ],
)
def test_bad_input_is_named(shop, arguments, cause):
    shop.write({"new.py": "a\n"})

    with pytest.raises(SidegraphError, match=cause):
        shop.command("blame", *arguments)


def test_in_a_shallow_clone_old_lines_are_unknown(shop, tmp_path):
    shop.commit({}, "Unrelated\n\nSidegraph-Decision: A")
    clone = shop.clone(tmp_path / "clone", "--depth=1")

    (hunk,) = clone.json("blame", "shop/money.py")["hunks"]

    assert hunk["history_cut"] and not hunk["records"]
    assert "history is cut" in clone.command("blame", "shop/money.py")
