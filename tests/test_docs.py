import re
import subprocess
import sys

import pytest

from tests.reference_pages import DOCS, PAGES
from tests.support.checkout import CHARGE


@pytest.mark.parametrize("file", PAGES)
def test_a_generated_page_is_current(file):
    assert (DOCS / file).read_text("utf-8") == PAGES[file](), "run `make docs`"


def test_the_readme_lists_every_page_and_every_link_leads_somewhere():
    readme = DOCS.with_name("README.md")
    for page in DOCS.glob("*.md"):
        assert f"(docs/{page.name})" in readme.read_text("utf-8")
    for page in (readme, *DOCS.glob("*.md")):
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_python_example_runs(installed):
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "reference.md").read_text("utf-8"), re.DOTALL)
    installed.run("init")

    subprocess.run([sys.executable, "-c", example], cwd=installed.root, env=installed.env, check=True)

    assert "[unratified] A charge without a key bills twice" in installed.run("context", CHARGE)
