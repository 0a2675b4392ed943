"""The hooks that agent hosts run.

One runs before every tool call, so these modules import little even of the standard library: no `pathlib`,
`typing` or `dataclasses`. They answer from a shelf of cards that the API wrote. Only `worker` loads Django.
"""
