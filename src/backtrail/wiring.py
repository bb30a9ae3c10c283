"""What an agent's module declares so that backtrail can be added to the agent's config files, and taken out again."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Feature = Literal["mcp", "rules", "hooks", "skill"]
State = Literal["present", "outdated", "absent", "invalid"]
Action = Literal["added", "updated", "unchanged", "removed", "restored", "kept"]

# Placeholders for what only the user's machine knows.
PROGRAM = "<program>"  # a whole value: the executable
ARGUMENTS = "<arguments>"  # an item of a list: the arguments, often none, that come before backtrail's own
ENVIRONMENT = "<environment>"  # a whole value: the variables that say where logs and the store are; left out if none
SHELL_COMMAND = "<shell-command>"  # within text: the program and those arguments, quoted for a shell
JSON_COMMAND = "<json-command>"  # within text: the same as a JSON array, for a plug-in's source


class Key(NamedTuple):
    """A value under a name of ours, in JSON, JSONC or TOML."""

    at: tuple[str, ...]
    value: Any


class Item(NamedTuple):
    """An item of ours in a JSON array that others add to as well."""

    at: tuple[str, ...]
    value: Any
    name: str = ""  # tells apart two items of ours in one array


class Block(NamedTuple):
    """Lines between two marker comments."""

    value: str
    comment: str = "<!-- {} -->"


class WholeFile(NamedTuple):
    value: str


Edit = Key | Item | Block | WholeFile


class Wire(NamedTuple):
    feature: Feature
    # A template for Scout.expand, or a path within the project. Of several, the first that exists, else the first.
    file: str | tuple[str, ...]
    edit: Edit
    portable: bool = False  # the file is shared with other people, and the agent expands `${HOME}` in it


class Wiring(NamedTuple):
    project: Sequence[Wire] = ()  # written by `setup`
    user: Sequence[Wire] = ()  # written by `install`


class Outcome(NamedTuple):
    """How one wire stands, or will once a plan is applied."""

    agent: str
    name: str
    feature: Feature
    path: str
    state: State
    action: Action
    used_by: Sequence[str]  # the other projects' folders, and `user:AGENT` for a user-wide install
    problem: str | None


class Report(NamedTuple):
    wiring: Sequence[Outcome]
    diff: Sequence[str] | None = None  # in a dry run


SERVER = {"command": PROGRAM, "args": [ARGUMENTS, "mcp"]}

RULES = Block("""\
## File history

backtrail knows what coding agents did to these files before, what they were asked, and what was refused.

- Before editing a file, check its history: call the `why_check` tool, or run `backtrail why --check PATH`.
  If it has any, read it with `why_file` or `backtrail why PATH`.
- Before explaining why code is the way it is, look it up with `why_file` or `find` (`backtrail why PATH`,
  `backtrail find PHRASE`), and say so if there is no record.
""")
