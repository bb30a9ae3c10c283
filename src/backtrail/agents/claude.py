"""Claude Code. See docs/formats/claude.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats import chains
from backtrail.wiring import RULES, SERVER, Key, Wire, Wiring

PROJECTS = "${CLAUDE_CONFIG_DIR:-~/.claude}/projects"

AGENT = Agent(
    "claude",
    "Claude Code",
    [
        Logs(PROJECTS, "*/*.jsonl", chains.read, chains.recognise),
        Logs(PROJECTS, "*/*/subagents/**/agent-*.jsonl", chains.read),
    ],
    resume=("claude", "--resume", "{id}"),
    wiring=Wiring(
        project=[
            Wire("mcp", ".mcp.json", Key(("mcpServers", "backtrail"), SERVER), portable=True),
            Wire("rules", "CLAUDE.md", RULES),
        ]
    ),
)
