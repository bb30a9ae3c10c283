"""The one door in for text: it is cleaned, and its secrets are masked, before anything stores it."""

from collections.abc import Sequence

import re2

from backtrail.model import MASK_OPEN

RULES_VERSION = 1

_TOKEN = re2.compile(rb"\b(?:(?:gh[pousr]_|github_pat_|sk-|xox[abpr]-|AIza)[\w-]{24,}|AKIA[A-Z0-9]{16})")


def mask_all(texts: Sequence[str]) -> list[str]:
    """Every string of one turn, cleaned and masked."""
    return [mask(text) for text in texts]


def mask(text: str) -> str:
    data = text.replace("\0", "").replace("\r\n", "\n").encode(errors="replace")
    return str(_TOKEN.sub(f"{MASK_OPEN}token]".encode(), data).decode())


def kinds_in(text: str) -> list[str]:
    """The kinds of the masks in text that has been masked."""
    return sorted({part.partition("]")[0] for part in text.split(MASK_OPEN)[1:]})
