from datetime import date

import pytest

from memory.exchange.documents import dates, profiles, reading, statuses
from memory.exchange.documents.document import Skipped
from tests.memory.exchange.documents.samples import adr


def read(text, name="0007-queue.md"):
    return reading.read(f"docs/adr/{name}", text)


BODY = "## Context\n\nOrders pile up.\n\n## Decision\n\nWe queue them.\n"
ADOC_BODY = "== Context\n\nOrders pile up.\n\n== Decision\n\nWe queue them.\n"
RST_BODY = "Context\n-------\n\nOrders pile up.\n\nDecision\n--------\n\nWe queue them.\n"
DIALECTS = [
    ("md", adr("7. Use a queue", "Rejected")),
    ("md", adr("7. Use a queue", "Rejected").replace("\n", "\r\n")),
    ("md", adr("7. Use a queue", "Rejected").replace("\n", "\r").replace(" ", "\u00a0")),
    ("md", adr("ADR-0007: Use a queue", "**REJECTED**").replace("## ", "#### 1.2 ")),
    ("md", adr("7. Use a queue", "Rejected").replace("## ", "##")),
    ("md", adr("7. Use a queue", "Rejected").replace("## ", "# ")),
    ("md", f"# Use a queue\n\n* Status: rejected <!-- optional -->\n* Date: 2021-03-04\n\n{BODY}"),
    ("md", f"---\nStatus: rejected\ndate: 2021-03-04\n---\n# Use a queue\n\n{BODY}"),
    ("md", "---\ntitle: 'ADR007: Use a queue'\nstatus: [rejected]\n"
     f"date: 2021-03-04T23:00:00-08:00\n---\n{BODY}"),
    ("md", f'+++\ntitle = "Use a queue"\nstatus = "rejected"\ndate = 2021-03-04\n+++\n{BODY}'),
    ("md", f"# [ADR 7] Use a queue\n\n**Status:** ❌ Rejected · **Date:** 4 March 2021\n\n{BODY}"),
    ("md", f"# Use a queue\n\n> **Status**: Rejected\n> **Date**: March 4th, 2021\n\n{BODY}"),
    ("md", f"# Use a queue\n\nStatus: Rejected\nDate: 2021/03/04\n---\n\n{BODY}"),
    ("md", f"# Use a queue\n\n| | |\n|-|-|\n| Date | 04.03.2021 |\n| **Status** | Rejected |\n\n{BODY}"),
    ("md", f"# Use a queue\n\n| Status | Date |\n|-|-|\n| Rejected | 2021-03-04 |\n\n{BODY}"),
    ("md", "# Use a queue\n\n"
     f"<table><tr><th>Status</th><td>Rejected (2021-03-04)</td></tr></table>\n\n{BODY}"),
    ("md", "Use a queue\n===\n\n## Status: Rejected\n\n## Changelog\n\n- 2022-01-01: Typo\n"
     f"- 2021-03-04: Draft\n\n{BODY}"),
    ("md", f"# ADR 7\n\n## Title\n\nUse a queue\n\n## Date\n\n2021-03-04\n\n{BODY}\n## Status\n\n"
     "    Rejected\n"),
    ("md", "# Use a queue\n\n- Status: rejected\n- Date: 2021-03-04\n- Context: Orders pile up.\n"
     "- Decision: We queue them.\n"),
    ("md", "# Use a queue\n\nDate: 2021-03-04\n\n**Status**\n\nRejected\n\n**Context**\n\n"
     "Orders pile up.\n\n**Decision**\n\nWe queue them.\n"),
    ("md", "# Use a queue\n\nDate : 4 mars 2021\n\n## Statut\n\nRejetée\n\n## Contexte\n\n"
     "Orders pile up.\n\n## Décision\n\nWe queue them.\n"),
    ("md", "# Use a queue\n\nDatum: 4. März 2021\n\n## Status\n\nAbgelehnt\n\n## Kontext\n\n"
     "Orders pile up.\n\n## Entscheidung\n\nWe queue them.\n"),
    ("md", "# Use a queue\n\nFecha: 4 de marzo de 2021\n\n## Estado\n\nRechazada\n\n## Contexto\n\n"
     "Orders pile up.\n\n## Decisión\n\nWe queue them.\n"),
    ("rst", ".. _queue:\n\n7. Use a queue\n##############\n\nStatus\n------\n\n"
     f"**Rejected** *2021-03-04*\n\n{RST_BODY}"),
    ("rst", f"===========\nUse a queue\n===========\n\n:Status: Rejected\n:Date: 2021-03-04\n\n{RST_BODY}"),
    ("rst", f"Use a queue\n===========\n\nDate: 2021-03-04\n\nStatus\n  Rejected\n\n{RST_BODY}"),
    ("adoc", f"= ADR-007 - Use a queue\n:status: rejected\n:revdate: 2021-03-04\n\n{ADOC_BODY}"),
    ("adoc", "= 7. Use a queue\nThe team\nv1, 2021-03-04\n\n// Status: accepted\n== Status\n\n"
     f"*Rejected*\n\n{ADOC_BODY}"),
    ("adoc", '= Use a queue\n\n[cols="1h,3"]\n|===\n|Status\n|Rejected\n\n|Date\n|2021-03-04\n'
     f'|===\n\n{ADOC_BODY}'),
    ("adoc", f"= Use a queue\n\nStatus:: Rejected\nDate:: 2021-03-04\n\n{ADOC_BODY}"),
]  # fmt: skip


