"""Telling the lines that a person typed from a program's output, by their shape and not by their language."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from backtrail.query.reasons.sentences import GAP, WRAPPED, split_at_code, without_borders
from backtrail.text.error_signatures import LONGEST_LINE, without_label
from backtrail.text.reported_errors import reported_errors

RUN = 3  # so many lines of one shape come from a program
SHORT_SENTENCE, LONG_SENTENCE = 8, 15  # words

_TIME = r"\d\d:\d\d:\d\d"
_STAMP = rf" (?=\[?(?:\d{{4}}[-/]\d\d[-/]\d\d[T ])?(?<!-\d\d |/\d\d ){_TIME})"
_FRONT_MATTER = r"---\r?\n(?:[\w-]+:.*\n(?:(?: |- ).*\n)*)+---"
_MARKDOWN = r"[-*+•] (?! {3})|\|.*\|$|#+ |\*\*|(?:[^\W\d]+ ?)?\d\d?[.):] (?! )|[a-z][.)] "
_OUTPUT = (
    rf"(?:[^a-z]{{0,30}}|.{{0,30}}\d[ T]){_TIME}"
    r"|\S+:\d+:(?:\d| error)|\S+\(\d+,\d+\):|(?:at|File) .*(?::|line )\d"  # a place in a file
    r"|[^\s:]*(?:rror|xception|atal|anic)\S*: |(?:ERROR|FATAL|FAIL(?:ED)?|Traceback)\b"
    r"|[$%] |[-=]{3}|[-+]\s|[\u2190-\u27bf] "  # a shell's prompt, a rule, a diff or a status mark
)
_DATA = r"[\[{}<|^]|(?!(?:[^\W\d]+:? ){3}).*\S(?:\t|   )|.*(?:\w=\S|\":|[{}]$)"
_WORD = r"[(\"'“‘*]*(?:[^\W\d_]+(?:['’-][^\W\d_]+)*|\d+)[)\"'”’*.,:;!?]*|.*[^\W\x00-\x7f].*"
_TYPED = r"(?![A-Z]{3,}:?$)[\w'’]+[,:]?"  # as the first word of a line
_MARKED_UP = r"`[^`]*`|\[[^\[\]]*\]\([^\s()]*\)"  # code or a link that a person set into a sentence
_SAYS_LITTLE = (
    r"(?:--- )?FAIL(?:ED)?\b|not ok|[●✕✖✗×]"  # a test's name
    r"|[^\s:]+:\d+: (?!(?i:.*(?:error|fail|expect|want)))"  # what a test logged on its way
    r"|.*(?:[{,;]|%[a-z]\b.*\))$"  # source code
)


class Prompt(NamedTuple):
    typed: str  # with a gap in the place of each paste
    pasted: str


def split_prompt(prompt: str) -> Prompt:
    lines = list(_marked_lines(prompt))
    typed = "\n".join(GAP if is_pasted else line for line, is_pasted in lines)
    return Prompt(typed, "\n".join(line.strip() for line, is_pasted in lines if is_pasted))


def quotable(text: str, kind: str) -> str:
    """A text less its program output, of which only the lines that state an error are kept."""
    if kind not in ("prompt", "reply", "material", "output"):
        return text
    typed, pasted = Prompt("", text) if kind == "output" else split_prompt(text)
    is_document = kind != "output" and "\n## " in typed  # its code blocks are examples
    return typed if is_document else GAP.join([typed, *filter(says_what_failed, error_lines(pasted))])


def error_lines(output: str) -> list[str]:
    return [without_label(line) for line in reported_errors(output).values()]


def says_what_failed(error: str) -> bool:
    return not re.match(_SAYS_LITTLE, error)


def is_question(line: str) -> bool:
    return line.rstrip().endswith(("?", "？"))


def _marked_lines(prompt: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it was pasted."""
    for text, is_code in split_at_code(re.sub(_FRONT_MATTER, "", without_borders(prompt))):
        lines = _lines(text)
        yield from zip(lines, [True] * len(lines) if is_code else _marks(lines), strict=True)


def _lines(text: str) -> list[str]:
    """A log that has lost its line breaks is broken before each time stamp."""
    lines: list[str] = []
    for line in text.splitlines():
        lines += re.split(_STAMP, line) if len(re.findall(_TIME, line)) >= RUN else [line]
    return lines


def _marks(lines: list[str]) -> list[bool]:
    """Which lines are output. So are the short plain lines among them, unless those have a paragraph of their own."""
    marks: list[bool] = []
    beside_output: list[bool] = []
    for has_words, own in groupby(lines, lambda line: bool(line.strip())):
        paragraph = list(own)
        marked = _marks_in(paragraph) if has_words else [False] * len(paragraph)
        marks += marked
        beside_output += [any(marked)] * len(marked)
    found = [at for at, mark in enumerate(marks) if mark]
    if len(found) >= RUN and 2 * len(found) > sum(beside_output[found[0] : found[-1]]):
        for at in range(found[0], found[-1]):
            marks[at] |= beside_output[at] and not is_question(lines[at]) and len(lines[at].split()) < LONG_SENTENCE
    return marks


def _marks_in(paragraph: list[str]) -> list[bool]:
    openings = _repeated_openings(paragraph) if len(paragraph) >= RUN else set()
    marks, wraps = [], False
    for line in paragraph:
        marks.append(_is_output(line, openings, wraps=wraps))
        wraps = not marks[-1] and len(line) >= WRAPPED and not line.rstrip().endswith(":")
    return marks


def _repeated_openings(paragraph: list[str]) -> set[str]:
    """The first words of lines that differ only in their numbers, or that have numbers and start alike."""
    shapes = Counter(
        tuple(shape.split()[: 2 if "0" in shape else None])
        for shape in re.sub(r"\d+", "0", "\n".join(paragraph)).split("\n")
    )
    openings = {shape[0] for shape, count in shapes.items() if count >= RUN}
    firsts = Counter(shape[0] for shape in shapes.elements())
    return openings | {word for word, count in firsts.items() if count >= RUN and not re.fullmatch(_TYPED, word)}


def _is_output(line: str, openings: set[str], *, wraps: bool) -> bool:
    """`wraps` tells that the line before was long prose, so that this one may be indented to continue it."""
    text = line.strip().removeprefix("> ").lstrip()
    if re.match(_MARKDOWN, text) or is_question(text):
        return False
    if re.match(_OUTPUT, text):
        return True
    repeats = bool(openings) and re.sub(r"\d+", "0", text.split(maxsplit=1)[0]) in openings
    is_indented, ends = line[0] in " \t", text.endswith((".", "!", "。", "！")) and not text.endswith("...")
    if not repeats and (ends or (is_indented and wraps)):
        return False
    words = re.sub(_MARKED_UP, "word", text[:LONGEST_LINE]).split()
    plain = sum(word.isalpha() or bool(re.fullmatch(_WORD, word)) for word in words)
    if plain >= LONG_SENTENCE:
        return False
    least_plain = 0.8 if re.match(_DATA, text[:LONGEST_LINE]) else 0.5
    return repeats or plain < least_plain * len(words) or (is_indented and plain < SHORT_SENTENCE)
