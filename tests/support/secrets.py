"""Fake secrets, made at run time from the rules' own samples."""

import random
import re
import string
from typing import NamedTuple

from backtrail.masking.rules import RULES

ALPHABETS = {"": string.ascii_letters + string.digits, "x": "0123456789abcdef", "A": string.ascii_uppercase + "234567"}


class Sample(NamedTuple):
    kind: str
    text: str
    secrets: list[str]


def fill(template, kind="", seed=0):
    """Draw the random parts of a template in the notation of masking/rule.py."""
    chance = random.Random(f"{seed}{template}")
    marked = re.sub(r"\{(\d+)([xA]?)\}", lambda n: "".join(chance.choices(ALPHABETS[n[2]], k=int(n[1]))), template)
    return Sample(kind, re.sub("[«»]", "", marked), re.findall("«(.*?)»", marked))


def samples(seed=0):
    return [fill(rule.sample, rule.kind, seed) for rule in RULES]


def traces(sample, text):
    """The secrets of which the end or the middle is still in the text."""
    return [secret for secret in sample.secrets if secret[-10:] in text or secret[len(secret) // 3 :][:12] in text]
