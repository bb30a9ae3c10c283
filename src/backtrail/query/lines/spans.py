"""Line numbers as people type them. `why --check` reads these too, so nothing slow is imported."""

import os

from backtrail.errors import BacktrailError
from backtrail.machine import Machine
from backtrail.paths import is_link


def split_span(machine: Machine, typed: str) -> tuple[str, tuple[int, int] | None]:
    """A path and its lines from `PATH:12`, `PATH:12-20`, `PATH#L12-L20`, or a compiler's `PATH:12:5:`."""
    if is_link(typed.lower()) or os.path.lexists(machine.path(typed)):
        return typed, None
    spelled = typed.strip().strip("\"'`").removesuffix(":")
    path, _, lines = spelled.rpartition("#" if "#L" in spelled else ":")
    if not (path and (span := _span(lines))):
        return typed, None
    file, _, line = path.rpartition(":")
    return (file, _span(line)) if file and line.isdecimal() else (path, span)


def parse_span(typed: str) -> tuple[int, int]:
    if not (span := _span(typed.strip())):
        raise BacktrailError(f"{typed!r} is not a line or a range of lines; give 12 or 12-20")
    return span


def _span(typed: str) -> tuple[int, int] | None:
    ends = [end.strip().removeprefix("L") for end in typed.replace(",", "-").split("-")]
    valid = len(ends) <= 2 and all(end.isdecimal() and len(end) < 19 for end in ends)
    return (int(ends[0]), int(ends[-1])) if valid else None


def spans_text(spans: list[tuple[int, int]], most: int) -> str:
    """Such as `3, 7-9, …`."""
    shown = [f"{first}-{last}" if last > first else str(first) for first, last in spans[:most]]
    return ", ".join(shown + ["…"] * (len(spans) > most))


def spans_of(numbers: list[int]) -> list[tuple[int, int]]:
    """Sorted numbers as the first and last of each run."""
    spans: list[tuple[int, int]] = []
    for number in numbers:
        spans.append((spans.pop()[0] if spans and spans[-1][1] == number - 1 else number, number))
    return spans
