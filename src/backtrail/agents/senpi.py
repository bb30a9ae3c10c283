"""Senpi. See docs/formats/senpi.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats import entries

AGENT = Agent(
    "senpi",
    "Senpi",
    [Logs("${SENPI_CODING_AGENT_DIR:-~/.senpi/agent}/sessions", "*/*.jsonl", entries.read)],
    resume=("senpi", "--session", "{id}"),
)
