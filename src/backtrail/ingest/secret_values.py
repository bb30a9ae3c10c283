"""Tells a secret from what else can stand in its place: a reference, a placeholder, a type or a piece of code."""

import re
from typing import NamedTuple

_STAND_IN = r"""(?x)
    \\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)(?:$|[-.:/\[\\ ]) | .*?(?:\$[{(]|\{\{|\#\{|<%|\{\w*\}|%\(\w+\))
    | \{.*\}$ | <.*>$ | <[A-Za-z_-]+$ | \[.*\]$ | %[sdvqr]$ | %\w+%$ | __\w+__$ | \W+$
    | .*?(?:\*\*\*|\.\.\.|…|•••) | (?:[A-Za-z]+[-_])*[xX]{3}[-_xX]*$
    | (?:~|\.\.?)/ | /(?:[a-z_.-]+|Users|Volumes)(?:/|$) | [A-Z]:\\ | [\w./-]+\.(?:pem|key|json|txt|env|ya?ml|p12)$
    | (?i: (?:https?|op|vault|file)://|(?:env|file|arn|secretref):|(?:process|os)\.env
        | (?:[a-z]+[-_ ])*(?:your|redacted|placeholder|(?:replace|change)[-_ ]?(?:me|this|with))[a-z_ -]*$
        | [a-z_ -]+[-_ ]here$ )
"""
_NO_VALUE = """
    none null nil undefined true false yes no on off empty unset required optional hidden masked omit include inherit
    str string text bytes int integer number bool boolean any unknown object varchar secretstr securestring char
    password passwd pass pwd pw passphrase secret token key apikey value val data input arg args new old and or not
    same-origin write read todo example
"""
NO_VALUE = frozenset(_NO_VALUE.split())
_STATE = r"(?:ed|ing|ong|ect|lid|short|weak|safe|set|blank|fine|right|ok|there|lost|secure)$"
_NAMES_A_SECRET = r"(?i)pass|pwd|secret|token|key|cred"
_NOT_SECRET = r"(?i)public|publishable|page|next|continuation|cursor|cache|idempotency|primary|foreign|partition|gpg_k"
_CHOSEN = r"(?i)(?:pass|password|passwd|passphrase|pwd|pw|secret|secret.?key)(?:[-_]?\d+|_[a-z]+)?$"


class Value(NamedTuple):
    """A candidate, with a little of its line on each side."""

    before: str
    text: str
    after: str


def is_literal(value: Value) -> bool:
    """Where the syntax alone says that a credential goes here, anything but a stand-in is one."""
    return value.text.lower() not in NO_VALUE and not re.match(_STAND_IN, value.text)


def is_generated(value: Value) -> bool:
    """Whether it looks made by a machine rather than spelled from words."""
    text = value.text
    if len(text) < 8 or " " in text or not is_literal(value):
        return False
    has_digits = len(re.findall(r"\d", text)) >= 3 or len(re.findall(r"\d[A-Za-z]", text)) >= 2
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|(?<![A-Za-z0-9])[A-Z]{2,}(?![A-Za-z0-9])|[_.-]", text)))
    return (has_digits and (len(text) >= 16 or not text.isdigit())) or (len(text) >= 16 and in_words < 0.7 * len(text))


def is_unlike_words(value: Value) -> bool:
    """For prose, where only a digit or a sign sets a password apart from the rest of the sentence."""
    text = value.text
    odd = re.search(r"\d|[A-Za-z][!@#$%^&*+]", text) and not re.match(
        r"\d+-[a-z]+$|[\w.]+[(\[]|(?i:sha|utf)-?\d+$", text
    )
    return len(text) >= 5 and is_literal(value) and bool(odd or is_generated(value))


def is_told(value: Value) -> bool:
    """For "the password is X", where a plain word counts only if it is quoted, or is "my" password and ends there."""
    is_quoted = value.before.endswith(("'", '"', "`")) and " " not in value.text and "to" not in value.before[-5:]
    is_own = re.search(r"(?i)\b(?:my|our|root|admin|wifi|db|sudo) (?:\w+ )?password is:? $", value.before)
    ends = re.match(r"[.,]?\s*$|[.,] ", value.after) and not re.search(_STATE, value.text)
    return is_unlike_words(value) or (is_literal(value) and bool(is_quoted or (is_own and ends)))


