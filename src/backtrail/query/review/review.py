"""A brief of bounded size on a change, from the turns that made it and the talk round them."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice, takewhile
from typing import NamedTuple

from backtrail.formats.shell.jobs import jobs_in
from backtrail.machine import Machine
from backtrail.model import Turn
from backtrail.query.commits.changesets import Changeset
from backtrail.query.commits.commit_history import Summary, head_of, originating_request, summaries
from backtrail.query.commits.contributions import Contributions
from backtrail.query.lines.reversals import Caution
from backtrail.query.reasons.correcting_prompts import PLAIN_NO, correction_at, talk_before
from backtrail.query.reasons.explain import BRIEF, Quotation, explain
from backtrail.query.reasons.replies import chosen_options, is_reply
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.terms import REPEATS, shared_terms, terms
from backtrail.query.review import points
from backtrail.query.review.decisions import REASON, Said, best_first, candidates
from backtrail.query.review.warnings import net_changes, removes_in, returns_in
from backtrail.query.sessions.command_status import command_status
from backtrail.query.turns import Turns

MOST_EXPLAINED = 4  # turns, those with the largest parts
MOST_READ = 16  # likewise; each is read with the talk that led up to it
MOST_TESTING = 10  # the latest turns
AFTER = 2  # turns after a session's last edit, in which it may be tested and summed up
MOST_ITEMS = 3
ON_TOPIC = 3  # terms that a prompt shares with the commits' subjects
OVERLAP = 60  # characters
# Reviewers have the comments and the commit messages, and thinking was not meant for them.
NOT_QUOTED = frozenset({"thinking", "comment", "commit", "pr", "output", "task", "summary", "material"})


class Check(NamedTuple):
    command: str
    outcome: str  # `passed` or `failed`, when it was last run
    error: str | None
    reference: str


class Review(NamedTuple):
    """Each list of quotations is in order of time."""

    query: str | None  # None for the uncommitted change
    commits: list[Summary]
    lines: int
    explained: int
    turns: int
    sessions: int
    intent: list[Quotation]
    decisions: list[Quotation]
    rejected: list[Quotation]  # with what the person corrected, whose kind is `correction`
    tested: list[Check]
    open: list[Quotation]
    warnings: list[Caution]
    shallow: bool


def review(db: sqlite3.Connection, machine: Machine, revision: str | None = None) -> Review:
    """On a commit, a merge or a range; without one, on the uncommitted change."""
    turns, changeset = Turns(db), Changeset(db, machine, revision)
    contributions, nets = Contributions(turns, changeset), net_changes(changeset)
    work = _Work(contributions)
    # A passage goes to the first section that asks for it.
    intent = work.section(work.requests())
    rejected = [*work.section(work.corrections(), MOST_ITEMS + 1), *work.section(work.rejected())]
    left_open = work.section(work.open())
    return Review(
        query=revision,
        commits=summaries(changeset),
        lines=sum(len(change.lines) for change in changeset.changes),
        explained=sum(each.lines for each in work.found.values()),
        turns=len(contributions.by_head),
        sessions=len(set(work.sessions.values())),
        intent=intent,
        decisions=work.section(work.decisions(), MOST_ITEMS + 1),
        rejected=sorted(rejected, key=work.time_of),
        tested=work.checks(),
        open=left_open,
        warnings=[*returns_in(turns, changeset, nets), *removes_in(contributions, nets)],
        shallow=any(changeset.git.lacks_parents(commit.hash) for commit in changeset.commits),
    )


class _Work:
    """The turns of a change. Each source of quotations gives the weightiest first."""

    def __init__(self, contributions: Contributions) -> None:
        self.turns = turns = contributions.turns
        self.changeset, self.found = contributions.changeset, contributions.story
        self.contributions, self.sessions = contributions, contributions.sessions
        authors = [head for head in self.sessions if self.found[head].files]
        self.largest = sorted(authors, key=lambda head: -self.found[head].weight)[:MOST_READ]
        standing = [head for head in self.largest if head in contributions.by_head][:MOST_EXPLAINED]
        subjects = (self.found[head].subject(turns, self.changeset, head) for head in standing)
        self.explained = [(each, explain(turns, each, BRIEF, without=NOT_QUOTED)) for each in subjects if each]
        self.read = list(dict.fromkeys(each for head in self.largest for each in talk_before(turns, head)))
        self.last = list({self.sessions[head]: head for head in authors}.values())
        self.correction_at = cache(partial(correction_at, turns))
        self.weight = sum(each.weight for each in self.found.values()) or 1
        self.subjects = "\n".join(commit.subject for commit in self.changeset.commits)
        self.told: dict[str, set[str]] = {}  # each with its terms

    def section(self, quotations: Iterable[Quotation], most: int = MOST_ITEMS) -> list[Quotation]:
        """The first few that say something new."""
        kept: list[Quotation] = []
        for each in quotations:
            if not self._is_told(each.text):
                self.told[each.text] = terms(each.text)
                kept.append(each)
            if len(kept) == most:
                break
        return sorted(kept, key=self.time_of)

    def requests(self) -> Iterator[Quotation]:
        """The first, and one for each other session that did much. A prompt that names no task is the last resort."""
        first = originating_request(self.contributions, set(self.sessions.values()))
        asked = [first] if first and points.names_a_task(first.text, self.subjects) else []
        if first:
            picks = partial(points.options, prompt=first.text)
            offered = self._points(self.turns.earlier(head_of(self.turns, first), 1), picks)
            asked += [each._replace(kind="chosen") for each in offered if each.kind != "passed over"]
        for subject, why in self.explained:
            if not (later := why.request) or is_reply(later.text) or self._corrects(head_of(self.turns, later)):
                continue
            is_new = subject.head == self.largest[0] or all(each.session != later.session for each in asked)
            task = next((part.passage for part in later.parts if part.role == "plan"), later)
            is_main = not points.is_upkeep(task.text)
            if is_new and is_main and points.names_a_task(later.text, self.subjects):
                asked.append(later)
        yield from asked or self._closest_request() or ([first] if first and not points.is_chore(first.text) else [])

    def _closest_request(self) -> list[Quotation]:
        """The prompt that has most in common with the commits' subjects, if one has enough."""
        said = {head: task_in(self.turns.question(head)) for head in self.read if not self._corrects(head)}
        tasks = {head: text for head, text in said.items() if not (points.is_chore(text) or points.is_upkeep(text))}
        shared = {head: shared_terms(text, self.subjects) for head, text in tasks.items()}
        best = max(shared, key=shared.__getitem__, default=None)
        return [Quotation.of(self.turns, best, said[best], "prompt")] if best and shared[best] >= ON_TOPIC else []

    def corrections(self) -> Iterator[Quotation]:
        """The person's own objections come before the findings that they passed on."""
        for head in sorted(filter(self._corrects, self.read), key=lambda head: self._corrects(head) == "fault"):
            if not points.relays_a_review(said := task_in(self.turns.question(head))):
                yield Quotation.of(self.turns, head, said, "correction")

    def decisions(self) -> Iterator[Quotation]:
        yield from (each for each in self._options() if each.kind == "chosen")
        yield from islice(self._points(self.read, points.answers), MOST_ITEMS - 1)
        shares = {each: self._share(head) for head in self.largest[::-1] for each in talk_before(self.turns, head)}
        said = [each for head in self.read for each in candidates(self.turns.load(head), head, shares[head])]
        for subject, why in self.explained:
            for each in why.reasons[:2]:
                head = head_of(self.turns, each)
                kind = points.opening_kind(self.turns.load(head)) if each.kind == "prompt" else each.kind
                if kind != "review" and not (kind == "prompt" and self._corrects(head)):
                    said.append(Said(head, points.Point(kind, each.text), self._share(subject.head), REASON))
        code = terms("\n".join(line for subject, _ in self.explained for line in subject.diff))
        for best in best_first(said, self.subjects, code):
            yield Quotation.of(self.turns, best.head, best.point.text, best.point.kind)

    def rejected(self) -> Iterator[Quotation]:
        yield from self._points(self.read, points.refusals)
        yield from (each for each in self._options() if each.kind == "passed over")
        said = self._points(self.read, partial(points.statements, topic=points.TURNED_DOWN))
        yield from (each for each in said if not points.is_chore(each.text))

    def open(self) -> Iterator[Quotation]:
        """What the agent left open in an earlier turn may have been done since, so only its last words count."""
        yield from (doubt for _, why in self.explained for doubt in why.afterwards[-1:] if self._is_last_word(doubt))
        endings = [[head, *self._after(head)] for head in self.last[-MOST_EXPLAINED:]]
        last, saying = [head for own in endings for head in own], partial(points.statements, topic=points.LEFT_OPEN)
        yield from self._points(last, saying)
        yield from (each for each in self._points(self.read, saying) if each.kind != "answer")
        yield from self._points([own[-1] for own in endings], points.tasks_left)

    def checks(self) -> list[Check]:
        heads = [each for head in list(self.sessions)[-MOST_TESTING:] for each in (head, *self._after(head))]
        status = command_status(self.turns, list(dict.fromkeys(heads))[-MOST_TESTING:])
        runs = [Check(each.command, "failed", each.error, each.reference) for each in status.failing]
        runs += [Check(each.command, "passed", None, each.reference) for each in status.works]
        return [each for each in runs if any(job.kind == "check" for job in jobs_in(each.command))][: MOST_ITEMS + 1]

    def time_of(self, said: Quotation) -> tuple[int, int]:
        return self.turns.load(head_of(self.turns, said)).at or 0, said.turn or 0

    def _is_told(self, text: str) -> bool:
        """Two passages of one message may overlap."""
        words, ends = terms(text), (text[:OVERLAP], text[-OVERLAP:])
        return any(
            len(words & own) > REPEATS * len(words) or any(end in told for end in ends)
            for told, own in self.told.items()
        )

    def _share(self, head: int) -> float:
        return self.found[head].weight / self.weight

    def _is_last_word(self, doubt: Quotation) -> bool:
        """Whether none of the change was made in answer to it."""
        return all(
            (self.turns.load(head).at or 0) < self.time_of(doubt)[0]
            for head in self.largest
            if self.turns.place(head).session == doubt.session
        )

    def _after(self, head: int) -> list[int]:
        return list(takewhile(lambda each: not self.turns.load(each).changes(), self.turns.later(head, AFTER)))

    def _points(self, heads: list[int], points_of: Callable[[Turn], Iterable[points.Point]]) -> Iterator[Quotation]:
        for head in heads:
            for point in points_of(self.turns.load(head)):
                yield Quotation.of(self.turns, head, point.text, point.kind)

    def _options(self) -> Iterator[Quotation]:
        for head in self.read:
            if chosen_options(prompt := self.turns.question(head)):
                yield from self._points(self.turns.earlier(head, 1), partial(points.options, prompt=prompt))

    def _corrects(self, head: int) -> str | None:
        """The kind of correction. A fault that is reported before any of the work is its request."""
        if not ((correction := self.correction_at(head)) and correction.is_certain):
            return None
        earlier = self.turns.earlier(head, MOST_READ)
        follows_work = bool(earlier) and (correction.kind in PLAIN_NO or not self.found.keys().isdisjoint(earlier))
        return correction.kind if follows_work else None
