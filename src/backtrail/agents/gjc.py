"""gajae-code. See docs/formats/gjc.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats.families import session_entries

SESSIONS = "${GJC_CODING_AGENT_DIR:-~/.gjc/agent}/sessions"

AGENT = Agent(
    "gjc",
    "gajae-code",
    [Logs(SESSIONS, "*/*.jsonl", session_entries.read), Logs(SESSIONS, "*/*/*.jsonl", session_entries.read_nested)],
    resume=("gjc", "--resume", "{id}"),
)
