"""The forms of a word, in English and Russian, and its near spellings."""

from collections.abc import Callable

from backtrail.query.search.word_index import WordIndex
from backtrail.text.stop_words import STOP_WORDS

_IRREGULAR = """begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,child children,
choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,fall fell fallen,feel felt,find found,
fly flew flown,forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go goes going went gone,
grow grew grown,hang hung,hear heard,hide hid hidden,hold held,index indices,keep kept,know knew known,lose lost,
make made,mean meant,meet met,override overrode overridden,pay paid,person people,rewrite rewrote rewritten,run ran,
say said,see saw seen,sell sold,send sent,show shown,speak spoke spoken,spend spent,stick stuck,take took taken,
teach taught,tell told,think thought,throw threw thrown,try tries tried trying,use uses used using,win won,
write wrote written"""
# What programmers shorten, or name after its job. A rule would also join `folder` to `fold` and `server` to `serve`.
_KIN = """analysis analyses analyze,app application,arg argument,auth authentication,config configuration,cov coverage,
db database,debug debugger,dep dependency,dir directory,doc documentation,env environment,format formatter fmt,
k8s kubernetes,lint linter,log logger,param parameter,parse parser,postgres postgresql,repo repository,scan scanner"""
_ENGLISH = ("ization", "isation", "izer", "iser", "ation", "ator", "ment", "ness", "ance", "ence", "ion", "ity",
            "ive", "ful", "ure", "ize", "ise", "ate", "al", "ly", "er", "or")  # fmt: skip
_RUSSIAN = """иями ями ами ией ого его ому ему ыми ими ать ять ить еть али или ала ила ает ует ают ах ях ам ям ов ев ом
ем ой ей ый ий ая яя ое ее ые ие ую юю ых их ым им ия ии ию ал ил ет ит ут ют ат ят а я о е ы и у ю ь й"""
LONGEST_ENDING = 9
SHORTEST_RESPELLED = 4


def stem(word: str) -> str:
    """What is the same for all the regular forms of a word."""
    if not word.isalpha():
        return word
    if not word.isascii():
        return _without(word.removesuffix("ся").removesuffix("сь"), tuple(_RUSSIAN.split()), 3)
    if not word.endswith(("ss", "us", "is")):
        word = _without(word, ("s",), 3)
    if not word.endswith("eed") and (bare := _without(word, ("ing", "ed"), 3)) != word:
        doubled = len(bare) > 3 and bare[-1] == bare[-2] and bare[-1] not in "eflosz"
        word = bare[:-1] if doubled else bare + "e" * _is_short(bare)
    # `migrated` and `optimizing` have by now lost part of their endings.
    word = _without(word, (*_ENGLISH, "at", "iz"), 5)
    if word.endswith("e") and _is_short(word[:-1]):
        return word
    word = _without(word, ("ie", "e", "y", "i"), 3)
    return word[:-1] if len(word) > 6 and word.endswith("ll") else word


def common_prefix(word: str) -> str:
    """What the regular forms of a word all start with."""
    return stem(word).removesuffix("e") or word


def forms_of(starting: Callable[[str, int], set[str]], word: str) -> set[str]:
    """The forms of a word. `starting` gives the words in use that start so, up to a length."""
    family = next((group for group in _IRREGULAR.split(",") if word in group and word in group.split()), word).split()
    root = stem(family[0])
    if len(family) == 1 and len(root) > 2:
        family = _group(_IRREGULAR, root, 1) or family
    forms = {word, *family}
    for each in dict.fromkeys([family[0], *_group(_KIN, root, 3)]):
        forms.add(each)
        if len(root := stem(each)) > 2 and root.isalpha():
            used = starting(common_prefix(each), len(root) + LONGEST_ENDING)
            forms.update(form for form in used if stem(form) == root and form not in STOP_WORDS)
    return forms


def _group(groups: str, root: str, leading: int) -> list[str]:
    """The group in which one of the leading words has this stem."""
    near = (group.split() for group in groups.split(",") if root in group)
    return next((group for group in near if root in map(stem, group[:leading])), [])


def corrected_spelling(index: WordIndex, word: str) -> str | None:
    """The word in use that is one slip of the fingers away, or two in a long word."""
    if len(word) < SHORTEST_RESPELLED or not word.isalpha():
        return None
    from difflib import get_close_matches

    swaps = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
    # Only words with the same first letter are compared, so a slip in that letter is tried out instead.
    initials = [letter + word[cut:] for letter in "abcdefghijklmnopqrstuvwxyz" for cut in (0, 1)]
    used = index.starting(word[0], len(word) + 2) | index.in_use([swaps[0], word[1:], *initials])
    used = {each for each in used if len(each) >= SHORTEST_RESPELLED}
    return next(iter([swap for swap in swaps if swap in used] or get_close_matches(word, used, 1, 0.83)), None)


def _is_short(start: str) -> bool:
    """One syllable, which a final e makes another word: `pip` and `pipe`, `plan` and `plane`."""
    vowels = [letter in "aeiou" for letter in start]
    return sum(vowels) == 1 and vowels[-3:] == [False, True, False] and start[-1] not in "wxy"


def _without(word: str, endings: tuple[str, ...], shortest: int) -> str:
    if not word.endswith(endings):
        return word
    return next((word[: -len(end)] for end in endings if word.endswith(end) and len(word) - len(end) >= shortest), word)
