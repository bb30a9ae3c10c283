"""Kimi Code, and Kimi CLI before it. See docs/formats/kimi.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats.families.event_logs import wire
from backtrail.wiring import Wiring, server, skill

HOME = "${KIMI_CODE_HOME:-~/.kimi-code}"

AGENT = Agent(
    "kimi",
    "Kimi Code",
    [
        Logs(f"{HOME}/sessions", "*/*/agents/*/wire.jsonl", wire.read, wire.recognise),
        Logs("${KIMI_SHARE_DIR:-~/.kimi}/sessions", "*/*/wire.jsonl", wire.read),
    ],
    resume=("kimi", "--session", "{id}"),
    checked="source",
    wiring=Wiring(user=[server(f"{HOME}/mcp.json"), skill()]),
)
