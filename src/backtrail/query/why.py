"""`why TARGET`, whatever kind of thing it names. The command line and MCP ask here."""

import os
import sqlite3
from typing import TYPE_CHECKING

from backtrail.machine import Machine
from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.identity.targets import MOST_CANDIDATES
from backtrail.query.lines.spans import split_span

if TYPE_CHECKING:
    from backtrail.query.definitions.lookup import NameQuery
    from backtrail.query.definitions.removed import WhyRemoved
    from backtrail.query.files.file_history import Why
    from backtrail.query.lines.line_history import WhyLines


def why_target(  # noqa: PLR0913
    db: sqlite3.Connection,
    machine: Machine,
    typed: str,
    *,
    include_read: bool = False,
    everywhere: bool = False,
    limit: int = 10,
    filters: Filters = EVERYTHING,
    for_text: bool = False,
) -> "Why | WhyLines | WhyRemoved":
    """A `Why` for a file, a folder or a URL, and where several things match or none does.

    With `for_text`, no reasons are sought for turns that text only lists.
    """
    path, span = split_span(machine, typed)
    if span:
        from backtrail.query.lines.line_history import why_these_lines
        from backtrail.query.lines.named_lines import AmbiguousError, named_lines

        try:
            named = named_lines(db, machine, path, span, everywhere=everywhere)
        except AmbiguousError:
            from backtrail.query.files.file_history import why

            return why(db, machine, path, everywhere=everywhere)  # which lists them
        return why_these_lines(db, named, limit=limit, filters=filters)
    if not os.path.lexists(machine.path(typed)):
        from backtrail.query.definitions.lookup import name_query

        query = name_query(db, machine, typed, everywhere=everywhere)
        if query and (found := why_name(db, machine, query, limit=limit, filters=filters)):
            return found
        if query and typed.endswith(")"):  # so that the search which is suggested finds calls with any arguments
            typed = typed.rpartition("(")[0]
    from backtrail.query.files.file_history import why

    scope = {"include_read": include_read, "everywhere": everywhere}
    explained = ("decisions",) if for_text else ("decisions", "hits")
    return why(db, machine, typed, limit=limit, filters=filters, explained=explained, **scope)


def why_name(
    db: sqlite3.Connection,
    machine: Machine,
    query: "NameQuery",
    *,
    limit: int,
    filters: Filters = EVERYTHING,
    logs_only: bool = False,
) -> "Why | WhyLines | WhyRemoved | None":
    from backtrail.query.definitions.lookup import naming_first, sites_of, spellings
    from backtrail.query.lines.line_history import why_these_lines
    from backtrail.query.lines.named_lines import named_lines

    sites = sites_of(machine, query)
    if not sites:
        from backtrail.query.definitions.removed import has_moved, histories_by_file, last_committed_in, why_removed
        from backtrail.query.turns import Turns

        turns = Turns(db)
        histories = histories_by_file(turns, query)
        if not (histories or logs_only):
            histories = {file: [] for file in query.files[:1] or last_committed_in(machine, query)}
        if len(histories) > 1:
            return _several(db, machine, query, [f"{file}:{query.name}" for file in histories])
        gone = (
            why_removed(turns, machine, query, *history, limit=limit, filters=filters) for history in histories.items()
        )
        removed = next(gone, None)
        # One that left the named file may only have moved.
        sites = sites_of(machine, query._replace(files=[])) if removed and query.files else []
        if not (removed and (sites := [each for each in sites if has_moved(removed, each)])):
            return removed
    if len(sites) > 1:
        return _several(db, machine, query, spellings(sites))
    [(path, definition)] = sites
    named = named_lines(db, machine, path, (definition.first, definition.last))
    found = why_these_lines(db, named, limit=limit, filters=filters)
    return found._replace(text=definition.name, reasons=naming_first(found.reasons, query))


def _several(db: sqlite3.Connection, machine: Machine, query: "NameQuery", candidates: list[str]) -> "Why":
    from backtrail.query.files.file_history import why

    return why(db, machine, query.typed)._replace(file=None, candidates=candidates[:MOST_CANDIDATES])
