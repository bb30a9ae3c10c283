"""Kilo Code. See docs/formats/kilocode.md."""

from functools import partial

from backtrail.agents import Agent, Logs
from backtrail.formats.families import extension_tasks
from backtrail.formats.families.part_stores import database_folders, read_database
from backtrail.scout import Scout
from backtrail.wiring import LOCAL_SERVER, Key, Wire, Wiring, server, skill

DATA = "${XDG_DATA_HOME:-~/.local/share}/kilo"
CONFIG = "${XDG_CONFIG_HOME:-~/.config}/kilo"
EXTENSION = "kilocode.kilo-code"


def task_folders(scout: Scout) -> list[str]:
    in_editors = extension_tasks.folders(scout, EXTENSION, "kilo-code.customStoragePath")
    return [*in_editors, *scout.expand("~/.kilocode/cli/global/tasks")]


AGENT = Agent(
    "kilocode",
    "Kilo Code",
    [
        Logs(partial(database_folders, DATA, "KILO_DB"), "kilo*.db", read_database),
        Logs(task_folders, extension_tasks.PATTERN, extension_tasks.read),
    ],
    resume=("kilo", "--session", "{id}"),
    checked="program",
    wiring=Wiring(
        user=[
            Wire("mcp", (f"{CONFIG}/kilo.json", f"{CONFIG}/kilo.jsonc"), Key(("mcp", "backtrail"), LOCAL_SERVER)),
            server(f"<code>/globalStorage/{EXTENSION}/settings/mcp_settings.json"),
            skill("~/.kilocode/skills"),
        ]
    ),
)
