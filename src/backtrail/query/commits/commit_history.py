"""The turns behind a commit: those that made it, and those whose edits are in it."""

import sqlite3
from collections.abc import Container
from typing import NamedTuple, get_args

from backtrail.machine import Machine
from backtrail.query.commits.changesets import Changeset
from backtrail.query.commits.contributions import Contribution, Contributions, Evidence
from backtrail.query.files.hits import CONCLUSION_EXCERPT
from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.reasons.explain import BRIEF, THOROUGH, Explanation, Quotation, explain
from backtrail.query.reasons.replies import background, is_request
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.sentences import excerpt
from backtrail.query.reasons.terms import shared_terms
from backtrail.query.turns import Citation, Turns, find_turn, split_reference
from backtrail.text.git_commands import find_commit

STRAY = 0.03  # of the largest turn's part
RELATED = 0.25  # the share of a request's terms that earlier talk on the same matter has


class CommitHit(NamedTuple):
    citation: Citation
    evidence: list[Evidence]  # it printed the hash; it made a commit since rewritten; its edits are in the commit
    commits: list[str]
    files: list[str]  # those that hold its edits; for a turn that only committed, all of the commit's
    lines: int  # distinct added and removed lines that are its work
    asked_before: str | None
    proposal: str | None
    reasons: list[Quotation]
    request: Quotation | None
    afterwards: list[Quotation]
    about: str | None
    conclusion: str | None


class Summary(NamedTuple):
    hash: str
    subject: str
    at: int
    checkpoints: tuple[str, ...] = ()  # that its trailers name


class WhyCommit(NamedTuple):
    query: str
    commits: list[Summary]
    lines: int  # distinct added and removed lines that hold a word
    explained: int
    turns: int
    sessions: int
    request: Quotation | None  # the one that the work began with
    hits: list[CommitHit]
    shallow: bool  # a shallow clone ends at one of the commits, so its lines are not known


def why_commit(
    db: sqlite3.Connection, machine: Machine, revision: str, *, limit: int = 10, filters: Filters = EVERYTHING
) -> WhyCommit:
    turns, changeset = Turns(db), Changeset(db, machine, revision)
    contributions = Contributions(turns, changeset)
    found = contributions.by_head
    condition, values = filters.sql(db)
    sql = f"SELECT turn, session FROM place WHERE turn IN ({','.join(map(str, found))}) AND {condition}"
    sessions = dict(db.execute(f"{sql} ORDER BY at DESC", values))
    heads = sorted(sessions, key=lambda head: found[head].strength(), reverse=True)
    # In a range, the turns that only said "commit" would leave no room for those that did the work.
    shown = heads if len(changeset.commits) == 1 else sorted(heads, key=lambda head: -found[head].weight)
    return WhyCommit(
        query=revision,
        commits=summaries(changeset),
        lines=sum(len(change.lines) for change in changeset.changes),
        explained=sum(each.lines for each in found.values()),
        turns=len(heads),
        sessions=len(set(sessions.values())),
        request=originating_request(contributions, set(sessions.values())),
        hits=[_hit(turns, changeset, head, found[head]) for head in heads if head in shown[:limit]],
        shallow=any(changeset.git.lacks_parents(commit.hash) for commit in changeset.commits),
    )


def summaries(changeset: Changeset) -> list[Summary]:
    return [
        Summary(commit.hash, commit.subject, commit.authored - 999, commit.checkpoints)
        for commit in changeset.commits
        if commit.hash
    ]


def originating_request(contributions: Contributions, sessions: Container[int]) -> Quotation | None:
    """The task behind the first turn whose part is more than a stray line or two."""
    turns, story = contributions.turns, contributions.story
    least = STRAY * max((each.weight for each in story.values()), default=0)
    for head, each in story.items():
        counts = each.weight >= least and contributions.sessions[head] in sessions
        if counts and (subject := each.subject(turns, contributions.changeset, head)):
            why = explain(turns, subject, BRIEF._replace(turns_back=THOROUGH.turns_back))
            return why.request and _first_raised(turns, why.request, why.reasons)
    return None


def _first_raised(turns: Turns, request: Quotation, reasons: list[Quotation]) -> Quotation:
    """An order to go ahead often ends a discussion, whose first prompt on the matter says what it is for."""
    topic = " ".join(each.text for each in (request, *reasons))
    least = RELATED * shared_terms(topic, topic)
    for head in turns.earlier(head_of(turns, request), BRIEF.turns_back):
        turn = turns.load(head)
        if turn.changes() or any(find_commit(tool.command) for tool in turn.tools()):
            break
        if is_request(turn.question):
            if shared_terms(topic, f"{turn.question[:2000]} {turn.conclusion[:2000]}") < least:
                break
            request = Quotation.of(turns, head, task_in(turn.question), "prompt")
    return request


def head_of(turns: Turns, said: Quotation) -> int:
    return find_turn(turns.db, split_reference(said.reference or "")[0], said.turn or 0)


def _hit(turns: Turns, changeset: Changeset, head: int, case: Contribution) -> CommitHit:
    subject = case.subject(turns, changeset, head)
    why = explain(turns, subject, BRIEF) if subject else Explanation([], None, [])
    committed = dict.fromkeys(file.path for commit in case.commits.values() for file in commit.files)
    asked_before, proposal = background(turns, head)
    return CommitHit(
        citation=turns.cite(head),
        evidence=[kind for kind in get_args(Evidence) if kind in case.evidence],
        commits=list(case.commits),
        files=list(case.files or committed),
        lines=case.lines,
        asked_before=asked_before,
        proposal=proposal,
        reasons=why.reasons,
        request=why.request,
        afterwards=why.afterwards,
        about=why.reasons[0].text if why.reasons else None,
        conclusion=excerpt(turns.load(head).conclusion, CONCLUSION_EXCERPT) or None,
    )
