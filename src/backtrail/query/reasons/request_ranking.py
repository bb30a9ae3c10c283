"""The prompts that could be the task behind a change, each with the features by which it is ranked."""

import re
from collections import Counter
from collections.abc import Iterator
from math import log, log1p
from typing import NamedTuple

from backtrail.query.reasons.candidates import DAMPING, Candidates, Features
from backtrail.query.reasons.cues import procedure_share
from backtrail.query.reasons.exchanges import Exchange
from backtrail.query.reasons.referents import TICKET, plan_of, referent_of, ticket_of
from backtrail.query.reasons.replies import is_reply, is_request, states_a_task
from backtrail.query.reasons.sentences import LONGEST_QUOTE
from backtrail.query.reasons.sources import Source
from backtrail.query.reasons.terms import Rarity, Vector, overlap, terms

POINTING = 3  # turns back in which a prompt may point at the list or the review that the change answers
LISTING = 8  # turns back in which its task list may have been made
LISTED = 0.15  # how like the change an item of that list is
SPEAKS_OF = 1.0  # overlap with the lines asked about
RELATED = 0.02  # likeness to the work, below which an earlier prompt may be about another matter
LEADING = 5  # reasons whose words stand for the work
READ = 1500  # characters of a prompt, and of each of the agent's messages
MINUTE = 60_000

_WORK = ("near", "change", "lead", "commit", "closing", "comment")
_TYPED = ("prompt", "reply")
_TEST = r"(?i)test|spec\b"


class Request(NamedTuple):
    source: Source
    referent: Source | None  # what it points at
    features: Features


def requests(talk: list[Exchange], found: Candidates, scores: list[float], path: str) -> list[Request]:
    """`scores` are those of the reasons, since the task usually shares words with them."""
    handed_on = [(at, each.opening, None) for at, each in enumerate(talk) if each.opening.kind == "plan"]
    asked = list(_asked(talk, found)) or handed_on[:1]
    prompts = [terms(f"{source.text[:READ]} {referent.text if referent else ''}") for _, source, referent in asked]
    answers = [_answered(each) for each in talk] if len(asked) > 1 else [set[str]()] * len(talk)
    rarity = Rarity([*prompts, *answers, *(each.terms for each in found.passages[::4])])
    leading = [found.passages[at] for at in sorted(range(len(scores)), key=scores.__getitem__)[-LEADING:]]
    known = [term for name in _WORK for term in found.topics[name]]
    topics = {name: rarity.vector(found.topics[name]) for name in ("lead", "commit")}
    listed_at, listed = _task_list(talk, found)
    opener, discussed = _opener(talk, listed_at)

    def like(topic: Vector, words: set[str]) -> float:
        return overlap(topic, words) / (rarity.length(words) + DAMPING)

    ranked: list[Request] = []
    settled = False  # a later prompt speaks of the lines themselves
    for (at, source, referent), words in zip(asked, prompts, strict=True):
        turn, previous = talk[at], talk[at + 1] if at + 1 < len(talk) and source is talk[at].opening else None
        # A prompt is not like the work just because its words, or an earlier answer to it, were taken for the reasons.
        others = (each for each in leading if each.source.head != source.head or not (at or each.source.kind in _TYPED))
        reasons = {term for each in others for term in each.terms}
        work = rarity.weighted(Counter([*known, *reasons]))
        features = _wording_features(source.text, referent, path) | {
            **{f"like {name}": like(topic, words) for name, topic in topics.items()},
            "procedure": procedure_share(terms(source.text[:LONGEST_QUOTE]), found.code.terms),
            "like work": like(work, words),
            "holds the reason": bool(at and leading and leading[-1].source.head == source.head),
            "answer like work": like(work, answers[at]) if at else 0,
            "same topic": like(rarity.vector(answers[at + 1]), words | answers[at]) if at + 1 < len(talk) else 0,
            "own turn": not at,
            "turns away": log1p(source.turns_back),
            "changes between": log1p(source.changes_between),
            "opened the file": turn.opened_the_file and source is turn.opening,
            "changed the file": turn.changed_the_file,
            "refusal": source.kind == "reply",
            "mid-turn": bool(previous and previous.cut_short),
            "cut short": at > 0 and turn.cut_short,
            "pause": log1p(max(turn.began - previous.ended, 0) / MINUTE) / 3 if previous and turn.began else 0,
            "after the task list": listed * (at < listed_at),
            "opens a discussion": log1p(discussed) * (source is opener),
        }
        is_unrelated = not referent and max(features["like work"], features["answer like work"]) < RELATED
        if not (is_unrelated and source.tasks_between and (settled or (turn.changed_files and not turn.cut_short))):
            ranked.append(Request(source, referent or plan_of(source, talk[:at]), features))
        settled |= overlap(found.topics["lines"], words & found.code.terms) > SPEAKS_OF
    return ranked


def _asked(talk: list[Exchange], found: Candidates) -> Iterator[tuple[int, Source, Source | None]]:
    """What the person said that may be a task, nearest first, with its place in the talk and what it points at."""
    for at, (prompt, said, *_) in enumerate(talk):
        yield from ((at, each, None) for each in reversed(said) if each.kind == "reply" and states_a_task(each.text))
        if prompt.kind != "prompt":
            continue
        if not prompt.text:  # another agent started this one
            yield from ((at, each, None) for each in said[:1] if each.kind == "task")
            continue
        before = talk[at + 1].said if at + 1 < len(talk) else []
        referent = (referent_of(prompt, said, before, found) if at <= POINTING else None) or ticket_of(prompt, said)
        if referent or states_a_task(prompt.text) or (at < 2 and prompt.text[0] in "/$"):
            yield at, prompt, referent


def _answered(turn: Exchange) -> set[str]:
    """The terms of the agent's first and last words."""
    said = [each.text[:READ] for each in turn.said if each.kind in ("answer", "plan")]
    return terms(" ".join({*said[:1], *said[-1:]}))


def _task_list(talk: list[Exchange], found: Candidates) -> tuple[int, float]:
    """Where in the talk the agent listed this change as a step, and how alike they are. Later prompts only steer."""

    def likeness(item: str) -> float:
        words = terms(item[:LONGEST_QUOTE]) & found.rarity.weights.keys()
        shared = overlap(found.topics["near"], words) + overlap(found.topics["change"], words)
        return shared / (found.rarity.length(words) + DAMPING) + LISTED * (found.code.file in item)

    best = [max(map(likeness, each.listed), default=0) for each in talk[:LISTING]]
    return (best.index(max(best)), max(best)) if max(best, default=0) > LISTED else (0, 0)


def _opener(talk: list[Exchange], last: int) -> tuple[Source | None, int]:
    """The first request of the discussion that ends at this place in the talk, and how many turns it took."""
    discussion = talk[last : last + 1]
    for turn in talk[last + 1 :]:
        if turn.changed_code or turn.opening.commits_between > discussion[-1].opening.commits_between:
            break
        discussion.append(turn)
    prompts = (each.opening for each in reversed(discussion) if each.opening.kind == "prompt")
    return next((each for each in prompts if is_request(each.text)), None), len(discussion)


def _wording_features(prompt: str, referent: Source | None, path: str) -> Features:
    start = prompt[:LONGEST_QUOTE]
    return {
        "length": log(min(len(f"{prompt[:READ]}{referent.text if referent else ''}".encode()), 400)),
        "command": start[0] in "/$",
        "reply": is_reply(prompt),
        "asks for tests": bool(re.search(_TEST, start) and not re.search(_TEST, "/".join(path.split("/")[-3:]))),
        "ticket": re.search(TICKET, start) is not None,
    }
