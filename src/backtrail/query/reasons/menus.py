"""The numbered or lettered lists in the agent's messages, from which the person can pick."""

import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from backtrail.query.reasons.sentences import Sentence, joined, sentences

LONGEST_LIST = 16_000  # characters
ADVICE = r"(?i)\b(?:recommend\w*|I(?:'d| would)? (?:suggest|propose|lean|go with|prefer)|my (?:pick|preference))\b"
RIVALS = (
    r"(?i)\b(?:options|option [a-d\d]|approaches|alternatives|choices|ways to|which (?:one|approach|option|do you))\b"
)


class Menu(NamedTuple):
    items: dict[str, str]  # by label, each as it is quoted
    rivals: bool  # to take one is to turn the others down, which is not so of findings or tasks


@lru_cache(maxsize=256)
def menus_in(markdown: str) -> list[Menu]:
    said = sentences(one_item_to_a_line(_rows_as_items(markdown[:LONGEST_LIST])))
    runs = [list(run) for _, run in groupby(said, lambda each: each.option)]
    lists: list[list[int]] = []
    latest: dict[bool, list[int]] = {}  # a list of letters may be nested in one of numbers
    for at, (first, *_) in enumerate(runs):
        if label := first.option:
            if label in ("1", "a") or label.isdecimal() not in latest:
                lists.append([])
                latest[label.isdecimal()] = lists[-1]
            latest[label.isdecimal()].append(at)
    found = []
    for places in (each for each in lists if len(each) > 1):
        first = runs[places[0]][0]
        opening = runs[places[0] - 1][-1].text if places[0] and not runs[places[0] - 1][-1].option else ""
        question = said[-1].text if places is lists[-1] and said[-1].text.endswith("?") else ""
        rivals = re.search(RIVALS, f"{first.heading} {opening} {first.text[:10]} {question}") is not None
        found.append(Menu({runs[at][0].option: _quoted(runs[at], said) for at in reversed(places)}, rivals))
    return found


def one_item_to_a_line(markdown: str) -> str:
    """Sets out a list such as "(1) retry, (2) reconnect" that was written within a line."""

    def set_out(line: re.Match[str]) -> str:
        return re.sub(r"[,;]?(?: or| and)? *(?<!\S)\(?(\d|[a-d])\) ", r"\n\1) ", line[0])

    inline = r"(?m)^(?=.* \(?[2b]\) )(?:.* )?\(?[1a]\) .*|^\((?:\d|[a-d])\) "
    return re.sub(inline, set_out, markdown) if "2) " in markdown or "b) " in markdown else markdown


def labelled(label: str, text: str) -> str:
    """An item with its label once."""
    return text if re.match(rf"(?i)(?:\w+ )?[#(]?{label}(?:[.):]| [-–—(])", text) else f"{label}. {text}"


def _rows_as_items(markdown: str) -> str:
    """A numbered row of a table stands for its first cell that has several words."""

    def item(row: re.Match[str]) -> str:
        cells = [cell.strip() for cell in row[2].split("|")]
        return f"{row[1]}. {next((cell for cell in cells if ' ' in cell), cells[0])}"

    return re.sub(r"(?m)^\|[ *#]*(?:Option )?(\d\d?|[A-D])[ *.]*\|(.*)", item, markdown)


def _quoted(item: list[Sentence], said: list[Sentence]) -> str:
    label, heading = item[0].option, item[0].heading.replace("**", "")
    titled = heading and not any(each.heading == item[0].heading and each.option != label for each in said)
    # Under the last option's heading stand the message's closing words too.
    later = (at for at, each in enumerate(item) if each.paragraph != item[0].paragraph and not each.item)
    closing = (at for at in later if item[at].text.endswith("?") or re.search(ADVICE, item[at].text))
    text = joined(item[: next(closing, None)])
    return labelled(label, f"{heading}: {text}" if titled and not text.startswith(heading) else text)
