"""Marking a query's words, or a quotation, in HTML that is already safe."""

import re
from difflib import Match, SequenceMatcher

from markupsafe import Markup

from backtrail.text.stop_words import STOP_WORDS

Span = tuple[int, int]


def marked(html: Markup, query: str) -> Markup:
    return _with_marks(html, _matches(_text_of(html), query))


def pointed_at(html: Markup, quote: str, query: str) -> Markup:
    """HTML with one element `#here`: the query's first mark in the quotation, or with no query the quotation itself."""
    text = _text_of(html)
    words = list(re.finditer(r"\w+", text))[::-1]
    shared = _longest_run(quote, [word[0].lower() for word in words])
    quoted = [word.span() for word in words[shared.b : shared.b + shared.size]][::-1]
    spans = _matches(text, query) or _joined(html, quoted)
    if spans:
        start = quoted[0][0] if quoted else 0
        return _with_marks(html, spans, next((span for span in spans if span[1] > start), spans[0]))
    return html if re.search(r'<\w+ id="here"', html) else Markup('<span id="here"></span>') + html


def likeness(text: str, quote: str, query: str) -> tuple[int, bool]:
    """For choosing the text that a quotation was taken from, though its formatting has changed."""
    return _longest_run(quote, re.findall(r"\w+", text.lower())[::-1]).size, bool(_matches(text, query))


def _longest_run(quote: str, backwards: list[str]) -> Match:
    """Words are compared from the end, so that a fold's text wins over the excerpt on its label."""
    return SequenceMatcher(None, re.findall(r"\w+", quote.lower())[::-1], backwards, False).find_longest_match()


def _text_of(html: str) -> str:
    """Tags and entities become spaces, so a place in the text is the same place in the HTML."""
    return re.sub(r"<[^>]*>|&#?\w+;", lambda markup: " " * len(markup[0]), str(html))


def _matches(text: str, query: str) -> list[Span]:
    """The words of a query, and those that start as they do."""
    words = set(re.findall(r"\w+", query.lower())[:50])
    stems = sorted((word[: max(4, len(word) - 3)] for word in words - STOP_WORDS or words), key=len, reverse=True)
    pattern = "|".join(rf"{re.escape(stem)}(?-i:[a-z]{{0,12}})" for stem in stems)
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if stems else []


def _joined(html: str, words: list[Span]) -> list[Span]:
    """One span for words that no tag divides."""
    spans: list[Span] = []
    for start, end in words:
        spans.append((spans.pop()[0] if spans and "<" not in html[spans[-1][1] : start] else start, end))
    return spans


def _with_marks(html: Markup, spans: list[Span], here: Span | None = None) -> Markup:
    parts, reached = [], 0
    for start, end in spans:
        mark = Markup('<mark id="here">{}</mark>') if (start, end) == here else Markup("<mark>{}</mark>")
        parts += [html[reached:start], mark.format(html[start:end])]
        reached = end
    return Markup().join([*parts, html[reached:]])
