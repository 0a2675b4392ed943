"""Whatever was written for the peer finds its tools, arguments, result keys and flags here.

The lists were written down from running `sidegraph` 0.18.0. We may have more, and never less.
"""

import re
from importlib.metadata import distribution

import pytest
from django.core.management import get_commands, load_command_class

from memory.api.tools import TOOLS
from tests.support.checkout import CENTS, CHARGE, draft

PAGED = "limit=25 budget_chars=24000"
TEXTS = "title! kind! context! choice! rejected consequences anchors author session_id"
FILTERS = f"include_superseded=false status files query ids {PAGED}"
# `!` marks what is required, and `=` a default.
ARGUMENTS = {
    "add_anchors": "record_id! anchors!",
    "add_decision": f"{TEXTS} initiative tags layer",
    "add_domain": "slug! title! summary! parent_slug path_prefixes communities seed_anchors author=agent",
    "add_fact": "statement! source! supports anchors author session_id",
    "drill_down": f"domain_slug! {PAGED}",
    "find_entity": "name! file_path",
    "get_entity_history": f"entity_id! status {PAGED}",
    # The defaults of these three tools' budgets come from the store's settings.
    "get_task_context": "files entities structure_budget memory_budget intent",
    "query_decisions": "files entities budget_chars intent",
    "query_structure": "files entities budget_chars",
    "list_domain_candidates": "min_members=5 paths limit=100 budget_chars=24000",
    "list_domains": f"status query ids {PAGED}",
    "list_facts": FILTERS,
    "list_proposed": "budget_chars=24000",
    "propose_decisions": "drafts! session_id author facts",
    "propose_domains": "drafts! session_id author",
    "ratify": "accept drop",
    "ratify_decisions": "accept drop",
    "record_drift_check": "decision_id! checked_commit! files! rationale!",
    "retrieve_decisions": f"kind {FILTERS}",
    "supersede_decision": f"old_decision_id! {TEXTS} source=human",
    "supersede_domain": "old_slug_or_id! new_slug! new_title! new_summary! path_prefixes seed_anchors "
    "parent_slug author=agent",
    "supersede_fact": "old_fact_id! statement! source! supports anchors session_id author",
    "sync_anchors": "force=false",
    "verify_store": "",
}

# `name(…)` gives the keys of an object, or of each object of a list, which must not be empty.
ENTITY = "entity_id canonical_name tier"
WROTE = f"id entities({ENTITY}) anchors_skipped anchors_orphaned redactions commit_hint"
DRAFTED = "status reason redactions ratified_by auto_ratify_error"
PAGE = "matched returned omitted hint"
PROVENANCE = "provenance(source ref author session_id graph_version commit)"
RECORD = f"id status valid_from valid_to supersedes ratified_by ratified_at {PROVENANCE}"
CANDIDATE = (
    "community suggested_slug suggested_title members top_members top_file has_label anchor(name file_path)"
)
SYNCED = (
    "synced from_version to_version counts repointed outcomes(status canonical_name detail) stale_decisions "
    "empty_domains overbroad_domains slug_conflicts domains_refreshed domain_failures snapshot_splits"
)
CHANNEL = (
    "occurrences surfaces outcomes unique_retained_records reported_placements reported_anchor_links "
    "retained_placements retained_anchor_links placement_statuses placement_kinds budget_occurrences budget "
    "metadata_omitted_occurrences unknown_session_occurrences unknown_recipient_occurrences "
    "host_call_identified_occurrences runtime_versions"
)
STATS = (
    "repo window_days retained_days telemetry_enabled index_stale binding_statuses_computed health "
    "activation(sessions_total sessions_with_retrieval sessions_asked_but_empty sessions_touch_only "
    "unattributed_calls showings hook_showings degraded dropped_for_budget renders_with_abandoned mature "
    "render_journal budget_journal outside_window self_reported_intents) "
    f"delivery_evidence(available coverage mcp({CHANNEL}) hooks({CHANNEL}) retention_days recording_since "
    "row_caps(occurrences placements anchor_links) capacity_evicted_through capacity_evicted_occurrences "
    "capacity_evicted_placements capacity_evicted_anchor_links) "
    "reach(files_touched files_touched_with_memory busiest_seeds silent_domains) "
    "memory(decisions facts domains historical no_recorded_showing surfaceable accepted_in_window "
    "rejected_in_window auto_accepted_in_window) "
    "graph(available unreadable nodes files communities graph_version freshness built_at commits_behind "
    "stale_files) anchors(live degraded orphaned)"
)

