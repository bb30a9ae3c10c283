"""Lines that were written in one file and are now in another."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from posixpath import splitext

from backtrail.machine import Machine
from backtrail.paths import parent_of
from backtrail.query.identity.checkouts import Project
from backtrail.query.identity.targets import Target, target_in
from backtrail.query.lines.git_baseline import committed_keys
from backtrail.query.lines.matching import A_PASSAGE, ENOUGH
from backtrail.query.lines.named_lines import lines_on_disk
from backtrail.query.lines.recorded_hunks import Edit, Edits, edits_of, removed_keys, sides_in
from backtrail.query.lines.spans import spans_of
from backtrail.query.lines.tracing import Origin, Trace, trace
from backtrail.query.turns import Turns
from backtrail.store.sql import IN_FOLDER
from backtrail.text.line_keys import file_key, line_keys, numbers

MOST_FILES = 6  # that are traced for one answer, for each kind of move
MOST_CHANGES = 2500  # of the project's files, newest first, in which lines with no author are sought
A_UNIT = 60  # the evidence for a logged move, or for whole definitions; other lines need a passage
COMMONPLACE = 3  # a line that was written in this many files is an idiom, and shows no move


class Moves:
    """Gives the moved lines in a trace to the edit that wrote them in their first file."""

    def __init__(self, turns: Turns, target: Target, found: Trace, asked: set[int], machine: Machine) -> None:
        self.machine = machine
        self.committed: dict[int, set[int]] = {}  # the file's keys at some times
        self.turns, self.target, self.found, self.asked, self.text = turns, target, found, asked, found.text

    def follow(self, edits: Edits) -> None:
        if self.target.project:
            self._logged(edits)
            self._unlogged()

    def _logged(self, edits: Edits) -> None:
        """The turn that added the lines also took them out of another file, or copied or deleted that file."""
        written: dict[int, list[int]] = {edit.turn: [] for edit in edits.hunks}
        for number, origin in self.found.origins.items():
            written[origin.edit.turn].append(number)
        unknown = self._unknown()
        wanted = [
            (lines, at, source, turn)
            for turn, (at, sources) in edits.sources.items()
            if not self.asked.isdisjoint(lines := written.get(turn, unknown)) and self._weight(lines) >= A_UNIT
            for source in sources
            if source not in self.target.paths
        ]
        for lines, at, source, turn in sorted(wanted, key=lambda each: (-len(each[0]), each))[:MOST_FILES]:
            other = self._other(source)
            history = edits_of(self.turns.db, other).hunks
            taken = removed_keys(edit for edit in history if edit.turn == turn)  # none are logged for `cp` or `rm`
            there = self._trace([edit for edit in history if edit.at <= at and edit.turn != turn], lines)
            for run in _runs(sorted(there.origins)):
                left = [number for number in run if not taken or self.text.numbers[number - 1] in taken]
                if len(left) > 1 and self._weight(left) >= max(A_UNIT, self._weight(run) / 2):
                    self._adopt(other, there, run)

    def _unlogged(self) -> None:
        """No edit added the lines here, and they are gone from a file where one did, though no edit removed them."""
        unknown = [number for run in _runs(self._unknown()) if not self.asked.isdisjoint(run) for number in run]
        keys, weights = self.text.numbers, self.text.weights
        sought = {keys[number - 1] for number in unknown if weights[keys[number - 1]] >= ENOUGH}
        sql = f"SELECT turn FROM touch WHERE changed AND {self.target.sql()}"
        for source, held in self._holders(sought) if len(sought) > 1 else ():
            other = self._other(source)
            if len(gone := held - set(line_keys(lines_on_disk(other.name)))) < 2:
                continue
            older = edits_of(self.turns.db, other).hunks
            # A turn that also changed this file may have put them here by a script.
            here = {turn for (turn,) in self.turns.db.execute(sql)}
            gone -= removed_keys(edit for edit in older if edit.turn not in here)
            if len(gone) < 2:
                continue
            there = self._trace(older, [number for number in unknown if number not in self.found.origins])
            for run in _runs(sorted(there.origins)):
                left = [number for number in run if keys[number - 1] in gone]
                needed = max(A_UNIT if _is_unit(self.text.lines, run) else A_PASSAGE, self._weight(run) / 3)
                if self._weight(left) >= needed and not self._here_before(left, there.origins[left[0]].edit.at):
                    self._adopt(other, there, run)

    def _here_before(self, lines: list[int], at: int) -> bool:
        """Whether they were committed here by then. If so the other file was the copy, on some other branch."""
        if at not in self.committed:
            self.committed[at] = set(numbers(committed_keys(self.machine, self.target, at)))
        return 2 * sum(self.text.numbers[number - 1] in self.committed[at] for number in lines) > len(lines)

    def _holders(self, sought: set[int]) -> list[tuple[str, set[int]]]:
        """The project's other files whose edits hold most of these keys, each with those that it holds."""
        if not (project := self.target.project):
            return []
        # A plan that quotes code did not write it.
        recent = project.once(_RecentEdits, project.root or parent_of(self.target.name), splitext(self.target.name)[1])
        held: dict[str, set[int]] = {}
        for path, keys in recent.holding(sought).items():
            if path not in self.target.paths:
                held.setdefault(project.local(path), set()).update(keys)
        idioms = {key for key, n in Counter(key for keys in held.values() for key in keys).items() if n >= COMMONPLACE}
        ranked = sorted((-len(keys - idioms), path) for path, keys in held.items())
        return [(path, held[path] - idioms) for _, path in ranked[:MOST_FILES]]

    def _other(self, logged: str) -> Target:
        project = self.target.project
        return target_in(project, project.local(logged)) if project else Target(logged)

    def _trace(self, edits: list[Edit], lines: list[int]) -> Trace:
        return trace(self.turns, self.text, edits, lines, self.found.followed, rewrap=False)

    def _adopt(self, source: Target, there: Trace, lines: Iterable[int]) -> None:
        moved = {number: Origin(there.origins[number].edit, "moved", source.name) for number in lines}
        self.found.origins.update(moved)
        if self.found.followed:
            marks = {*moved, *(-number for number in moved)}
            self.found.claims.extend(claim.among(marks) for claim in there.claims)

    def _unknown(self) -> list[int]:
        return [number for number in range(1, len(self.text.lines) + 1) if number not in self.found.origins]

    def _weight(self, lines: Iterable[int]) -> float:
        return sum(self.text.weights[self.text.numbers[number - 1]] for number in lines)


