"""OpenClaude. See docs/formats/openclaude.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats import chains

PROJECTS = "${OPENCLAUDE_CONFIG_DIR:-~/.openclaude}/projects"

AGENT = Agent(
    "openclaude",
    "OpenClaude",
    [Logs(PROJECTS, "*/*.jsonl", chains.read), Logs(PROJECTS, "*/*/subagents/**/agent-*.jsonl", chains.read)],
    resume=("openclaude", "--resume", "{id}"),
    checked="source",
)