def is_flag_value(value: Value) -> bool:
    """For `--password X`, which help texts and prose also write."""
    is_prose = value.text in ("flag", "option", "argument", "is", "to", "for", "with", "in", "on", "as", "if", "the")
    return is_literal(value) and not is_prose and not re.fullmatch(r"[A-Z_]+|\[.*", value.text)


def is_token(value: Value) -> bool:
    """A provider's prefix is enough, unless words follow it."""
    return not re.fullmatch(
        r"(?:[A-Za-z][a-z]{0,14}\d{0,2}[-_.]+){2,}[a-z]{0,15}|(?:[A-Z]{1,15}_){2,}[A-Z]*", value.text
    )


def is_quoted_secret(value: Value) -> bool:
    """For a string that is given to a secret's name."""
    text, name = value.text, _name(value)
    if re.match(r"[\s),;]|[+.].*[+.]$", text) or re.search(_NOT_SECRET, name):
        return False  # the quote closed a string, as in input("Password: ")
    if not re.search(_CHOSEN, name) or re.search(r"\(\s*\\*.$|,\s*\\*.$", value.before):
        is_setter = re.search(r"(?i)(?:set|with)_?password$", name)
        is_setting = name.isupper() and "=" in value.before[-3:-1] and value.before[-3] != " " and len(text) >= 8
        return is_literal(value) if is_setter or is_setting else is_generated(value) or _is_mixed(value)
    is_sentence = " " in text and (text[0].isupper() or not text.isascii() or re.search(_NAMES_A_SECRET, text))
    is_name = re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|[\^~]\d+\.\d.*", text) or _letters(text) == _letters(name)
    return len(text) >= 3 and is_literal(value) and not is_sentence and not is_name


def is_bare_secret(value: Value) -> bool:
    """For an unquoted value after a secret's name, which may as well be a variable or a type."""
    text, name = value.text, _name(value)
    is_code = re.match(r"[-&*!(\[{]*[A-Za-z_][\w.:?!>-]*(?:[(\[<]|$)", text) and (
        re.search(r"[(\[<]|::|->|^[&*!(\[{]", text) or re.fullmatch(r"(?:[A-Za-z_]\w{0,24}[?!]?\.)+[A-Za-z_]+!?", text)
    )
    if is_code or text[0] in "=>:([{" or not is_literal(value) or re.search(_NOT_SECRET, name):
        return False
    is_tight = value.before.endswith(f"{name}=")
    is_argument = value.after.startswith((",", ")"))
    is_variable = bool(re.fullmatch(r"[A-Za-z_]+\d?", text) and re.search(_NAMES_A_SECRET, text))
    is_chosen = bool(re.search(_CHOSEN, name))
    if is_tight and not is_argument and (name.isupper() or re.search(r"(?:--|-D|[?&;])[\w.-]+=$", value.before)):
        return len(text) >= 3 if is_chosen else is_generated(value) or (name.isupper() and len(text) >= 8)
    if not is_chosen or is_variable:
        return is_generated(value)
    is_entry = re.search(r"(?:^|\\n|[\d:→])[\s+#-]*(?!self\.|this\.)[\w.-]+\s*[:=]\s*$", value.before) and re.match(
        r"\s*(?:$|#|\\[nr])", value.after
    )
    is_type = re.fullmatch(r"(?:[A-Z][a-z]+){2,}|[A-Z]+(?:_[A-Z]+)+|_\w+|[a-z]+(?:[A-Z][a-z]+)+", text)
    return is_unlike_words(value) or bool(is_entry and len(text) >= 4 and not is_type)


def _is_mixed(value: Value) -> bool:
    return bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w!@#$%^&*+=/-]{6,}", value.text)) and is_literal(value)


def _name(value: Value) -> str:
    """The nearest name before the value that speaks of a secret."""
    names = re.findall(r"[\w.-]+", re.sub(r"\\[nrt]", " ", value.before))
    return next(
        (
            name.lstrip("-")
            for name in names[::-1]
            if re.search(r"(?i)pass|pw|secret|token|key|cred", name) and name not in ("SecretStr", "SecretString")
        ),
        "",
    )


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())
