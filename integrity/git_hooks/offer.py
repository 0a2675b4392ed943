"""What `init` asks and says about the git hooks."""

from collections.abc import Callable

from integrity.git_hooks.block import CALL
from integrity.git_hooks.hooks import Hooks, Report
from memory.errors import SidegraphError
from memory.git import settings
from memory.git.layout import find_layout
from memory.recall.text import one_line
from memory.store.layout import Project

Ask = Callable[[str], bool | None]
Say = Callable[[str], None]

_QUESTION = (
    "Install git hooks that refresh the code graph in the background after commits, merges and switches?"
)


def offer_hooks(project: Project, *, wanted: bool | None, ask: Ask | None, say: Say) -> None:
    """`wanted` is what a flag said. With no flag, a person who has not yet chosen is asked."""
    layout = find_layout(project.root)
    if layout is None:
        if wanted:
            say("Git hooks: none installed, because the project is not in a git repository.")
        return
    hooks = Hooks(layout, settings.read(layout.top))
    is_installed = not hooks.fault(project)
    if wanted is None and not is_installed and not hooks.is_declined and ask:
        wanted = ask(_QUESTION)
    if wanted:
        _install(hooks, project, say)
        return
    if wanted is False:
        hooks.decline()
    if is_installed:
        say("Git hooks: installed earlier. `sidegraph init --remove-hooks` takes them out.")
    elif wanted is False or hooks.is_declined:
        say("Git hooks: declined, so there is no reminder. `sidegraph init --hooks` installs them.")
    else:
        say(
            "Git hooks: not installed. `sidegraph init --hooks` has them refresh the code graph in the "
            "background, and `sidegraph init --no-hooks` declines."
        )


def remove_hooks(project: Project, *, say: Say) -> bool:
    """False if a block had to stay."""
    layout = find_layout(project.root)
    if layout is None:
        say("Git hooks: nothing to remove, because the project is not in a git repository.")
        return True
    hooks = Hooks(layout, settings.read(layout.top))
    had_helper = hooks.helper.folder.exists()
    try:
        report = hooks.remove()
    except OSError as error:
        raise _unwritable(hooks, error) from None
    removed = [*(f"the block in {name}" for name in report.done), *(["the helper"] if had_helper else [])]
    if removed or not report.left_alone:
        say(f"Git hooks: removed {', '.join(removed)}." if removed else "Git hooks: nothing to remove.")
    _say_left_alone(report, say)
    if report.left_alone:
        say("The removal is partial: delete the `sidegraph refresh` block there yourself. It is idle.")
    return not report.left_alone


def _install(hooks: Hooks, project: Project, say: Say) -> None:
    try:
        report = hooks.install(project)
    except OSError as error:
        raise _unwritable(hooks, error) from None
    if report.done:
        say(f"Git hooks: {', '.join(report.done)} now start a refresh. Its log is {hooks.helper.log}.")
    _say_left_alone(report, say)
    if report.left_alone:
        say("To finish, add this line near the top of each, and see that git can execute it:")
        say(f"  {CALL}")
    for tool in hooks.other_tools():
        say(f"The hooks also hold a block of {tool}. It rebuilds Graphify's graph, and was left as it is.")


def _say_left_alone(report: Report, say: Say) -> None:
    for file, cause in report.left_alone.items():
        say(one_line(f"Left {file} alone: {cause}."))


def _unwritable(hooks: Hooks, error: OSError) -> SidegraphError:
    return SidegraphError(
        f"{hooks.helper.folder} cannot be written: {error.strerror}.",
        fix="Give yourself access to the git directory, and try again.",
    )
