"""Each rung of the ladder, with what it must not do."""

import os

from memory.git import departures
from tests.support.checkout import CART, CENTS, CHARGE, MONEY, PAYMENTS, REFUND, RETRY, draft, section

HOW, MISSING = "How your seeds were read", "Not in the code graph"


def assert_exact(shop, seed, uid):
    answer = shop.context(seed)
    assert uid in section(answer, "Known mistakes"), answer
    assert "read as" in section(answer, HOW) and "guess" not in answer


def assert_guessed(shop, seed, uid, place):
    answer = shop.context(seed)
    assert uid in section(answer, "Related") and "(context: " in section(answer, "Related"), answer
    assert f"read as {place} (a guess: " in section(answer, HOW), answer
    assert not section(answer, "Known mistakes")


def unread(shop, seed, uid):
    answer = shop.context(seed)
    assert uid not in answer.partition("## Nearest anchored records")[0] and "(a guess" not in answer
    return answer


def test_another_spelling_of_the_same_path_is_exact(shop):
    uid, root = shop.decide("Trap", CHARGE), shop.root
    (root / "link").symlink_to("shop")

    for seed in (
        *("./shop/payments.py", "shop//x/../payments.py", "shop\\payments.py", ".\\shop\\payments.py:6"),
        *(f"{root}/shop/payments.py", f"{root}/shop/payments.py:6", (root / "shop/payments.py").as_uri()),
        *("shop/payments.py:Gateway.charge", "link/payments.py", {"name": "shop/payments.py:6"}),
    ):
        assert_exact(shop, seed, uid)
    assert not section(shop.context("shop/payments.py", CHARGE), HOW)


def test_a_path_outside_the_repository_is_not_read(shop, tmp_path):
    uid = shop.decide("Trap", CHARGE)
    (tmp_path / "other/shop").mkdir(parents=True)
    (tmp_path / "other/shop/payments.py").write_text(PAYMENTS)

    for seed in (f"{tmp_path}/other/shop/payments.py", "../other/shop/payments.py"):
        assert "outside the repository. Give a path" in section(unread(shop, seed, uid), MISSING)
    assert "Candidates: shop/payments.py" in unread(shop, "C:\\work\\shop\\payments.py", uid)
    assert_guessed(shop, "/shop/payments.py:6", uid, CHARGE)


def test_a_line_is_the_symbol_there_or_else_the_file(shop):
    charge, refund = shop.decide("Charge", CHARGE), shop.decide("Refund", REFUND)

    for seed in ("shop/payments.py:6", "shop/payments.py:6:12", "shop/payments.py#L6-L7"):
        assert_exact(shop, seed, charge)
        assert refund not in shop.mistakes(seed)
    for seed in ("shop/payments.py:1", "shop/payments.py:999"):
        assert_exact(shop, seed, refund)


def test_a_missing_or_invented_prefix_and_a_bare_file_name_are_guesses(shop):
    shop.write({"src/app/units.py": MONEY})
    uid = shop.decide("Trap", "src/app/units.py::cents")

    for seed in ("app/units.py", "a/src/app/units.py", "lib/app/units.py", "src/units.py", "units.py"):
        assert_guessed(shop, seed, uid, "src/app/units.py")
    for seed in ("app.units", "app/units", {"name": "units.py"}):
        assert_guessed(shop, seed, uid, "src/app/units.py")
    for seed in ("units.py:2", "app/units.py::cents"):
        assert_guessed(shop, seed, uid, "src/app/units.py::cents")
    for seed in ("nits.py", "app/unit.py", "units.js"):
        assert "no such file" in section(unread(shop, seed, uid), MISSING)


def test_a_name_that_every_folder_has_is_no_ground_for_a_guess(shop):
    uid = shop.decide("Package", "shop/__init__.py")

    assert "no such file" in unread(shop, "deploy/__init__.py", uid)
    assert_guessed(shop, "src/shop/__init__.py", uid, "shop/__init__.py")


def test_namesakes_are_listed_and_not_read_unless_the_seed_tells_them_apart(shop):
    shop.write({"api/v1/views.py": MONEY, "web/v2/views.py": CART})
    uid = shop.decide("Trap", "api/v1/views.py::cents")

    for seed in ("views.py", "lib/views.py", "views.py:2", "VIEWS.py"):
        listed = section(unread(shop, seed, uid), HOW)
        assert "ambiguous" in listed and "api/v1/views.py, web/v2/views.py" in listed
    assert_guessed(shop, "v1/views.py", uid, "api/v1/views.py")
    assert_guessed(shop, "views.py::cents", uid, "api/v1/views.py::cents")


