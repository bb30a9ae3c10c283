"""A file beside the turns that wrote it."""

import hashlib
import os
from typing import NamedTuple

from markupsafe import Markup

from backtrail.errors import BacktrailError
from backtrail.ingest.logs.exclusions import covers, read_exclusions
from backtrail.masking.mask import mask
from backtrail.query.archive.overview import activity_of
from backtrail.query.files.file_history import why
from backtrail.query.identity.checkouts import real_path
from backtrail.query.identity.former_names import present_name
from backtrail.query.identity.targets import Target
from backtrail.query.identity.viewable import is_viewable
from backtrail.query.lines.blame import Range, blame
from backtrail.query.lines.line_history import why_these_lines
from backtrail.query.lines.named_lines import Named, named_lines, one_file, read_lines
from backtrail.query.lines.spans import parse_span, spans_of
from backtrail.web.charts import bars
from backtrail.web.highlighting import coloured
from backtrail.web.links import link
from backtrail.web.request import GROWTH, ChangedError, PageRequest, RefusedError, Values

LINES_A_PAGE = 1000
TINTS = 8
AT_FIRST = 8  # entries in the panel
OUTSIDE = "this file is not inside an indexed project, so its text is not shown"


class Block(NamedTuple):
    """Lines in a row that have one author, or none on record."""

    start: int
    lines: list[Markup]
    author: Range | None = None
    tint: int = 0


def file(asked: PageRequest) -> Values:
    """A file whose text cannot be shown still has its timeline, which comes from the archive alone."""
    named = _target(asked)
    target, by = _as_now(asked, named), asked.text("by")
    values: Values = {"path": target.name, "root": target.project and target.project.root}
    values["former"] = named.name if target is not named else None
    try:
        text = _text(asked, target)
    except BacktrailError as error:
        if not target.paths:
            raise
        return values | {"absent": str(error)}
    own = [each for each in _ranges(asked, target, text) if each.citation.reference == by] if by else []
    runs = spans_of([number for each in own for number in range(each.start, each.end + 1)])
    line = asked.number("line", runs[0][0] if runs else 1)
    first = max(min(line, len(text)) - 1, 0) // LINES_A_PAGE * LINES_A_PAGE + 1
    last = min(first + LINES_A_PAGE - 1, len(text))
    found = blame(asked.db, Named(target, text, first, last, asked.machine), limit=0)
    # All of it is masked at once, since a private key can straddle two pages.
    shown = coloured(mask("\n".join(text)).split("\n")[first - 1 : last], os.path.basename(target.name))
    values |= {"first": first, "last": last, "length": len(text), "step": LINES_A_PAGE, "version": _version(text)}
    return values | {"blocks": _blocks(shown, first, found.ranges), "traced": found.attributed, "by": by, "runs": runs}


def lines(asked: PageRequest) -> Values:
    _admit(asked, target := _target(asked))
    version, span, limit = asked.text("version"), asked.text("lines"), asked.number("limit", AT_FIRST)
    if version and version != _version(read_lines(target.name)):
        raise ChangedError("the file has changed since this page was loaded")
    named = named_lines(asked.db, asked.machine, target.name, parse_span(span))
    found = why_these_lines(asked.db, named, limit=limit)
    if found.turns > limit and not any(change.confidence for change in found.hits):  # the author must be among them
        found = why_these_lines(asked.db, named, limit=(limit := found.turns))
    newest = found.hits[::-1]
    authors = [change for change in newest if change.confidence] or newest
    lead = sorted(authors, key=lambda change: -sum(last - first + 1 for first, last in change.lines))[:1]
    attempts = [change for change in reversed(found.attempts) if not change.hit.retried]
    return {
        "found": found,
        "changes": [*lead, *attempts, *(change for change in newest if change not in lead)],
        "hidden": found.turns + found.attempted - len(found.hits) - len(found.attempts) + found.commits_hidden,
        "more": link("lines", path=target.name, version=version, lines=span, limit=limit * GROWTH),
    }


def decisions(asked: PageRequest) -> Values:
    path = _target(asked).name
    return {"path": path, "found": why(asked.db, asked.machine, path, explained=["decisions"])}


def changes(asked: PageRequest) -> Values:
    target, limit = _target(asked), asked.number("limit", AT_FIRST)
    found = why(asked.db, asked.machine, target.name, limit=limit, filters=asked.filters(), explained=["hits"])
    hits = [*(hit for hit in found.attempts if not hit.retried), *found.hits]
    hits = sorted(hits, key=lambda hit: (hit.citation.at or 0, hit.citation.turn))[::-1]
    try:
        ranges = _ranges(asked, target, _text(asked, target))
    except BacktrailError:
        ranges = []
    return {
        "path": target.name,
        "found": found,
        "hits": hits[:limit],
        "authors": {each.citation.reference for each in ranges},
        "more": limit < max(found.turns, found.attempted, len(hits)) and limit * GROWTH,
        "until": asked.text("until"),
        "chart": bars(activity_of(asked.db, target), 48),
    }


def _target(asked: PageRequest) -> Target:
    """A path from a log may be that of a worktree that is gone, or of a clone on another machine."""
    target = one_file(asked.db, asked.machine, asked.text("path"))
    if os.path.lexists(target.name):
        return target
    local = (target.project if target.project and target.project.root else asked.here()).local(target.name)
    return target if local == target.name else one_file(asked.db, asked.machine, local)


def _as_now(asked: PageRequest, target: Target) -> Target:
    name = present_name(target.project, target.name, asked.number("at")) if target.project else target.name
    return target if name == target.name else one_file(asked.db, asked.machine, name)


def _text(asked: PageRequest, target: Target) -> list[str]:
    _admit(asked, target)
    return read_lines(target.name)


def _version(text: list[str]) -> str:
    return hashlib.sha256("\n".join(text).encode(errors="replace")).hexdigest()[:12]


def _ranges(asked: PageRequest, target: Target, text: list[str]) -> list[Range]:
    """Of the whole file, whichever page is shown."""
    return blame(asked.db, Named(target, text, 1, len(text), asked.machine), limit=0).ranges


def _admit(asked: PageRequest, target: Target) -> None:
    if not is_viewable(asked.db, asked.machine, target) or covers(
        read_exclusions(asked.machine), real_path(target.name)
    ):
        raise RefusedError(OUTSIDE)


def _blocks(shown: list[Markup], first: int, ranges: list[Range]) -> list[Block]:
    """Each turn keeps one tint, and a new one never takes that of the lines above it."""
    blocks: list[Block] = []
    tints: dict[str, int] = {}
    reached = first
    for each in ranges:
        if each.start > reached:
            blocks.append(Block(reached, shown[reached - first : each.start - first]))
        fresh = len(tints) % TINTS + 1
        tint = tints.setdefault(
            each.citation.reference, fresh % TINTS + 1 if blocks and blocks[-1].tint == fresh else fresh
        )
        reached = each.end + 1
        blocks.append(Block(each.start, shown[each.start - first : reached - first], each, tint))
    return [*blocks, Block(reached, rest)] if (rest := shown[reached - first :]) else blocks
