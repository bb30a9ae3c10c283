"""Claude Code. See docs/formats/claude.md."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from backtrail.agents import Agent, Logs
from backtrail.events import Event
from backtrail.formats.agent_config import RULES, SERVER, USUAL_EVENTS, Key, Wire, Wiring, hooks, server, skill
from backtrail.formats.fields import string
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.readers.claude_code import transcript
from backtrail.readers.memory_files import memory_roots, read_memory

HOME = "${CLAUDE_CONFIG_DIR:-~/.claude}"
PROJECTS = f"{HOME}/projects"
OPENING_RECORDS = 20


def find_memories(finder: LogFinder) -> list[str]:
    return memory_roots(finder, ("claude-code", "claude"), PROJECTS)


def read_notes(log: Log) -> Iterable[Event]:
    # MEMORY.md is a table of contents for the files beside it.
    return () if os.path.basename(log.path) == "MEMORY.md" else read_memory(log, "mem-cc", _project(log))


def _project(memory: Log) -> str | None:
    """The name of a project's folder does not give its path back, but the sessions in it do."""
    folder = os.path.dirname(memory.folder)
    sessions = [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".jsonl")]
    for path in sessions:
        if os.path.isfile(path):
            with suppress(OSError):
                for record in islice(Log(path).records(), OPENING_RECORDS):
                    if cwd := string(record.get("cwd")):
                        return cwd
    for path in (folder, *sessions):  # watched only until one of them tells
        memory.companion(path)
    return None


EVENTS = USUAL_EVENTS | {
    "PreToolUse:Bash|PowerShell|Edit|MultiEdit|NotebookEdit|Write": "pre-tool",
    "PostToolUse:Read|Bash|PowerShell": "post-tool",
    "PostToolUseFailure:Bash|PowerShell": "post-tool",
}

AGENT = Agent(
    "claude",
    "Claude Code",
    [
        Logs(PROJECTS, "*/*.jsonl", transcript.read, transcript.recognise),
        Logs(PROJECTS, "*/*/subagents/**/agent-*.jsonl", transcript.read),
        Logs(find_memories, "*/memory/*.md", read_notes, holds_sessions=False),
    ],
    resume=("claude", "--resume", "{id}"),
    wiring=Wiring(
        project=[
            Wire("mcp", ".mcp.json", Key(("mcpServers", "backtrail"), SERVER), portable=True),
            Wire("rules", "CLAUDE.md", RULES),
        ],
        user=[
            server("${CLAUDE_CONFIG_DIR:-~}/.claude.json", type="stdio"),
            skill(f"{HOME}/skills"),
            *hooks(f"{HOME}/settings.json", "claude", EVENTS, "sh", timeout=10),
        ],
        signs=[HOME],
    ),
    checked="program",
)