@pytest.mark.parametrize("suffix, text", DIALECTS, ids=range(len(DIALECTS)))
def test_every_dialect_gives_the_same_decision(suffix, text):
    document = read(text, f"0007-queue.{suffix}")

    assert (document.title, document.status) == ("Use a queue", "rejected")
    assert document.date.readings == [date(2021, 3, 4)]
    assert (document.context, document.choice) == ("Orders pile up.", "We queue them.")


STATUSES = {
    "accepted": [
        *("Approved.", "✅ ACCEPTED", "Acceptée le 4 mars 2021", "Angenommen", "Aprobado"),
        "Partly superseded",
        "Accepted\n\nAmended by [9. Help](0009-help.md)",
        "Accepted, partially superseded by ADR-9",
        "Accepted; section 3 is superseded by ADR-9",
        "Accepted\n\nSuperseded in part by ADR-9",
        "Accepted (supersedes ADR-3)",
        "Accepted. The other option was rejected.",
        "Accepted\n\nDeprecated calls stay for a year.",
        "Accepted\n\nSuperseded by: none",
        "Accepted, pending the roll-out",
        "Accepted\n\nSee [Deprecated by design](0002-x.md)",
        "Proposed → Accepted",
        "- 2021-05-01 accepted\n- 2021-03-01 proposed",
        "- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected",
        "Proposed | **Accepted** | Rejected",
        "~~Rejected~~ Accepted",
        "![status](https://img.shields.io/badge/status-accepted-green)",
        "Accepté, remplace l'ADR 3",
    ],
    "proposed": [
        *("Pending", "DRAFT", "Provisional", "on hold", "Entwurf", "Banana", "Not yet accepted"),
        "Provisionally accepted",
        "Accepted if the trial goes well",
        "Proposed (accepted once merged)",
        "Provisional\n\nImplemented by: https://example.com/pull/4",
        "Proposed\n\nA simpler way is in [the next record](0008-a-simpler-way.md)\nand implemented.",
    ],
    "rejected": ["Declined", "Not accepted", "Withdrawn by its author", "Proposed\n\nRejected"],
    "deprecated": ["Obsolete", "deprecated, no-longer-relevant", "Reverted by #12", "Accepted\n\nDeprecated"],
    "superseded": [
        *("Superceded", "Remplacé par ADR-9", "Ersetzt durch ADR-9", "Reemplazada por ADR-9"),
        "Accepted\n\nSuperseded by [9. Help](0009-help.md)",
        "Accepted, later replaced by ADR-9",
        "This decision has been superseded by ADR-9.",
        "Accepted\n\nOverridden by [Help](0009-help.md)",
        "Durch ADR-9 abgelöst",
    ],
}  # fmt: skip


@pytest.mark.parametrize("status, said", [(key, each) for key, texts in STATUSES.items() for each in texts])
def test_a_status_means_what_a_reader_takes_it_to(status, said):
    assert read(adr("Use a queue", said)).status == status


