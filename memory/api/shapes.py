"""The JSON Schemas of what the API returns."""

from memory.store.encoding import Json

TEXT: Json = {"type": "string"}
MAYBE_TEXT: Json = {"type": "string", "nullable": True}
COUNT: Json = {"type": "integer"}
SWITCH: Json = {"type": "boolean"}
OBJECT: Json = {"type": "object"}


def many(item: Json) -> Json:
    return {"type": "array", "items": item}


def having(**properties: Json) -> Json:
    """An object that always has these properties. A later release may add more."""
    return {"type": "object", "properties": properties, "required": list(properties)}


def maybe(**properties: Json) -> Json:
    return {"type": "object", "properties": properties}


def page(**properties: Json) -> Json:
    return having(matched=COUNT, returned=COUNT, omitted=COUNT, hint=MAYBE_TEXT, **properties)


def of_write(**properties: Json) -> Json:
    """In a hosted repository a write is not done yet, and has `pending` as well."""
    waiting = having(change=COUNT, state=TEXT, message=TEXT)
    return having(**properties) | {"properties": properties | {"pending": waiting}}


PROSE = having(text=TEXT)
ERROR = having(error=having(code=TEXT, message=TEXT))
REPOSITORY = having(slug=TEXT, name=TEXT, root=TEXT)
RECORD = having(
    id=TEXT,
    type=TEXT,
    kind=MAYBE_TEXT,
    title=TEXT,
    status=TEXT,
    trust=TEXT,
    valid_from=TEXT,
    valid_to=MAYBE_TEXT,
    supersedes=MAYBE_TEXT,
    source=TEXT,
    digest=TEXT,
    flags=many(TEXT),
    anchors=many(having(file_path=MAYBE_TEXT, name=TEXT, state=TEXT)),
)
ENTITY = having(entity_id=TEXT, canonical_name=TEXT, tier=COUNT)
SKIPPED = having(name=TEXT, reason=TEXT, candidates=many(TEXT))
WROTE = of_write(
    id=TEXT,
    status=TEXT,
    bindings=COUNT,
    entities=many(ENTITY),
    anchors=many(having(given=TEXT, resolved_to=MAYBE_TEXT, state=TEXT)),
    anchors_skipped=many(SKIPPED),
    anchors_orphaned=many(ENTITY),
    redactions=COUNT,
    notes=many(TEXT),
)
DRAFTED = of_write(
    status=TEXT, reason=MAYBE_TEXT, redactions=COUNT, ratified_by=MAYBE_TEXT, auto_ratify_error=MAYBE_TEXT
)
DOMAIN_WROTE = of_write(domain_id=TEXT, status=TEXT, redactions=COUNT, warnings=many(TEXT))
OUTCOME = of_write(record_id=TEXT, status=TEXT, event_id=MAYBE_TEXT, notes=many(TEXT))
SYNCED = having(
    dry_run=SWITCH,
    out=many(having(id=COUNT, summary=TEXT, outcome=TEXT, detail=MAYBE_TEXT)),
    records=COUNT,
    problems=many(having(path=TEXT, cause=TEXT)),
    **{"in": having(added=COUNT, changed=COUNT, removed=COUNT)},
)
