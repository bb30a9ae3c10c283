"""What the agent said, thought and concluded about one change."""

import re
from collections.abc import Callable, Sequence

from backtrail.model import CHANGES, Speech, Tool, Turn
from backtrail.paths import name_of
from backtrail.query.reasons import prose
from backtrail.query.reasons.prose import THIN, ending, excerpt

MOST_STEPS = 8
NEAR_LINES = 3  # long thinking ranges over many files, and only its end leads up to the next step

LOOKING = ("check", "read", "look", "verify", "find", "run", "see", "context", "picture", "pass", "summary")


def about(turn: Turn, position: int, path: str, later: Sequence[int] = ()) -> str | None:
    """The sentence that best explains the step at `position`, and any `later` ones on the same file.

    It must lead up to one of them, name the file, or name something that they changed.
    """
    positions, name = [position, *later][:MOST_STEPS], name_of(path)
    leading = {_lead(turn, each, path, kind) for each in positions for kind in ("answer", "thinking")}
    terms = _terms(turn, positions, path)
    changes = [number for number, step in enumerate(turn.steps) if isinstance(step, Tool) and _changed(step)] or [0]
    best, quote = 0.0, ""
    for number, step in enumerate(turn.steps):
        if not isinstance(step, Speech) or step.kind not in ("answer", "thinking"):
            continue
        leads, thinking = number in leading, step.kind == "thinking"
        # Words among the changes are about the next one, whatever identifiers they share with ours.
        general = not (thinking or changes[0] < number < changes[-1])
        present = [term for term in terms if term in step.text] if leads or general else []
        if not (leads or present or name in step.text):
            continue
        lines = prose.paragraphs(step.text)
        for row, sentences in enumerate(lines):
            line = " ".join(sentences)
            named = name in line and _mention(name)(line) is not None
            near = leads and (len(lines) - row <= NEAR_LINES or not thinking)
            for index, sentence in enumerate(sentences):
                shared = min(sum(term in sentence for term in present), 2)
                if near or named or shared:
                    score = max(2 * near, 1.75 * named) + 0.5 * shared + _worth(sentence, name) - 1.5 * thinking
                    if score > best:
                        best, quote = score, _in_context(lines, row, index)
    return excerpt(quote) or None


def _worth(sentence: str, name: str) -> float:
    """How much of a reason a sentence gives."""
    spaced = prose.words(re.sub(r"`[^`]*`|\S*[/_]\S*", " ", sentence))
    if sentence.endswith("?") or (sentence.isascii() and spaced.count(" ") < 3):
        return -9
    worth = 2.5 * prose.has(spaced, prose.CAUSES) + prose.has(spaced, prose.FAULTS)
    worth -= 2.5 * prose.has(spaced, ("import", "imports"))  # they only follow from the change
    worth -= name not in sentence and re.search(r"[\w/]\.[a-z]{1,4}[`:]", sentence) is not None  # some other file's
    if prose.is_patter(sentence):
        worth -= 4 if len(sentence) < THIN or prose.has(spaced, LOOKING) else 1.5
    return worth + min(len(sentence), 120) / 240


def _in_context(lines: list[list[str]], row: int, index: int) -> str:
    """A sentence, with the one that it refers back to and those that go on from it."""
    sentences = lines[row]
    refers = index > 0 and sentences[index].startswith(("This ", "That ", "It ", "They ", "These ", "So ", "But "))
    quote = " ".join(sentences[index - refers : index + 1])
    for sentence in sentences[index + 1 :]:
        if len(quote) > 2 * THIN or prose.is_patter(sentence):
            return quote
        quote += f" {sentence}"
    return prose.with_list(quote, lines[row + 1 :])


def _changed(tool: Tool) -> set[str]:
    return {touch.path for touch in tool.touches if touch.op in CHANGES}


def _terms(turn: Turn, positions: list[int], path: str) -> list[str]:
    """The compound identifiers on the changed lines, such as `max_retries` and `readAll`."""
    tools = (step for each in positions if isinstance(step := turn.steps[each], Tool))
    diffs = "\n".join(touch.diff[:2000] for tool in tools for touch in tool.touches if touch.path == path)
    changed = " ".join(line for line in diffs.split("\n") if line[:1] in ("+", "-"))
    found = dict.fromkeys(re.findall(r"\w{6,}", changed))
    return [word for word in found if "_" in word or not (word[1:].islower() or word.isupper() or word.isdecimal())][
        :40
    ]


def _mention(name: str) -> Callable[[str], re.Match[str] | None]:
    return re.compile(rf"(?<![\w.-]){re.escape(name)}(?!\w)").search


def thought(turn: Turn, position: int, path: str) -> str | None:
    number = _lead(turn, position, path, "thinking")
    step = None if number is None else turn.steps[number]
    return ending(step.text) if isinstance(step, Speech) else None


def closing(turn: Turn) -> str | None:
    return excerpt(turn.conclusion) or None


def _lead(turn: Turn, position: int, path: str, kind: str) -> int | None:
    """Where the last words before a step are, unless they led up to a change of some other file."""
    subagent = turn.steps[position].subagent
    for number in reversed(range(position)):
        step = turn.steps[number]
        if step.subagent != subagent:
            continue
        if isinstance(step, Tool):
            if (changed := _changed(step)) and path not in changed:
                return None
        elif step.kind == kind:
            return number
    return None
