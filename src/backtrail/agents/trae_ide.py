"""TRAE IDE. See docs/formats/trae-ide.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats.sealed import unopened

AGENT = Agent(
    "trae-ide",
    "TRAE IDE",
    [
        Logs(f"<app>/{edition}/ModularData/ai-agent", "database.db", unopened)
        for edition in ("Trae", "Trae CN", "TRAE SOLO CN")
    ],
    gives="speech",
    sealed="its database is encrypted with SQLCipher",
)
