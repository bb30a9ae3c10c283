"""The items of a list that a prompt picks or turns down, and whether it rejects what was proposed."""

import re
from typing import NamedTuple

READ = 400  # characters of a prompt
NAMED = r"option|approach|alternative|solution"

_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "first": 1, "second": 2, "third": 3, "fourth": 4}
_SPELLED = (
    r"\b(first|second|third|fourth) (?:one|option|approach|way)\b|(?:^|\bthe )(first|second|third|fourth)(?= ?[,.!]|$)"
    r"|(?:^|\b(?:option|number) |(?<=do )|(?<=not )|(?<=with )|(?<=try )|(?<=pick )|(?<=take ))"
    r"(one|two|three|four|five)(?= ?[,.!]|$| (?:please|then|instead|but|and))"
)
_LABEL = r"(?<![\w'/=:-])(?<!\w\.)(?:\d\d?(?:-\d\d?)?|[a-d])(?![\w'/%-]|\.\w)"
_LABELS = rf"{_LABEL}(?:(?:\.? ?(?:, and|[,+&]|and|or|跟|和) ?)#?{_LABEL})*"
# A number is a label only between such words: not in "HTTP 2" or "2 files".
_BEFORE = (
    rf"(?:^|[^ -~]|\b(?:(?:{NAMED}|number|item|point|issue|finding|suggestion|bug)s?|do|with|for|fix|try|take|pick|use"
    r"|choose|like|prefer|want|think|say|meant?|implement|tackle|handle|address|apply|just|only|ok|okay|yes|yeah|now|then"
    r"|actually|maybe|also|and|not|skip|except|ignore|drop|forget|than|of|over))[ #(*]*$"
)
_AFTER = (
    r" ?(?:$|[^a-z\d ]|(?:is|are|was|seems?|sounds?|looks?|feels?|makes|works|does|would|will|wo|should|but|and|or|as"
    r"|too|first|then|now|for|please|pls|instead|because|since|with|in|it|quickly|though|not|no|over|rather)(?:n't)?\b)"
)
_NOT = r"(?:\bnot|n't|\b(?:skip|except|ignore|drop|forget|without|instead of|than|over))(?: (?!just)\w+){0,3}[ #(]*$"
_DISLIKED = (
    r"\W*(?:no\b(?!\W+\w)|\w+n't|(?:is|are|was|seems?|sounds?|looks?|feels?|does|will|would be)(?: \w+){0,2}"
    r" (?:not|too|bad|wrong|worse|hacky|overkill|useless|risky|slow|out)\b)"
)
_REMARK = r"\W*(?:is|are|was|seems?|sounds?|looks?|feels?|would|will)\b"
_QUESTION = r"\W*(?:(?:and|but|so|ok|now|can you) )?(?:what|how|why|is|isn't|are|does|do we|would|will|explain)\b"
_CORRECTION = r"\b(?:actually|no|wait|sorry|meant?|but|rather)\b(?!.*\balso\b)"


class Pick(NamedTuple):
    chosen: frozenset[str] = frozenset()
    refused: frozenset[str] = frozenset()


def pick_in(prompt: str) -> Pick:
    """As in "let's do two", "not 1, do 2" or "b, but keep it small". It is empty where the words leave doubt."""
    text = re.sub(r"`[^`]*`|\[image #\d+\]", "code", prompt[:READ].lower().replace("’", "'"))
    text = re.sub(_SPELLED, lambda found: f"option {_NUMBERS[found[found.lastindex or 0]]}", text)
    text = re.sub(r"\b(not #?\w), ", r"\1; ", text)  # "not 1, 2" is no list
    has_own_list = re.search(r"(?ms)^\W*1 ?[.):-] .*\s2 ?[.):-] ", text)
    asked: set[str] = set()
    refused: set[str] = set()
    remarked: list[set[str]] = []
    previous = 0
    for found in () if text.startswith(("/", "$")) else re.finditer(_LABELS, text):
        start, after = text[: found.start()], text[found.end() :]
        sentence = re.split(r"[.!?]\s|\n", start)[-1]
        before = re.split(r"[,;:]|\bbut\b| -+ ", sentence)[-1].lstrip()
        is_named = re.search(rf"\b(?:{NAMED}) #?$", before)
        is_label = not has_own_list and re.search(_BEFORE, before) and re.match(_AFTER, after)
        if not (is_named or is_label) or " or " in found[0] or re.match(_QUESTION, sentence):
            continue
        labels = _labels(found[0])
        if re.search(_NOT, before) or re.match(_DISLIKED, after) or re.search(r"\b(?:all|any\w+) but $", start):
            refused |= labels
        elif re.match(_REMARK, after) or re.search(r"(?<!go )\bfor #?$", before):
            remarked.append(labels)
        else:
            asked = labels if re.search(_CORRECTION, start[previous:]) else asked | labels
        previous = found.end()
    return Pick(frozenset((asked or (remarked[0] if len(remarked) == 1 else set())) - refused), frozenset(refused))


def _labels(listed: str) -> set[str]:
    spans = re.findall(r"(\d+)-(\d+)", listed)
    between = {str(number) for first, last in spans for number in range(int(first), int(last))}
    return between | set(re.findall(r"\d+|\b[a-d]\b", listed))


def adds_a_pick(prompt: str) -> bool:
    return re.search(r"(?i)^and\b|\b(?:also|as well|too\W*$)", prompt[:READ]) is not None


def takes_all(prompt: str) -> bool:
    return (
        re.search(r"(?i)\b(?:both|the rest|the others?|all(?: of (?:them|these|those)| \w+)?\W*$)", prompt[:READ])
        is not None
    )


def rejects(prompt: str) -> bool:
    opening = r"(?:(?:or|hmm+|oh|ok|actually|wait)\W+)*(?:no(?! problem| worries)|nope|nah|wrong|don'?t do)\b"
    anywhere = r"instead|never ?mind|scrap|revert|undo|forget (?:it|that|the)|(?:(?:an)?other|different) way"
    return re.search(rf"(?i)^{opening}|\b(?:{anywhere})\b", prompt[:READ]) is not None


def amends(objection: str) -> bool:
    """Whether the words with which a plan was refused leave most of it standing."""
    keeps = (
        r"(?i)\b(?:also|too|add|as well|good|great|fine|ok|yes|the rest|rename|first|make sure|(?:don't|no) need)\b|\?"
    )
    return re.search(keeps, objection[:READ]) is not None


def wanted_and_unwanted(prompt: str) -> tuple[str, str]:
    """A prompt without phrases such as "no retries" and "drop the cache", and those phrases."""
    negated = r"(?i)(?:\b(?:no|not|drop|skip|without|instead of|rather than)|n[’']t)((?: [\w'-]+){1,4})"
    return re.sub(negated, "", prompt[:READ]), "".join(re.findall(negated, prompt[:READ]))
