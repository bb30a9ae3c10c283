"""The real agents: which release, how each is pointed at the scripted model, and what its tools are called."""

import json
from collections.abc import Callable
from typing import NamedTuple

from real_agents.scripted_model import URL

NODE = "node@22.24.0"
WHY = [(r".*why_file", {"path": "net.py"})]


class Program(NamedTuple):
    package: str
    command: list[str]  # the prompt follows
    environment: dict[str, str]
    files: dict[str, str]
    read: Callable[[str], tuple]
    run: Callable[[str], tuple]
    edit: Callable[[str, str, str], tuple] | None = None
    ask_why: list[tuple] = WHY
    prepare: tuple[str, ...] = ()
    skill: str = "Look up why code is the way it is"  # how the skill is offered to the model


def replacing(tool, **more):
    return lambda path, old, new: (tool, {"file_path": path, "old_string": old, "new_string": new, **more})


def shell(tool):
    return lambda command: (tool, {"command": command, "description": "Run it"})


def patch(path, old, new):
    return "apply_patch", {"input": f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"}


def signed_in(kind):
    return json.dumps({"security": {"auth": {"selectedType": kind}}})


CODEX_CONFIG = f"""\
model_provider = "mock"
approval_policy = "never"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
[features]
plugins = false
apps = false
"""
OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
    "models": {"mock-model": {}},
}
PI_PROVIDER = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "mock"}]}

PROGRAMS = {
    "claude": Program(
        "@anthropic-ai/claude-code@2.1.358",
        ["claude", "--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__backtrail", "-p"],
        {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        },
        {},
        lambda path: ("Read", {"file_path": path}),
        shell("Bash"),
        replacing("Edit"),
        [("ToolSearch", {"query": "select:mcp__backtrail__why_file", "max_results": 1}), *WHY],
    ),
    "codex": Program(
        "@openai/codex@0.177.4",
        # The flag stands in for the user's approval of the hooks, for one run.
        ["codex", "exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", "-m", "gpt-5.5"],
        {"MOCK_KEY": "dummy"},
        {".codex/config.toml": CODEX_CONFIG},
        lambda path: ("exec_command", {"cmd": f"cat {path}"}),
        lambda command: ("exec_command", {"cmd": command}),
        patch,
        [("tool_search", {"query": "backtrail why_file"}), *WHY],
        skill="backtrail/SKILL.md",
    ),
    "gemini": Program(
        "@google/gemini-cli@0.72.0",
        ["gemini", "-m", "gemini-2.5-pro", "--yolo", "-p"],
        {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {".gemini/settings.json": signed_in("gemini-api-key")},
        lambda path: ("read_file", {"file_path": path}),
        shell("run_shell_command"),
        replacing("replace", instruction="Change the limit"),
    ),
    "opencode": Program(
        "opencode-ai@1.19.5",
        ["opencode", "run", "-m", "mock/mock-model"],
        {
            **{
                f"OPENCODE_DISABLE_{part}": "1"
                for part in ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
            },
            "npm_config_offline": "true",  # with any plug-in, it tries to fetch its SDK for a minute
        },
        {".config/opencode/opencode.json": json.dumps({"provider": {"mock": OPENCODE_PROVIDER}})},
        lambda path: ("read", {"filePath": path}),
        shell("bash"),
        lambda path, old, new: ("edit", {"filePath": path, "oldString": old, "newString": new}),
    ),
    "qwen": Program(
        "@qwen-code/qwen-code@0.24.4",
        ["qwen", "--yolo", "-p"],
        {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_MODEL": "mock-model"},
        {".qwen/settings.json": signed_in("openai")},
        lambda path: ("read_file", {"file_path": path}),
        shell("run_shell_command"),
        ask_why=[
            ("tool_search", {"query": "select:mcp__backtrail__why_file"}),
            ("tool_call", {"name": "mcp__backtrail__why_file", "arguments": WHY[0][1]}),
        ],
    ),
    "copilot": Program(
        "@github/copilot@1.0.102",
        ["copilot", "--allow-all", "-p"],
        {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "mock-model",
            "COPILOT_AUTO_UPDATE": "false",
        },
        {},
        lambda path: ("view", {"path": path}),
        shell("bash"),
    ),
    "pi": Program(
        "@mariozechner/pi-coding-agent@0.73.1",
        ["pi", "--provider", "mock", "--model", "mock", "-p"],
        {"PI_OFFLINE": "1"},
        {".pi/agent/models.json": json.dumps({"providers": {"mock": PI_PROVIDER}})},
        lambda path: ("read", {"path": path}),
        lambda command: ("bash", {"command": command}),
        ask_why=[],  # it has no MCP client
    ),
    "cline": Program(
        "cline@3.0.76",
        ["cline", "--act", "--auto-approve", "true"],
        {},
        {},
        lambda path: ("read_files", {"files": [{"path": path}]}),
        lambda command: ("run_commands", {"commands": [command]}),
        skill="Available skills: backtrail",
        prepare=("cline", "auth", "-p", "openai-compatible", "-k", "dummy", "-m", "mock-model", "-b", f"{URL}/v1"),
    ),
}
