"""An agent's Markdown as sentences, and what kind of thing each one says. The cues are English."""

import re
from functools import cache
from itertools import takewhile

LONGEST_MESSAGE = 12_000
EXCERPT = 600
THIN = 60  # "Now the tests:" announces a change, and gives no reason

_FENCED = r"(?s)```.*?(?:```|$)"
_MARKS = r"^(?:[-*>] |• |\d\d?[.)] ) *|\*\*"
_BREAK = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) +(?=[A-Z`])"
_WORD = r"[a-z']+"

CAUSES = (
    "because", "since", "so that", "so it", "so we", "so the", "so they", "otherwise", "to avoid", "to prevent",
    "to ensure", "to keep", "to allow", "in order to", "root cause", "issue is", "problem is", "bug is", "issue was",
    "problem was", "bug was", "the reason", "which means", "this means", "causes", "caused", "causing", "due to",
    "prevents", "avoids", "ensures", "this way",
)  # fmt: skip
FAULTS = (
    "instead of", "rather than", "no longer", "never", "doesn't", "don't", "can't", "isn't", "wasn't", "won't", "not",
    "fails", "missing", "stale", "unused", "wrong", "incorrect", "would", "but", "only", "should", "without",
)  # fmt: skip
ANNOUNCEMENTS = (
    "now ", "let me ", "let's ", "next ", "first ", "then ", "finally ", "also ", "i'll ", "i will ", "i need to ",
    "i also need ", "i have all ", "i have the full ", "i have a ", "here's ", "here is ", "here are ",
)  # fmt: skip
FILLERS = frozenset({"good", "great", "perfect", "excellent", "done", "ok", "okay", "alright", "right", "all"})
CHECKS = (
    "tests pass",
    "lint pass",
    "all clean",
    "all green",
    "tests passed",
    "is now complete",
    "is complete",
    "implementation complete",
    "as expected",
    "diagnostics",
)


def paragraphs(markdown: str) -> list[list[str]]:
    """Each line of prose as its sentences, without code, tables or headings."""
    lines = (line.strip() for line in re.sub(_FENCED, "", markdown[-LONGEST_MESSAGE:]).split("\n"))
    split, unmark = re.compile(_BREAK).split, re.compile(_MARKS).sub
    return [split(unmark("", line)) for line in lines if line and line[0] not in "#|├└│" and line != "---"]


def words(sentence: str) -> str:
    """Lower-case words between spaces, to look for cues in."""
    return f" {' '.join(re.findall(_WORD, sentence.lower().replace('’', chr(39))))} "


def has(spaced: str, cues: tuple[str, ...]) -> bool:
    return any(map(spaced.__contains__, _spaced(cues)))


@cache
def _spaced(cues: tuple[str, ...]) -> list[str]:
    return [f" {cue} " for cue in cues]


def is_patter(sentence: str) -> bool:
    """Whether it only announces a step, reports a check or asks something."""
    spaced = words(sentence)
    if sentence.endswith("?"):
        return True
    if has(spaced, CAUSES):
        return False
    first, _, rest = spaced[1:].partition(" ")
    if first in FILLERS and (len(sentence) < 16 or rest.startswith(ANNOUNCEMENTS)):
        return True
    return (
        spaced[1:].startswith(ANNOUNCEMENTS) or has(spaced, CHECKS) or (sentence.endswith(":") and len(sentence) < 45)
    )


def with_list(sentence: str, following: list[list[str]]) -> str:
    """A sentence that ends in a colon, with the first items that it introduces."""
    items = [" ".join(line) for line in following[:3]] if sentence.endswith(":") else []
    return run_on([sentence, *takewhile(lambda item: not is_patter(item), items)])


def run_on(pieces: list[str]) -> str:
    """Lines as one, with a semicolon where a line break was all that parted them."""
    return " ".join([*(piece if piece[-1:] in ".:!?;," else f"{piece};" for piece in pieces[:-1]), *pieces[-1:]])


def gist(markdown: str, enough: int) -> str:
    """The first sentences that say something."""
    kept: list[str] = []
    for sentence in (each for paragraph in paragraphs(markdown) for each in paragraph if not is_patter(each)):
        kept.append(sentence)
        if sum(map(len, kept)) >= enough and not sentence.endswith(":"):
            break
    return run_on(kept)


def excerpt(text: str, most: int = EXCERPT) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def ending(text: str) -> str:
    """As many whole paragraphs from the end as fit an excerpt."""
    parts = text.split("\n\n")
    kept = parts.pop()
    while parts and (len(kept) < THIN or len(kept) + len(parts[-1]) + 2 <= EXCERPT):
        kept = f"{parts.pop()}\n\n{kept}"
    return excerpt(kept)
