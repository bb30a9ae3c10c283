"""Claude Code. See docs/formats/claude.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats import chains

PROJECTS = "${CLAUDE_CONFIG_DIR:-~/.claude}/projects"

AGENT = Agent(
    "claude",
    "Claude Code",
    [
        Logs(PROJECTS, "*/*.jsonl", chains.read, chains.recognise),
        Logs(PROJECTS, "*/*/subagents/**/agent-*.jsonl", chains.read),
    ],
    resume=("claude", "--resume", "{id}"),
)
