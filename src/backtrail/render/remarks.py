"""What a hook says: a few remarks, each a heading and its quotes, within one frame."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from backtrail.query.turns import Citation
from backtrail.render.frame import framed
from backtrail.render.text import clip, when

MOST_BYTES = 1500
FOOT = "(More: `backtrail recall REFERENCE`)"


class Quote(NamedTuple):
    label: str
    text: str | None
    width: int = 200


class Remark(NamedTuple):
    heading: str
    citation: Citation
    quotes: list[Quote]
    warning: bool = False  # its heading is news, even if the quotes are not


class Composed(NamedTuple):
    text: str
    spoken: list[str]  # each thing said, in the form in which `known` is asked about it
    sources: list[str]  # the sessions quoted


def compose(remarks: Iterable[Remark], known: Callable[[str], bool]) -> Composed:
    """As many remarks as fit, in order, without what the listener has heard."""
    lines: list[str] = []
    spoken: list[str] = []
    sources: list[str] = []
    for heading, citation, quotes, warning in remarks:
        head = f"{clip(heading, 160)} ({citation.runner}, {when(citation.at, day_only=True)}, {citation.reference})"
        fresh = {_gist(text): f"  {label}: {clip(text, width)}" for label, text, width in quotes if text}
        fresh = {gist: line for gist, line in fresh.items() if not (known(gist) or gist in spoken)}
        if not fresh and (not warning or known(head) or head in spoken):
            continue
        added = [clip(head, 300), *(fresh.values() or ["  as quoted earlier"])]
        while len(added) > 2 and not lines and not _fits(added):
            added.pop()
            fresh.popitem()
        if _fits(lines + added):
            lines += added
            spoken += [head, *fresh]
            sources.append(citation.session)
    return Composed(framed([*lines, FOOT]) if lines else "", spoken, list(dict.fromkeys(sources)))


def _gist(text: str) -> str:
    """The same for two excerpts of one passage."""
    return " ".join(text[:400].split())[:120]


def _fits(lines: list[str]) -> bool:
    return len(framed([*lines, FOOT]).encode()) <= MOST_BYTES
