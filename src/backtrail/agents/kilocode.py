"""Kilo Code. See docs/formats/kilocode.md."""

from functools import partial

from backtrail.agents import Agent, Logs
from backtrail.formats import tasks
from backtrail.formats.message_stores import database_folders, read_database
from backtrail.scout import Scout

DATA = "${XDG_DATA_HOME:-~/.local/share}/kilo"


def task_folders(scout: Scout) -> list[str]:
    in_editors = tasks.folders(scout, "kilocode.kilo-code", "kilo-code.customStoragePath")
    return [*in_editors, *scout.expand("~/.kilocode/cli/global/tasks")]


AGENT = Agent(
    "kilocode",
    "Kilo Code",
    [
        Logs(partial(database_folders, DATA, "KILO_DB"), "kilo*.db", read_database),
        Logs(task_folders, tasks.PATTERN, tasks.read),
    ],
    resume=("kilo", "--session", "{id}"),
    checked="program",
)
