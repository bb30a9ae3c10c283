"""Activity as a row of bars."""

from datetime import date, timedelta
from typing import NamedTuple

FEWEST_DAYS = 28


class Bar(NamedTuple):
    first: date
    last: date
    turns: int


def bars(activity: dict[int, int], most: int) -> list[Bar]:
    """Each spans the same number of local days, and the last ends with the latest activity."""
    days: dict[date, int] = {}
    for at, turns in activity.items():
        day = date.fromtimestamp(at // 1000)  # noqa: DTZ012 - days are local
        days[day] = days.get(day, 0) + turns
    if not days:
        return []
    end = max(days)
    length = max((end - min(days)).days + 1, FEWEST_DAYS)
    width = -(-length // most)
    sums = [0] * -(-length // width)
    for day, turns in days.items():
        sums[(end - day).days // width] += turns
    ends = (end - timedelta(back * width) for back in range(len(sums)))
    return [Bar(last - timedelta(width - 1), last, turns) for last, turns in zip(ends, sums, strict=True)][::-1]
