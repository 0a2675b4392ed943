import pytest

from sidegraph_site.clients import launcher
from sidegraph_site.clients.launcher import VERBS
from sidegraph_site.verbs import parser_of
from tests.support.shell_lines import calls_in


@pytest.mark.parametrize("verb", VERBS)
def test_a_verb_s_help_has_an_example_that_it_accepts(verb, capsys, monkeypatch):
    monkeypatch.setattr("django.setup", lambda: None)  # It is set up, and a second time would reset logging.
    with pytest.raises(SystemExit, match="0"):
        launcher._run(verb, ["--help"])

    shown, _, example = capsys.readouterr().out.partition("\nexample:\n")

    assert shown.startswith(f"usage: sidegraph {verb}")
    ((called, *arguments),) = calls_in(example)
    assert called == verb
    parser_of(verb).parse_args(arguments)


def test_the_list_of_verbs_fits_one_screen_and_lacks_none(installed):
    short, whole = installed.run("--help"), installed.run("help", "--all")

    assert len(short.splitlines()) <= 24 and VERBS.keys() <= set(short.split())
    assert all(about in whole for about in VERBS.values())