# Each takes `--db DIR` too.
COMMANDS = [
    "init --graph g --no-settings --hooks",
    "init --ratify-policy auto-low-risk --no-hooks",
    "init --remove-hooks",
    "sync --graph g --force --check --json",
    "doctor --graph g --against main --check --stale-days 30 --json",
    "ratify --graph g --accept a b --drop c",
    "ratify --accept --drop",
    "ratify --all",
    "compact --older-than 3 --dry-run --settled-days 7 --any-branch",
    "migrate --shards 64 --dry-run --any-branch",
    "require --sidegraph 0.18.0",
    "domains bootstrap --graph g --min-members 5 --paths a --paths b --limit 0 --dry-run",
    "domains add --slug a --title A --summary B --parent c --path d --path e",
    "domains snapshot --graph g --accept-current-engine --refresh --domain a --dry-run",
    "domains snapshot --build-with 0.9.0",
    "blame a.py --range 1,2 --json",
    "stats --graph g --window 30 --json",
    "verify --against main --json",
]
OTHER_PROGRAMS = "mcp session-start pre-tool-use subagent-start stop prepare-commit-msg"
EXCHANGE_PROGRAMS = "import bootstrap viz export-okf export-adr"


def assert_has(value, keys):
    holders, last = [[value] if isinstance(value, dict) else value], ""
    for token in re.findall(r"\w+|[()]", keys):
        if token == "(":
            inner = [holder[last] for holder in holders[-1]]
            holders.append([each for one in inner for each in (one if isinstance(one, list) else [one])])
        elif token == ")":
            holders.pop()
        else:
            assert holders[-1] and all(token in holder for holder in holders[-1]), f"{token} of {keys}"
            last = token


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_tool_takes_the_peers_arguments_and_requires_no_others(name):
    fields, required = TOOLS[name].arguments().fields, set()

    for argument, mark, default in re.findall(r"(\w+)([!=]?)(\w*)", ARGUMENTS[name]):
        assert argument in fields
        if mark == "!":
            required.add(argument)
        elif mark == "=":
            assert str(fields[argument].default).lower() == default
    assert {argument for argument, field in fields.items() if field.required} <= required


