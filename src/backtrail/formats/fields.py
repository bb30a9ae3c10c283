"""Reaching into logged JSON, where any field may be missing or of another type."""

import re
from typing import Any

from backtrail.formats import jsonl


def dig(value: object, path: str) -> Any:
    """What lies at a dotted path; None if nothing does."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def embedded(value: object) -> Any:
    """The value in a column or field that holds JSON text; None if it holds something else."""
    try:
        return jsonl.parse(value) if isinstance(value, str | bytes) else value
    except ValueError:
        return None


def utc(at: object) -> object:
    """SQLite spells times in UTC without saying so."""
    return f"{at}Z" if re.fullmatch(r"\d{4}-\d\d-\d\d[ T][\d:.]+", str(at)) else at
