"""Lines that a published note gives to a session whose log does not hold their text, as after a formatter."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from backtrail.git.command import Git
from backtrail.git.contents import Contents
from backtrail.query.commits.git_answers import Blamed, messages
from backtrail.query.commits.published_links import Link, links_to
from backtrail.query.identity.checkouts import Project
from backtrail.query.lines.claims import WROTE, Claim, words_in
from backtrail.query.lines.recorded_hunks import Edit
from backtrail.query.lines.tracing import Origin, Trace
from backtrail.query.turns import Turns
from backtrail.text.line_keys import REFUSED

COMMON = 50  # added lines; a word that more of them have tells none apart
NEAR = 8  # lines


def credit_noted_lines(turns: Turns, project: Project, found: Trace, edits: list[Edit], asked: Iterable[int]) -> None:
    """Give each such line to that edit of the session's which added the line most like it."""
    for (commit, path), numbers in _unexplained(project, found, asked).items():
        for link in links_to(turns.db, project.git, [commit]):
            if path in link.files and (own := _edits_of(turns, link, edits)):
                noted, added = _noted_text(project, commit, path, link.files[path]), _AddedLines(turns, own)
                for number in numbers:
                    if found.text.lines[number - 1].strip() in noted:
                        added.credit(found, number)


def _unexplained(project: Project, found: Trace, asked: Iterable[int]) -> dict[Blamed, list[int]]:
    """Lines with no author, and those that were committed before the edit that seems to have written them."""
    blamed = {number: found.blamed[number] for number in asked if number in found.blamed}
    commits, lines = messages(project, {each.commit for each in blamed.values()}), defaultdict(list)
    for number, began in blamed.items():
        origin, commit = found.origins.get(number), commits.get(began.commit)
        if commit and (not origin or commit.committed < origin.edit.at):
            lines[began].append(number)
    return lines


class _AddedLines:
    def __init__(self, turns: Turns, edits: list[Edit]) -> None:
        self.places: list[tuple[Claim, int, str]] = []
        self.by_word: dict[str, list[int]] = defaultdict(list)
        for edit in edits:
            hunk = edit.hunk(turns)
            for claim in (Claim(WROTE, edit, block, []) for block in edit.blocks):
                for offset, place in enumerate(claim.places(hunk)[1]):
                    text = hunk.lines[place][1:].strip()
                    for word in words_in(text) or [text]:
                        self.by_word[word].append(len(self.places))
                    self.places.append((claim, offset, text))

    def credit(self, found: Trace, number: int) -> None:
        line = found.text.lines[number - 1].strip()
        if words := words_in(line):
            holders = (self.by_word.get(word, ()) for word in words)
            votes = Counter(place for places in holders if len(places) <= COMMON for place in places)
        else:  # a bracket goes with the code above it
            above = {found.origins[each].edit for each in range(number - NEAR, number) if each in found.origins}
            votes = Counter(place for place in self.by_word.get(line, ()) if self.places[place][0].edit in above)
        if votes:
            claim, offset, text = self.places[min(votes, key=lambda place: (-votes[place], place))]
            if number in found.origins:
                found.carried.add(number)
            found.origins[number] = Origin(claim.edit, "exact" if text == line else "reformatted")
            found.claims.append(claim._replace(marks=[number * (each == offset) for each in range(claim.block.added)]))


def _edits_of(turns: Turns, link: Link, edits: list[Edit]) -> list[Edit]:
    sql = "SELECT turn FROM place WHERE session = ? AND number <= (SELECT number FROM place WHERE turn = ?)"
    own = {turn for (turn,) in turns.db.execute(sql, (link.session, link.head))}
    return [edit for edit in edits if edit.turn in own and not edit.flags & REFUSED]


def _noted_text(project: Project, commit: str, path: str, ranges: list[list[int]]) -> set[str]:
    if not project.machine:
        return set()
    contents = project.contents = project.contents or Contents(Git(project.machine, project.root))
    lines = contents.text_at(commit, path).split("\n")
    return {line.strip() for first, last in ranges for line in lines[max(first - 1, 0) : last]}
