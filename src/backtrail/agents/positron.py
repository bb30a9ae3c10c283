"""Positron Assistant. See docs/formats/positron.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats.families.editors import chat_sessions

AGENT = Agent(
    "positron",
    "Positron Assistant",
    [Logs("<app>/Positron/User", pattern, chat_sessions.read) for pattern in chat_sessions.PATTERNS],
    gives="edits",
)
