"""Positron Assistant. See docs/formats/positron.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats import editor_chats

AGENT = Agent(
    "positron",
    "Positron Assistant",
    [Logs("<app>/Positron/User", pattern, editor_chats.read) for pattern in editor_chats.PATTERNS],
    gives="edits",
)
