"""SQLite and PostgreSQL compare letters differently, and the answers must not."""

from memory.models import Anchor
from tests.support.checkout import CHARGE


def titles(shop, **arguments):
    return [record["title"] for record in shop.tool("retrieve_decisions", **arguments)["decisions"]]


def test_a_folder_is_not_its_namesake_in_another_case(shop):
    shop.commit(dict.fromkeys(("lib/a.py", "lib0/a.py", "lib.d/a.py"), "def run():\n    return 1\n"))
    for folder in ("lib", "lib0", "lib.d"):
        shop.decide(f"In {folder}", f"{folder}/a.py")

    assert titles(shop, files=["lib"]) == ["In lib"]
    assert titles(shop, files=["LIB"]) == []
    assert not Anchor.objects.filter(path__under="l_b").exists()


def test_a_word_is_found_in_any_case_of_any_alphabet(shop):
    shop.decide("Überweisung (SEPA) darf nie doppelt laufen", CHARGE)

    for word in ("überweisung", "ÜBERWEISUNG", "(sepa)"):
        assert len(titles(shop, query=word)) == 1
    assert titles(shop, query="ü.*g") == []