class _RecentEdits:
    """The lines that the newest edits left in the files of one type under a folder."""

    def __init__(self, project: Project, folder: str, extension: str) -> None:
        under = f"SELECT path FROM artifact WHERE {IN_FOLDER}"
        logged = (path for place in project.everywhere(folder) for (path,) in project.db.execute(under, (place,)))
        paths = {file_key(path): path for path in logged if path.endswith(extension)}
        sql = f"""SELECT file, hunks FROM line_edit WHERE rowid IN (SELECT rowid FROM line_edit
                  WHERE file IN ({",".join(map(str, paths))}) ORDER BY at DESC LIMIT {MOST_CHANGES})"""
        self.changes = [(paths[file], numbers(sides_in(packed))) for file, packed in project.db.execute(sql)]
        self.paths_by_key: dict[int, list[str]] | None = None
        self.searched = False

    def holding(self, sought: set[int]) -> dict[str, set[int]]:
        """A scan is quicker for one file's lines, and an index once several files are asked about."""
        if self.searched and self.paths_by_key is None:
            self.paths_by_key = {}
            for path, keys in self.changes:
                for key in set(keys):
                    self.paths_by_key.setdefault(key, []).append(path)
        self.searched = True
        if self.paths_by_key is None:
            pairs = ((path, key) for path, keys in self.changes for key in sought.intersection(keys))
        else:
            pairs = ((path, key) for key in sought for path in self.paths_by_key.get(key, ()))
        held: dict[str, set[int]] = {}
        for path, key in pairs:
            held.setdefault(path, set()).add(key)
        return held


def _runs(lines: list[int]) -> list[range]:
    return [range(first, last + 1) for first, last in spans_of(lines)]


def _is_unit(lines: list[str], run: range) -> bool:
    """Whether the lines are whole definitions, to judge by their indentation."""

    def depths(texts: Iterable[str]) -> Iterator[int]:
        return (len(text) - len(text.lstrip()) for text in texts if any(map(str.isalnum, text)))

    first, *rest = [*depths(lines[run.start - 1 : run.stop - 1])] or [0]
    following = next(depths(islice(lines, run.stop - 1, None)), 0)
    return following <= first and (not first or all(depth > first for depth in rest))