def test_results_have_the_peers_keys(shop):
    called = set()

    def ask(name, keys, /, **arguments):
        called.add(name)
        result = shop.tool(name, **arguments)
        assert_has(result, keys) if keys else None
        return result

    counts = (
        "graph_version total_candidates total_significant already_claimed skipped(below_threshold filtered)"
    )
    groups = f"groups(path member_total candidates({CANDIDATE})) ungrouped truncated"
    ask("list_domain_candidates", f"{counts} {groups}")
    wrote_domain, area = "domain_id status redactions commit_hint", {"title": "T", "summary": "S"}
    outer = ask("add_domain", wrote_domain, slug="shop", path_prefixes=["shop"], **area)["domain_id"]
    inner = {"slug": "pay", "parent_slug": "shop", **area}
    ask("propose_domains", f"{DRAFTED} domain_id warnings commit_hint", drafts=[inner])
    assert ask("ratify", outer, accept=[outer])[outer].startswith("accepted")
    renamed = {"new_slug": "paying", "new_title": "U", "new_summary": "V"}
    ask("supersede_domain", f"{wrote_domain} supersedes", old_slug_or_id="pay", **renamed)
    row = "id slug title summary status member_count path_prefixes seed_anchor_count parent_slug child_slugs"
    ask("list_domains", f"{PAGE} domains({row})")

    lost = f"anchors_skipped(name reason candidates) anchors_orphaned({ENTITY} reason)"
    old = ask("add_decision", f"{WROTE} status bindings {lost}", **draft("Old", CHARGE, "total", "gone.py"))[
        "id"
    ]
    uid = ask(
        "supersede_decision", f"{WROTE} supersedes bindings", old_decision_id=old, **draft("New", CHARGE)
    )["id"]
    fact = {"statement": "Seen", "source": "log", "anchors": [CHARGE]}
    seen = ask("add_fact", f"{WROTE} statement status", supports=[uid], **fact)["id"]
    ask(
        "supersede_fact",
        f"{WROTE} statement status supersedes",
        old_fact_id=seen,
        **fact | {"statement": "Again"},
    )
    ask(
        "add_anchors",
        f"record_id bound({ENTITY}) orphaned ambiguous commit_hint",
        record_id=uid,
        anchors=[CENTS],
    )
    drafted = f"{DRAFTED} anchors_skipped anchors_orphaned"
    proposal = draft("Maybe", CHARGE, facts=[{"statement": "Heard", "source": "chat"}])
    around = f"facts({drafted} fact_id) neighbors(id kind title status)"
    (maybe,) = ask("propose_decisions", f"{drafted} decision_id commit_hint {around}", drafts=[proposal])
    ask(
        "propose_decisions",
        f"{drafted} fact_id commit_hint",
        drafts=[],
        facts=[fact | {"statement": "Alone"}],
    )
    assert "Maybe" in ask("list_proposed", "")
    verdicts = ask("ratify_decisions", maybe["decision_id"], drop=[maybe["decision_id"], "nobody"])
    assert verdicts[maybe["decision_id"]].startswith("dropped") and verdicts["nobody"].startswith("error:")

    overview = "overview total counts(status kind) newest(id kind status title valid_from) hint"
    ask("retrieve_decisions", overview)
    decisions = f"decisions({RECORD} title kind context choice rejected consequences scope layer)"
    unresolved = "unresolved_files(path reason candidates) unresolved_omitted"
    ask("retrieve_decisions", f"overview {PAGE} {decisions} {unresolved}", files=["shop", "nowhere.py"])
    ask("list_facts", f"{PAGE} counts(status) facts({RECORD} statement source supports)")
    about = "found entity_id canonical_name descriptor(name file_path) last_seen_node_id"
    entity = ask("find_entity", f"{about} bindings(record_id record_type tier status)", name="Gateway.charge")
    ask(
        "get_entity_history", f"entity_id {PAGE} records({RECORD} record_type)", entity_id=entity["entity_id"]
    )
    parts = "domain(slug title summary parent_slug status) subdomains(slug title summary)"
    found = ask("drill_down", f"found {parts} members decisions", domain_slug="shop")
    assert all(line.startswith("- ") for line in (*found["members"], *found["decisions"]))
    ask("drill_down", "found candidates", domain_slug="nowhere")
    for name in ("get_task_context", "query_decisions"):
        assert ask(name, "", files=["shop/payments.py"]).startswith("[Sidegraph memory:")
    assert "## Structural map" in ask("query_structure", "", files=["shop/payments.py"])

    shop.decide("Lost", "gone.py")
    ask("sync_anchors", f"{SYNCED} stale_decisions(id title)")
    ask("verify_store", "clean violations")
    check = {"decision_id": uid, "checked_commit": shop.commit(), "rationale": "Read it."}
    checked = "id decision_id checked_commit required_files checked_files cache_cleared redactions"
    checked += f" {PROVENANCE}"
    ask("record_drift_check", checked, files=["shop/payments.py", "shop/money.py"], **check)
    assert called == ARGUMENTS.keys()


def test_an_empty_batch_is_no_error(shop):
    assert shop.tool("ratify") == {} and shop.tool("propose_decisions", drafts=[]) == []
    assert shop.status() == []


def test_commands_print_the_peers_keys(shop):
    shop.decide("Lost", "gone.py")
    shop.commit()
    shop.context(CHARGE)

    assert_has(shop.json("sync"), SYNCED)
    assert_has(shop.json("stats"), STATS)
    assert_has(
        shop.json("doctor"), "clean violations findings(code path detail record_id record_type) skipped"
    )
    assert_has(shop.json("blame", "shop/money.py"), "file hunks(start end sha date records) omitted cap")


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_takes_the_peers_flags(line):
    verb, *flags = line.split()
    name = "migrate_store" if verb == "migrate" else verb
    parser = load_command_class(get_commands()[name], name).create_parser("sidegraph", verb)

    assert parser.parse_args([*flags, "--db", "store"]).db == "store"


def test_each_of_the_peers_programs_is_installed():
    names = {*(line.split()[0] for line in COMMANDS), *OTHER_PROGRAMS.split(), *EXCHANGE_PROGRAMS.split()}

    assert {f"sidegraph-{name}" for name in names} <= distribution("sidegraph-site").entry_points.names


def test_what_manages_the_peers_packing_explains_itself_and_changes_nothing(shop):
    for command in (["migrate_store"], ["require", "--sidegraph", "0.18.0"], ["domains", "snapshot"]):
        assert "is needed" in shop.command(*command)
    assert shop.status() == [] and get_commands()["migrate"] == "django.core"


def test_adding_a_domain_twice_is_no_error(shop):
    flags = ["domains", "add", "--slug", "shop", "--title", "Shop", "--path", "shop", "--summary"]

    assert shop.command(*flags, "All of it.").startswith("proposed 1 domain(s) (skipped: 0 existing)")
    assert shop.command(*flags, "Reworded.").startswith("proposed 0 domain(s) (skipped: 1 existing)")
