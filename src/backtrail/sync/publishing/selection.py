"""Which recorded hunks belong to the story of some commits."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from backtrail.machine import Machine
from backtrail.model import MASK_OPEN
from backtrail.query.commits.changesets import Changeset, FileChange
from backtrail.query.commits.contributions import CLOCK_SKEW, Contributions
from backtrail.query.commits.patches import TELLING
from backtrail.query.commits.signed_lines import signed_keys
from backtrail.query.files.file_actions import Act, acts_on
from backtrail.query.lines.authors import heads_by_turn, trace_lines
from backtrail.query.lines.claims import TRIED
from backtrail.query.lines.recorded_hunks import Edit, edits_of, removed_keys
from backtrail.query.lines.removals import removals_of
from backtrail.query.lines.reversals import Cut, cause_of, cuts_by
from backtrail.query.lines.tracing import masked_text
from backtrail.query.reasons.explain import Quotation
from backtrail.query.turns import Turns
from backtrail.text.line_keys import BRACKETS, REFUSED, line_keys, squeezed


class Cause(NamedTuple):
    """Why some code was taken out."""

    head: int
    cut: Cut
    reasons: list[Quotation]


class Committed(NamedTuple):
    """A file before and after a commit, without what formatters change."""

    lines: set[bytes]
    text: bytes


class Selection:
    def __init__(self, turns: Turns, machine: Machine, changeset: Changeset) -> None:
        self.turns, self.machine, self.changeset = turns, machine, changeset
        self.edits: dict[Edit, list[FileChange]] = {}  # each with the changes that it led to
        self.moves: list[tuple[int, Act]] = []  # renames and deletions, each with the person's turn
        self.refusals: list[tuple[int, Act]] = []
        self.causes: list[Cause] = []
        self._chosen: dict[FileChange, list[Edit]] = {}
        self.committed = cache(self._committed)
        authors = Contributions(turns, changeset).by_head
        for change in changeset.changes:
            path, name = change.file.path, change.commit.hash
            own = {head for head, each in authors.items() if path in each.files and name in each.commits}
            self._add(change, own)
        self.heads = heads_by_turn(turns.db, {edit.turn for edit in self.edits})

    def is_committed(self, edit: Edit, line: str) -> bool:
        """Whether the file held this line, or this part of one, before or after a commit that the hunk led to."""
        piece = b"".join(squeezed(line.encode(errors="replace")))
        return any(piece in file.lines or piece in file.text for file in map(self.committed, self.edits[edit]))

    def _committed(self, change: FileChange) -> Committed:
        lines = [*self.changeset.old_lines(change), *self.changeset.new_lines(change)]
        masked = [line for line in masked_text(lines, self._chosen[change]).lines if MASK_OPEN in line]
        plain = squeezed("\n".join([*lines, *masked]).encode(errors="replace"))
        return Committed(set(plain), b"".join(plain))

    def _add(self, change: FileChange, authors: set[int]) -> None:
        turns, file = self.turns, change.file
        deadline = max(change.commit.committed, change.commit.authored) + CLOCK_SKEW
        targets = [self.changeset.target(path) for path in (file.path, file.source) if path]
        paths = {path for target in targets for path in target.paths}
        edits = [edit for target in targets for edit in edits_of(turns.db, target, before=deadline).hunks]
        heads = heads_by_turn(turns.db, {edit.turn for edit in edits})
        chosen = {edit for edit in edits if heads[edit.turn] in authors and signed_keys([edit]) & change.lines.keys()}
        writers, earlier_forms = self._traced(change, authors, deadline)
        chosen |= writers
        # After a rebase, the file's previous commit may be later than the work.
        fresh = (edit for edit in chosen.intersection(edits) if signed_keys([edit]) & change.lines.keys())
        since = min([self.changeset.previous_time(change), *(turns.load(heads[e.turn]).at or e.at for e in fresh)])
        # A line's forms from before then are the story of other commits.
        chosen.update(edit for edit in earlier_forms if edit.at >= since)
        for head in authors if file.status in "RD" else ():
            acts = acts_on(turns.whole(head), paths)
            self.moves += [(head, act) for act in acts if act.changed and act.touch.op in ("rename", "delete")]
        # What was tried on the way counts only in the conversations that led to the commit.
        sessions = {turns.place(head).session for head in heads_by_turn(turns.db, {e.turn for e in chosen}).values()}
        related = {turn for turn, head in heads.items() if turns.place(head).session in sessions}
        tried = [edit for edit in edits if edit.turn in related]
        for head in {heads[edit.turn] for edit in tried if edit.flags & REFUSED and edit.at >= since}:
            self.refusals += [(head, act) for act in acts_on(turns.whole(head), paths) if act.tool.objection]
        made, working = [edit for edit in tried if not edit.flags & REFUSED], {edit.turn for edit in chosen}
        # Without the hunk that took a line out, the one that put it back elsewhere would seem to be its author.
        chosen.update(edit for edit in made if edit.turn in working and removed_keys([edit]) & change.lines.keys())
        chosen.update(self._reversed(change, made, since, deadline))
        self._chosen[change] = list(chosen)
        for edit in chosen:
            self.edits.setdefault(edit, []).append(change)

    def _traced(self, change: FileChange, authors: set[int], deadline: int) -> tuple[set[Edit], set[Edit]]:
        """Those that wrote the added lines, and all that `why` shows for them. A turn needs more than a bracket."""
        target, lines = self.changeset.target(change.file.path), self.changeset.new_lines(change)
        if not (added := {number for number in change.diff.added() if number <= len(lines)}):
            return set(), set()
        found = trace_lines(self.turns, self.machine, target, lines, sorted(added), follow=True, before=deadline)
        writers = {(origin.edit, number) for number, origin in found.origins.items() if number in added}
        claims = (claim for claim in found.claims if claim.kind != TRIED)
        marked = writers | {(claim.edit, abs(mark)) for claim in claims for mark in claim.marks if abs(mark) in added}
        heads, weights = heads_by_turn(self.turns.db, {edit.turn for edit, _ in marked}), Counter[int]()
        for edit, number in marked:
            weights[heads[edit.turn]] += len(lines[number - 1].strip())
        shown = {edit for edit, _ in marked if heads[edit.turn] in authors or weights[heads[edit.turn]] >= TELLING}
        return shown.intersection(edit for edit, _ in writers), shown

    def _reversed(self, change: FileChange, made: list[Edit], since: int, deadline: int) -> Iterator[Edit]:
        """The hunks that took code out for a stated cause, and those that had written it."""
        recent = [edit for edit in made if edit.at >= since]
        target, own = self.changeset.target(change.file.path), {edit.turn for edit in recent}
        gone = removed_keys(recent) - set(line_keys(self.changeset.new_lines(change)))
        for removal in removals_of(self.turns.db, target, gone - BRACKETS, before=deadline):
            cuts = list(cuts_by(self.turns, removal, target.paths)) if removal.turn in own else []
            main = max(cuts, key=lambda cut: sum(map(len, cut.lines.values())), default=None)
            if main and (causes := cause_of(self.turns, removal.head, main)):
                self.causes.append(Cause(removal.head, main, causes))
                lost = gone & {key for cut in cuts for key in cut.lines}
                yield from (edit for edit in recent if edit.turn == removal.turn and lost & removed_keys([edit]))
                drafted = lost.difference(line_keys(self.changeset.old_lines(change)))
                yield from (edit for edit in made if edit.at < removal.at and drafted & signed_keys([edit]))
