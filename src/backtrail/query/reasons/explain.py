"""The reasons for a change, its request and later doubts. Every front end asks here; docs/reasons.md has the method."""

from collections.abc import Collection, Iterable
from functools import partial
from itertools import islice, starmap
from typing import NamedTuple

from backtrail.query.reasons.cache import Chosen, cached
from backtrail.query.reasons.sentences import excerpt
from backtrail.query.reasons.sources import MOST_QUOTES, NO_TURN, CommitMessage, Reach, Subject, own_sources, sources_of
from backtrail.query.turns import Turns

SHORTEST_TITLE = 3  # words; a commit's subject that is its only reason


THOROUGH = Reach(40, 16_000, prompts=2)  # for the change that was asked about
BRIEF = Reach(6, 5_000)  # for each entry of a list
GLANCE = Reach(2, 4_000)  # where the reason is an aside, as in `fix` and `handoff`
NOT_THE_AGENTS = ("output", "prompt", "material", "reply", "review", "thinking")  # all but what it told the person


class Quotation(NamedTuple):
    text: str
    kind: str
    session: str | None  # these three are None for git's words
    turn: int | None
    reference: str | None
    commit: str | None
    author: str | None = None  # who published the turn, if it is not the user's own
    parts: tuple["Part", ...] = ()  # of a request that joins several passages; the fields above name the first

    @classmethod
    def of(cls, turns: Turns, head: int, text: str, kind: str) -> "Quotation":
        sql = "SELECT machine FROM place JOIN session ON id = session WHERE turn = ? AND published_in NOT NULL"
        author = next((name for (name,) in turns.db.execute(sql, (head,))), None)
        return cls(text, kind, *turns.place(head), None, author)


class Part(NamedTuple):
    role: str  # empty for the first; else `earlier` or `then` for a prompt, or `chose`, `agent`, `review` or `plan`
    passage: Quotation


def parts_of(request: Quotation) -> tuple[Part, ...]:
    return request.parts or (Part("", request),)


class Explanation(NamedTuple):
    reasons: list[Quotation]  # best first
    request: Quotation | None
    afterwards: list[Quotation]


def explain(turns: Turns, subject: Subject, reach: Reach = THOROUGH, *, without: Collection[str] = ()) -> Explanation:
    """No reason is quoted from the kinds of text in `without`, such as "thinking"."""

    def work_out() -> Chosen:
        from backtrail.query.reasons.chooser import choose

        return choose(turns, subject, reach, without)

    found = cached(turns, subject, reach.turns_back, f"{reach} {sorted(without)}", work_out)
    quoted, doubts = partial(_quoted, turns, subject), found.afterwards
    if found.errors:
        from backtrail.query.reasons.returning_errors import pasted_elsewhere

        again = ((each.head, each.kind, each.text) for each in pasted_elsewhere(turns, subject, set(found.errors)))
        doubts = [*doubts, *islice(again, MOST_QUOTES - len(doubts))]
    return Explanation(
        list(starmap(quoted, found.reasons)),
        _joined([Part(role, quoted(*passage)) for role, passage in found.request]),
        list(starmap(quoted, doubts)),
    )


def reasons_for(turns: Turns, subject: Subject, reach: Reach, *, without: Collection[str]) -> list[Quotation]:
    """The reasons alone, which is quicker. The kinds of text in `without` are not even read."""
    from backtrail.query.reasons.chooser import best_reasons

    sources = [source for source in sources_of(turns, subject, reach.turns_back) if source.kind not in without]
    best = best_reasons(subject, sources, reach.characters)
    return [_quoted(turns, subject, each.source.head, each.source.kind, each.text) for each in best]


def _joined(parts: list[Part]) -> Quotation | None:
    if len(parts) < 2:
        return parts[0].passage if parts else None
    return parts[0].passage._replace(text=request_text((role, each.text) for role, each in parts), parts=tuple(parts))


def request_text(parts: Iterable[tuple[str, str]]) -> str:
    """From each part's role and text."""
    return " ".join(f"({role}: {text})" if role else text for role, text in parts)


def _quoted(turns: Turns, subject: Subject, head: int | None, kind: str, text: str) -> Quotation:
    if head is None:
        return Quotation(text, kind, None, None, None, subject.commit and subject.commit.hash)
    return Quotation.of(turns, head, text, kind)


def explain_commit(commit: CommitMessage, path: str, diff: list[str], focus: list[int]) -> list[Quotation]:
    """The reasons for a change that no log shows. Its comments help to rank, but only its message is quoted."""
    from backtrail.query.reasons.chooser import best_reasons

    subject = Subject(NO_TURN, None, path, diff, focus, commit)
    texts = [each.text for each in best_reasons(subject, list(own_sources(subject)), THOROUGH.characters, "commit")]
    title = commit.text.partition("\n")[0]
    fallback = [excerpt(title)] if len(title.split()) >= SHORTEST_TITLE else []
    return [Quotation(text, "commit", None, None, None, commit.hash) for text in texts or fallback]
