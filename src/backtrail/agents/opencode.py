"""opencode. See docs/formats/opencode.md."""

from functools import partial

from backtrail.agents import Agent, Logs
from backtrail.formats.message_stores import TREE, database_folders, read_database, read_tree

DATA = "${XDG_DATA_HOME:-~/.local/share}/opencode"

AGENT = Agent(
    "opencode",
    "opencode",
    [Logs(partial(database_folders, DATA, "OPENCODE_DB"), "opencode*.db", read_database), Logs(DATA, TREE, read_tree)],
    resume=("opencode", "--session", "{id}"),
    checked="program",
)
