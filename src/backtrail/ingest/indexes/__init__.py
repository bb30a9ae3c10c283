"""Tables derived from each turn. One module an index, found by listing this folder."""

import importlib
import os
import sqlite3
from collections.abc import Callable, Collection
from functools import cache
from typing import Any, NamedTuple

from backtrail.model import Turn


class Index(NamedTuple):
    """A module's `INDEX`. A sub-agent's work is a turn of its own here; the `place` table joins it to its parent."""

    schema: str
    derive: Callable[[Any], Any]  # given what `source` returned; pure, and run in parallel
    insert: Callable[[sqlite3.Connection, int, Any], None]  # given the turn's id and what `derive` returned
    delete: Callable[[sqlite3.Connection, int, Any], None]  # given the same, to undo `insert`
    revision: int = 1  # raise it when `derive` changes; a change of schema rebuilds the index by itself
    is_cache: bool = False  # queries fill it, so a rebuilt one is empty
    source: Callable[[Turn], Any] = lambda turn: turn  # indexes with the same one share its result


def derive_rows(turn: Turn, indexes: Collection[Index]) -> list[Any]:
    """Each index's rows for the turn, in order."""
    sources = {source: source(turn) for source in {index.source for index in indexes}}
    return [index.derive(sources[index.source]) for index in indexes]


@cache
def all_indexes() -> dict[str, Index]:
    names = sorted(name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0] != "_")
    return {name: importlib.import_module(f"{__name__}.{name}").INDEX for name in names}
