"""Valid input of each kind, for the fuzzer to start from."""

import json

from tests.support.store import FIXTURES


def _stored(*patterns):
    """Each text starts with its path in the store, on a line of its own."""
    stores = (FIXTURES / name / "store" for name in ("our-store-0.1", "peer-store-0.18"))
    found = ((store, file) for store in stores for each in patterns for file in sorted(store.glob(each)))
    return {
        file.relative_to(store).as_posix(): file.read_text("utf-8")
        for store, file in found
        if file.stat().st_size
    }


LOOSE = _stored("*/*.json")
PACKS = _stored("archive/*", "shards/*")
CONFIG = """\
[review]
required = true # Agreed.
[budgets]
memory = 6000
[graph]
ignore = ["vendor/*", 'a.b']
[workspace]
api.x = { a = [1] }
"""
SMALL_FILES = _stored("format", "stamping_live_since") | {"config.toml": CONFIG, ".gitignore": "*.tmp\n!a\n"}
HANDOFF = json.dumps(
    {"version": 1, "text": "Half done.", "by": "Tester", "at": "2026-03-01T10:00:00Z", "dirty_count": 2}
)
RULES = ('a.py::f AND (b.py OR "c d.py")', "g(int,String) or a.py::f", "((b.py))", "all")
SEEDS = ("shop/payments.py::Gateway.charge(int, str)", "file:///a%20b/c.py#L3-L9", "C:\\a\\b.py:12:3", "A#b")
TIMES = (
    *("2026-03-01T10:42:00.5+01:00", "1 March 2026 10:42", "Mar 1, 2026", "2026/3/1 10:42 UTC", "2026-03"),
    *("3 weeks ago", "in 6 months", "yesterday", "December 9999", "0001-01-01", "2026-W09-7"),
)
QUERIES = ("don't retry a/b.py Foo::bar HTTPServer2 c++ colour", "なぜデータベース 缓存 Größe हिन्दी ǅ ﬁ")
SECRETS = (
    'password = "hunter2-of-3" and token: abcdef123456789 at https://me:pass1@example.com/a',
    "Authorization: Basic YWJjZGVmZ2g= or Bearer abcdef1234567890, SECRET=abcd1 sk-A1234567890123456",
)
PATCH = """\
*** Begin Patch
*** Update File: shop/payments.py
*** Move to: shop/pay.py
@@ class Gateway:
         receipt = 1
-        return receipt
+        return None
*** Delete File: a.py
*** End Patch
"""
COMMANDS = (
    "cd shop && sed -n '1,20p;5,$p' payments.py | head -n 5 > \"out file\" 2>&1; (git -C a grep -e x b.py)",
    "cat <<'EOF' >> a.py\nrm b.py\nEOF\nbash -lc \"tail -n +3 ~/c.py\" # Done\nA=1 sudo perl -pi -e s/a/b/ d",
    f"apply_patch <<EOF\n{PATCH}EOF\n",
)
TOOL_CALLS = [
    json.dumps({"session_id": "s", "cwd": "/absent", "tool_name": name, "tool_input": arguments})
    for name, arguments in (
        ("Read", {"file_path": "a.py", "offset": 2, "limit": "5"}),
        ("MultiEdit", {"file_path": "a.py", "edits": [{"old_string": "a\nb", "new_string": "b"}]}),
        ("Write", {"file_path": "a.py", "content": "a\n"}),
        ("shell", {"command": ["bash", "-lc", "cat a.py"], "workdir": "~/shop"}),
        ("apply_patch", {"input": PATCH}),
    )
]
PROMPTS = ('Fix `Gateway.charge` in @shop/payments.py:12, "a (b).py" and retry() as [x](https://a.invalid)',)
JSON_SETTINGS = (
    '{\n  // Ours.\n  "hooks": {"Stop": [{"command": "a \\"b\\" //"},],},\n  /* a */ "n": [1.5, null]\n}\n',
    '{"hooks": {\r\n\t"Stop": [ ] // none\r\n}}',
)
TOML_SETTINGS = (
    'model = "x"\n\n# Ours\n[mcp_servers.db]\ncommand = """\n[mcp_servers.sidegraph]\n"""\n'
    'args = [\n"a",\n]\n',
    "mcp_servers = { db = { command = 'db' } }\n[[a.b]]\nwhen = 2026-03-01\n",
)
HOOK_LINES = ("sh -c 'cd \"$(git rev-parse)\" && A=1 exec uv run sidegraph-stop' || sidegraph hook stop",)
REVERTS = (
    'Revert "Cache the limit (#12)" (#13)\nThis reverts commit 0123abc, because it leaks memory.\n'
    "Fixes #4, a/b#5\nSigned-off-by: Tester\n\n* One\nSee https://a.invalid/b.",
)
SOURCES = (
    "/* WARNING: do not reorder these,\n * because the lock would leak. */\n"
    "// We use a list instead of a set, since order matters: see #12.\nint a;\n",
)
MARKDOWN = (
    """\
---
title: "Queue: orders"
status: [accepted]
date: 3 March 2021
---
# ADR-0002: Use a queue (superseded) {#queue}

**Status:** Accepted · **Date:** 2021-03-04 <!-- note -->

| Status | Date |
|---|---|
| ![a](https://a.invalid/badge/status-accepted-green) | 04/03/2021 |

## Status

Superseded by [ADR 3](0003-cron.md#top), and supersedes 0001-mail.md

## Context

Orders pile up in `shop/cart.py`. <table><tr><td>Date</td><td>2021</td></tr></table>

## Considered Options

* Option 1: A queue (chosen)
* Cron

## Decision Outcome

Chosen option: "A queue", because we replace cron with it.

### Consequences

> 1. One more *service*.

```
code
```
""",
    "Use Redis\n=====\n\nStatus\n: Proposed\n\nDecision: we cache.\n\n**Rejected** - Files\n"
    "<h2>Context</h2>\n",
)
RST = (
    """\
2. Use a queue
==============

:Status: Superseded by :doc:`Cron <0003-cron>`
:Date: 2021-03-04

Context
-------

See ``Cart``, *this*, `a page`_ and [1]_.

.. _a page: https://a.invalid
.. code-block:: python
   :caption: A

   a = 1

Decision
--------

- We queue

  1. them::

      so

===  ===
a    b
===  ===

.. note:: Term
""",
)
ASCIIDOC = (
    """\
= Use a queue
v1.0, 2021-03-04
:status: Accepted {a}
:a: *now*

Context
-------
// Comment
[cols="1,2"]
|===
h| Date | 2021-03-04
|===
.Title
Term:: see <<b, that>>, link:c.adoc[this], `+d+` and [.line-through]#e#

== Decision
** We queue them.
----
code
----
""",
)
