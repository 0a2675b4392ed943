"""No git hook refreshes the code graph, so the first answer after a commit, merge or switch waits for it.

Answers stay right without the hooks, so this is advisory. It sends a notice because the choice is the
person's: the agent is told to ask, and to install nothing unasked. It has no finding in `doctor`, since a CI
checkout has no hooks.

It fires unless `post-commit`, `post-merge` and `post-checkout` (in `core.hooksPath`, if that is set) each
call the helper, and the helper is whole, knows this store and runs an installation that still exists. A call
added by hand counts, as does `sidegraph refresh`, if the hook is executable and the call is not in a comment.

`sidegraph init --hooks` installs the hooks, or prints the line to add where it may not write.
`sidegraph init --no-hooks` ends the reminder by setting `sidegraph.graphRefresh` to false; a global false
works too. It does not run outside git, or in a project with documents and no source code.
"""

from integrity.checks.inspection import Inspection
from integrity.checks.registry import Where, check
from integrity.checks.results import CannotTell, Problem, Severity
from integrity.git_hooks.hooks import Hooks
from memory.graph.languages import MARKDOWN, language_of
from memory.sync import listing

_ASK_FIRST = "Agents: ask the user whether to install them, and do not do so unasked."


@check("refresh-hook-missing", database=True, where=Where.CHECKOUT)
def refresh_hook_missing(inspection: Inspection) -> Problem | None:
    if inspection.layout is None:
        raise CannotTell("The project is not in a git repository.")
    if all(language_of(path) in ("", MARKDOWN) for path in listing.remembered(inspection.repository).blobs):
        raise CannotTell("The project has no source code to keep a graph of.")
    hooks = Hooks(inspection.layout, inspection.git_config())
    fault = "" if hooks.is_declined else hooks.fault(inspection.repository.project)
    if not fault:
        return None
    return Problem(
        Severity.ADVISORY,
        f"Git's hooks do not refresh the code graph ({fault}), so the first answer after a pull is slower. "
        f"{_ASK_FIRST} `sidegraph init --no-hooks` declines, and ends this reminder.",
        fix=inspection.sidegraph("init", "--hooks"),
        notify=True,
        for_agents=_ASK_FIRST,
    )
