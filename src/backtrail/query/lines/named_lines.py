"""The file and the lines that a person named."""

import os
import sqlite3
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.formats.diffs import lines_of
from backtrail.git.file_text import LARGEST, text_of
from backtrail.machine import Machine
from backtrail.paths import accented
from backtrail.query.identity.targets import Target, locate

Span = tuple[int, int]  # 1-based and inclusive


class AmbiguousError(BacktrailError):
    """Several files or definitions match."""


class Named(NamedTuple):
    target: Target
    lines: list[str]
    first: int
    last: int
    machine: Machine


def named_lines(
    db: sqlite3.Connection, machine: Machine, path: str, span: Span | None, *, everywhere: bool = False
) -> Named:
    """Without a span, `path` may be a definition's `NAME` or `PATH:NAME`."""
    if not span:
        path, span = _definition(db, machine, path, everywhere=everywhere) or (path, None)
    target = one_file(db, machine, path, everywhere=everywhere)
    lines = read_lines(target.name)
    if not span:
        return Named(target, lines, 1, len(lines), machine)
    first, last = span
    if not 1 <= first <= last:
        raise BacktrailError(f"{first}-{last} is not a range of lines; they count from 1, the lower first")
    if first > len(lines):
        raise BacktrailError(f"line {first} is past the end of {path}, whose last is {len(lines)}")
    return Named(target, lines, first, min(last, len(lines)), machine)


def one_file(db: sqlite3.Connection, machine: Machine, path: str, *, everywhere: bool = False) -> Target:
    target = locate(db, machine, path, everywhere=everywhere)
    if target.candidates:
        raise AmbiguousError(f"several files match {path} ({', '.join(target.candidates[:3])}); name one")
    return target


def _definition(db: sqlite3.Connection, machine: Machine, typed: str, *, everywhere: bool) -> tuple[str, Span] | None:
    if os.path.lexists(machine.path(typed)):
        return None
    from backtrail.query.definitions.lookup import name_query, sites_of, spellings

    if not (query := name_query(db, machine, typed, everywhere=everywhere)):
        return None
    sites = sites_of(machine, query)
    if len(sites) > 1:
        raise AmbiguousError(f"several definitions match {typed} ({', '.join(spellings(sites)[:3])}); name one")
    if not sites:
        raise BacktrailError(f"there is no file or definition {typed}; if it was removed, `backtrail why` says why")
    return sites[0].path, (sites[0].definition.first, sites[0].definition.last)


def read_lines(path: str) -> list[str]:
    path = next(filter(os.path.lexists, accented(path)), path)
    if os.path.isdir(path):
        raise BacktrailError(f"{path} is a folder; name a file in it")
    if not os.path.isfile(path):
        remedy = "`backtrail why` gives its history and `backtrail restore` its text"
        raise BacktrailError(f"there is no file {path}, so it has no lines; if it was deleted, {remedy}")
    with open(path, "rb") as file:
        data = file.read(LARGEST + 1)
    if len(data) > LARGEST:
        raise BacktrailError(f"{path} is over {LARGEST >> 20} MB; `backtrail why` without lines still answers")
    if (text := text_of(data)) is None:
        raise BacktrailError(f"{path} is a binary file, so it has no lines; `backtrail why` gives its history")
    return lines_in(text)


def lines_on_disk(path: str) -> list[str]:
    """No lines for a file that is missing, binary or huge."""
    try:
        return read_lines(path)
    except (BacktrailError, OSError):
        return []


def lines_in(text: str) -> list[str]:
    return lines_of(text.removeprefix("\ufeff"))