@pytest.mark.parametrize(
    "text, status",
    [
        (f"# Use Redis\n\n{BODY}", "accepted"),
        ("# Use Redis\n\n## Context\n\nSlow.\n\n## Decision\n\nTBD\n", "proposed"),
        ("# Use Redis\n\n## Context\n\nSlow.\n\n## Preferred option\n\nRedis.\n", "proposed"),
        (f"# Use Redis\n\n{BODY}\n### Status\n\nProposed.\n", "proposed"),
        (f"# Use Redis\n\n{BODY}\nStatus: rejected\n\n## Notes\n" + "\nMore.\n" * 9, "rejected"),
        (f"---\nstatus: {{proposed | accepted}}\n---\n# Use Redis\n\n{BODY}", "proposed"),
        (f"# Use Redis\n\n## Current state\n\nDeprecated.\n\n{BODY}", "accepted"),
        (f"# Use Redis (deprecated)\n\n{BODY}", "deprecated"),
        (f"# Use Redis\n\n> **Note:** superseded by [the next](0008-x.md).\n\n{BODY}", "superseded"),
        (f"# Use Redis\n\nDeprecated clients need a cache.\n\n{BODY}", "accepted"),
        (f"# Use Redis\n\n{BODY}\n## Links\n\n* Superseded by [x](0008-x.md)\n", "superseded"),
        (f"---\nstatus: accepted\nsuperseded-by: 8\n---\n# Use Redis\n\n{BODY}", "superseded"),
        (f"# Use Redis\n\n- Status: accepted\n- Superseded by: N/A\n\n{BODY}", "accepted"),
        (f"# Use Redis\n\n{BODY}\n```\nStatus: rejected\n## Status\nRejected\n```\n", "accepted"),
        (f"# Use Redis\n\n{BODY}\n## Alternatives\n\n### Files\n\nStatus: rejected\n", "accepted"),
    ],
)
def test_a_status_is_found_wherever_it_is_the_documents_own(text, status):
    document = read(text)

    assert (document.title, document.status) == ("Use Redis", status)


@pytest.mark.parametrize(
    "heading, title",
    [
        ("Architecture Decision Record: Use `etcd`", "Use etcd"),
        ("0007 — Use etcd", "Use etcd"),
        ("7 Use etcd", "Use etcd"),
        ("Shop - SHOP-ADR-0007 - Use etcd", "Use etcd"),
        ("ADR 007: 02-client refactor", "02-client refactor"),
        ("3 tiers are enough", "3 tiers are enough"),
        ("2FA for everyone", "2FA for everyone"),
        ("Decision: use etcd", "use etcd"),
        ("Project templates", "Project templates"),
        ("7. State", "State"),
        ("ADR-0007", "Queue"),
        ("[Use etcd]", "Use etcd"),
        ("[short title of solved problem and solution]", "Queue"),
    ],
)
def test_a_title_loses_its_number_and_nothing_else(heading, title):
    assert read(adr(heading)).title == title


def test_under_a_heading_that_is_no_title_the_first_section_is_none_either():
    assert read(f"# Shop - Architecture Decision Record\n\n## What\n\nOrders.\n\n{BODY}").title == "Queue"


def test_front_matter_that_is_not_yaml_is_still_read():
    document = read(f"---\ntitle: Cache: phase two\nstatus: draft\n---\n{BODY}")

    assert (document.title, document.status) == ("Cache: phase two", "proposed")


@pytest.mark.parametrize(
    "text",
    [
        "2021-3-4",
        "20210304",
        "4-Mar-2021",
        "2021 Mar 04",
        "Thu Mar 4 10:00:00 UTC 2021",
        "Thursday, 4th of March 2021",
    ],
)
def test_a_date_is_read_in_its_usual_spellings(text):
    assert dates.find(text).readings == [date(2021, 3, 4)]


def test_a_date_with_slashes_has_every_reading_that_exists():
    assert dates.find("04/03/2021").readings == [date(2021, 3, 4), date(2021, 4, 3)]
    assert dates.find("3/25/2021").readings == [date(2021, 3, 25)]
    assert dates.find("2021-25-03").readings == [date(2021, 3, 25)]
    assert dates.find("2021-02-31") is None


def test_the_day_of_an_ending_is_not_the_day_of_the_decision():
    standing = statuses.standing_of("Accepted 2020-01-02\n\nSuperseded by ADR-9 on 2022-05-06")

    assert (standing.since.readings, standing.ended.readings) == ([date(2020, 1, 2)], [date(2022, 5, 6)])


MADR = """\
# Store sessions

## Context and Problem Statement

Logins are lost.

## Considered Options

* Option A: Cookies
* Option B: Redis – in memory
* Option C: Redis Cluster

## Decision Outcome

{}

### Negative Consequences

* One more service.

## Pros and Cons of the Options

### Cookies

* Bad, because they are small.

### Redis

* Good, because it is quick.
"""


