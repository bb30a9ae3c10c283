"""A prompt as one quote, and the errors that were pasted into it."""

import re
from collections import Counter
from itertools import groupby

from backtrail.query.reasons.sentences import LONGEST_QUOTE, Sentence, excerpt, joined, sentences
from backtrail.query.reasons.terms import Vector, overlap, terms
from backtrail.text.error_signatures import errors_in, shows_failure

LONGEST_PROMPT = 20_000
CLEARLY = 1.3  # times the overlap with the change
KEY_TERMS = 6  # so much overlap with the change counts as much as asking

_GOAL = r"(?i)goal|summary|context|problem|overview|objective"
ASKS = r"(?i)\?$|\b(?:please|let'?s|(?:can|could|should) (?:you|we)|we (?:should|need)|I(?:'d like| want)|consider)\b"
_MACHINE_LINE = r"[\[{}<$❯|^]|\d{2}|\S*[/\\_=]|at |[^\s:]*(?:rror|RROR|xception|atal|anic)\S*:|.*(?:\t|   |\w=\S|\":)"


def task_in(prompt: str, about: Vector | None = None, room: int = LONGEST_QUOTE) -> str:
    """A prompt in one quote. Of a pasted plan it is the goal; of a pasted log, the person's words and the error.

    Of a list of tasks it is the one that the change is `about`. Of other long prompts it is the start, and the sentence
    that asks most plainly for the change.
    """
    if len(whole := " ".join(prompt[: 4 * LONGEST_QUOTE].split())) <= room:
        return whole
    if len(prompt) > LONGEST_PROMPT:
        prompt = f"{prompt[: LONGEST_PROMPT // 2]}\n{prompt[-LONGEST_PROMPT // 2 :]}"
    if title := title_of(prompt):
        said = sentences(prompt[title.end() :])
        goal = [each for each in said if re.match(_GOAL, each.heading) or re.match(_GOAL, each.text)] or said
        return excerpt(f"{title[1].strip()}: {joined(goal[:4])}" if goal else title[1], room)
    typed, pasted = _typed_and_pasted(prompt)
    said, about = sentences(typed), about or {}
    errors, has_few_words = errors_in(pasted, failed=False), not said or len(joined(said)) < LONGEST_QUOTE // 3
    if errors or (said and has_few_words and len(pasted) > LONGEST_QUOTE):
        line = max(errors.values() or pasted.split("\n"), key=lambda line: overlap(about, terms(line)))
        detail = excerpt(" ".join(line.split()), room // 2)
        return _spliced(_with_key_sentence(said, room - len(detail) - 3, {}), detail) if said else detail
    return excerpt(whole, room) if has_few_words and (pasted or not said) else _with_key_item(said, room, about)


def title_of(prompt: str) -> re.Match[str] | None:
    """The heading of a pasted document, after at most a line of the person's."""
    return re.match(r"(?:[^\n#]{0,80}\n)?\s*#{1,2} (.+)\n", prompt)


def _typed_and_pasted(prompt: str) -> tuple[str, str]:
    typed: list[str] = []
    pasted: list[str] = []
    fenced = False
    for indented in prompt.split("\n"):
        if (line := indented.strip()).startswith("```"):
            fenced ^= line.count("```") == 1
            line = ""
        machine = re.match(_MACHINE_LINE, line) and (line.count(" ") < 15 or "  " in line or shows_failure(line))
        stack = re.match(r"Traceback|\s+(?![-*•] |\d+[.)] )\S+(?: \S+){0,8}$", indented)
        if line and (fenced or machine or stack):
            pasted.append(line)
            line = ""
        typed.append(line)
    return "\n".join(typed), "\n".join(pasted)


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
