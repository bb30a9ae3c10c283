"""The time that a question names, as in "the crash on 3 March" or "what broke last week"."""

import re
from datetime import date, datetime, timedelta

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_SIGNS = frozenset([*MONTHS, *(month[:3] for month in MONTHS), "sept", "today", "yesterday", "ago", "last", "this"])
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(month[:3] for month in MONTHS)})"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>20\d\d)"
# Over words, so punctuation is gone. A month alone needs a word before it, since `may` and `march` are also verbs.
_CALENDAR = (
    rf"{_YEAR} (?P<month>[01]\d) (?P<day>[0-3]\d)",
    rf"{_DAY} (?:of )?{_MONTH}(?: {_YEAR})?",
    rf"{_MONTH} {_DAY}(?: {_YEAR})?",
    rf"{_MONTH} (?:of )?{_YEAR}",
    rf"(?:in|during|of|last|early|mid|late) {_MONTH}",
    rf"(?:in|during|of) {_YEAR}",
)
_RELATIVE = r"today|yesterday|(last|this) (week|month|year)|(\d{1,3}|a|one|two|three) (day|week|month|year)s? ago"

Period = tuple[int, int]


def named_period(words: list[str], now: int) -> tuple[Period | None, list[str]]:
    """The period, and the words that name it."""
    if not any(word in _SIGNS or (len(word) == 4 and word.startswith("20")) for word in words):
        return None, []
    text, today = " ".join(words), datetime.fromtimestamp(now / 1000).date()  # noqa: DTZ006
    try:
        for pattern in _CALENDAR:
            if found := re.search(rf"\b{pattern}\b", text):
                return _period(*_calendar(found.groupdict(), today)), found[0].split()
        if found := re.search(rf"\b(?:{_RELATIVE})\b", text):
            return _period(*_relative(found, today)), found[0].split()
    except (ValueError, OverflowError, OSError):  # 31 February is only words
        pass
    return None, []


def _calendar(parts: dict[str, str | None], today: date) -> tuple[date, date]:
    year, day = int(parts.get("year") or today.year), int(parts.get("day") or 0)
    if not (named := parts.get("month")):
        return date(year, 1, 1), date(year + 1, 1, 1)
    month = int(named) if named.isdecimal() else [each[:3] for each in MONTHS].index(named[:3]) + 1
    if not parts.get("year") and (month, day) > (today.month, today.day):
        year -= 1
    first = date(year, month, day or 1)
    return first, first + timedelta(1) if day else (first + timedelta(31)).replace(day=1)


def _relative(found: re.Match[str], today: date) -> tuple[date, date]:
    which, unit, number, unit_ago = found.groups()
    if unit:
        start = {"week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
        first = start.get(unit, date(today.year, 1, 1))
        return (first - timedelta(DAYS[unit]), first) if which == "last" else (first, today + timedelta(1))
    if unit_ago:
        count = int(number) if number.isdecimal() else {"two": 2, "three": 3}.get(number, 1)
        middle, slack = today - timedelta(count * DAYS[unit_ago]), timedelta(DAYS[unit_ago] // 2)
        return middle - slack, middle + slack + timedelta(1)
    day = today - timedelta(found[0] == "yesterday")
    return day, day + timedelta(1)


def _period(first: date, after: date) -> Period:
    start, end = (round(datetime(day.year, day.month, day.day).timestamp() * 1000) for day in (first, after))  # noqa: DTZ001
    return start, end