def test_what_is_on_disk_is_never_swapped_for_a_namesake(shop, tmp_path):
    uid = shop.decide("Trap", CENTS)
    (tmp_path / "money.py").write_text(MONEY)
    shop.write(
        {".gitignore": "build/\n/money.py\n", "build/money.py": "", "money.py": "", "new/money.py": ""}
    )
    shop.write({"build/shop/x": "", "blob/money.py": b"\0\1\2"})
    (shop.root / "away").symlink_to(tmp_path)

    for seed in ("build/money.py", "money.py", {"name": "money.py"}, "new/money.py", "blob/money.py"):
        assert "guess" not in unread(shop, seed, uid)
    for seed in ("build/shop", "away/money.py"):
        assert "it is on disk, but" in section(unread(shop, seed, uid), MISSING)


def test_letter_case_is_a_guess_and_the_exact_spelling_wins(shop):
    uid = shop.decide("Trap", CHARGE)

    assert_guessed(shop, "Shop/PAYMENTS.py", uid, "shop/payments.py")
    assert_guessed(shop, "Payments.py", uid, "shop/payments.py")
    assert_guessed(shop, "gateway.Charge", uid, CHARGE)
    shop.write({"shop/Payments.py": ""})
    assert "guess" not in unread(shop, "shop/Payments.py", uid)
    assert "ambiguous" in unread(shop, "shop/PAYMENTS.py", uid)


def test_letter_case_is_read_the_same_where_the_file_system_ignores_it(shop, monkeypatch):
    uid, lstat, root = shop.decide("Trap", CHARGE), os.lstat, f"{shop.root}/"

    def in_any_case(path, **options):
        is_ours = str(path).lower().startswith(f"{root}shop".lower())
        return lstat(root + str(path).removeprefix(root).lower() if is_ours else path, **options)

    monkeypatch.setattr(os, "lstat", in_any_case)

    assert_guessed(shop, "Shop/Payments.py", uid, "shop/payments.py")


def test_a_member_needs_no_file_but_must_be_of_that_type(shop):
    uid = shop.decide("Trap", CHARGE)

    for seed in (
        "Gateway.charge",
        "Gateway::charge",
        {"name": "Gateway#charge"},
        "shop.payments.Gateway.charge",
    ):
        assert_exact(shop, seed, uid)
    for seed in ("Cart.charge", {"name": "Nobody.charge"}):
        assert "matches no symbol" in section(unread(shop, seed, uid), HOW)
    shop.write({"old/payments.py": PAYMENTS})
    assert "ambiguous" in unread(shop, "Gateway.charge", uid)


def test_an_inherited_member_is_a_guess_and_an_override_is_not_passed_over(shop):
    uid = shop.decide("Trap", CHARGE)
    shop.write(
        {
            "shop/banks.py": """\
            from shop.payments import Gateway
            class Bank(Gateway): pass
            class Giro(Bank): pass
            class Own(Bank):
                def charge(self): pass
            """
        }
    )

    for seed in ("Giro.charge", "shop/banks.py::Bank.charge", "banks.py::Bank.charge"):
        assert_guessed(shop, seed, uid, CHARGE)
    assert "read as shop/banks.py::Own.charge." in shop.context("Own.charge")
    assert "matches no symbol" in unread(shop, "Giro.settle", uid)


def test_a_guess_gets_room_after_the_seeds_that_were_right(shop):
    exact = shop.decide("Exact", CENTS, kind="adr")
    guessed = shop.reviewed("Guessed", "shop/cart.py", context="Long. " * 100)

    for task_type in (None, "bug-fix", "review"):
        answer = shop.context("cart.py", CENTS, task_type=task_type)
        assert answer.index(exact) < answer.index(guessed)
    assert "(from a guessed seed, on: shop/cart.py)" in answer
    tight = shop.context("cart.py", CENTS, memory_budget=520)
    assert exact in tight and guessed not in tight


def test_a_guess_keeps_the_records_of_the_directory_that_was_typed(shop):
    folder, namesake = shop.decide("Folder", "deploy"), shop.decide("Namesake", CENTS)

    answer = shop.context("deploy/money.py")

    assert folder in section(answer, "Known mistakes") and namesake in section(answer, "Related")


def with_records_on_files(shop, count, anchored):
    shop.write({f"jobs/job_{number:02}.py": "" for number in range(count)})
    drafts = [draft(f"Job {number}!", f"jobs/job_{number:02}.py") for number in anchored]
    shop.tool(
        "ratify", accept=[each["decision_id"] for each in shop.tool("propose_decisions", drafts=drafts)]
    )


