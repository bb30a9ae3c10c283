"""What a short prompt points at: an item in the agent's list, a review finding, a ticket or a plan."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from backtrail.query.reasons.candidates import DAMPING, Candidates
from backtrail.query.reasons.cues import cues_in, is_progress_talk, prose_length
from backtrail.query.reasons.exchanges import Exchange
from backtrail.query.reasons.menus import LONGEST_LIST, labelled
from backtrail.query.reasons.replies import LONGEST_REPLY, chosen_options, points_back
from backtrail.query.reasons.requests import title_of
from backtrail.query.reasons.sentences import LONGEST_QUOTE, joined, sentences
from backtrail.query.reasons.sources import Source
from backtrail.query.reasons.terms import Rarity, overlap, repeats, terms

SHORTEST_ENTRY = 25  # characters of prose
# How like the change an entry must be. Less is enough where the person named its number.
PICKED, REVIEWED, LISTED = 0.3, 0.6, 0.7
TOPICS = {"lines": 0.7, "near": 1, "change": 1, "comment": 0.7, "lead": 1.5}
BONUS = 0.15  # for naming the file, and for opening an item or a finding

_STANDARDS = (
    "UTF|UCS|SHA|MD|CRC|AES|RSA|ISO|IEEE|RFC|PEP|ECMA|ERC|EIP|HTTP|TLS|SSL|GPT|BASE|CP|LATIN|X86|UTC|GMT|GPL|BSD"
)
TICKET = rf"\b(?!(?:{_STANDARDS})-)[A-Z][A-Z\d]+-\d+\b(?!\.\d)"


class Entry(NamedTuple):
    """A numbered item or a paragraph."""

    quote: Source
    option: str
    opens: bool


def referent_of(prompt: Source, said: list[Source], before: list[Source], found: Candidates) -> Source | None:
    """`said` is what followed the prompt in its turn, and `before` is the previous turn; both in order of time."""
    if len(prompt.text) > LONGEST_REPLY:
        return None
    if prompt.picked:
        # A title is too short to be measured against the change. It is enough that the work repeats it.
        work = terms(" ".join([found.code.near, *(each.text[:LONGEST_QUOTE] for each in said[:2])]))
        taken_up = any(2 * len(work & (own := terms(each.text))) >= len(own) for each in prompt.picked)
        return _most_alike([Entry(each, "", opens=True) for each in prompt.picked], found, 0 if taken_up else PICKED)
    picks, points = chosen_options(prompt.text), points_back(prompt.text)
    said_before = list(_entries(each for each in before if each.closing and (picks or points)))
    offered = [entry for entry in said_before if entry.option and not picks]
    if named := [each for each in said_before if not picks.isdisjoint(re.findall(r"#(\d\d?)\b", each.quote.text))]:
        return _most_alike(named, found, PICKED)
    reviewed = next((said[at:] for at, each in enumerate(said) if each.kind == "review"), [])
    findings = list(_entries(each for each in reviewed if each.kind in ("review", "answer")))
    return _most_alike(findings, found, REVIEWED) if findings else _most_alike(offered, found, LISTED)


def ticket_of(prompt: Source, said: list[Source]) -> Source | None:
    """The title of a ticket that a short prompt names, as the agent read it out."""
    if len(prompt.text) > LONGEST_REPLY or not (name := re.search(TICKET, prompt.text)):
        return None
    for source in said:
        if source.kind == "answer" and (
            title := re.search(rf"{name[0]}\W{{0,2}}(?::| [-–—]) +(\S.{{15,}})", source.text)
        ):
            text = title[1].replace("**", "").rstrip(": ")
            return None if repeats(terms(text), terms(prompt.text)) else source._replace(text=text)
    return None


def plan_of(prompt: Source, later: list[Exchange]) -> Source | None:
    """The title of a plan that came of the prompt and was carried out in one of the `later` turns."""
    for plan in (each for turn in later for each in [*reversed(turn.said), turn.opening] if each.kind == "plan"):
        if found := title_of(plan.text):
            title = re.sub(r"^(?:Implementation )?Plan: ", "", found[1].strip())
            return plan._replace(text=title) if " " in title and title not in prompt.text else None
    return None


def _most_alike(entries: list[Entry], found: Candidates, least: float) -> Source | None:
    if not entries:
        return None
    words = [terms(entry.quote.text[:LONGEST_QUOTE]) for entry in entries]
    rarity = Rarity([*words, *(each.terms for each in found.passages[::3])])
    topics = {name: rarity.vector(found.topics[name]) for name in TOPICS}

    def likeness(at: int) -> float:
        quote, _, opens = entries[at]
        own = "lead" if quote.kind == "answer" and quote.messages_away < 2 else ""  # it is part of that topic
        shared = sum(TOPICS[name] * overlap(vector, words[at]) for name, vector in topics.items() if name != own)
        return shared / (rarity.length(words[at]) + DAMPING) + BONUS * (opens + (found.code.file in quote.text))

    best = max(range(len(entries)), key=likeness)
    return entries[best].quote if likeness(best) >= least else None


def _entries(sources: Iterable[Source]) -> Iterator[Entry]:
    for source in sources:
        for heading, section in groupby(sentences(source.text[:LONGEST_LIST]), lambda each: each.heading):
            said = [
                each
                for each in section
                if not (is_progress_talk(cues_in(each.text)) or each.text in source.turned_down)
            ]
            runs = [list(run) for _, run in groupby(said, lambda each: each.option or each.paragraph)]
            # The heading of one finding is its title. That of a list says nothing about any item.
            titled = heading.count(" ") > 2 and len({each.option for each in said}) == 1
            for at, run in enumerate(runs):
                text, opens = joined(run), titled and not at
                text = f"{heading.replace('**', '')}: {text}" if opens and not text.startswith(heading) else text
                text = labelled(run[0].option, text) if run[0].option else text
                if prose_length(text[:LONGEST_QUOTE]) >= SHORTEST_ENTRY:
                    yield Entry(source._replace(text=text), run[0].option, opens or bool(run[0].option))
