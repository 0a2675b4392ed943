"""Who may use each route. A new route needs a line here, or the walk fails.

A name in braces stands for something in one repository: see `world.fill`.
"""

from enum import IntEnum
from typing import Any, NamedTuple


class Who(IntEnum):
    """Each may do all that those before it may."""

    ANYONE = -1
    OUTSIDER = 0  # Signed in, with no role.
    READER = 1
    CONTRIBUTOR = 2
    REVIEWER = 3
    ADMINISTRATOR = 4
    SUPERUSER = 5
    NOBODY = 6


ANYONE, OUTSIDER, READER, CONTRIBUTOR, REVIEWER, ADMINISTRATOR, SUPERUSER, NOBODY = Who


class Ask(NamedTuple):
    path: str
    least: Who
    body: Any = None  # With one it is a POST: of JSON to the API, and of a form elsewhere.
    token: bool = False  # Whether a token with every scope may, even if it is an administrator's.
    status: int = 0  # What those who may are answered with, if it is not success or a redirect.


def api(path, least, body=None, status=0):
    return Ask(f"/api/v1/{path}", least, body, least <= CONTRIBUTOR, status)


def tools(least, names, body=None):
    """With no arguments given, the ones that need some get as far as saying so."""
    return [
        api(f"repositories/{{slug}}/tools/{name}/", least, body or {}, 0 if body is not None else 400)
        for name in names.split()
    ]


def model(name, key, *, view, add=NOBODY, delete=NOBODY):
    """The routes that the admin makes for a model."""
    base = f"/admin/{name}/"
    return [
        Ask(base, view),
        Ask(f"{base}?q=e", view),
        Ask(f"{base}add/", add),
        Ask(f"{base}{key}/", READER),  # Only a redirect to the next.
        Ask(f"{base}{key}/change/", view),
        Ask(f"{base}{key}/history/", view),
        Ask(f"{base}{key}/delete/", delete),
    ]


def ratifiable(name):
    key = f"{{slug}}.{{{name}}}"
    verdict = Ask(f"/admin/memory/{name}/{key}/verdict/", REVIEWER, {"verdict": "accept"})
    return [*model(f"memory/{name}", key, view=READER), verdict]


OPEN = [
    Ask("/healthz", ANYONE, token=True),
    Ask("/admin/login/", ANYONE, token=True),
    Ask("/sign-in/a-link/", ANYONE, token=True, status=404),
    Ask("/webhooks/{slug}/", ANYONE, {}, token=True, status=403),  # It is not signed.
    Ask("/api/v1/no/such/route/", ANYONE, token=True, status=404),
]

PAGES = [
    *(Ask(path, READER) for path in ("/", "/status/", "/records/{decision}/", "/records/{branch_only}/")),
    *(
        Ask(f"/repositories/{{slug}}/{page}", READER)
        for page in (
            *("", "status/", "history/", "map/", "map/progress/", "domains/"),
            *("code/shop/payments.py", "records/{decision}/map/", "try/?seeds=shop/payments.py"),
        )
    ),
    Ask("/repositories/{branch_slug}/", READER),
    Ask("/repositories/{slug}/jobs/", REVIEWER, {"job": "none"}),
]

ADMIN = [
    *(Ask(f"/admin/{page}", READER) for page in ("", "memory/", "jsi18n/", "tokens/", "tokens/?of=everyone")),
    *(Ask(f"/admin/{page}", READER) for page in ("password_change/", "password_change/done/")),
    Ask("/admin/no-such-page", READER, status=404),
    Ask("/admin/logout/", READER, {}),
    Ask("/admin/tokens/{token}/revoke/", SUPERUSER, {}),
    Ask("/admin/symbols/?repository={slug}&q=charge", READER),
    Ask("/admin/anchor-diff/?record={slug}.{reviewed}&entity={slug}.{entity}", READER),
    Ask("/admin/write/", CONTRIBUTOR),
    Ask("/admin/write/?repository={slug}&supersedes={reviewed}", CONTRIBUTOR),
    Ask("/admin/write/?repository={slug}&type=fact", CONTRIBUTOR, {"statement": "Seen", "source": "log"}),
    Ask("/admin/catching-up/?repository={slug}", READER),
    *(ask for name in ("decision", "fact", "domain", "event") for ask in ratifiable(name)),
    Ask("/admin/memory/decision/?repository={slug}", READER),
    Ask("/admin/memory/auditentry/?repository={slug}", ADMINISTRATOR),
    *model("memory/entity", "{slug}.{entity}", view=READER),
    *model("memory/binding", "{binding}", view=READER),
    *model("memory/initiative", "{slug}.{initiative}", view=READER),
    *model("memory/storeproblem", "{problem}", view=READER),
    *model("memory/pendingchange", "{change}", view=READER),
    *model("memory/taskrun", "{run}", view=READER),
    *model("memory/grant", "{grant}", view=ADMINISTRATOR, add=ADMINISTRATOR, delete=ADMINISTRATOR),
    *model("memory/auditentry", "{entry}", view=ADMINISTRATOR),
    *model("auth/user", "{user}", view=SUPERUSER, add=SUPERUSER, delete=SUPERUSER),
    *model("auth/group", "{group}", view=SUPERUSER, add=SUPERUSER, delete=SUPERUSER),
    Ask("/admin/auth/user/{user}/password/", SUPERUSER),
]

