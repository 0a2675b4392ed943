import os
import re
import subprocess
import sys

import pytest

from integrity.checks import all_checks
from sidegraph_site.clients.launcher import VERBS, command_name
from sidegraph_site.completion.levels import levels
from sidegraph_site.verbs import parser_of
from tests.reference_pages import DOCS, PAGES
from tests.support.checkout import CHARGE, REFUND
from tests.support.installed import PROJECT, SCRIPTS, Installed
from tests.support.shell_lines import calls_in

TEXTS = {page: page.read_text("utf-8") for page in sorted((*PROJECT.glob("*.md"), *DOCS.glob("*.md")))}
README = PROJECT / "README.md"
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# The pages whose commands follow on one another, in a real shell.
WALKS = (README, DOCS / "getting-started.md", DOCS / "from-the-peer.md")
# A call with one of these needs a server, a service, a desktop or a secret. Other tests run its verb.
NEEDS_MORE = {"serve", "remote", "embed", "notion", "--open", "redact", "merge-file", "prepare-commit-msg"}


def calls_of(page, *languages):
    blocks = FENCED.findall(TEXTS[page])
    return [call for language, text in blocks if language in languages for call in calls_in(text)]


def follow(page, project):
    blocks = (text for _, text in FENCED.findall(TEXTS[page]) if text.startswith("sidegraph "))
    env = project.env | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": project.root, "env": env, "stdin": subprocess.DEVNULL, "encoding": "utf-8"}
    return subprocess.check_output(["sh", "-ec", "".join(blocks)], **options)


@pytest.mark.parametrize("file", PAGES)
def test_a_generated_page_is_current(file):
    assert (DOCS / file).read_text("utf-8") == PAGES[file](), "run `make docs`"


def test_the_readme_lists_every_page_and_counts_the_checks():
    for page in DOCS.glob("*.md"):
        assert f"(docs/{page.name})" in TEXTS[README]
    assert f" {len(all_checks())} checks" in TEXTS[README]


def test_every_link_leads_somewhere():
    def headings(page):
        found = re.findall(r"^#+ (.*)", FENCED.sub("", TEXTS[page]), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in found}

    broken = []
    for page, text in TEXTS.items():
        for path, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (heading and heading not in headings(target)):
                broken.append(f"{page.name}: {path}#{heading}")
    assert broken == []


def test_every_command_in_a_block_parses_and_every_one_in_a_sentence_has_its_flags():
    flags = {verb: set() for verb in VERBS}
    for level in levels()[2:]:
        flags[level.path.split("/")[1]] |= {flag.name for flag in level.flags}
    for page, text in TEXTS.items():
        for verb, *arguments in calls_of(page, "", "sh", "yaml"):
            parser_of(verb).parse_args(arguments)
        for verb, rest in re.findall(r"`sidegraph ([a-z][a-z-]*)([^`]*)`", FENCED.sub("", text)):
            assert verb == "help" or set(re.findall(r"--[a-z-]+", rest)) <= flags[verb], (page.name, verb)


@pytest.mark.parametrize("page", WALKS[:2], ids=lambda page: page.name)
def test_a_new_user_s_first_steps(page, installed):
    said = follow(page, installed)

    assert "- [gotcha] A charge without a key bills twice: Always send" in said
    assert "sidegraph hook" in (installed.root / ".claude/settings.json").read_text()


def test_coming_from_the_peer(installed, tmp_path):
    project = Installed.from_fixture("peer-store-0.18", tmp_path)
    project.env = installed.env

    said = follow(DOCS / "from-the-peer.md", project)

    assert all(file.stem in said for file in project.store.glob("decisions/*.json"))
    assert project.status() and not any(".sidegraph/" in line for line in project.status())


def test_the_commands_of_the_other_pages_run(shop, monkeypatch):
    adr = "# Poll the gateway\n\n## Context\n\nIt has no webhooks.\n\n## Decision\n\nWe poll it.\n"
    shop.commit({"docs/adr/0001-poll.md": adr})
    shop.git("tag", "v2.1")
    uid, other = shop.decide("Retry a charge", CHARGE), shop.decide("Never retry a refund", REFUND)
    shop.accept(
        shop.tool("add_domain", slug="billing", title="B", summary="S", path_prefixes=["shop"])["domain_id"]
    )
    shop.commit()
    real = {
        "ID": uid,
        "01JB2Y5T7K3M9QWERTYASDFGHJ": uid,
        "OTHER": other,
        "NAME": "latest",
        "195020140": "shop",
    }
    pages = (page for page in TEXTS if page not in WALKS and page.name not in PAGES)
    calls = [call for page in pages for call in calls_of(page, "", "sh") if NEEDS_MORE.isdisjoint(call)]
    monkeypatch.chdir(shop.root)

    for verb, *arguments in calls:
        # With no terminal, `bootstrap` has nobody to ask.
        shop.command(
            command_name(verb),
            *(real.get(each, each) for each in arguments),
            *["--yes"] * (verb == "bootstrap"),
        )

    assert len(calls) > 30 and shop.tool("verify_store")["clean"]


def test_the_python_example_runs(installed):
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "reference.md").read_text("utf-8"), re.DOTALL)
    installed.run("init")

    subprocess.run([sys.executable, "-c", example], cwd=installed.root, env=installed.env, check=True)

    assert "[unratified] A charge without a key bills twice" in installed.run("context", CHARGE)
