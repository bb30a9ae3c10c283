"""Lines that a published note gives to a session whose log does not hold their text, as after a formatter."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from backtrail.git.command import Git
from backtrail.git.contents import Contents
from backtrail.query.commits.published_links import Link, links_to
from backtrail.query.identity.checkouts import Project
from backtrail.query.lines.claims import WROTE, Claim, words_in
from backtrail.query.lines.recorded_hunks import Edit
from backtrail.query.lines.tracing import Origin, Trace
from backtrail.query.turns import Turns
from backtrail.text.line_keys import REFUSED

COMMON = 50  # added lines; a word that more of them have tells none apart


def credit_noted_lines(turns: Turns, project: Project, found: Trace, edits: list[Edit], asked: Iterable[int]) -> None:
    """Give each such line to that edit of the session's which added the line most like it."""
    unknown: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number in asked:
        if number not in found.origins and (blamed := found.blamed.get(number)):
            unknown[blamed.commit, blamed.path].append(number)
    for (commit, path), numbers in unknown.items():
        for link in links_to(turns.db, project.git, [commit]):
            if path in link.files and (own := _edits_of(turns, link, edits)):
                noted, added = _noted_text(project, commit, path, link.files[path]), _AddedLines(turns, own)
                for number in numbers:
                    line = found.text.lines[number - 1]
                    if line.strip() in noted and (claim := added.most_like(line, number)):
                        found.origins[number] = Origin(claim.edit, "reformatted")
                        found.claims.append(claim)


class _AddedLines:
    def __init__(self, turns: Turns, edits: list[Edit]) -> None:
        self.places: list[tuple[Claim, int]] = []
        self.by_word: dict[str, list[int]] = defaultdict(list)
        for edit in edits:
            hunk = edit.hunk(turns)
            for claim in (Claim(WROTE, edit, block, []) for block in edit.blocks):
                for offset, place in enumerate(claim.places(hunk)[1]):
                    for word in words_in(hunk.lines[place]):
                        self.by_word[word].append(len(self.places))
                    self.places.append((claim, offset))

    def most_like(self, line: str, number: int) -> Claim | None:
        holders = (self.by_word.get(word, ()) for word in words_in(line))
        votes = Counter(place for places in holders if len(places) <= COMMON for place in places)
        if not votes:
            return None
        claim, offset = self.places[min(votes, key=lambda place: (-votes[place], place))]
        return claim._replace(marks=[number * (each == offset) for each in range(claim.block.added)])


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
