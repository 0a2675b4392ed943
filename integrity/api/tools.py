"""The tools that concern health. `memory.api.tools` finds this module by its name."""

from memory.api.fields import Arguments
from memory.api.shapes import SWITCH, TEXT, having, many
from memory.api.tools.registry import Call, tool
from memory.store.encoding import Json

VIOLATIONS = many(having(code=TEXT, path=TEXT, detail=TEXT))
VERIFIED = having(clean=SWITCH, violations=VIOLATIONS)
_MOST_VIOLATIONS = 100


@tool(Arguments, VERIFIED, read_only=True)
def verify_store(call: Call) -> Json:
    """Check the store for invalid files and dangling references, as after a merge."""
    from integrity.verify import verify

    report = verify(call.repository.project).as_json()
    if omitted := len(report["violations"][_MOST_VIOLATIONS:]):
        return report | {"violations": report["violations"][:_MOST_VIOLATIONS], "omitted": omitted}
    return report
