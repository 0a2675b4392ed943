"""With the real model, which is fetched once and kept in the virtual environment."""

import sys
from pathlib import Path

import pytest

from memory.errors import SidegraphError
from memory.meaning import files
from memory.models import Embedding
from memory.recall.search import meaning
from tests.support import services
from tests.support.checkout import CENTS, CHARGE

QUESTION = "can a shopper get billed double?"


@pytest.fixture
def model(monkeypatch):
    monkeypatch.delenv("SIDEGRAPH_MODEL")
    monkeypatch.setattr(files, "user_cache_path", lambda name: Path(sys.prefix) / "models")
    try:
        files.fetch()
    except SidegraphError as error:
        services.missing(str(error))


@pytest.fixture
def filled(shop):
    shop.decide(
        "Never retry a charge", CHARGE, context="Customers paid twice for one order.", choice="Use a key."
    )
    shop.decide("Amounts are whole cents", CENTS, context="Floats round badly.", choice="Keep integers.")
    return shop


def test_meaning_finds_what_shares_no_word(filled, model):
    by_text, fused = filled.json("search", QUESTION, "--text-only"), filled.json("search", QUESTION)

    assert (by_text["ranking"], by_text["results"]) == ("text", [])
    assert (fused["ranking"], fused["results"][0]["title"]) == ("text and meaning", "Never retry a charge")
    assert filled.json("search", "Which font does the newsletter use?")["results"] == []
    assert filled.json("search", QUESTION, "--kind", "adr")["results"] == []


def test_records_that_the_model_has_not_read_are_told_of_and_still_found(filled, model, monkeypatch):
    monkeypatch.setattr(meaning, "MOST_READ_IN_PASSING", 0)

    answer = filled.json("search", "whole cents")

    assert answer["results"][0]["title"] == "Amounts are whole cents"
    assert "has not read 2 records" in answer["notes"][0]
    assert "It has read 2 records" in filled.command("embed")
    assert (filled.json("search", "whole cents")["notes"], Embedding.objects.count()) == ([], 2)


def test_nothing_is_fetched_unasked(filled, monkeypatch, tmp_path):
    monkeypatch.delenv("SIDEGRAPH_MODEL")
    monkeypatch.setattr(files, "user_cache_path", lambda name: tmp_path / "cache")

    assert filled.json("search", "cents")["ranking"] == "text"
    assert not (tmp_path / "cache").exists()


def test_a_broken_model_or_a_missing_extra_leaves_the_text_ranking(filled, monkeypatch, tmp_path):
    (tmp_path / files.MODEL).write_text("not a model")
    monkeypatch.setenv("SIDEGRAPH_MODEL", str(tmp_path))
    broken = filled.json("search", "cents")
    monkeypatch.setitem(sys.modules, "memory.meaning.model", None)
    lacking = filled.json("search", "cents")

    assert [(each["ranking"], len(each["results"])) for each in (broken, lacking)] == [("text", 1)] * 2
    assert "cannot be loaded" in broken["notes"][0]
    assert "'.[meaning]'" in lacking["notes"][0]
