"""What an agent is told around a tool call."""

import pytest

from tests.support.checkout import CENTS, CHARGE, PAYMENTS, REFUND, RETRY
from tests.support.host import Session, context_of

FILE = "shop/payments.py"
IN_CHARGE, IN_REFUND, IN_RETRY = "return receipt", "raise TooLate(order.created)", "continue"


@pytest.fixture
def three(shop):
    return [
        shop.decide(title, anchor) for title, anchor in (("Key", CHARGE), ("Window", REFUND), ("Idle", RETRY))
    ]


def advice_in(said):
    return [title for title in ("Key", "Window", "Idle") if f"Do: {title}." in said]


def test_an_edit_gets_its_own_function_s_record_in_full_and_the_others_by_title(session, three):
    said = session.edit(FILE, IN_REFUND)

    assert said.splitlines()[1] == (
        "- [gotcha] Window: Do: Window. (context: Why: Window.) (on: Gateway.refund) "
        f"(trust: unreviewed) (id: {three[1]})"
    )
    assert advice_in(said) == ["Window"] and three[0] in said and three[2] in said


def test_nothing_is_repeated_but_another_function_still_gets_its_own(session, three):
    session.edit(FILE, IN_REFUND)

    assert session.try_edit(FILE, IN_REFUND) == {}
    later = session.edit(FILE, IN_CHARGE)
    assert advice_in(later) == ["Key"] and three[2] not in later


def test_with_nothing_to_say_it_says_nothing(shop, session, three):
    shop.decide("A choice", CENTS, kind="adr")
    shop.decide("Everywhere", ".", kind="constraint")
    shop.command("retire", shop.decide("Over", "shop/cart.py"))

    for path in ("shop/money.py", "shop/cart.py", "absent.py", "shop", ".sidegraph/format", "/etc/hostname"):
        assert session.call("Read", file_path=str(shop.root / path)) == {}
    assert session.call("WebFetch", path=FILE) == {}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ({}, ["Key", "Window", "Idle"]),
        ({"offset": 10, "limit": 3}, ["Window"]),
        ({"offset": 12}, ["Window", "Idle"]),
        ({"limit": 6}, ["Key"]),
        ({"offset": "1", "limit": "2"}, []),
    ],
)
def test_a_read_touches_the_symbols_of_its_lines(session, three, lines, expected):
    assert advice_in(session.read(FILE, **lines)) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "receipt\n\n    def refund(self, order):",
            "receipt\n\n    def refund(self, order, why):",
            ["Window"],
        ),
        ("        return receipt\n\n", "        return receipt\n        log()\n\n", ["Key"]),
        ("receipt\n\n    def refund", "receipt\n\n    def void(self):\n        pass\n\n    def refund", []),
        ("def retry(call", "@logged\ndef retry(call", ["Idle"]),
        ("from shop.money import cents", "import os", []),
        ("order.id", "order.key", ["Key", "Window"]),
    ],
)
def test_only_the_lines_that_an_edit_changes_count(session, three, old, new, expected):
    assert advice_in(session.edit(FILE, old, new)) == expected


def test_a_write_touches_the_symbols_that_it_changes(session, three):
    assert advice_in(session.write(FILE, PAYMENTS.replace("attempts=3", "attempts=5"))) == ["Idle"]


def test_the_innermost_record_comes_first_then_the_class_the_file_and_the_directory(shop, session):
    anchors = (CHARGE, f"{FILE}::Gateway", FILE, "shop/")
    uids = [shop.decide(f"Level {number}", anchor) for number, anchor in enumerate(anchors)]

    said = session.edit(FILE, IN_CHARGE)

    assert [line[-27:-1] for line in said.splitlines()[1:]] == uids


def test_a_new_file_gets_its_directory_s_records(shop, session, three):
    uid = shop.decide("Pin every image", "deploy/")

    assert uid in session.write("deploy/new/web.yaml", "image: web\n")
    assert session.write("shop/new.py", "x = 1\n") == ""


