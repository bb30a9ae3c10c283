"""Markdown and commit messages as sentences, each with its place in the text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_QUOTE = 300
WRAPPED = 50  # a line this long that ends in no punctuation was probably wrapped by its writer
GAP = "\n\n---\n\n"  # stands for text that was left out, so that no quote spans it

_ITEM = r"(?:> ?)*(?:[-*+•] +(?:\[.\] )?|(\d\d?|[A-Da-d])[.)] +)?"
_LABEL = r"(?i)[#*_ (-]*(?:(?:option|approach) (\w)\b|#?(\d\d?|[a-d])\**[.):])"
_BREAK = (  # the last case is thinking that was logged without its line breaks
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\.\.\.) +(?=[^\sa-z(])|(?<=[。！？])"
    r"|(?<=[a-z`)][.?])(?=(?:The|This|That|It|I|So|But|Or|Let|Now|For|If|We|Actually|Wait)[ ,'])"
    r"|(?<=[a-z]{3}|\w\w[`).])\d\. (?=[A-Z`])"
)
_OPENS_AN_ITEM = r"[A-Z](?:[a-z]+ |\d+: )"
_UNFINISHED = (
    r"(?:[,;(—-]|\b(?:an?|the|and|or|but|of|to|in|on|for|with|by|from|as|at|that|when|if|is|are|via|into|both))$"
)
_LINK = r"!?\[([^\[\]\n]*)\]\((?:[^()\n]|\([^()\n]*\))*\)"
# A fence may stand inside a line, as in thinking that was logged without line breaks. One that is only mentioned
# follows a word or stands in quotes, and one in JSON precedes an escaped line break.
_CODE_BLOCK = (
    r"(?s)(```+)(?![\"'`),]| `|\w*\\[nr])(?:(?<!\w ```)|(?=\w*\n|[^`\n]+```))(?:\w*\n)?(.*?)(?:\1(?![\"'])|\Z)"
)
_BORDER = r"[┃║▌▎▏│]"
_NOT_PROSE = r"[|├└│┌─{}<]|\[[{\"]|[-=*_]{3,}$|::[\w-]+\{|\"[\w-]+\":|[A-Z]\w*(?:-\w+)+: \S+(?: .*>)?$"


class Sentence(NamedTuple):
    text: str
    section: int  # a heading, a table or some code stands between two sections
    paragraph: int
    heading: str
    item: bool  # in a list
    option: str  # the number or letter of the option or finding that it belongs to


def sentences(markdown: str) -> list[Sentence]:
    """The prose alone: no code blocks, tables, data or commit trailers."""
    found: list[Sentence] = []
    section, heading, titled, option, option_is_heading = 0, "", -1, "", False
    prose = GAP.join(text for text, is_code in split_at_code(markdown) if not is_code)
    for paragraph, line in enumerate(_unwrapped(without_borders(prose))):
        text = line.strip()
        if not text or re.match(_NOT_PROSE, text):
            section += 1
            continue
        is_heading = text[0] == "#" and text.lstrip("#")[:1] == " "
        is_heading = is_heading or (text[:2] == "**" and text.rstrip(":").endswith("**") and text.count("**") == 2)
        label = None if line[0] == " " else re.match(_LABEL, text)
        if label and (is_heading or text[:2] == "**" or not option_is_heading):
            option, option_is_heading = (label[1] or label[2]).lower(), is_heading or text[0] == "*"
        elif text[0] == "#" or not (option_is_heading or line[0] in " -*"):
            option, option_is_heading = "", False
        if is_heading:
            section, title = section + 1, text.strip("#*: ")
            # A tag such as "High severity" follows a finding's title, and does not replace it.
            is_tag = text[0] == "*" and titled == paragraph - 1 and len(title) < len(heading)
            heading, titled = heading if is_tag else title, paragraph
            if text[0] == "#" or len(title) < WRAPPED:
                continue
        marker = re.match(_ITEM, text).end()  # type: ignore[union-attr]
        text = text[marker:].replace("**", "")
        for sentence in re.split(_BREAK, re.sub(_LINK, r"\1", text) if "](" in text else text):
            found += [Sentence(piece, section, paragraph, heading, marker > 0, option) for piece in _pieces(sentence)]
    return found


def split_at_code(markdown: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it stood between code fences."""
    pieces = re.split(_CODE_BLOCK, markdown) if "```" in markdown else [markdown]
    del pieces[1::3]  # the fences
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces)]


def without_borders(text: str) -> str:
    """Text copied from a terminal, less the edges of its pane. A line that opens with "│" is a table or a drawing."""
    if text.isascii() or not re.search(_BORDER, text):
        return text
    return "\n".join(
        one_line(line) if re.search(_BORDER, line) and line.lstrip()[0] != "│" else line for line in text.split("\n")
    )


def without_repeated_links(markdown: str) -> str:
    """A link whose address only repeats its words, as editors write for a file or a URL, becomes those words."""

    def shortened(link: re.Match[str]) -> str:
        return link[1] if "." in link[1] and link[0].count(link[1]) > 1 else link[0]

    return re.sub(_LINK, shortened, markdown) if "](" in markdown else markdown


def one_line(text: str) -> str:
    return " ".join((text if text.isascii() else re.sub(r"[─-▟]", " ", text)).split())


def _unwrapped(markdown: str) -> Iterator[str]:
    """Each paragraph or list item as one line."""
    pending = ""
    for line in markdown.split("\n"):
        if (text := line.strip()) and _continues(pending, text):
            pending = f"{pending} {text}"
            continue
        if pending:
            yield pending
        pending = line.rstrip()
    if pending:
        yield pending


def _continues(previous: str, line: str) -> bool:
    if not previous or previous[0] in "#|" or line[0] in "#|*" or re.match(_ITEM, line).end():  # type: ignore[union-attr]
        return False
    # A list that was copied from a web page has lost its bullets. Each item starts with a capital.
    if re.match(_OPENS_AN_ITEM, line) and not re.search(_UNFINISHED, previous[-12:]):
        return False
    return previous[-1] not in ".:!?*" and (len(previous) >= WRAPPED or line[0].islower())


def _pieces(sentence: str) -> Iterator[str]:
    """A sentence too long to quote, cut after a clause where it has one."""
    while len(sentence) > LONGEST_QUOTE:
        head = sentence[: LONGEST_QUOTE - 2]
        cut = max(head.rfind(mark, LONGEST_QUOTE // 3) for mark in ("; ", ", ", " — ", " - ", ": ")) + 1
        cut = cut or head.rfind(" ", LONGEST_QUOTE // 3) + 1 or len(head)
        yield sentence[:cut].rstrip() + "…"
        sentence = "…" + sentence[cut:].lstrip()
    if sentence:
        yield sentence


def joined(run: list[Sentence]) -> str:
    """Sentences on one line, with a semicolon where only a line break parted them."""
    texts = [each.text if each.text[-1] in ".:!?;,…。！？" else f"{each.text};" for each in run[:-1]]
    return " ".join([*texts, run[-1].text]).replace("… …", " ")  # the pieces of a long sentence


def excerpt(text: str, most: int = LONGEST_QUOTE) -> str:
    """The start of a text, cut at a word and with a sign if it is too long."""
    if len(text) <= most:
        return text
    cut = text.rfind(" ", most * 2 // 3, most)
    return text[: cut if cut > 0 else most - 1].rstrip("… ") + "…"
