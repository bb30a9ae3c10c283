"""Windsurf. See docs/formats/windsurf.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats.sealed import unopened

AGENT = Agent(
    "windsurf",
    "Windsurf",
    [Logs("~/.codeium/windsurf/cascade", "*.pb", unopened)],
    gives="speech",
    sealed="its conversations are encrypted with a key built into the program",
)
