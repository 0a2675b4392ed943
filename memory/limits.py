"""Input beyond these is refused. docs/reference.md states them."""

RECORD_FILE_BYTES = 1024 * 1024
TEXT_BYTES = 64 * 1024
# An anchor's path or name.
NAME_CHARACTERS = 1000
PACK_FILE_BYTES = 512 * 1024 * 1024
ANCHORS = 200
SEEDS = 200
QUERY_CHARACTERS = 2000
HANDOFF_CHARACTERS = 1000
WORKSPACE_REPOSITORIES = 20
JSON_DEPTH = 50
REQUEST_BYTES = 4 * 1024 * 1024
DOCUMENT_BYTES = 512 * 1024
# Of reStructuredText, where parsing time grows with the square of it.
PARAGRAPH_CHARACTERS = 10_000
# The files that one import looks at.
DOCUMENTS = 100_000
EXPORT_BYTES = 1024 * 1024 * 1024
EXPORT_LINE_BYTES = 16 * 1024 * 1024
# A larger source file is not parsed. It can still be an anchor, as a file.
SOURCE_BYTES = 2 * 1024 * 1024
