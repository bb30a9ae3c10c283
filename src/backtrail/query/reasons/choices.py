"""What the person chose in a conversation, and which of the agent's sentences were turned down with the rest."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from backtrail.query.reasons import picks
from backtrail.query.reasons.menus import ADVICE, RIVALS, Menu, menus_in, one_item_to_a_line
from backtrail.query.reasons.sentences import Sentence, sentences
from backtrail.query.reasons.terms import terms
from backtrail.text.assent import is_bare_reply

MENU_REACH = 5  # times that the person may speak before they pick
INVITATION = 600  # characters at the end of a message, in which it may ask for a pick
SAME_PLAN = 0.4  # the share of a plan's terms that a revision of it has

_INVITES = r"(?i)\?|\b(?:reply with|choose|pick|select)\b"
_MENTION = rf"(?i)(?:\b(?:{picks.NAMED})|recommend\w*:?|go with) [#(]?(\d\d?|[b-d]|(?-i:A)|a(?! \w))\b(?![-.]\w)"


class Message(NamedTuple):
    text: str
    by_person: bool


class Choice(NamedTuple):
    menu: Menu
    offered: int  # these are places in the conversation
    made: int
    standing: frozenset[str]
    named: frozenset[str] = frozenset()  # those that the person picked by their labels


class Reply(NamedTuple):
    words: str
    pick: picks.Pick
    sequel: str  # how the agent went on
    offers: list[int]  # the places of the messages that it may answer, nearest first


def choices_in(talk: Sequence[Message]) -> list[Choice]:
    """The last word on each list. `talk` is in order of time."""
    offers: list[int] = []
    made: dict[int, Choice] = {}
    for at, (words, by_person) in enumerate(talk):
        if by_person and at and not talk[at - 1].by_person:
            offers = [at - 1, *offers[: MENU_REACH - 1]]
        if not (by_person and offers):
            continue
        sequel = next((each.text[: picks.READ] for each in talk[at + 1 : at + 2] if not each.by_person), "")
        reply = Reply(words, picks.pick_in(words), sequel, offers)
        answered = _picked_from(reply, talk, made) if any(reply.pick) else _open_menu(offers, talk, made)
        if answered:
            offered, menu = answered
            earlier = made[offered].standing if offered in made else frozenset()
            standing = _standing(menu, reply, earlier, talk[offered].text if offered == offers[0] else "")
            if standing is not None:
                made[offered] = Choice(menu, offered, at, standing, reply.pick.chosen)
    return list(made.values())


def _open_menu(offers: list[int], talk: Sequence[Message], made: dict[int, Choice]) -> tuple[int, Menu] | None:
    """The nearest list that can be answered without naming a label."""
    likely = (at for at in offers if at in made or re.search(RIVALS, talk[at].text))
    return next(((at, menu) for at in likely for menu in menus_in(talk[at].text) if menu.rivals or at in made), None)


def _picked_from(reply: Reply, talk: Sequence[Message], made: dict[int, Choice]) -> tuple[int, Menu] | None:
    """The list whose labels a reply names. Where there is doubt, the agent's next words must repeat the item."""
    labels, last = reply.pick.chosen or reply.pick.refused, reply.offers[0]
    lists = [(at, menu) for at in reply.offers for menu in menus_in(talk[at].text) if labels <= menu.items.keys()]
    if re.match(r"\W*\w\w?[.)] +\S+ \S+ \S", reply.words):  # a pasted item, which may be from anywhere
        return next(((at, menu) for at, menu in lists if _most_alike(menu.items, reply.words) in labels), None)
    nearest = [(at, menu) for at, menu in lists if at == last]
    nearest = [(at, menu) for at, menu in nearest if menu.rivals] or nearest
    # An earlier choice is still open, or can be changed, unless the agent has gone on to another question.
    reopens = picks.rejects(reply.words) or picks.adds_a_pick(reply.words)
    earlier = [(at, menu) for at, menu in lists if at != last and (menu.rivals or at in made)]
    pending = [(at, menu) for at, menu in earlier if reopens or not (at in made and made[at].named)]
    if len(nearest) == 1 and (
        nearest[0][1].rivals or not earlier or re.search(_INVITES, talk[last].text[-INVITATION:])
    ):
        return nearest[0]
    repeated = ((at, menu) for at, menu in nearest + earlier if _most_alike(menu.items, reply.sequel, 2) in labels)
    return next(repeated, pending[0] if len(pending) == 1 and not nearest else None)


