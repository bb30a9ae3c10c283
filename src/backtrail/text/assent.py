"""Prompts such as "yes" and "continue", which say nothing by themselves."""

import re

READ = 240  # characters

_ASSENT = frozenset(
    """y yes yeah yep yup ya ok okay k sure fine good great perfect right correct agreed agree approved lgtm please pls
    thanks thank you go ahead on for with do it that this them those these both all of the and then now just so let's
    lets continue proceed implement apply fix make change changes proposed plan option number approach one two three
    first second third last sounds looks to me try again start ship a b c d no nope or but wait actually hmm can could
    should shall we i i'd like want think maybe too also instead rather use pick take tackle resume keep going carry
    next above implementation
    hi hello hey ja oui si sí да ок давай хорошо 好 好的 可以 是 是的 继续 行 はい""".split()  # noqa: SIM905
)


def is_bare_reply(prompt: str) -> bool:
    words = re.findall(r"[\w']+", prompt[:READ].lower().replace("’", "'"))
    return all(word in _ASSENT or word.isdecimal() for word in words)
