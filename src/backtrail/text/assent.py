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
    hi hello hey ja bitte weiter mach das oui vas si sí sim vale dale pode continua continuar да ок давай хорошо делай
    好 好的 好吧 可以 是 是的 对 對 嗯 行 继续 繼續 继续吧 改吧 做吧 没问题 沒問題
    はい お願いします 続けて 네 응 진행해""".split()  # noqa: SIM905
)


def is_bare_reply(prompt: str) -> bool:
    words = re.findall(r"[\w']+", prompt[:READ].lower().replace("’", "'"))
    return all(word in _ASSENT or word.isdecimal() for word in words)