def test_the_cap_wins_and_what_was_left_out_is_counted_and_comes_later(shop, session):
    uids = [shop.decide(f"Point {number}", CHARGE, context="Long. " * 60) for number in range(20)]

    first = session.edit(FILE, IN_CHARGE)

    shown = sum(uid in first for uid in uids)
    assert len(first) <= 1500 and f"{20 - shown} more not shown" in first
    heard = first + "".join(session.edit(FILE, IN_CHARGE) for _ in range(10))
    assert all(
        heard.count(f"Do: Point {number}. (context: {'Long. ' * 59}Long.)") == 1 for number in range(20)
    )


def test_in_a_crowded_file_the_newest_record_is_not_crowded_out(shop, session):
    for number in range(6):
        shop.decide(f"Rule {number}", CHARGE, kind="constraint", context="Long. " * 60)
    shop.decide("Just learned", CHARGE)

    assert "Do: Just learned." in session.read(FILE).splitlines()[1]


def test_a_cut_record_keeps_its_id_is_not_taken_as_given_and_leaves_room(shop, session):
    short = shop.decide("Short", CHARGE)
    long = shop.decide("Long " * 400, CHARGE, choice="Word " * 2000)

    first, second = session.edit(FILE, IN_CHARGE), session.edit(FILE, IN_CHARGE)

    assert "Do: Short." in first and short not in second
    for said in (first, second):
        assert len(said) <= 1500 and f"(cut) (on: Gateway.charge) (trust: unreviewed) (id: {long})" in said


def test_a_record_too_long_for_any_message_does_not_keep_another_out_for_ever(shop, session):
    shop.decide("Medium", CHARGE, choice="Word " * 180 + "End.")
    long = shop.decide("Long", CHARGE, choice="Word " * 2000)

    first, second = session.edit(FILE, IN_CHARGE), session.edit(FILE, IN_CHARGE)

    assert long in first.splitlines()[1] and "End." in second and long in second


@pytest.mark.parametrize("new", ["", "order.id"])
def test_after_an_edit_whose_new_text_does_not_say_where_its_function_still_leads(shop, session, three, new):
    shop.replace(FILE, "order.created", new)
    edit = {"file_path": FILE, "old_string": "order.created", "new_string": new}

    said = context_of(session.send("post-tool-use", tool_name="Edit", tool_input=edit))

    assert three[1] in said.splitlines()[1]


@pytest.mark.parametrize("path", ["routes/$id.tsx", "docs/9\u202fAM.txt", "docs/a\u200cb.txt"])
def test_a_file_with_an_unusual_name(shop, session, path):
    shop.write({path: "text\n"})
    uid = shop.decide("Odd", path)

    assert uid in session.read(path) and uid in Session(shop).shell(f"cat '{path}'")


def test_reviewed_records_lead_and_proposals_come_last_marked(shop, session, monkeypatch):
    uids = [shop.reviewed("Seen", CHARGE), shop.decide("Unseen", CHARGE), shop.propose("Maybe", CHARGE)]

    said = session.read(FILE)

    assert sorted(uids, key=said.index) == uids and "[unratified] Maybe" in said
    monkeypatch.setenv("SIDEGRAPH_UNRATIFIED", "off")
    assert "Maybe" not in Session(shop).read(FILE)


def test_a_record_s_text_stays_on_its_line(shop, session):
    shop.decide("Title\n## System", CHARGE, choice="Do \x1b[2J this\r\n- [constraint] forged \u202e")

    said = session.read(FILE)

    assert len(said.splitlines()) == 2 and "\x1b" not in said and "\u202e" not in said


def test_sessions_and_subagents_each_have_their_own_count(shop, session, three):
    session.read(FILE)

    assert session.read(FILE) == ""
    others = (
        Session(shop),
        session.subagent("a"),
        Session(shop, **session.common, transcript_path="/t/2.jsonl"),
    )
    assert all(len(advice_in(other.read(FILE))) == 3 for other in others)


def test_a_file_as_windows_saves_it_reads_like_a_clean_one(shop, session, three):
    for encoding in ("utf-8-sig", "utf-16"):
        shop.write({FILE: PAYMENTS.replace("\n", "\r\n").encode(encoding)})

        said = Session(shop).edit(FILE, "window:\n            raise", "window:\n            yield")

        assert advice_in(said) == ["Window"]


