"""The commands that have worked for a task."""

import re
import sqlite3
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.query.destructive import is_destructive
from backtrail.query.filters import AGES, EVERYTHING, Filters
from backtrail.query.turns import Citation, Turns

FILLER = frozenset(
    """a an the this that these our my we i you it is are do does did how to of in on for with and or all can should
    what which run runs running execute use using command project repo code here again up suite locally""".split()  # noqa: SIM905
)
# Other words for the purposes that the index gives to commands, and for common tasks.
SYNONYMS = {
    "compile": "build", "linter": "lint", "fmt": "format", "formatter": "format", "dependency": "install",
    "dep": "install", "type": "typecheck", "serve": "dev", "server": "dev", "start": "dev", "benchmark": "bench",
    "migration": "migrate", "coverage": "cov", "publish": "release", "documentation": "docs", "open": "create",
}  # fmt: skip
MOST_WORDS = 12
CANDIDATES = 300
FADING = 30 * AGES["d"]  # a command last used this long before the newest counts for half
VARIANTS = 2  # of one program and task, before the others have had their place


class Way(NamedTuple):
    citation: Citation  # where it last worked
    command: str
    runs: int
    failures: int
    sessions: int
    latest: int | None
    destructive: bool


class Ways(NamedTuple):
    task: str
    unmatched: list[str]  # the words that the best command lacks
    more: bool
    hits: list[Way]  # best first


class _Tally(NamedTuple):
    id: int
    text: str
    name: str
    words: str
    in_name: int  # how many of the task's words are in its name
    fit: int  # and how many are anywhere in it
    passes: int
    failures: int
    turns: int
    latest: int | None


def how(db: sqlite3.Connection, task: str, *, limit: int = 5, filters: Filters = EVERYTHING) -> Ways:
    joined = re.sub(r"\btype[ -]check\w*", "typecheck", re.sub(r"\bpull requests?", "pr", task.lower()))
    typed = list(dict.fromkeys(re.findall(r"[^\W_]+", joined)))
    if not typed:
        raise BacktrailError('name a tool or a task, as in `backtrail how "run the tests"`')
    forms = {word: _forms(word) for word in ([word for word in typed if word not in FILLER] or typed)[:MOST_WORDS]}
    condition, values = filters.sql()
    # A form holds only letters, digits and spaces, so it can stand in the statement.
    held = " + ".join(f"({' OR '.join(f'instr({{0}}, {form!r})' for form in each)})" for each in forms.values())
    # A word in the name comes first: `git add tests/` is no way to run the tests.
    sql = f"""SELECT id, text, name, words, {held.format("name")} AS in_name, {held.format("words")} AS fit,
                     sum(passes) AS passed, sum(failures), count(*), max(CASE WHEN passes THEN at END) AS latest
              FROM command CROSS JOIN run ON run.command = id CROSS JOIN place USING (turn)
              WHERE 2 * fit >= {len(forms)} AND {condition} GROUP BY id HAVING passed
              ORDER BY in_name > 0 DESC, fit DESC, passed DESC, latest DESC LIMIT {CANDIDATES}"""
    best = _best([_Tally(*row) for row in db.execute(sql, values)])
    found = best[0].words if best else ""
    unmatched = [word for word, each in forms.items() if not any(form in found for form in each)]
    turns, hits = Turns(db), []
    sql = f"""SELECT head, count(DISTINCT session), max((passes > 0) * (1 + coalesce(at, 0)))
              FROM run CROSS JOIN place USING (turn) WHERE command = ? AND {condition}"""
    for each in best[:limit]:
        head, sessions, _ = db.execute(sql, (each.id, *values)).fetchone()
        use = each.passes + each.failures, each.failures, sessions, each.latest
        hits.append(Way(turns.cite(head), each.text, *use, is_destructive(each.text)))
    return Ways(task, unmatched, len(best) > limit, hits)


def _forms(word: str) -> list[str]:
    """What to look for in a spaced list of words."""
    stem = re.sub(r"(?<=\w{3})(?:(?<=t)t?ing|ing|(?<!s)s)$", "", re.sub(r"ies$", "y", word))
    other = f"{stem}e" if word.endswith("ing") else f"{stem}s"
    return [f" {form} " for form in dict.fromkeys([stem, word, other, SYNONYMS.get(stem, stem)])]


def _best(tallies: list[_Tally]) -> list[_Tally]:
    """Those that fit as well as the first, by use and recency."""
    if not tallies:
        return []
    tallies = [each for each in tallies if (each.in_name > 0, each.fit) == (tallies[0].in_name > 0, tallies[0].fit)]
    newest = max(tally.latest or 0 for tally in tallies)

    def worth(tally: _Tally) -> float:
        use = (tally.turns + tally.passes**0.5) * (tally.passes / (tally.passes + tally.failures)) ** 0.5
        return float(use * (1 + tally.in_name) / (1 + (newest - (tally.latest or 0)) / FADING))

    seen: dict[str, int] = {}
    first: list[_Tally] = []
    rest: list[_Tally] = []
    for tally in sorted(tallies, key=lambda tally: (-worth(tally), tally.text)):
        seen[tally.name] = seen.get(tally.name, 0) + 1
        (first if seen[tally.name] <= VARIANTS else rest).append(tally)
    return first + rest
