"""Senpi. See docs/formats/senpi.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats.families import session_entries

AGENT = Agent(
    "senpi",
    "Senpi",
    [Logs("${SENPI_CODING_AGENT_DIR:-~/.senpi/agent}/sessions", "*/*.jsonl", session_entries.read)],
    resume=("senpi", "--session", "{id}"),
)
