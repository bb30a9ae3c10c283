"""The words of a change, from the lines asked about outward."""

from backtrail.paths import name_of
from backtrail.query.reasons.sources import Subject
from backtrail.query.reasons.terms import identifiers, terms
from backtrail.query.telling_terms import telling_terms

NEAR = 3  # lines on each side


class Code:
    def __init__(self, subject: Subject) -> None:
        diff = subject.diff
        changed = [place for place, line in enumerate(diff) if line[:1] in ("+", "-")]
        focus = subject.focus or changed
        near = sorted({place + step for place in focus for step in range(-NEAR, NEAR + 1)} & set(range(len(diff))))
        self.lines, self.near = ("\n".join(diff[place][1:] for place in places)[:4000] for places in (focus, near))
        self.added, self.removed = ("\n".join(each[1:] for each in diff if each[:1] == sign)[:8000] for sign in "+-")
        above = (line[1:] for line in reversed(diff[: focus[0] + 1 if focus else 0]))
        self.definition = next((line for line in above if line[:1].isalpha()), "")
        self.file = name_of(subject.path)
        self.names = identifiers(f"{self.definition}\n{self.near}")
        added, removed = identifiers(self.added), identifiers(self.removed)
        self.new_names, self.all_names = added ^ removed, added | removed | self.names
        self.terms = terms(f"{self.near} {self.added}")
        self.telling = telling_terms(
            f"{self.near} {self.definition} {self.file.partition('.')[0]} {self.removed[:1500]}"
        )