_ITEM = "{slug}.{decision}"
REVIEW = [
    *(Ask(f"/admin/review/?queue={queue}", READER) for queue in ("proposed", "unreviewed", "domains")),
    Ask("/admin/review/?repository={slug}", READER),
    Ask(f"/admin/review/?item={_ITEM}", READER),
    Ask("/admin/review/changes/?item={slug}.{reviewed}", READER),
    Ask("/admin/review/", REVIEWER, {"token": "{sight}", "verdict": "accept"}),
    Ask(f"/admin/review/bulk/?verdict=accept&items={_ITEM}", REVIEWER),
    Ask("/admin/review/bulk/", REVIEWER, {"token": "{sight}", "verdict": "accept"}),
    Ask("/admin/review/suggestions/", READER),
    Ask(
        "/admin/review/suggestions/",
        REVIEWER,
        {"repository": "{slug}", "one": "{reviewed}", "other": "{decided}"},
    ),
    Ask("/admin/review/undo/?item={slug}.{reviewed}", REVIEWER),
    Ask("/admin/review/undo/", REVIEWER, {"item": "{slug}.{decided}", "change": "{change}"}),
]

REMOTES = [
    Ask("/admin/memory/remote/", ADMINISTRATOR),
    Ask("/admin/memory/remote/add/", SUPERUSER),
    Ask("/admin/memory/remote/{slug}/change/", ADMINISTRATOR),
    Ask("/admin/memory/remote/{slug}/fetch/", ADMINISTRATOR, {}),
    Ask("/admin/memory/remote/{slug}/webhook/", ADMINISTRATOR, {}),
    Ask("/admin/memory/remote/{slug}/delete/", SUPERUSER),
]

_SEEDS = {"files": ["shop/payments.py"]}
_REPORT = {"machine": "laptop", "checkout": "0123abcd", "version": "1"}
_PING = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_proposed"}}
API = [
    *(api(path, READER) for path in ("schema/", "tools/", "prompts/", "repositories/")),
    *(api(f"prompts/{name}/", READER, {}) for name in ("bug-fix", "feature", "review", "orientation")),
    *(
        api(f"repositories/{{slug}}/{path}/", READER)
        for path in ("records", "records/{decision}", "health", "verify", "stats")
    ),
    api("repositories/{branch_slug}/records/", READER),
    api("repositories/{slug}/verify/?against=HEAD", READER, status=400),
    api("repositories/{slug}/sync/", REVIEWER, {}, status=409),
    api("repositories/{slug}/refresh/", REVIEWER, {}),
    *tools(READER, "get_task_context query_decisions query_structure retrieve_decisions", _SEEDS),
    *tools(READER, "list_facts list_domains list_proposed verify_store", {}),
    *tools(READER, "find_entity get_entity_history"),
    *tools(READER, "explore_code", {"mode": "dependents", "seed": "shop/money.py::cents"}),
    *tools(READER, "drill_down", {"domain_slug": "billing"}),
    *tools(READER, "list_domain_candidates", {}),
    *tools(CONTRIBUTOR, "add_fact", {"statement": "Seen", "source": "log"}),
    *tools(CONTRIBUTOR, "add_decision propose_decisions supersede_decision supersede_fact"),
    *tools(CONTRIBUTOR, "add_domain propose_domains supersede_domain"),
    *tools(CONTRIBUTOR, "add_anchors move_anchor confirm_record retire_record record_drift_check"),
    *tools(REVIEWER, "ratify ratify_decisions", {"accept": ["{decision}"]}),
    *tools(REVIEWER, "sync_anchors", {}),
    *tools(READER, "search_memory", {"query": "charge", "workspace": True}),
    *tools(CONTRIBUTOR, "leave_note"),
    *(
        api(f"repositories/{{slug}}/hooks/{name}/", NOBODY, {})
        for name in ("cards", "session-start", "prompt", "stop")
    ),
    *(api(f"team/{name}/", READER, {"repository": "{slug}"}) for name in ("repository", "briefing")),
    api("team/news/", READER, {"repository": "{slug}", "places": ["shop/payments.py"]}),
    api("team/news/", READER, {"repository": "{slug}", "queue": True}),
    api("team/reports/", CONTRIBUTOR, {"repository": "{slug}"} | _REPORT),
    Ask("/metrics", READER, token=True),
    Ask("/mcp/", NOBODY, _PING, token=True),
    Ask("/mcp", NOBODY, _PING, token=True),
    Ask("/mcp/{slug}/", NOBODY, _PING, token=True),
]

ASKS = [*OPEN, *PAGES, *ADMIN, *REVIEW, *REMOTES, *API]
