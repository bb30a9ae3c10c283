"""Lines that an edit spelled anew without changing what they do."""

import re
from collections.abc import Iterator
from functools import cache
from posixpath import splitext

from backtrail.query.lines.matching import ENOUGH
from backtrail.query.lines.recorded_hunks import Edit
from backtrail.query.turns import Turns
from backtrail.text.hunks import Hunk, hunks

MOST_FORMS = 50  # that are tried for one line
LONGEST_LINE = 300
COMMENT_SIGNS = dict.fromkeys([".py", ".rb", ".sh", ".yml", ".yaml", ".toml"], "#")  # `//` for all others

_NAME = re.compile(r"[^\W\d]\w*")
_LITERAL = re.compile(r"""\b\d|["']|=""")
_DEFINITION = (
    r"\b(?:def|fn|func|function|class|struct|enum|interface|trait|type|const|let|val|var)(?: mut| \([^)]*\))? NAME\b"
    r"|^[\w\s,]*\bNAME\b[\w\s,]*:=|^\s*NAME\s*(?::[^=]+)?=(?!=)"
)


class Retypings:
    def __init__(self, turns: Turns, path: str, text: list[str]) -> None:
        self.turns, self.text = turns, text
        self.comment = f" {COMMENT_SIGNS.get(splitext(path)[1], '//')}"
        self._hunk, self._by_shape = cache(lambda edit: edit.hunk(turns)), cache(self._removed_by_shape)
        self._renamed = cache(self._find_rename)

    def earlier_forms(self, edit: Edit, line: str) -> Iterator[str]:
        """How a line of the edit may have read before: with another comment after it, or with old names."""
        hunk = self._hunk(edit)
        forms = self._by_shape(edit).get(self._shape(line), [])[:MOST_FORMS]
        if hunk.fragment and len(hunk.removed) == len(hunk.added) == 1:
            forms = [
                *forms,
                _with_name(line, hunk.added[0], hunk.removed[0]),
                line.replace(hunk.added[0], hunk.removed[0]),
            ]
        for form in forms:
            names = zip(*(_NAME.findall(self._code(each)) for each in (form, line)), strict=False)
            changes = {(old, new) for old, new in names if old != new}
            renamed = (_says_more_than(line, new) and self._renamed(edit, old, new) for old, new in changes)
            if self._shape(form) == self._shape(line) and all(renamed):
                yield form

    def _removed_by_shape(self, edit: Edit) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for line in self._hunk(edit).removed:
            found.setdefault(self._shape(line), []).append(line)
        return found

    def _shape(self, line: str) -> str:
        """Its code with every name alike. Declaring a variable is like assigning to it."""
        return "".join(_NAME.sub("_", self._code(line)).split()).replace(":=", "=")

    def _code(self, line: str) -> str:
        """Without the words of a comment after it."""
        code, sign, _ = line.strip().partition(self.comment)
        return line if any(code.count(quote) % 2 for quote in "\"'`") else code + sign

    def _find_rename(self, edit: Edit, old: str, new: str) -> bool:
        """Whether the turn gave a definition the new name. To use another constant or function is a real change."""

        def defines(line: str) -> bool:
            return re.search(_DEFINITION, _with_name(line[:LONGEST_LINE], new, "NAME")) is not None

        if self._hunk(edit).everywhere and any(defines(line) for line in self.text if new in line):
            return not any(old in _NAME.findall(line) for line in self.text if old in line)
        return any(
            _with_name(line, new, old) in hunk.removed and defines(line)
            for hunk in self._hunks_of_turn(edit, new)
            for line in hunk.added
            if new in line
        )

    def _hunks_of_turn(self, edit: Edit, name: str) -> Iterator[Hunk]:
        touches = self.turns.load(edit.turn).changes()
        return (hunk for touch in touches if name in touch.diff for hunk in hunks(touch.diff))


def _says_more_than(line: str, name: str) -> bool:
    """A line that is little but a name is the work of whoever chose the name."""
    rest = "".join(_with_name(line, name, "").split())
    return len(rest) >= ENOUGH or bool(_LITERAL.search(rest))


def _with_name(line: str, name: str, other: str) -> str:
    return _NAME.sub(lambda found: other if found[0] == name else found[0], line)
