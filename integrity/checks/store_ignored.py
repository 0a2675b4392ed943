"""git is told to ignore the store, or a part of it, so that would never be committed."""

from pathlib import Path

from integrity.checks.evidence import sharing
from integrity.checks.evidence.sharing import Sharing
from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, check
from integrity.checks.results import Finding, Problem, Severity, command
from memory.git.status import literal_pattern
from memory.recall.text import echo, some_of

ID = "store-ignored"
_NAMED = 3
_LINE = r"%s\n"


@check(ID, shows=EVERYWHERE)
def store_ignored(inspection: Inspection) -> Problem | None:
    found = sharing.of(inspection)
    parts = sorted(found.ignored.keys() - {".."}, key=lambda part: (part != "decisions/", part))
    if not parts:
        return None
    file, line, pattern = found.ignored[parts[0]]
    named = some_of(list(map(echo, parts)), _NAMED)
    message = (
        f"git ignores {named} in {inspection.store_path()}/, by the rule `{echo(pattern)}` at "
        f"{file}:{line}, so what is written there never reaches the team. If that is meant, "
        "`sidegraph init --private` says so."
    )
    return Problem(
        Severity.DEGRADED,
        message,
        _fix(inspection, found),
        findings=lambda: [Finding(ID, inspection.store_path(), message)],
    )


def _fix(inspection: Inspection, found: Sharing) -> str:
    """Add exceptions where they outrank the rules. No rule of the user's is removed."""
    if ".." in found.ignored:  # No exception reaches into an ignored folder.
        return inspection.sidegraph("init", "--private")
    top = found.holder.layout.top
    store, exceptions = top / found.holder.folder, dict[Path, dict[str, None]]()
    for file, _, pattern in found.ignored.values():
        if Path(file).name == ".gitignore" and Path(file).is_relative_to(store):
            exceptions.setdefault(Path(file), {})[f"!{pattern}"] = None
        elif store == top:
            exceptions.setdefault(top / ".gitignore", {})[f"!{pattern}"] = None
        else:
            name = literal_pattern(store.name)
            exceptions.setdefault(store.parent / ".gitignore", {}).update(
                dict.fromkeys((f"!/{name}/", f"!/{name}/**"))
            )
    return " && ".join(
        f"{command('printf', _LINE, '', *lines)} >> {command(file)}" for file, lines in exceptions.items()
    )