@pytest.mark.parametrize(
    "choice",
    [
        'Chosen option: "Redis", because it is quick.',
        "Chosen option: Option B: Redis",
        "We move from cookies to Redis.",
    ],
)
def test_the_chosen_option_is_never_among_the_rejected(choice):
    document = read(MADR.format(choice))

    assert document.choice == choice
    assert document.rejected == (
        "* Option A: Cookies\n* Option C: Redis Cluster\n\n**Cookies**\n\n* Bad, because they are small."
    )
    assert document.consequences == "**Negative Consequences**\n\n* One more service."


@pytest.mark.parametrize(
    "choice", ["We keep them on the server.", "We will not use cookies.", "Options A and B."]
)
def test_options_go_to_the_context_when_the_chosen_one_is_unclear(choice):
    document = read(MADR.format(choice))

    assert document.rejected == ""
    assert "Option A: Cookies" in document.context


def test_alternatives_after_the_decision_are_rejected_even_if_it_names_one():
    more = "\n## Alternatives considered\n\n- Cron: too slow.\n- Threads: lost on restart.\n"

    document = read(adr("Use a queue", choice="We replace cron with a queue.", more=more))

    assert document.rejected == "- Cron: too slow.\n- Threads: lost on restart."


@pytest.mark.parametrize(
    "name, text, reason",
    [
        ("adr-template.md", adr("Use a queue"), "template"),
        ("0000-vorlage.md", adr("Use a queue"), "template"),
        ("SHOP-ADR-0000-template.md", adr("Use a queue"), "template"),
        ("blank.md", adr("{short title of the problem}"), "template"),
        ("blank.md", adr("Say what it is", "Proposed | Accepted | Rejected"), "template"),
        ("adr.md", adr("ADR-XXX - What it is about"), "template"),
        ("README.md", adr("How we decide"), "index"),
        ("0000-log.md", "# Log\n\n* [One](0001-a.md)\n* [Two](0002-b.md)\n", "index"),
        ("glossary.md", "# Glossary\n\n## Cart\n\nWhat a customer fills.\n", "no decision"),
        ("A1.md", f"<!-- sidegraph-adr:v1 id=A1 number=1 -->\n{adr('A')}", "the peer exported it"),
        ("0001-a.md", " \n", "empty"),
        pytest.param("0001-a.md", "## Decision\n" * 1001, "limit of 1,000 headings", id="endless"),
        ("0001-a.md", adr("A", choice="<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other"), "conflict"),
    ],
)
def test_what_is_no_decision_is_skipped_with_the_reason(name, text, reason):
    with pytest.raises(Skipped, match=reason):
        read(text, name)


def test_a_decision_with_a_blank_left_from_its_template_still_arrives():
    assert read(adr("{short title of the problem}")).title == "Queue"
    assert read(adr("Use a queue", "Draft", 'Chosen option: "{title of option 1}"')).status == "proposed"


def test_a_decision_may_be_about_templates_or_be_its_folders_readme():
    assert read(adr("Use a template engine"), "0003-use-a-template-engine.md").status == "accepted"
    assert read(adr("Use a queue"), "0004-queue/README.md").title == "Use a queue"


def test_restructuredtext_reads_no_other_file_and_keeps_sphinx_markup(tmp_path):
    (tmp_path / "other.txt").write_text("Private words.")
    more = f"\nSee :class:`~shop.Cart`.\n\n.. include:: {tmp_path}/other.txt\n\n.. code-block:: py\n"
    more += "   :caption: A\n\n   x = 1\n"

    document = read(f"Use a queue\n===========\n\n{RST_BODY}{more}", "0001-a.rst")

    assert document.choice == "We queue them.\n\nSee `shop.Cart`.\n\n```\nx = 1\n```"


@pytest.mark.parametrize(
    "path, heading",
    [
        ("specs/001-cart/plan.md", "Summary"),
        ("openspec/changes/cart/proposal.md", "What Changes"),
        ("docs/superpowers/specs/cart.md", "Architecture"),
        ("docs/features/cart/sad.md", "4. Solution Strategy"),
        ("_bmad-output/planning-artifacts/architecture/cart/ARCHITECTURE-SPINE.md", "Invariants & Rules"),
    ],
)
def test_a_plan_is_only_proposed_whatever_it_claims(path, heading):
    document = reading.read(
        path, f"# Cart\n\nStatus: approved\n\n## {heading}\n\nOne table.\n", profiles.named("")
    )

    assert (document.status, document.choice) == ("proposed", "One table.")
