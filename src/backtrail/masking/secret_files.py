"""Files whose job is to hold secrets, in which every value is one unless it is plainly harmless."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import re2

from backtrail.masking.names import holds, is_scrambled
from backtrail.masking.private_keys import Span
from backtrail.masking.values import Value, is_literal, is_unlike_words

_DATA = r"(?:\.(?:json|ya?ml|toml|ini|txt|conf|cfg|properties|xml|csv))"
_FILE = (
    r"(?:\.env(?:rc|[.-][\w.-]+)?|\.(?:pgpass|netrc|pypirc|git-credentials|htpasswd|my\.cnf|s3cfg"
    r"|dev\.vars|vault[-_]\w+)"
    rf"|\.(?:secrets?|tfvars|key|token)|\bid_(?:rsa|ecdsa|ed25519)|key\.pem|[./]credentials|\bsecrets/[\w-]+{_DATA}?"
    rf"|(?:secrets?|credentials|passwords?|token|api[_-]?key|\bauth)(?:\.\w+)?{_DATA})"
)
_NAME_HINTS = (".env", "secret", "cred", "pass", "token", "key", "auth", "id_", "rc", "vars", "cnf", "cfg", "vault")
_PRINTS = (
    r"(?:^|[\n;&|(\x22']|sudo|exec \S+(?: --)?)\s*(?:"
    r"(?:cat|bat|head|tail|less|more|nl|sed|awk|cut|sort|e?grep|rg|jq|yq|diff|type"
    rf"|Get-Content) [^\n;&<>]*?{_FILE}(?:[^\w./-]|$)"
    r"|(?:env|printenv(?: \w+)?|export -p)\s*(?:$|[|;&])|echo \x22?\$\{?\w*(?:PASSWORD|SECRET|TOKEN|KEY)\b"
    r"|kubectl [^\n;&|]*get secrets? [^\n;&|]*-o|gh auth token|vault (?:kv get|read)|op read|pass show|heroku config"
    r"|doppler secrets|openssl rand|security find-\w+-password|(?:aws|gcloud|az) [^\n;&|]*"
    r"(?:get-secret-value|get-login-password|with-decryption|print-\w+-token|versions access|secret show))"
)
_HEREDOC = r"<<-? ?\\*[\x22']?\w+(?:\\*[\x22'])?"
# Where other text holds such a file: a heredoc, an `echo`, a diff, a line from grep, and a Kubernetes secret.
QUOTATION = (
    rf"(?:(?:>|tee)[^\n<|;&]*{_FILE}[\x22']? *{_HEREDOC}|{_HEREDOC} *(?:>|\| *(?:sudo )?tee)[^\n;&]*{_FILE}[\x22']?)"
    r"(?: *> */dev/null)?(?:\n|\\+n)((?s:.*?))(?:(?:\n|\\+n)[^A-Za-z\n]*[A-Z_]+(?m:$|\\|\x22)|$)"
    rf"|(?:echo|printf)(?: -\w)? (?:\x22([^\x22]*)\x22|'([^']*)'|(\S+)) *>>? *\S*{_FILE}(?:[\s;&\x22']|$)"
    rf"|\+\+\+ \S*{_FILE}\n((?:[-+ @].*\n?)*?)(?:diff |--- |\n|$)|{_FILE}:(?:\d+:)?([A-Z]\w*=.*)"
    r"|kind: Secret\n(?:.*\n)*?[^A-Za-z\n]*(?:data|stringData):\n((?:[ \d\t→+-]*  .*\n?)+)"
)
QUOTATION_HINT = (
    r"(?:>|tee(?: -a)?|\+\+\+) ?\S*(?:\.env|secret|credentials|pass|token|key|netrc|pypirc|vars|cnf|s3cfg"
    r"|vault|id_|auth)"
    r"|(?:\.env[\w.-]*|vars):[\d:]*[A-Z]|kind: Secret\n"
)
_ENTRY = (
    rb"""(?m)(?:^|\\+n|(?<=[{,])(?= ?"))(?:[ \t#+-]|\d+(?:\t|:|\xe2\x86\x92))*+(?:export )?"""
    rb"""(?:["']?([A-Za-z_][\w.-]*+)["']?[ \t]*(?:=(?!=|$)|:(?![^ \t"]))[ \t]*+"""
    rb"""(?:"((?:[^"\\]|\\.){1,4000}+)"|'([^'\n]+)'|([^\s"'](?:(?! #|\\++n)[^\n])*+))|([^\s"{\\]{6,}+)$)"""
)
_SETTING = (
    r"(?i)(?:host|port|env|name|user|region|zone|level|mode|model|type|kind|version|dir|path|file|home|shell|lang|term"
    r"|database|db|schema|bucket|provider|driver|connection|domain|from|title|description|prefix|format|locale|tz|id"
    r"|project|namespace|scopes?|branch|options|editor|timestamp|stage|environment|profile|queue|topic|table)s?$"
)
_HARMLESS = (
    r"(?i)-?[\d.]{1,7}[a-z]{0,2},?|[\d.:]+\.\d+(?::\d+)?|\d{4}-\d\d-\d\d\S*|[\W_]+|(?:true|false|null),?"
    r"|localhost(?::\d+)?"
    r"|dev(?:elopment)?|prod(?:uction)?|staging|test|local|debug|info|warn(?:ing)?|error|(?:en|dis)abled|auto|utf-?8"
    r"|[\w.+-]+@[a-z\d.-]+\.[a-z]+|(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|internal|local)(?::\d+)?"
)


@lru_cache(maxsize=4096)  # a session names the same few files again and again
def is_secret_file(path: str) -> bool:
    if not any(hint in path for hint in _NAME_HINTS):
        return False
    is_example = re.search(r"(?i)(?:example|sample|template)[^/]*$|\.(?:dist|py|[jt]s|go|md)$", path[-40:])
    return not is_example and bool(re.search(rf"{_FILE}$", path[-80:].replace("\\", "/")))


def is_lone_password(prompt: str) -> bool:
    """Whether a prompt is one word with capitals, small letters and digits, and is no name from code."""
    if not (8 <= len(prompt) <= 64 and re.fullmatch(r"(?=.*[A-Z])(?=.*[a-z])(?=.*\d)[^\s/@][^\s/]+", prompt)):
        return False
    return not re.search(r"\.[a-z]{1,4}\b", prompt) and (
        is_scrambled(prompt) or bool(re.search(r"\d[!@#$%&*]+$", prompt))
    )


def prints_secrets(command: str) -> bool:
    return bool(_printing_commands().search(command[:2000].encode()))


@cache
def _printing_commands() -> Any:
    return re2.compile(_PRINTS.encode())


def quoted_values(text: bytes, quotations: Iterator[Any]) -> Iterator[Span]:
    for found in quotations:
        yield from values_in(text, *found.span(found.lastindex))


def column_values(_: bytes, tables: Iterator[Any]) -> Iterator[Span]:
    """The cells under a table's heading for passwords."""
    for table in tables:
        column, start = len(re.findall(rb"[|,]", table[1])), table.start(2)
        cells = rb"(?:^|\n|\\n)(?:[^|,\n\\]*+[|,]){%d} ?([^\s|,\\]++) *(?=[|,\n\\]|$)" % column
        for cell in re.finditer(cells, table[2]):
            if is_unlike_words(Value("", cell[1][:200].decode(errors="replace"), "")):
                yield start + cell.start(1), start + cell.end(1)


def values_in(text: bytes, start: int, end: int) -> Iterator[Span]:
    """The values of a file's entries, and its lines that are nothing but a value, a line at a time."""
    for entry in re.finditer(_ENTRY, text[start:end]):
        group = entry.lastindex or 0
        name, value = (entry[1] or b"").decode(), entry[group][:200].decode(errors="replace").strip()
        if not _is_harmless(name, value):
            for line in re.finditer(rb"[^\n]+", entry[group].rstrip()):
                yield start + entry.start(group) + line.start(), start + entry.start(group) + line.end()


def _is_harmless(name: str, value: str) -> bool:
    if "://" in value:  # other rules mask a password or a token in it
        return not any(len(part) >= 16 and is_scrambled(part) for part in re.split(r"[/:@?&=.]", value))
    if not holds(name) and re.fullmatch(_HARMLESS, value):
        return True
    if is_scrambled(value) and not re.match(r"~?/[a-z.]+/", value):
        return bool(re.search(r"(?i)(?:model|region|version|lang|term|host)$", name))
    is_code = re.search(r"[A-Za-z][(\[]|[,;{(]$", value)
    if " " in value and not holds(name):  # a sentence, which a command can print beside the file
        return not any(map(is_scrambled, value.split()))
    is_setting = not name or (not holds(name) and re.search(_SETTING, name))
    return bool(is_code or is_setting or not is_literal(Value("", value, "")))
