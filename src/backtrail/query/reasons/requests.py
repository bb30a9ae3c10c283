"""A prompt as one quote, and the errors that were pasted into it."""

import re
from collections import Counter
from itertools import groupby

from backtrail.query.reasons.pasted_text import error_lines, is_question, says_what_failed, split_prompt
from backtrail.query.reasons.sentences import (
    LONGEST_QUOTE,
    Sentence,
    excerpt,
    joined,
    one_line,
    sentences,
    without_repeated_links,
)
from backtrail.query.reasons.terms import Vector, overlap, terms
from backtrail.text.error_lines import ERROR_LINE

LONGEST_PROMPT = 20_000
LONGEST_INTRODUCTION = 4000  # before a plan's title, with any front matter
SHORT_LINE = 80
CLEARLY = 1.3  # times the overlap with the change
KEY_TERMS = 6  # so much overlap with the change counts as much as asking

_GOAL = r"(?i)goal|summary|context|problem|overview|objective"
ASKS = r"(?i)\?$|\b(?:please|let'?s|(?:can|could|should) (?:you|we)|we (?:should|need)|I(?:'d like| want)|consider)\b"


def task_in(prompt: str, about: Vector | None = None, room: int = LONGEST_QUOTE) -> str:
    """A prompt in one quote. Of a pasted plan it is the goal; of a pasted log, the person's words and the error.

    Of a list of tasks it is the one that the change is `about`. Of other long prompts it is the start, and the sentence
    that asks most plainly for the change.
    """
    whole = one_line(without_repeated_links(prompt[: 4 * LONGEST_QUOTE]))
    if len(whole) <= room and len(prompt.rstrip()) <= 4 * LONGEST_QUOTE:
        return whole
    if len(prompt) > LONGEST_PROMPT:
        prompt = f"{prompt[: LONGEST_PROMPT // 2]}\n{prompt[-LONGEST_PROMPT // 2 :]}"
    if title := title_of(prompt):
        return _plan_in(prompt, title, room)
    typed, pasted = split_prompt(prompt)
    said, about = sentences(typed), about or {}
    errors = error_lines(pasted)
    if not (said or errors):
        return excerpt(one_line(pasted[: 4 * LONGEST_QUOTE]) or whole, room)
    if errors or (len(pasted) > LONGEST_QUOTE and len(joined(said)) < LONGEST_QUOTE // 3):
        lines = [*filter(says_what_failed, errors)] or errors or pasted.split("\n")
        line = one_line(max(lines, key=lambda line: overlap(about, terms(line))))
        detail = _round_the_error(line, max(room // 2, room - len(joined(said)) - 3) if said else room)
        return _spliced(_with_key_sentence(said, room - len(detail) - 3, {}), detail) if said else detail
    if pasted and len(joined(said)) < LONGEST_QUOTE // 3:
        return excerpt(whole, room)
    return _with_key_item(said, room, about)


def title_of(prompt: str) -> re.Match[str] | None:
    """The first heading of a pasted document. A comment in a script is none, nor is a heading in a long request."""
    title = re.compile(r"(?m)^ *#{1,2} +(\S.*)\n").search(prompt, 0, LONGEST_INTRODUCTION) if "# " in prompt else None
    if not title or "```" in (before := prompt[: title.start()].strip()):
        return None
    has_sections = "\n## " in prompt[title.end() - 1 :]
    stands_alone = not title[1][0].islower() and (not before or "##" in title[0] or prompt[title.end() :][:1] in "\r\n")
    return title if has_sections or (stands_alone and len(before) <= SHORT_LINE and "\n" not in before) else None


def _plan_in(prompt: str, title: re.Match[str], room: int) -> str:
    """The title and the goal, after the person's own words if they do more than announce the plan."""
    goal = _goal(sentences(prompt[title.start() :]))
    plan = f"{title[1].strip()}: {joined(goal)}" if goal else title[1].strip()
    said = sentences(split_prompt(prompt[: title.start()]).typed)
    if not said or (len(joined(said)) <= SHORT_LINE and not is_question(said[-1].text)):
        return excerpt(plan, room)
    start = _with_key_sentence(said, room // 3, {})
    return _spliced(start, excerpt(plan, room - len(start) - 3))


def _goal(plan: list[Sentence]) -> list[Sentence]:
    """What is headed as the goal. Failing that, the first of the opening sections that is prose and not a list."""
    if named := [each for each in plan if re.match(_GOAL, each.heading) or re.match(_GOAL, each.text)]:
        return named[:4]
    sections = [list(own) for _, own in groupby(plan, lambda each: each.section)]
    prose = (own for own in sections[:3] if not own[0].item and own[0].text.endswith((".", "。")))
    return next(prose, plan)[:4]


def _round_the_error(line: str, room: int) -> str:
    """A long line of a log may name its error only near its end."""
    error = re.search(ERROR_LINE, line) if len(line) > room else None
    start = line.rfind(" ", 0, error.start()) + 1 if error and error.start() > room // 2 else 0
    return excerpt(f"…{line[start:]}" if start else line, room)


def _with_key_item(said: list[Sentence], room: int, about: Vector) -> str:
    """Of a list, the item that is clearly more about the change than the first is, after any short introduction."""
    items = [list(own) for _, own in groupby(said, lambda each: each.paragraph)]
    listed = [at for at, item in enumerate(items) if item[0].item]
    words = {at: terms(joined(items[at])[:LONGEST_QUOTE]) for at in listed}
    everywhere = Counter(term for own in words.values() for term in own)
    worth = {at: sum(about.get(term, 0) / everywhere[term] for term in own) for at, own in words.items()}
    key = max(listed, key=worth.__getitem__, default=0)
    fits = len(joined([each for item in items[: key + 1] for each in item])) <= room
    if fits or not listed or listed[0] > 1 or worth[key] <= CLEARLY * worth[listed[0]]:
        return _with_key_sentence(said, room, about)
    start = excerpt(joined(items[0]), room // 3) if listed[0] else ""
    return _spliced(start, _with_key_sentence(items[key], room - len(start) - 3, about))


def _with_key_sentence(said: list[Sentence], room: int, about: Vector) -> str:
    def worth(at: int) -> float:
        text = said[at].text
        asks = re.search(ASKS, text) is not None
        return overlap(about, terms(text)) / KEY_TERMS + asks + (at == len(said) - 1) * asks

    whole = joined(said)
    key = max(range(len(said)), key=worth)
    if len(joined(said[: key + 1])) <= room or worth(key) < 1:
        return excerpt(whole, room)
    ending = excerpt(said[key].text, room * 3 // 5)
    start = excerpt(joined(said[:key]), room - len(ending) - 3) if key else ""
    return _spliced(start, ending) if start else excerpt(whole, room)


def _spliced(start: str, end: str) -> str:
    return f"{start.removesuffix('…')} … {end.removeprefix('…')}".lstrip()
