"""Whether words belong to a change. `why` offers its best guess; to publish that, there must be a sign."""

import re
from collections import Counter
from functools import cache, cached_property
from itertools import pairwise, takewhile

from backtrail.model import Speech, Tool, Turn
from backtrail.paths import name_of
from backtrail.query.reasons.correcting_prompts import concession_in
from backtrail.query.reasons.cues import STEP, cues_in
from backtrail.query.reasons.replies import LOOK_BACK, is_reply, is_request, states_a_task
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.sentences import LONGEST_QUOTE
from backtrail.query.reasons.terms import identifiers
from backtrail.query.telling_terms import telling_terms
from backtrail.query.turns import Turns

FEWEST_SHARED = 2  # terms
# A large change has some words of any text. So only its commonest terms count, and the share of a text's terms that it
# must have grows with their number.
MOST_TERMS, LARGE = 150, 60
OF_THE_PERSONS, OF_THE_AGENTS = 0.5, 0.3  # that share, for a large change


class Relevance:
    """Judges by all that one turn did for the commits."""

    def __init__(self, turns: Turns, head: int, paths: set[str], public: str, *, has_gaps: bool) -> None:
        """`paths` are as logged. `public` is what git has anyway: the lines, their files and the commits' subjects.

        If turns were excluded or forgotten, it `has_gaps`: the turn before a "yes" may not be the one that it answers.
        """
        self.turns, self.head, self.paths, self.has_gaps = turns, head, paths, has_gaps
        counts = Counter(term for line in public.split("\n") for term in sorted(telling_terms(line)))
        self.code, self.names = {term for term, _ in counts.most_common(MOST_TERMS)}, identifiers(public)
        self.files = {name for name in map(name_of, paths) if "." in name}
        self.is_aside = cache(self._is_aside)

    def fits_prompt(self, head: int, text: str) -> bool:
        return head in self.lead_up or self._has_sign(text, self._topic, OF_THE_PERSONS)

    def fits_answer(self, head: int, text: str) -> bool:
        return head in self.lead_up or self._has_sign(text, self._topic, OF_THE_AGENTS)

    def repeats_an_aside(self, head: int, text: str) -> bool:
        """Whether the agent's words take up what only an aside had said."""
        if not self.is_aside(head):
            return False
        own = telling_terms(task_in(self.turns.question(head))) - self.code - self._interrupted_task(head)
        return not own.isdisjoint(telling_terms(text))

    @cached_property
    def lead_up(self) -> list[int]:
        """The turn, and those back to the request that its "yes", its plan or its aside came after."""
        earlier = (each for each in self.turns.leading_to(self.head, LOOK_BACK) if not self.turns.load(each).withdrawn)
        pairs = takewhile(lambda pair: self._goes_on_from(*pair), pairwise([self.head, *earlier]))
        return [self.head, *(before for _, before in pairs)]

    def _goes_on_from(self, head: int, before: int) -> bool:
        turn, prompt = self.turns.load(head), self.turns.question(before)
        if self.is_aside(head):  # the person may instead have stopped the agent in order to begin something else
            return not is_request(prompt) or self.is_aside(before) or self._worked_on_it(before)
        if not (is_reply(turn.question) or turn.plan_from):
            return False
        return not (self.has_gaps and is_request(prompt)) or self._worked_on_it(before)

    def _worked_on_it(self, head: int) -> bool:
        turn = self.turns.whole(head)
        if any(touch.path in self.paths for tool in turn.tools() for touch in tool.touches):
            return True
        task, said = task_in(turn.question), telling_terms(" ".join(self.turns.whole(self.head).said("answer")[:2]))
        has_sign = self._has_sign(task, self.code, OF_THE_PERSONS) or _share(task, said, OF_THE_PERSONS)
        return has_sign or self._has_sign(turn.conclusion, self.code, OF_THE_AGENTS)

    def _is_aside(self, head: int) -> bool:
        """Whether a prompt was typed while the agent was at work, and is about something else."""
        prompt = self.turns.question(head)
        if not (states_a_task(prompt) and self._cut_short(head)) or concession_in(
            self.turns.whole(head).said("answer")
        ):
            return False
        # The agent may answer an aside, so the words that they share are no evidence.
        task, before = task_in(prompt), self._interrupted_task(head)
        if not telling_terms(task) or self._names_the_code(task) or _share(task, self.code, OF_THE_PERSONS, 1):
            return False
        return not _share(task, self.code | before, OF_THE_PERSONS, large=0)

    @cached_property
    def _topic(self) -> set[str]:
        """The terms of the code, of its request, and of the agent's last words on it."""
        asked = (task_in(self.turns.question(head)) for head in self.lead_up if not self.is_aside(head))
        return self.code | telling_terms("\n".join([self.turns.load(self.head).conclusion, *asked]))

    def _has_sign(self, text: str, topic: set[str], most: float) -> bool:
        """One term must be the code's, since two prompts in any language share their manner of asking."""
        anchored = not self.code.isdisjoint(telling_terms(text))
        return self._names_the_code(text) or (anchored and _share(text, topic, most))

    def _names_the_code(self, text: str) -> bool:
        return not (self.names.isdisjoint(identifiers(text)) and self.files.isdisjoint(re.findall(r"[\w.-]*\w", text)))

    def _cut_short(self, head: int) -> list[Turn]:
        """The unfinished turns just before this one, nearest first."""
        return list(takewhile(_is_unfinished, map(self.turns.load, self.turns.earlier(head, LOOK_BACK))))

    def _interrupted_task(self, head: int) -> set[str]:
        first = self._cut_short(head)[-1]
        return telling_terms(f"{task_in(first.question)}\n{first.conclusion[:LONGEST_QUOTE]}")


def _share(text: str, topic: set[str], most: float, fewest: int = FEWEST_SHARED, large: int = LARGE) -> bool:
    """Whether a text has more of a topic's terms than it would by chance."""
    own = telling_terms(text)
    return len(own & topic) >= max(fewest, len(own) * most * (len(topic) / large if len(topic) < large else 1))


def _is_unfinished(turn: Turn) -> bool:
    """The agent waits after a refused call or plan, and the next prompt is the answer to it."""
    steps = (step for step in reversed(turn.steps) if isinstance(step, Tool) or step.kind == "answer")
    if isinstance(last := next(steps, None), Speech):
        return len(last.text) <= LONGEST_QUOTE and "?" not in last.text and bool(cues_in(last.text) & STEP)
    return not ((last and last.outcome == "rejected") or turn.question.startswith("!"))
