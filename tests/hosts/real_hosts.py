"""How to start each real host against the mock model, and what its tools are called."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from tests.hosts.mock_model import Call
from tests.support.installed import PATIENCE, PROJECT, SCRIPTS

FOLDER = PROJECT / ".hosts"


class Session(NamedTuple):
    requests: list[str]
    output: str


class RealHost:
    name = ""

    def __init__(self, project, home, model):
        self.project, self.home, self.model = project, home, model
        self.path = [SCRIPTS, Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
        self.env = {"HOME": str(home), "PWD": str(project.root), "SIDEGRAPH_HOME": str(project.home)}
        self.env |= {"LANG": "C.UTF-8", "SHELL": "/bin/sh", "NO_COLOR": "1", "DO_NOT_TRACK": "1"}
        self.prepare()

    def configure(self, name, content):
        file = self.home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def file(self, path):
        return str(self.project.root / path)

    def command(self, *arguments):
        return [FOLDER / "node_modules/.bin" / self.name, *arguments]

    @property
    def options(self):
        path = os.pathsep.join(map(str, self.path))
        return {"cwd": self.project.root, "env": self.env | {"PATH": path}, "stderr": subprocess.STDOUT}

    def run(self, *calls, prompt="Carry on.", resume=False):
        """One turn, in which the model makes these calls and then stops."""
        self.model.calls, self.model.requests = list(calls), []
        done = subprocess.run(
            self.command(*self.arguments(prompt, resume)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            timeout=PATIENCE,
            **self.options,
        )
        assert done.returncode == 0 and not self.model.calls, done.stdout
        return Session(self.model.requests, done.stdout)


class Claude(RealHost):
    name = "claude"

    def prepare(self):
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "mock"}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}

    def arguments(self, prompt, resume):
        allowed = ["--permission-mode", "acceptEdits", "--allowedTools", "mcp__sidegraph"]
        every_event = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
        return ["-p", prompt, *allowed, *every_event, *["--continue"] * resume]

    def read(self, path):
        return Call("Read", {"file_path": self.file(path)})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": self.file(path), "old_string": old, "new_string": new})

    def mcp(self, tool, **arguments):
        return Call(f"mcp__sidegraph__{tool}", arguments)

    def delegate(self, prompt):
        task = {"description": "Look", "prompt": prompt, "subagent_type": "general-purpose"}
        return Call("Agent", task | {"run_in_background": False})


class Codex(RealHost):
    name = "codex"

    def prepare(self):
        settings = f"""
            model_provider = "mock"
            check_for_update_on_startup = false
            analytics.enabled = false
            projects.{json.dumps(str(self.project.root))}.trust_level = "trusted"
            model_providers.mock = {{name = "mock", base_url = "{self.model.url}/v1", wire_api = "responses"}}
        """
        self.configure(".codex/config.toml", settings)

    def arguments(self, prompt, resume):
        # Codex does not wait for a server unless it is required, and the mock is quicker than any model.
        waits = ["-c", "mcp_servers.sidegraph.required=true"] if SCRIPTS in self.path else []
        start = ["exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", *waits]
        return [*start, *["resume", "--last"] * resume, prompt]

    def script(self, tool, argument):
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")

    def read(self, path):
        return self.script("exec_command", {"cmd": f"cat {path}"})

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return self.script("apply_patch", patch)

    def mcp(self, tool, **arguments):
        return self.script(f"mcp__sidegraph__{tool}", arguments)


class Gemini(RealHost):
    name = "gemini"

    def prepare(self):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": "mock"}
        self.env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.configure(".gemini/settings.json", settings)

    def arguments(self, prompt, resume):
        start = ["-m", "gemini-2.5-flash", "--approval-mode", "yolo"]
        return [*start, *["--resume", "latest"] * resume, "-p", prompt]

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return Call("replace", {"file_path": path, **change})

    def mcp(self, tool, **arguments):
        return Call(f"mcp_sidegraph_{tool}", arguments)


class OpenCode(RealHost):
    name = "opencode"

    def prepare(self):
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")
        self.env |= {f"OPENCODE_DISABLE_{name}": "true" for name in off}
        # It tries to fetch its plugin types into every folder of settings, and our plugin needs none.
        self.env |= {"npm_config_offline": "true", "npm_config_fetch_retries": "0"}
        provider = {"options": {"baseURL": f"{self.model.url}/v1", "apiKey": "mock"}, "models": {"mock": {}}}
        settings = {"model": "anthropic/mock", "provider": {"anthropic": provider}}
        self.configure(".config/opencode/opencode.json", settings)

    def arguments(self, prompt, resume):
        return ["run", *["--continue"] * resume, prompt]

    def read(self, path):
        return Call("read", {"filePath": self.file(path)})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": self.file(path), "oldString": old, "newString": new})

    def mcp(self, tool, **arguments):
        return Call(f"sidegraph_{tool}", arguments)

    def delegate(self, prompt):
        return Call("task", {"description": "Look", "prompt": prompt, "subagent_type": "general"})


REAL_HOSTS = {host.name: host for host in (Claude, Codex, Gemini, OpenCode)}
