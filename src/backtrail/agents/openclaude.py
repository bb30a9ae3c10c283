"""OpenClaude. See docs/formats/openclaude.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats.families import uuid_chains

PROJECTS = "${OPENCLAUDE_CONFIG_DIR:-~/.openclaude}/projects"

AGENT = Agent(
    "openclaude",
    "OpenClaude",
    [Logs(PROJECTS, "*/*.jsonl", uuid_chains.read), Logs(PROJECTS, "*/*/subagents/**/agent-*.jsonl", uuid_chains.read)],
    resume=("openclaude", "--resume", "{id}"),
    checked="source",
)
