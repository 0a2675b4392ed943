"""Branches that change one store: with the driver, and without it."""

import json
from importlib import import_module

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from memory.actions import maintain, merging, upkeep
from memory.errors import NotFound
from memory.recall.refs import Ref
from memory.store import marker
from memory.store.encoding import Damaged, parse
from tests.support.checkout import CENTS, CHARGE, MONEY, PERSON, REFUND, RETRY, SHOP, Checkout
from tests.support.team import apart, conflicted, resolve, unmerged

ENDED = "2099-01-01T00:00:00Z"
FOLDERS = ("bindings", "decisions")


def supersede_twice(shop):
    old = shop.decide("Old", CHARGE)
    return old, *apart(shop, lambda: shop.supersede(old, "Ours"), lambda: shop.supersede(old, "Theirs"))


def rewrite(shop, uid, folder="decisions", **fields):
    """As the peer does it: in the usual form, and with no event."""
    text = json.dumps(shop.stored(uid, folder) | fields, indent=2, sort_keys=True)
    return lambda: shop.file(uid, folder).write_text(text + "\n")


def anchor(shop, uid, *anchors):
    return lambda: shop.tool("add_anchors", record_id=uid, anchors=list(anchors))


def test_two_branches_that_run_init_and_anchor_the_same_code_need_no_driver(db, tmp_path):
    shop = Checkout.create(tmp_path / "shop")
    shop.write(SHOP)

    def begin(title):
        marker.create(shop.store)
        return shop.decide(title, CHARGE, tags=["money"])

    uids = apart(shop, lambda: begin("Ours"), lambda: begin("Theirs"))

    assert not unmerged(shop) and len(list(shop.store.glob("entities/*"))) == 2
    assert all(uid in shop.mistakes(CHARGE) for uid in uids)


def test_new_code_in_the_place_of_a_pinned_entity_gets_an_entity_of_its_own(shop):
    moved = shop.decide("Moved", CENTS)
    shop.commit()
    shop.commit({"shop/money.py": "", "shop/units.py": MONEY})
    shop.command("pin")
    shop.commit({"shop/money.py": "def cents():\n    raise Gone\n"})

    new = shop.decide("New", CENTS)

    assert shop.stored(new, "bindings") != shop.stored(moved, "bindings")
    assert shop.places(moved) == ["moved shop/units.py::cents"]


def test_the_driver_is_registered_once_for_every_worktree_and_changes_no_tracked_file(shop, tmp_path):
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Checkout(tmp_path / "linked")
    shop.write({".git/info/attributes": "*.png binary"})

    assert merging.register_driver(linked.repository)
    assert not merging.register_driver(shop.repository)

    supersede_twice(linked)
    assert not unmerged(linked) and not linked.status() and not shop.status()
    assert (shop.root / ".git/info/attributes").read_text().startswith("*.png binary\n")


def test_the_driver_merges_only_the_store_in_a_subfolder_of_any_name(shop):
    folder = shop.root / 'odd [a] "name" é'
    marker.create(folder / ".sidegraph")

    merging.register_driver(upkeep.initialise(folder)[0])

    paths = (f"{folder.name}/.sidegraph/decisions/A.json", f"{folder.name}/data/A.json")
    drivers = [shop.git("check-attr", "merge", path).split()[-1] for path in paths]
    assert drivers == ["sidegraph", "unspecified"]


def test_outside_git_there_is_nothing_to_register(db, tmp_path):
    marker.create(tmp_path / ".sidegraph")

    assert not merging.register_driver(Checkout(tmp_path).repository)


def test_git_leaves_its_own_markers_if_the_command_is_gone(shop):
    merging.register_driver(shop.repository)
    command = shop.git("config", "merge.sidegraph.driver")
    shop.git("config", "merge.sidegraph.driver", command.replace("sidegraph", "uninstalled"))

    old, *_ = supersede_twice(shop)

    assert shop.file(old).read_text().count('"valid_to"') == 2 and unmerged(shop)