def _standing(menu: Menu, reply: Reply, earlier: frozenset[str], offer: str) -> frozenset[str] | None:
    """The items that may still be reasons, or None for no change. `offer` is empty if the agent has spoken since."""
    words, (chosen, refused) = reply.words, reply.pick
    if chosen:
        return chosen | (earlier - refused if picks.adds_a_pick(words) else frozenset())
    left = {label: text for label, text in menu.items.items() if label not in refused}
    takes_all = picks.takes_all(words) and (offer or not menu.rivals or "both" in words)
    if takes_all or (refused and (len(left) == 1 or not menu.rivals)):
        return frozenset(left)
    if not menu.rivals or (earlier and not refused and not picks.rejects(words)):
        return None
    if words.endswith("?"):
        return frozenset()
    least = 1 if offer else 2
    label = _most_alike(left, picks.wanted_and_unwanted(words)[0], least) or _most_alike(left, reply.sequel, 2)
    if not label and is_bare_reply(words) and not picks.rejects(words):
        advice = [each.text for each in sentences(offer) if re.search(ADVICE, each.text)]
        label = min(_mentioned("".join(advice[-1:])) & left.keys(), default="")
    return frozenset([label] if label else [])


def turned_down(talk: Sequence[Message], choices: list[Choice]) -> list[set[str]]:
    """For each message, its sentences for what was not chosen."""
    found: list[set[str]] = [set() for _ in talk]
    for choice in choices:
        opened = max((at for at in range(choice.offered) if talk[at].by_person), default=0)
        for at in range(opened, choice.made):
            if not talk[at].by_person:
                found[at].update(_unchosen(talk[at].text, choice, is_offer=at == choice.offered))
    for at, message in enumerate(talk[:-1]):
        offered_a_list = any(choice.offered == at for choice in choices)
        if not (message.by_person or offered_a_list) and talk[at + 1].by_person and picks.rejects(talk[at + 1].text):
            found[at].update(_unchosen(message.text, Choice(Menu({}, rivals=True), at, at, frozenset()), is_offer=True))
    return found


def _unchosen(markdown: str, choice: Choice, *, is_offer: bool) -> Iterator[str]:
    """What a sentence is about holds to the end of its paragraph, and through a list that it introduces."""
    items, about = choice.menu.items, set[str]()
    previous: Sentence | None = None
    for each in sentences(one_item_to_a_line(markdown)):
        advises = (choice.menu.rivals or not each.item) and re.search(ADVICE, f"{each.heading} {each.text}")
        same_place = previous and (previous.section, previous.option) == (each.section, each.option)
        leads_in = previous and each.item and (previous.item or previous.text.endswith(":"))
        if not (previous and same_place and (previous.paragraph == each.paragraph or leads_in or advises)):
            about = set()
        own = {each.option} & items.keys()
        if own and not is_offer and _most_alike(items, each.text) != each.option:
            own = set()  # it is in another list
        if own and (each.item or not advises):
            about = own
        elif named := _mentioned(each.text) & items.keys():
            about = named
        elif advises and not about:
            about = {_most_alike(items, each.text)}
        introduces = each.text.endswith(":") and each.text.count(" ") < 10 and re.search(RIVALS, each.text)
        if about.isdisjoint(choice.standing) and (about or introduces):
            yield each.text
        previous = each


def plan_stands(plan: str, objection: str, next_prompt: str, later_plans: list[str]) -> bool:
    """Whether a plan that was not accepted still holds: it was only amended or handed on, and has no revision."""
    words = terms(plan)
    if revisions := [each for each in later_plans if len(words & terms(each)) >= SAME_PLAN * len(words)]:
        return plan in revisions
    return not picks.rejects(objection or next_prompt) and (not objection or picks.amends(objection))


def struck_from(plan: str, objection: str) -> set[str]:
    """The sentences about what the person did not want in a plan."""
    unwanted = _telling(picks.wanted_and_unwanted(objection)[1])
    return {each.text for each in sentences(plan) if unwanted & terms(each.text)} if unwanted else set()


def _mentioned(sentence: str) -> set[str]:
    return {label.lower() for label in re.findall(_MENTION, sentence)}


def _most_alike(items: dict[str, str], text: str, least: int = 1) -> str:
    """The label of the item that clearly has most of the text's words to itself. Empty if there is none."""
    words = {label: terms(item) for label, item in items.items()}
    holders = ([label for label in items if term in words[label]] for term in _telling(text))
    votes = [labels[0] for labels in holders if len(labels) == 1]
    return next((label for label in items if votes.count(label) >= max(least, 0.6 * len(votes))), "")


def _telling(text: str) -> set[str]:
    common = "that this with then them just need want have will from make becau since pleas what when more optio"
    return {term for term in terms(text) if len(term) > 3 or not term.isascii()} - set(common.split())
