"""A request's error that was pasted again. Any new session may add one, so those of other sessions are not cached."""

import re
from collections.abc import Iterator

from backtrail.git.repository import main_checkout
from backtrail.query.identity.project import ProjectScope
from backtrail.query.reasons.pasted_text import split_prompt
from backtrail.query.reasons.requests import task_in, title_of
from backtrail.query.reasons.sources import Source, Subject
from backtrail.query.reasons.terms import terms
from backtrail.query.turns import Turns
from backtrail.text.error_signatures import key
from backtrail.text.reported_errors import reported_errors

HEADINGS = 3  # a prompt with so many is a document, such as a plan or a transcript

_OVER = (
    r"(?i)(?<!not )(?<!n't )\b(?:gone|fixed|resolved|solved|no longer|went away|disappeared|works now|used to"
    r"|change ?log|release notes?|commit message|(?:pr|pull request) description|post-?mortem"
    r"|(?:add|write) (?:\w+ ){0,2}(?:tests?|docs?|documentation)|document)\b"
)
_BACK = r"(?i)\b(?:again|back|still|but)\b"


def returning_error(prompt: str, marks: set[str]) -> str:
    """The prompt as a quote, if it reports one of these errors, and does not merely speak of it."""
    lines = [line for mark, line in reported_errors(prompt).items() if mark in marks]
    if not lines or title_of(prompt) or len(re.findall(r"(?m)^#{2,4} ", prompt)) >= HEADINGS:
        return ""
    typed = split_prompt(prompt).typed
    # The error's own words, as in "could not be resolved", are not the person's.
    words = set(map(str.lower, re.findall(_OVER, typed))) - set(re.findall(_OVER, " ".join(marks).lower()))
    if words and not re.search(_BACK, typed):
        return ""
    return task_in(prompt, dict.fromkeys(terms(lines[0]), 1.0))


def pasted_elsewhere(turns: Turns, subject: Subject, marks: set[str]) -> Iterator[Source]:
    """The first prompt in each later session of the project that holds one of the request's errors."""
    sql = f"""SELECT later.head, later.session, theirs.cwd, ours.cwd
              FROM place own JOIN session ours ON ours.id = own.session CROSS JOIN fault
              CROSS JOIN place later ON later.head = fault.turn AND later.turn = later.head
              JOIN session theirs ON theirs.id = later.session
              WHERE own.turn = ?1 AND key IN ({", ".join(str(key(mark)) for mark in marks)}) AND reported
                AND later.session != own.session AND later.at > coalesce(?2, own.at)
              GROUP BY later.head ORDER BY later.at"""
    shown: set[int] = set()
    for head, session, theirs, ours in turns.db.execute(
        sql, (subject.head, subject.tool and subject.tool.at)
    ).fetchall():
        if session in shown or not (ours and theirs and (quote := returning_error(turns.question(head), marks))):
            continue
        if ProjectScope(turns.db, None, main_checkout(ours)).contains(theirs):
            shown.add(session)
            yield Source("prompt", quote, head)
