"""From the edit that last typed a line, back to the edit or the commit in which it began."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import splitext
from typing import NamedTuple

from backtrail.machine import DAY
from backtrail.query.commits.git_answers import blamed_before, messages
from backtrail.query.identity.checkouts import Project
from backtrail.query.identity.targets import Target, target_in
from backtrail.query.lines.claims import WROTE, Claim
from backtrail.query.lines.edit_lines import REACH, EditedLine, EditedLines, Spot, edited_lines
from backtrail.query.lines.matching import A_PASSAGE, ENOUGH, PLENTY, TELLING
from backtrail.query.lines.moved_lines import A_UNIT, COMMONPLACE, MOST_FILES
from backtrail.query.lines.recorded_hunks import Edit, Edits, edits_of
from backtrail.query.lines.retyped_lines import Retypings
from backtrail.query.lines.spans import spans_of
from backtrail.query.lines.traced_text import UNSEEN, Text
from backtrail.query.lines.tracing import Confidence, Origin, Trace
from backtrail.query.turns import Turns
from backtrail.text.code_lines import is_import
from backtrail.text.line_keys import WHOLE

MOST_STEPS = 6
MOST_REVISIONS = 24  # earlier ones that git is asked about for one answer
UNCOMMITTED = 7 * DAY  # how long before a commit its lines are sought in the logs


class Step(NamedTuple):
    """An edit that typed the line, or took it out."""

    path: str
    line: EditedLine
    text: str  # the line as it then read
    span: range  # the offsets of the neighbours that went with it from there to today
    removed: bool = False


class FirstAuthors:
    """Corrects a trace. The lines that get an earlier author are noted as `carried`."""

    def __init__(self, turns: Turns, target: Target, project: Project, found: Trace, edits: Edits) -> None:
        self.turns, self.target, self.project, self.found, self.text = turns, target, project, found, found.text
        self.commits = messages(project, {each.commit for each in found.blamed.values()})
        self.expected: set[int] = set()
        self.edits = {target.name: edits}
        self._lines_by_path: dict[str, EditedLines] = {}

    @cached_property
    def retypings(self) -> Retypings:
        return Retypings(self.turns, self.target.name, self.text.lines)

    def follow(self, asked: set[int]) -> None:
        """Telling lines are followed. A bracket or an idiom goes with the nearest of them."""
        keys, origins = self.text.numbers, self.found.origins
        nearest_first, leaders = sorted(range(-REACH, REACH + 1), key=abs), {}
        for number in sorted(asked):
            near = (number + step for step in nearest_first if 0 < number + step <= len(keys))
            if leader := next((each for each in near if self.text.weights[keys[each - 1]] >= TELLING), None):
                leaders[number] = leader
        telling = sorted(set(leaders.values()))
        self.expected = {keys[number - 1] for number in telling}
        trails = {number: list(self._trail(number)) for number in telling if number in origins}
        self._ask_git_about_removed(trails)
        ends = {number: self._end(number, trails.get(number, [])) for number in telling}
        last_typed = dict(origins)
        for number, leader in leaders.items():
            if last_typed.get(number) == last_typed.get(leader):
                self._hand_over(number, leader, *ends[leader])

    def _trail(self, number: int) -> Iterator[Step]:
        """Newest first. It ends with a removal if the line is older than the logs."""
        origin, spot = self.found.origins[number], Spot(self.text.numbers, number - 1)
        own = [line for removed, line in edited_lines(origin.edit, {spot.key}) if not removed]
        if not own:  # it has been rewrapped since
            return
        line = max(own, key=lambda line: len(spot.shared(line.spot)))
        step = Step(origin.source or self.target.name, line, self.text.lines[number - 1], spot.shared(line.spot))
        for _ in range(MOST_STEPS):
            yield step
            if removal := self._removal(step):
                before = min(step.line.edit, removal.line.edit)
                earlier = self._writer(removal, (line for line in self._added(removal) if line.edit < before), ENOUGH)
                if not earlier:
                    yield removal._replace(removed=True)
            else:
                earlier = self._original(step)
            if not earlier:
                return
            step = earlier

    def _removal(self, step: Step) -> Step | None:
        """Where the turn took the line from, or where an earlier one took it out of this file."""
        edit, spot = step.line.edit, step.line.spot
        found = []
        for path in [step.path, *self._alike(self._edits(step.path).sources.get(edit.turn, (0, []))[1], step.path)]:
            for line in self._lines(path).removed(spot.key):
                together, here = line.edit.turn == edit.turn, path == step.path
                span = spot.shared(line.spot, line.places)
                needed = ENOUGH if together and here else A_UNIT
                if (together or (here and line.edit < edit)) and (weight := self._weight(spot, span)) >= needed:
                    found.append((weight, line.edit, Step(path, line, step.text, _both(step.span, span))))
        if found:
            return max(found, key=lambda each: each[:2])[2]
        for form in self.retypings.earlier_forms(edit, step.text) if step.line.block.removed else ():
            for removed, line in edited_lines(edit, set(Text([form]).numbers) - {spot.key}):
                if removed:
                    return Step(step.path, line, form, range(1))
        return None

    def _original(self, step: Step) -> Step | None:
        """An earlier turn wrote the passage: here, as before a rebase, or in a file that this turn read."""
        edit, _, spot, places = step.line
        passage = Spot(spot.keys[places.start : places.stop], spot.at - places.start)
        added = step._replace(line=step.line._replace(spot=passage))
        weight = self._weight(passage, passage.shared(passage))
        for path in [step.path, *(self._alike(self._read_by(edit.turn), step.path) if weight >= A_PASSAGE else ())]:
            there = added._replace(path=path)
            older = (line for line in self._added(there) if line.edit < edit and line.edit.turn != edit.turn)
            if found := self._writer(there, older, 2 * A_UNIT if path == step.path else A_PASSAGE, copy=True):
                return found
        return None

    def _writer(self, step: Step, lines: Iterable[EditedLine], needed: float, *, copy: bool = False) -> Step | None:
        """The newest of those that fit best. To show a copy, only added lines count, and only if they are here once."""
        spot, found = step.line.spot, []
        for line in lines:
            span = spot.shared(line.spot, line.places if copy else None)
            if (weight := self._weight(spot, span, once=copy)) >= needed:
                found.append((weight, line.edit, step._replace(line=line, span=_both(step.span, span))))
        return max(found, key=lambda each: each[:2])[2] if found else None

    def _ask_git_about_removed(self, trails: dict[int, list[Step]]) -> None:
        """Blame the place that a line was taken from, as it was before the commit that moved it."""
        wanted: dict[tuple[str, str], dict[int, Spot]] = {}
        for number, trail in trails.items():
            if trail and trail[-1].removed and not self._committed_before(number, trail[-1].line.edit):
                last, now = trail[-1], self.found.blamed.get(number)
                if now and (path := now.path if last.path == self.target.name else self.project.relative(last.path)):
                    wanted.setdefault((path, now.commit), {})[number] = last.line.spot
        for (path, commit), spots in sorted(wanted.items(), key=lambda each: -len(each[1]))[:MOST_REVISIONS]:
            answers = blamed_before(self.project, path, commit, list(spots.values()))
            self.commits |= messages(self.project, {each.commit for each in answers if each})
            for number, blamed in zip(spots, answers, strict=True):
                self.found.blamed[number] = blamed or self.found.blamed[number]

    def _end(self, number: int, trail: list[Step]) -> tuple[list[Step], Step | None]:
        """The edits that only carried the line, and the one that wrote it; None if only git knows."""
        if not trail:  # a line that has been rewrapped has an author, but no trail
            return [], None if number in self.found.origins else self._writer_of_commit(number)
        typed = [step for step in trail if not step.removed]
        if self._committed_before(number, typed[-1].line.edit):
            writer = self._writer_of_commit(number)
            if trail[-1].removed or self._git_is_convincing(number, typed[-1], recorded=bool(writer)):
                return typed, writer
        return typed[:-1], typed[-1]

    def _committed_before(self, number: int, edit: Edit) -> bool:
        commit = number in self.found.blamed and self.commits.get(self.found.blamed[number].commit)
        return bool(commit and commit.committed < edit.at)

    def _git_is_convincing(self, number: int, step: Step, *, recorded: bool) -> bool:
        """Git takes a lone line for any old look-alike, so it takes a passage, or a log that shows the old one go."""
        edit, _, spot, places = step.line
        removers = (line.edit for line in self._lines(step.path).removed(spot.key))
        if self.text.counts[spot.key] <= COMMONPLACE and any(by < edit or by.turn == edit.turn for by in removers):
            return True
        own = [offset for offset in step.span if spot.at + offset in places]
        older = [offset for offset in own if self._committed_before(number + offset, edit)]
        first, last = next(run for run in spans_of(older) if run[0] <= 0 <= run[1])
        # If this very file had all of it, the commit is more likely this work under a wrong date.
        misdated = older == own and self.found.blamed[number].path == self.project.relative(self.target.name)
        # Files that use the same libraries start alike, so imports show a move only along with code.
        code = [offset for offset in range(first, last + 1) if not is_import(self.text.lines[number + offset - 1])]
        return self._weight(spot, code, once=True) >= A_UNIT and (recorded or not misdated)

    def _writer_of_commit(self, number: int) -> Step | None:
        """The edit that added the line, in the file that git names, shortly before git's commit."""
        blamed = self.found.blamed.get(number)
        if not (blamed and (commit := self.commits.get(blamed.commit))) or commit.shallow:
            return None
        path, spot = f"{self.project.root}/{blamed.path}", Spot(self.text.numbers, number - 1)
        path = self.target.name if path in map(self.project.local, self.target.paths) else path
        lines = self._lines(path).added(spot.key)
        # A later write of the whole file hides the line's old neighbours, and explains why the trace lost it.
        rewritten = any(line.edit.flags & WHOLE and line.edit.at > commit.committed for line in lines)
        if not (lines := [line for line in lines if commit.authored - UNCOMMITTED < line.edit.at <= commit.committed]):
            return None
        today = Step(path, lines[0]._replace(spot=spot), self.text.lines[number - 1], range(-REACH, REACH + 1))
        return self._writer(today, lines, TELLING if rewritten else PLENTY)

    def _hand_over(self, number: int, leader: int, movers: list[Step], writer: Step | None) -> None:
        """`leader` is the line itself, or the telling line that it goes with."""
        found, offset, last = self.found, number - leader, self.found.origins.get(number)
        if writer and last and writer.line.edit.turn == last.edit.turn:
            return
        if writer and offset in writer.span and writer.line.spot.at + offset in writer.line.places:
            source = None if writer.path == self.target.name else writer.path
            same = writer.line.spot.keys[writer.line.spot.at + offset] == self.text.numbers[number - 1]
            confidence: Confidence = "moved" if source else "exact" if same else "reformatted"
            found.origins[number] = Origin(writer.line.edit, confidence, source)
        elif movers and not writer and (not offset or self._committed_before(number, movers[-1].line.edit)):
            del found.origins[number]
        else:
            return
        if number in found.followed:
            for step in filter(None, [*movers[1:], writer]):
                edit, block, spot, places = step.line
                found.claims.append(Claim(WROTE, edit, block, [number * (at == spot.at + offset) for at in places]))
            found.carried.add(number)

    def _weight(self, spot: Spot, span: Iterable[int], *, once: bool = False) -> float:
        keys, text = (spot.keys[spot.at + offset] for offset in span), self.text
        return sum([text.weights.get(key, UNSEEN) for key in keys if not (once and text.counts[key] > 1)])

    def _added(self, step: Step) -> list[EditedLine]:
        return self._lines(step.path).added(step.line.spot.key)

    def _alike(self, logged: Iterable[str], path: str) -> list[str]:
        """The project's other files of the same type. A plan that quotes code did not write it."""
        files = dict.fromkeys(self.project.local(each) for each in logged if each not in self.target.paths)
        return [each for each in files if each != path and splitext(each)[1] == splitext(path)[1]][:MOST_FILES]

    def _read_by(self, turn: int) -> list[str]:
        return self.project.once(_files_read, self.turns, turn)

    def _edits(self, path: str) -> Edits:
        return self.edits.get(path) or self.project.once(_edits_at, path)

    def _lines(self, path: str) -> EditedLines:
        if path not in self._lines_by_path:
            self._lines_by_path[path] = EditedLines(self._edits(path).hunks, self.expected)
        return self._lines_by_path[path]


def _files_read(_: Project, turns: Turns, turn: int) -> list[str]:
    return [touch.path for tool in turns.load(turn).tools() for touch in tool.touches if touch.op == "read"]


def _edits_at(project: Project, path: str) -> Edits:
    return edits_of(project.db, target_in(project, path))


def _both(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))
