"""What each host reads, and in which shape."""

from dataclasses import dataclass, field
from typing import NamedTuple

from memory.store.encoding import Json

NAME = "sidegraph"
SHARED_INSTRUCTIONS = "AGENTS.md"

_SITE = ("SIDEGRAPH_URL", "SIDEGRAPH_TOKEN", "SIDEGRAPH_REPOSITORY")
# Gemini withholds whatever looks like a secret, a URL with a password included.
_SECRETS = (*_SITE, "SIDEGRAPH_DATABASE_URL", "SIDEGRAPH_BROKER_URL")
# Codex passes on nothing unasked, and the server must find the same store and database as the hooks.
_EVERY_VARIABLE = (
    *_SECRETS,
    *("SIDEGRAPH_HOME", "XDG_DATA_HOME", "SIDEGRAPH_DIR", "SIDEGRAPH_DB", "SIDEGRAPH_GRAPH"),
    *("SIDEGRAPH_RATIFY_POLICY", "SIDEGRAPH_AUTO_ACCEPT", "SIDEGRAPH_UNRATIFIED"),
    *("SIDEGRAPH_PROPOSAL_WINDOW_DAYS", "SIDEGRAPH_TELEMETRY", "SIDEGRAPH_DATABASE_SNAPSHOTS"),
    *("SIDEGRAPH_MODEL", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR"),
)
_SERVER = {"command": NAME, "args": ["mcp"]}
_EDITOR_ENV = {name: f"${{env:{name}}}" for name in _SITE}


class Server(NamedTuple):
    files: tuple[str, ...]  # The first that exists, or else the last.
    section: str
    entry: Json


class Hook(NamedTuple):
    event: str  # The host's name for it.
    verb: str  # Ours.
    matcher: str = ""


class Hooks(NamedTuple):
    file: str
    each: tuple[Hook, ...]
    section: str = "hooks"
    flat: tuple[str, ...] = ()  # Events that list their handlers directly, and not in matcher groups.
    typed: bool = True
    ticks_per_second: int = 1
    other_files: tuple[str, ...] = ()  # The host runs these files' hooks as well.


class Switch(NamedTuple):
    """A setting that can turn hooks off."""

    files: tuple[str, ...]  # The first that has the setting decides. `~` is the person's home.
    keys: tuple[str, ...]
    on: bool


@dataclass(frozen=True)
class Host:
    id: str
    title: str
    server: Server
    instructions: tuple[str, ...]  # The first that exists, or else the last.
    signs: tuple[str, ...]  # Files that show that a project uses it.
    programs: tuple[str, ...]
    next_step: str
    hooks: Hooks | None = None
    plugin: str = ""  # For a host without command hooks.
    switches: tuple[Switch, ...] = ()
    reads_comments: bool = False
    reads_trailing_commas: bool = False
    reads_byte_order_mark: bool = True
    # By file: what the host needs beside our entries, in any file and in a new one.
    required: dict[str, Json] = field(default_factory=dict)
    preambles: dict[str, Json] = field(default_factory=dict)

    @property
    def files(self) -> tuple[str, ...]:
        """The settings that can hold its servers and hooks."""
        hooks = (self.hooks.file, *self.hooks.other_files) if self.hooks else ()
        return tuple(dict.fromkeys((*self.server.files, *hooks)))


def _before_the_tool(matcher: str) -> tuple[Hook, ...]:
    return (
        Hook("SessionStart", "session-start"),
        Hook("UserPromptSubmit", "prompt"),
        Hook("PreToolUse", "pre-tool-use", matcher),
        Hook("SubagentStart", "subagent-start"),
        Hook("Stop", "stop"),
    )


CLAUDE = Host(
    "claude",
    "Claude Code",
    Server((".mcp.json",), "mcpServers", _SERVER),
    instructions=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.md"),
    signs=(".claude", "CLAUDE.md"),
    programs=("claude",),
    next_step="Start Claude Code, trust the folder and approve the `sidegraph` server.",
    hooks=Hooks(
        ".claude/settings.json",
        _before_the_tool("Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Bash"),
        other_files=(".claude/settings.local.json",),
    ),
    switches=(
        Switch(
            (".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"),
            ("disableAllHooks",),
            on=False,
        ),
    ),
)
CODEX = Host(
    "codex",
    "Codex",
    Server((".codex/config.toml",), "mcp_servers", _SERVER | {"env_vars": list(_EVERY_VARIABLE)}),
    instructions=("AGENTS.override.md", SHARED_INSTRUCTIONS),
    signs=(".codex",),
    programs=("codex",),
    next_step="Start Codex, trust the project, and approve the new hooks under `/hooks`.",
    hooks=Hooks(".codex/hooks.json", _before_the_tool("Bash|apply_patch")),
    switches=tuple(
        Switch((".codex/config.toml", "~/.codex/config.toml"), ("features", name), on=True)
        for name in ("hooks", "codex_hooks")
    ),
    reads_byte_order_mark=False,
)
CURSOR = Host(
    "cursor",
    "Cursor",
    Server((".cursor/mcp.json",), "mcpServers", _SERVER | {"env": _EDITOR_ENV}),
    instructions=(SHARED_INSTRUCTIONS,),
    signs=(".cursor", ".cursorrules"),
    programs=("cursor", "cursor-agent"),
    next_step="Open the folder in Cursor, trust it, and enable the `sidegraph` server.",
    hooks=Hooks(
        ".cursor/hooks.json",
        (
            Hook("sessionStart", "session-start"),
            Hook("postToolUse", "post-tool-use", "Read|Write|Grep|Shell"),
            Hook("stop", "stop"),
        ),
        flat=("sessionStart", "postToolUse", "stop"),
        typed=False,
    ),
    reads_comments=True,
    reads_trailing_commas=True,
    required={".cursor/hooks.json": {"version": 1}},
)
GEMINI = Host(
    "gemini",
    "Gemini CLI",
    Server(
        (".gemini/settings.json",), "mcpServers", _SERVER | {"env": {name: f"${name}" for name in _SECRETS}}
    ),
    instructions=("GEMINI.md",),
    signs=(".gemini", "GEMINI.md"),
    programs=("gemini",),
    next_step="Start Gemini CLI and trust the folder.",
    hooks=Hooks(
        ".gemini/settings.json",
        (
            Hook("SessionStart", "session-start"),
            Hook("BeforeAgent", "prompt"),
            Hook("AfterTool", "post-tool-use", "read_file|replace|write_file|grep_search|run_shell_command"),
            Hook("AfterAgent", "stop"),
        ),
        ticks_per_second=1000,
    ),
    switches=tuple(
        Switch((".gemini/settings.json", "~/.gemini/settings.json"), ("hooksConfig", name), on=True)
        for name in ("enabled", "disabled")
    ),
    reads_comments=True,
    reads_byte_order_mark=False,
)
VSCODE = Host(
    "vscode",
    "VS Code",
    Server((".vscode/mcp.json",), "servers", {"type": "stdio", **_SERVER, "env": _EDITOR_ENV}),
    instructions=(".github/copilot-instructions.md",),
    signs=(".vscode", ".github/copilot-instructions.md"),
    programs=("code", "code-insiders"),
    next_step="Open the folder in VS Code, and trust the `sidegraph` server when it asks.",
    hooks=Hooks(
        ".github/hooks/sidegraph.json",
        (
            Hook("SessionStart", "session-start"),
            Hook("PostToolUse", "post-tool-use"),
            Hook("SubagentStart", "subagent-start"),
            Hook("Stop", "stop"),
        ),
        flat=("SessionStart", "PostToolUse", "SubagentStart", "Stop"),
    ),
    switches=(Switch((".vscode/settings.json",), ("chat.useHooks",), on=True),),
    reads_comments=True,
    reads_trailing_commas=True,
)
OPENCODE = Host(
    "opencode",
    "OpenCode",
    Server(("opencode.jsonc", "opencode.json"), "mcp", {"type": "local", "command": [NAME, "mcp"]}),
    instructions=(SHARED_INSTRUCTIONS,),
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    programs=("opencode",),
    next_step="Restart OpenCode.",
    plugin=".opencode/plugins/sidegraph.js",
    reads_comments=True,
    reads_trailing_commas=True,
    # Else OpenCode adds this itself, and the checkout is dirty after its first start.
    preambles={"opencode.json": {"$schema": "https://opencode.ai/config.json"}},
)
ANTIGRAVITY = Host(
    "antigravity",
    "Antigravity",
    Server((".agents/mcp_config.json",), "mcpServers", _SERVER),
    instructions=(SHARED_INSTRUCTIONS,),
    signs=(".agents/hooks.json", ".agents/mcp_config.json", ".agents/rules", ".agent"),
    programs=("antigravity", "agy"),
    next_step="Restart Antigravity.",
    hooks=Hooks(
        ".agents/hooks.json",
        (
            Hook("PreInvocation", "prompt"),
            Hook(
                "PostToolUse",
                "post-tool-use",
                "view_file|replace_file_content|multi_replace_file_content|write_to_file|run_command",
            ),
            Hook("Stop", "stop"),
        ),
        section=NAME,
        flat=("PreInvocation", "Stop"),
    ),
    switches=(Switch((".agents/hooks.json",), (NAME, "enabled"), on=True),),
)
HOSTS = {host.id: host for host in (CLAUDE, CODEX, CURSOR, GEMINI, VSCODE, OPENCODE, ANTIGRAVITY)}
EVERY_FILE = tuple(name for host in HOSTS.values() for name in (*host.files, host.plugin) if name)