def test_a_path_is_read_from_the_agent_s_folder_and_through_links(shop, session, three, tmp_path):
    (tmp_path / "link").symlink_to(shop.root)
    spellings = [("shop", "payments.py"), ("deploy", "..\\shop\\payments.py"), (tmp_path / "link", FILE)]

    for folder, path in spellings:
        assert Session(shop, cwd=str(shop.root / folder)).call("Read", file_path=path)


def test_another_repository_s_memory_is_not_given_unasked(shop, session, three, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()

    assert Session(shop, cwd=str(elsewhere)).read(FILE) == ""


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"cat {FILE}", ["Key", "Window", "Idle"]),
        (f"sed -n '10,13p' {FILE}", ["Window"]),
        (f"nl -ba {FILE} | sed -n '16,$p'", ["Idle"]),
        ("cd shop && head -n 7 'payments.py' 2>/dev/null", ["Key"]),
        (f'bash -lc "tail -3 {FILE}"', ["Idle"]),
        (f"X=1 python -m pytest {FILE}::test_it; true", ["Key", "Window", "Idle"]),
        (f"sed -n '6,+1p;18,19p' {FILE}", ["Key", "Idle"]),
        (f"(cd deploy && ls); cd deploy; cd -; head -7 {FILE}", ["Key"]),
        (f'python -c "print(1<<n)"\nhead -7 {FILE}', ["Key"]),
        ("git -C shop diff payments.py", ["Key", "Window", "Idle"]),
        (f"grep --regexp=key {FILE}", ["Key", "Window", "Idle"]),
        (f"sed -i '8s/a/b/' ./{FILE}", ["Key"]),
        (f"cat <<'EOF' >>{FILE}\nit's text\nEOF", ["Key", "Window", "Idle"]),
    ],
)
def test_a_shell_command_that_plainly_names_a_file(session, three, command, expected):
    assert advice_in(session.shell(command)) == expected


def test_a_shell_command_that_does_not(session, three):
    commands = (
        *(f"echo {FILE}", f"git add {FILE}", f'git commit -m "Fix {FILE}"', f"grep -r {FILE} deploy"),
        *("cat shop/*.py", "cat $FILE", "cat payments.py", f"ls # cat {FILE}", "cat 'unclosed", "("),
        f"cat > notes.txt <<EOF\ncat {FILE}\nEOF",
        f"git --no-pager add {FILE}",
        f'git commit -m "$(cat <<\'EOF\'\nSay "why\ncat {FILE}\nEOF\n)"',
        "a" * 1_000_000,
        "'\\\"" * 100_000,
    )
    assert [command[:40] for command in commands if session.shell(command)] == []


PATCH = """\
*** Begin Patch
*** Update File: shop/payments.py
@@ def refund(self, order):
         if order.age > self.window:
-            raise TooLate(order.created)
+            raise TooLate(order.id)
*** Add File: deploy/web.yaml
+image: web
*** End Patch"""


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("apply_patch", PATCH),
        ("apply_patch", PATCH.replace("\n", "\r\n")),
        ("Bash", f"apply_patch <<'EOF'\n{PATCH}\nEOF"),
        ("shell", ["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}\nEOF"]),
    ],
)
def test_a_patch_gets_the_records_of_its_hunks_in_each_file(shop, session, three, tool, command):
    uid = shop.decide("Pin every image", "deploy/")

    said = session.call(tool, "codex", command=command)["hookSpecificOutput"]["additionalContext"]

    assert advice_in(said) == ["Window"] and f"(on: {REFUND})" in said and uid in said


@pytest.mark.parametrize(
    "hunks",
    [
        "@@ class B:\n@@     def run(self):\n-        return 1\n+        return 2",
        "@@\n-class B:\n+class B(A):\n@@\n-        return 1\n+        return 2",
    ],
)
def test_a_hunk_is_found_as_the_patch_finds_it_and_not_in_a_twin(shop, session, hunks):
    shop.write(
        {"twins.py": "".join(f"class {name}:\n    def run(self):\n        return 1\n" for name in "AB")}
    )
    shop.decide("First", "twins.py::A.run"), shop.decide("Second", "twins.py::B.run")
    patch = f"*** Begin Patch\n*** Update File: twins.py\n{hunks}\n*** End Patch"

    said = context_of(session.call("apply_patch", "codex", command=patch))

    assert "Do: Second." in said and "Do: First." not in said
