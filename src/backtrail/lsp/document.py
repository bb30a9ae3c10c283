"""A file that is open in the editor."""

import math
import os
import time

from backtrail.query.lines.line_reasons import LineReasons, View
from backtrail.query.lines.named_lines import lines_on_disk
from backtrail.query.lines.reversals import Caution, returning_code

FRESH = 10.0  # seconds for which answers are given without a look at the archive
FAR, NEAR = 1000, 30  # lines on each side of the cursor that are explained ahead of time


class Document:
    """One text of the file: an edit makes a new document. Only the worker's thread changes it."""

    def __init__(self, uri: str, path: str, version: int, lines: list[str], earlier: "Document | None") -> None:
        self.uri, self.path, self.version, self.lines = uri, path, version, lines
        self.folder = os.path.dirname(path)
        self.reasons = LineReasons(lines)
        self.caveat: str | None = None
        self.stamp: int | None = None
        self.checked = -math.inf
        # A file that is being worked on will change again, and make the work useless.
        self.reach = NEAR if earlier else FAR
        self.baseline: list[str] = earlier.baseline if earlier else lines

    def note_history(self, stamp: int, caveat: str | None) -> None:
        if self.stamp not in (None, stamp):
            self.reasons = LineReasons(self.lines)
            self.reach = self.reach if self.caveat else NEAR
        self.stamp, self.caveat, self.checked = stamp, caveat, time.monotonic()

    def is_fresh(self) -> bool:
        return time.monotonic() - self.checked < FRESH

    def unanswered_near(self, number: int) -> list[int]:
        """Nearest first."""
        near = filter(self.reasons.has_text, range(number - self.reach, number + self.reach + 1))
        return sorted((each for each in near if each not in self.reasons.answers), key=lambda each: abs(each - number))

    def cautions(self, view: View) -> list[Caution]:
        """The baseline follows the saved file only while nothing is wrong, so that saving hides no warning."""
        found = returning_code(view.turns, view.target, self.baseline, self.lines)
        if not (found or self.caveat):
            self.baseline = lines_on_disk(self.path)
        return found
