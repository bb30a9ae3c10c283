"""What the person chose in a conversation, and which of the agent's sentences were turned down with the rest."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from backtrail.query.reasons import picks
from backtrail.query.reasons.menus import ADVICE, RIVALS, Menu, menus_in, one_item_to_a_line
from backtrail.query.reasons.sentences import Sentence, sentences
from backtrail.query.reasons.terms import terms

MENU_REACH = 5  # times that the person may speak before they pick
SAME_PLAN = 0.4  # the share of a plan's terms that a revision of it has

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


def choices_in(talk: Sequence[Message]) -> list[Choice]:
    """The last word on each list. `talk` is in order of time."""
    offers: list[int] = []
    made: dict[int, Choice] = {}
    for at, (words, by_person) in enumerate(talk):
        if not by_person:
            continue
        if at and not talk[at - 1].by_person:
            offers = [at - 1, *offers[: MENU_REACH - 1]]
        sequel = next((each.text[: picks.READ] for each in talk[at + 1 : at + 2] if not each.by_person), "")
        pick = picks.pick_in(words) if offers else picks.Pick()
        if any(pick):
            offered, menu = _menu_for(pick, sequel, talk, offers, made)
        else:
            with_rivals = (each for each in offers if each in made or re.search(RIVALS, talk[each].text))
            live = (
                (each, menu)
                for each in with_rivals
                for menu in menus_in(talk[each].text)
                if menu.rivals or each in made
            )
            offered, menu = next(live, (0, None))
        if (
            menu
            and (standing := _standing(menu, pick, words, sequel, talk[offered].text, made.get(offered))) is not None
        ):
            made[offered] = Choice(menu, offered, at, standing, pick.chosen)
    return list(made.values())


def _menu_for(
    pick: picks.Pick, sequel: str, talk: Sequence[Message], offers: list[int], made: dict[int, Choice]
) -> tuple[int, Menu | None]:
    """The nearest list with these labels. If another may be meant, the agent's next words must tell which."""
    labels = pick.chosen or pick.refused
    lists = [(at, menu) for at in offers for menu in menus_in(talk[at].text) if labels <= menu.items.keys()]
    if not lists:
        return 0, None
    nearest = lists[0][0]
    if meant := [(at, menu) for at, menu in lists if at == nearest and menu.rivals]:
        return meant[0] if len(meant) == 1 else (0, None)
    meant = [(at, menu) for at, menu in lists if at == nearest or menu.rivals or at in made]
    texts = {str(number): " ".join(menu.items[each] for each in labels) for number, (_, menu) in enumerate(meant)}
    number = "0" if len(meant) == 1 else _most_alike(texts, sequel)
    return meant[int(number)] if number else (0, None)


def _standing(
    menu: Menu, pick: picks.Pick, words: str, sequel: str, offer: str, before: Choice | None
) -> frozenset[str] | None:
    """The items that may still be reasons after these words, or None if the words change nothing."""
    earlier = before.standing if before else frozenset()
    if pick.chosen:
        return pick.chosen | (earlier - pick.refused if picks.adds_a_pick(words) else frozenset())
    if picks.takes_all(words) or (pick.refused and not menu.rivals):
        return frozenset(menu.items.keys() - pick.refused)
    if not menu.rivals or (earlier and not pick.refused and not picks.rejects(words)):
        return None
    left = {label: text for label, text in menu.items.items() if label not in pick.refused}
    if len(left) == 1:
        return frozenset(left)
    wanted = "" if words.endswith("?") else picks.wanted_and_unwanted(words)[0]
    label = _most_alike(left, wanted) or ("" if words.endswith("?") else _most_alike(left, sequel))
    if not label and len(words.split()) < 6 and not (picks.rejects(words) or words.endswith("?")) and words.isascii():
        advice = next((each for each in reversed(sentences(offer)) if re.search(ADVICE, each.text)), None)
        label = next(iter(sorted(_mentioned(advice.text) & left.keys())), "") if advice else ""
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


def _most_alike(items: dict[str, str], text: str) -> str:
    """The label of the item that clearly has most of the text's words to itself. Empty if there is none."""
    words = {label: terms(item) for label, item in items.items()}
    holders = ([label for label in items if term in words[label]] for term in _telling(text))
    votes = [labels[0] for labels in holders if len(labels) == 1]
    return next((label for label in items if 3 * votes.count(label) > 2 * len(votes)), "")


def _telling(text: str) -> set[str]:
    common = "that this with then them just need want have will from make becau since pleas what when more optio"
    return {term for term in terms(text) if len(term) > 3 or not term.isascii()} - set(common.split())
