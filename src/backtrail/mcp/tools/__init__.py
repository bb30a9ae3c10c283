"""One module a tool, named for it and holding `TOOL`. Schemas are terse, because every conversation pays for them."""

import importlib
import os
import sqlite3
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from backtrail.machine import Machine
from backtrail.render.terminal import Line, Page

TEXT: dict[str, Any] = {"type": "string"}
NUMBER = {"type": "number"}
SWITCH = {"type": "boolean"}


class ToolContext(NamedTuple):
    db: sqlite3.Connection
    machine: Machine
    page: Page


class Tool(NamedTuple):
    rank: int
    description: str
    required: dict[str, Any]  # a JSON schema for each argument
    optional: dict[str, Any]  # the server itself reads one named `page`
    answer: Callable[..., Iterable[Line]]  # given a ToolContext, then the arguments by name
    in_project: bool = False  # without the argument `project`, it answers about the open one


def all_tools() -> dict[str, Tool]:
    names = [name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0] != "_"]
    tools = {name: importlib.import_module(f"{__name__}.{name}").TOOL for name in names}
    return dict(sorted(tools.items(), key=lambda pair: pair[1].rank))