def test_a_small_directory_is_read_as_its_files(shop):
    uid, other = shop.decide("Trap", CHARGE), shop.decide("Other", "deploy/limits.yaml")

    for seed in ("shop", "./shop/", {"name": "shop"}):
        answer = shop.context(seed)
        assert "(context: Why: Trap.)" in section(answer, "Related") and other not in answer
        assert "a directory of 4 files, read as __init__.py, cart.py" in section(answer, HOW)
    assert_guessed(shop, "src/shop/", uid, "shop")


def test_a_larger_directory_is_read_as_the_eight_files_with_the_most_records(shop):
    with_records_on_files(shop, 24, range(15, 24))
    shop.decide("Twice", "jobs/job_23.py")

    answer = shop.context("jobs")

    assert "Job 23!" in answer and "Job 21!" in answer and "Job 22!" not in answer
    assert "Not read, and with records: jobs/job_22.py" in section(answer, HOW)


def test_a_directory_of_more_than_24_files_is_listed_and_keeps_its_own_records(shop):
    with_records_on_files(shop, 25, [20])
    own = shop.decide("Own", "jobs")

    answer = shop.context("jobs/")

    assert own in section(answer, "Known mistakes") and "Job 20!" not in answer
    assert "25 files, too many to read" in answer and "Give one of: jobs/job_20.py (1 record), " in answer


def test_an_old_place_is_followed_by_the_anchors_that_were_on_it(shop, monkeypatch):
    shop.decide("Before", "shop/money.py")
    shop.decide("Retries", RETRY)
    shop.commit()
    head, _, retry = PAYMENTS.partition("def retry")
    shop.write({"shop/payments.py": head, "lib/again.py": f"def retry{retry}"})
    shop.commit({"shop/money.py": None, "lib/units.py": MONEY})
    monkeypatch.setattr(departures, "RECENT_COMMITS", 0)
    later, again = shop.decide("Later", "lib/units.py::cents"), shop.decide("Again", "lib/again.py::retry")

    assert_guessed(shop, "shop/money.py", later, "lib/units.py")
    assert_guessed(shop, CENTS, later, "lib/units.py::cents")
    assert_guessed(shop, RETRY, again, "lib/again.py::retry")
    assert again not in shop.context("shop/payments.py")


def test_an_old_place_that_no_record_knew_is_followed_through_history(shop):
    head, _, retry = PAYMENTS.partition("def retry")
    shop.commit({"shop/payments.py": head, "lib/again.py": f"def retry{retry}"})
    shop.git("mv", "shop/money.py", "shop/coins.py")
    shop.git("mv", "deploy", "ops")
    shop.commit()
    shop.commit({"shop/coins.py": None, "lib/units.py": MONEY, "other/money.py": "RATE = 2\n"})
    shop.git("mv", "shop/cart.py", "shop/basket.py")
    places = {
        "shop/money.py": "lib/units.py",
        CENTS: "lib/units.py::cents",
        RETRY: "lib/again.py::retry",
        "shop/cart.py": "shop/basket.py",
        "deploy/": "ops",
    }
    uids = {seed: shop.decide(f"On {place}", place) for seed, place in places.items()}

    with shop.stays_untouched():
        for seed, place in places.items():
            assert_guessed(shop, seed, uids[seed], place)


def test_what_was_removed_is_not_swapped_for_a_namesake(shop):
    shop.commit({"other/money.py": "RATE = 2\n", "other/jobs.py": "def retry(): pass\n"})
    uid = shop.decide("Stranger", "other/money.py", "other/jobs.py::retry")
    shop.commit({"shop/money.py": None, "shop/payments.py": PAYMENTS.partition("def retry")[0]})

    assert "has been removed" in section(unread(shop, "shop/money.py", uid), MISSING)
    assert "no such symbol" in section(unread(shop, RETRY, uid), MISSING)


def test_only_recent_history_is_searched_and_only_for_a_few_seeds(shop, monkeypatch):
    shop.commit({"shop/money.py": None, "lib/units.py": MONEY})
    uid = shop.decide("Later", "lib/units.py")
    shop.commit()

    assert "history was not searched" in shop.context(*(f"new/{n}.py" for n in range(4)), "shop/money.py")
    monkeypatch.setattr(departures, "RECENT_COMMITS", 1)
    assert "no such file" in unread(shop, "shop/money.py", uid)


def test_an_anchor_is_never_guessed(shop):
    wrote = shop.tool("add_decision", **draft("Trap", "src/shop/payments.py", "Shop/Cart.py"))

    assert [anchor["resolved_to"] for anchor in wrote["anchors"]] == [None, None]
