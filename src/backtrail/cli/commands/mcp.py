"""Serve the history to an agent over MCP, on standard input and output."""

from backtrail.cli.app import App
from backtrail.cli.options import Args, Option

GROUP = ("agents", 5)
EXAMPLES = ["mcp"]
OPTIONS: list[Option] = []


def run(_: Args, app: App) -> None:
    from backtrail.mcp.server import serve

    serve(app.machine)
