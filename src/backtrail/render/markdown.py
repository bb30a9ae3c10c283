"""Markdown from logs as plain prose, and text from logs made to stay text in a Markdown document."""

import re

from backtrail.render.terminal import one_line

_CODE_SPAN = r"(?<!`)`[^`]+`(?!`)"
# A forge turns these into mentions and links even after a backslash, but not within a code span.
_LINKED = (
    r"(?i:(?:[a-z]{3,6}://|www\.)[^\s`]*[^\s`.,;:!?)\"']|[\w.+-]{0,64}@[\w-]+(?:[./][\w-]+)*"
    r"|[\w./-]{0,100}#\d+|(?<![a-z\d])(?:gh-|!)\d+)"
)
_LINK = r"\[([^\]\n]{1,200})\]\((?:https?://|/)[^)\s]{1,500}\)"
_MARKUP = r"[\\`<\[*~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"


def prose(markdown: str) -> str:
    """Markdown that will be run into one paragraph, without the marks that would clutter it."""
    text = re.sub(_LINK, r"\1", markdown) if "](" in markdown else markdown
    lines = [line.strip() for line in text.replace("**", "").split("\n")]
    lines = [line for line in lines if not line.startswith("|")] or lines  # a table cannot be read on one line
    return " ".join(re.sub(r"^#+ +", "", line) for line in lines if not re.fullmatch(r"(?:```[\w+-]*|-{3,})?", line))


def inline(text: str) -> str:
    """Prose on one line. Its code spans are kept; it can open no markup, mention nobody and link to nothing."""
    shown = ""
    for at, part in enumerate(re.split(f"({_CODE_SPAN}|{_LINKED})", _inert(prose(text)))):
        piece = code(part.strip("`")) if at % 2 else re.sub(_MARKUP, r"\\\g<0>", part)
        shown += " " * (shown[-1:] == piece[:1] == "`") + piece
    return shown


def code(text: str) -> str:
    text = _inert(text)
    fence = "`" * (1 + max(map(len, re.findall(r"`+", text)), default=0))
    gap = " " * (len(fence) > 1)
    return f"{fence}{gap}{text}{gap}{fence}"


def _inert(text: str) -> str:
    """On one line, where no workflow command can start. CI runners obey `##[error]` and the like even in mid-line."""
    return re.sub(r"(##\w*)\[", r"\1 [", one_line(text))
