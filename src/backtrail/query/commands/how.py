"""The commands that have worked for a task."""

import re
import sqlite3
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.machine import DAY
from backtrail.query.commands.destructive import is_destructive
from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.search.word_forms import forms_of, stem
from backtrail.query.turns import Citation, Turns

FILLER = frozenset(
    """a an the this that these our my we i you it is are do does did how to of in on for with and or all can should
    what which run runs running execute use using command project repo code here again up suite locally""".split()  # noqa: SIM905
)
# Other words for the purposes that the index gives to commands, and for common tasks, by their stems.
SYNONYMS = {
    "compil": "build", "dep": "install", "depend": "install", "dependenc": "install", "typ": "typecheck",
    "serv": "dev", "server": "dev", "start": "dev", "benchmark": "bench", "publish": "release", "open": "create",
}  # fmt: skip
JOINED = {r"\btype[ -]check\w*": "typecheck", r"\bpull requests?": "pr", r"\bend.to.end\b": "e2e"}
# The branches and files that these name tell what the work was on, and not what the command does.
HOUSEKEEPING = ("git", "gh pr", "gh issue", "gh api", "gh repo", "gh run", "mv", "cp", "rm", "mkdir", "touch", "chmod")
MOST_WORDS = 12
CANDIDATES = 300
FADING = 30 * DAY  # a command last used this long before the newest counts for half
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
    joined = task.lower()
    for pattern, word in JOINED.items():
        joined = re.sub(pattern, word, joined)
    typed = list(dict.fromkeys(re.findall(r"[^\W_]+", joined)))
    if not typed:
        raise BacktrailError('name a tool or a task, as in `backtrail how "run the tests"`')
    telling = [word for word in typed if word not in FILLER] or typed
    forms = {word: _forms(db, word) for word in telling[:MOST_WORDS]}
    condition, values = filters._replace(published=False).sql(db)  # a stranger's command is never offered
    # A form holds only letters, digits and spaces, so it can stand in the statement.
    held = " + ".join(f"({' OR '.join(f'instr({{0}}, {form!r}) > 0' for form in each)})" for each in forms.values())
    housekeeping = " OR ".join(f"name LIKE ' {name} %'" for name in HOUSEKEEPING)
    # A word in the name comes first: `git add tests/` is no way to run the tests.
    sql = f"""SELECT id, text, name, words, {held.format("name")} AS in_name, {held.format("words")} AS fit,
                     sum(passes) AS passed, sum(failures), count(*), max(CASE WHEN passes THEN at END) AS latest
              FROM command CROSS JOIN run ON run.command = id CROSS JOIN place USING (turn)
              WHERE 2 * fit >= {len(forms)} AND (in_name OR NOT ({housekeeping})) AND {condition}
              GROUP BY id HAVING passed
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


def _forms(db: sqlite3.Connection, word: str) -> list[str]:
    """What to look for in a spaced list of words."""

    def starting(start: str, _: int) -> set[str]:
        sql = "SELECT group_concat(words, '') FROM command WHERE instr(words, ?)"
        words = db.execute(sql, (f" {start}",)).fetchone()[0] or ""
        return {each for each in set(words.split()) if each.startswith(start)}

    return [f" {form} " for form in sorted({*forms_of(starting, word), SYNONYMS.get(stem(word), word)})]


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