def test_the_driver_merges_opposite_verdicts_only_if_events_keep_both(shop):
    merging.register_driver(shop.repository)
    ours, peers = shop.propose("Ours", CHARGE), shop.propose("The peer's", CHARGE)
    accept, reject = rewrite(shop, peers, status="accepted"), rewrite(shop, peers, status="rejected")

    apart(shop, lambda: (shop.accept(ours), accept()), lambda: (shop.reject(ours), reject()))

    assert conflicted(shop) == [f"decisions/{peers}.json"]
    assert shop.file(peers).read_text().count("<<<<<<<") == 1
    assert (shop.stored(ours)["status"], shop.stored(ours)["valid_to"]) == ("accepted", None)
    assert all("contested" in shop.state(uid) for uid in (ours, peers))


SAVED = {
    "merge": ("merge", str),
    "diff3": ("diff3", str),
    "zdiff3": ("zdiff3", str),
    "CRLF and a BOM": ("merge", lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "longer markers": ("diff3", lambda text: text.translate({ord(mark): mark * 2 for mark in "<|=>"})),
}


@pytest.mark.parametrize(("style", "save"), SAVED.values(), ids=SAVED)
def test_a_file_with_markers_is_read_as_both_sides_until_it_is_resolved(shop, style, save):
    shop.git("config", "merge.conflictStyle", style)
    uid = shop.propose("Disputed", CHARGE)
    apart(
        shop,
        lambda: (shop.accept(uid), anchor(shop, uid, REFUND, RETRY)()),
        lambda: (shop.reject(uid), anchor(shop, uid, CENTS)()),
    )
    old = {f"{folder}/{uid}.json": save(shop.file(uid, folder).read_text()).encode() for folder in FOLDERS}
    shop.write({f".sidegraph/{path}": content for path, content in old.items()})

    with shop.stays_untouched():
        shown = shop.show(uid)
        assert conflicted(shop) == list(old) and not shop.problems()
    assert (shown["status"], shown["valid_to"], len(shown["anchors"])) == ("accepted", None, 4)
    assert "contested" in shown["flags"]
    with pytest.raises(Damaged, match="conflict markers"):
        parse(shop.file(uid).read_text("utf-8-sig"))

    assert resolve(shop) == old
    assert shop.show(uid) == shown and shop.stored(uid)["valid_to"] is None
    assert not conflicted(shop) and not resolve(shop)


def test_markers_that_were_committed_and_merged_again_are_read(shop):
    old = shop.decide("Old", CHARGE)

    first, *_ = apart(shop, *(lambda title=title: shop.supersede(old, title) for title in "ABC"))

    assert shop.file(old).read_text().count("<<<<<<<") == 2
    assert shop.show(old)["valid_to"] == shop.show(first)["valid_from"]


def test_two_texts_are_both_served_as_contested_until_one_is_chosen(shop):
    uid = shop.reviewed("Edited twice", CHARGE)
    apart(shop, rewrite(shop, uid, choice="Retry."), rewrite(shop, uid, choice="Never retry."))

    for _ in range(2):
        assert "[contested] Edited twice: [merge conflict] Never retry. [or] Retry." in shop.mistakes(CHARGE)
        assert "two texts" in shop.tool("ratify", accept=[uid])[uid]
        resolve(shop)
    shop.edit(uid, choice="Never retry.")

    assert shop.state(uid) == "accepted unreviewed edited"


def test_sides_that_cannot_be_served_together_are_reported_and_left_alone(shop):
    uid = shop.decide("Two kinds", CHARGE)
    apart(shop, rewrite(shop, uid, kind="adr"), rewrite(shop, uid, kind="lesson"))

    with shop.stays_untouched():
        assert "differ in `kind`" in shop.problems()[f".sidegraph/decisions/{uid}.json"]
        assert not resolve(shop) and conflicted(shop) == [f"decisions/{uid}.json"]
        with pytest.raises(NotFound, match="conflict markers"):
            shop.accept(uid)


@pytest.mark.parametrize("resolved", [False, True])
def test_the_peer_s_opposite_verdicts_stay_contested_until_someone_decides(shop, resolved):
    uid = shop.propose("Disputed", CHARGE)
    accept = rewrite(shop, uid, status="accepted", ratified_by="Ann", ratified_at=ENDED)
    apart(shop, accept, rewrite(shop, uid, status="rejected", valid_to=ENDED))
    if resolved:
        resolve(shop)
    assert shop.state(uid) == "accepted unreviewed contested"

    shop.accept(uid)

    assert shop.state(uid) == "accepted reviewed"
    assert (shop.stored(uid)["ratified_by"], shop.stored(uid)["valid_to"]) == ("Ann", None)


def test_an_action_on_a_file_with_markers_keeps_both_sides(shop):
    uid = shop.decide("Anchored")
    apart(shop, anchor(shop, uid, CHARGE, REFUND), anchor(shop, uid, CENTS))
    assert conflicted(shop)

    anchor(shop, uid, RETRY)()

    assert len(shop.stored(uid, "bindings")) == 4 and not conflicted(shop)


def test_packs_and_small_files_with_markers_are_read_and_resolved(shop):
    uids = sorted(shop.decide(title, CHARGE) for title in "ABC")
    bodies = {uid: shop.stored(uid) for uid in uids}
    for uid in uids:
        shop.file(uid).unlink()

    def pack(uid, marker_text):
        archived = bodies[uids[2]] | {"record_type": "decision", "status": "deprecated", "valid_to": ENDED}
        files = {
            "shards/00.shard": json.dumps({"type": "decision", "id": uid, "body": bodies[uid]}),
            "archive/a.jsonl": json.dumps(
                archived | {"valid_to": ENDED.replace("01T", f"0{uids.index(uid) + 1}T")}
            ),
            "format": marker_text,
            "config.toml": f"# By {uid}.",
        }
        return lambda: shop.write({f".sidegraph/{path}": f"{text}\n" for path, text in files.items()})

    apart(shop, pack(uids[0], "sidegraph-store 1.0.0"), pack(uids[1], "sidegraph-store 2.0.0"))

    assert conflicted(shop) == ["archive/a.jsonl", "config.toml", "format", "shards/00.shard"]
    listed = shop.json("list")
    assert sorted(record["id"] for record in listed) == uids
    assert len(resolve(shop)) == 4 and shop.json("list") == listed and not shop.problems()
    assert (shop.store / "format").read_text() == "sidegraph-store 2.0.0\n"


def test_keeping_one_side_of_the_bindings_loses_no_anchor(shop):
    uid = shop.decide("Anchored", CHARGE)
    shop.file(uid, "bindings").unlink()

    apart(shop, anchor(shop, uid, REFUND), anchor(shop, uid, RETRY), options=["-X", "ours"])

    assert len(shop.stored(uid, "bindings")) == 1
    assert uid in shop.mistakes(REFUND) and uid in shop.mistakes(RETRY)
    assert [each["record_id"] for each in shop.tool("find_entity", name="retry")["bindings"]] == [uid]
    anchor(shop, uid, RETRY)()
    assert len(shop.stored(uid, "bindings")) == 2


def test_one_symbol_that_two_branches_anchored_by_twin_entities_is_one_anchor(shop):
    uid = shop.reviewed("Anchored", RETRY)

    def add(spelling):
        return lambda: maintain.add_anchors(shop.repository, uid, [Ref.read(spelling)], by=PERSON)

    apart(shop, add(CHARGE), add("shop/payments.py::charge"))
    resolve(shop)

    assert len(shop.stored(uid, "bindings")) == 3
    assert shop.places(uid) == [f"live {CHARGE}", f"live {RETRY}"]
    assert shop.state(uid) == "accepted reviewed"
    found = shop.tool("find_entity", name="charge", file_path="shop/payments.py")
    assert [each["record_id"] for each in found["bindings"]] == [uid]
    maintain.move_anchor(shop.repository, uid, Ref.read(CHARGE), None, by=PERSON)
    assert shop.places(uid) == [f"live {RETRY}"]


def test_a_confirmation_does_not_bring_back_what_another_branch_detached(shop):
    uid = shop.decide("Anchored", CHARGE, RETRY)

    apart(shop, lambda: shop.command("anchor", uid, "--detach", RETRY), lambda: shop.command("confirm", uid))

    assert shop.places(uid) == [f"live {CHARGE}"]


def test_an_upgrade_reads_the_files_that_the_last_release_left_out(shop):
    old, *_ = supersede_twice(shop)
    assert conflicted(shop)
    models = MigrationLoader(connection).project_state().apps
    for model, rows in (("ConflictedFile", {}), ("Record", {"uid": old})):
        models.get_model("memory", model).objects.filter(**rows).delete()

    import_module("memory.migrations.0003_merges").read_everything_again(models, None)

    assert f"(id: {old})" in shop.context(CHARGE) and conflicted(shop)
