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
    total: int
    hits: list[Way]  # best first


class _Tally(NamedTuple):
    id: int
    text: str
    name: str
    words: str
    passes: int
    failures: int
    sessions: int
    latest: int | None


def how(db: sqlite3.Connection, task: str, *, limit: int = 5, filters: Filters = EVERYTHING) -> Ways:
    joined = re.sub(r"\btype[ -]check\w*", "typecheck", re.sub(r"\bpull requests?", "pr", task.lower()))
    typed = list(dict.fromkeys(re.findall(r"[^\W_]+", joined)))
    if not typed:
        raise BacktrailError('name a tool or a task, as in `backtrail how "run the tests"`')
    forms = {word: _forms(word) for word in ([word for word in typed if word not in FILLER] or typed)[:MOST_WORDS]}
    condition, values = filters.sql()
    sought = [form for each in forms.values() for form in each]
    named = " OR ".join(["instr(name || words, ?)"] * len(sought))
    sql = f"""SELECT id, text, name, words, sum(passes), sum(failures), count(DISTINCT session),
                     max(CASE WHEN passes THEN at END)
              FROM command CROSS JOIN run ON run.command = id CROSS JOIN place USING (turn)
              WHERE ({named}) AND {condition} GROUP BY id HAVING sum(passes)"""
    tallies = [_Tally(*row) for row in db.execute(sql, (*sought, *values))]
    best, unmatched = _best(tallies, forms)
    turns, hits = Turns(db), []
    sql = f"""SELECT head FROM run CROSS JOIN place USING (turn) WHERE command = ? AND passes AND place.at IS ?
              AND {condition} LIMIT 1"""
    for each in best[:limit]:
        citation = turns.cite(db.execute(sql, (each.id, each.latest, *values)).fetchone()[0])
        runs = each.passes + each.failures
        hits.append(
            Way(citation, each.text, runs, each.failures, each.sessions, each.latest, is_destructive(each.text))
        )
    return Ways(task, unmatched, len(best), hits)


def _forms(word: str) -> list[str]:
    """What to look for in a spaced list of words."""
    stem = re.sub(r"(?<=\w{3})(?:(?<=t)t?ing|ing|(?<!s)s)$", "", re.sub(r"ies$", "y", word))
    return [f" {form} " for form in dict.fromkeys([word, stem, f"{stem}s", f"{stem}e", SYNONYMS.get(stem, stem)])]


def _best(tallies: list[_Tally], forms: dict[str, list[str]]) -> tuple[list[_Tally], list[str]]:
    """Those that have most of the words, by use and recency, and the words that they lack."""

    def held(text: str) -> list[str]:
        return [word for word, each in forms.items() if any(form in text for form in each)]

    in_name = {name: len(held(name)) for name in {tally.name for tally in tallies}}
    # `git add tests/` is no way to run the tests.
    tallies = [tally for tally in tallies if in_name[tally.name]] or tallies
    fits = [len(forms) if in_name[each.name] == len(forms) else len(held(each.name + each.words)) for each in tallies]
    if not tallies or 2 * (most := max(fits)) < len(forms):
        return [], list(forms)
    newest = max(tally.latest or 0 for tally in tallies)

    def worth(tally: _Tally) -> float:
        use = (tally.sessions + tally.passes**0.5) * (tally.passes / (tally.passes + tally.failures)) ** 0.5
        return float(use * (1 + in_name[tally.name]) / (1 + (newest - (tally.latest or 0)) / FADING))

    fitting = (tally for tally, fit in zip(tallies, fits, strict=True) if fit == most)
    seen: dict[str, int] = {}
    first: list[_Tally] = []
    rest: list[_Tally] = []
    for tally in sorted(fitting, key=lambda tally: (-worth(tally), tally.text)):
        seen[tally.name] = seen.get(tally.name, 0) + 1
        (first if seen[tally.name] <= VARIANTS else rest).append(tally)
    return first + rest, [word for word in forms if word not in held(first[0].name + first[0].words)]
