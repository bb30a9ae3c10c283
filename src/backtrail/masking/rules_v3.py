"""The rules that version 3 added: values under a secret's name in any syntax, more commands, tables and files."""
# ruff: noqa: S105

import re
from collections.abc import Callable

from backtrail.masking import secret_files
from backtrail.masking.names import (
    is_entry_secret,
    is_named_secret,
    is_near_a_name,
    is_own_password,
    is_passphrase,
    is_scrambled,
)
from backtrail.masking.pattern_parts import (
    ANY_NAME,
    ARGUMENT,
    IN_COMMAND,
    PASSWORD,
    PIECE,
    QUOTE,
    SECRET,
    START,
    STRING,
)
from backtrail.masking.rule import Rule, value_rule
from backtrail.masking.values import (
    Value,
    is_flag_value,
    is_literal,
    is_unlike_words,
)

_NAME = (
    rf"(?:{ANY_NAME}|[a-z]Key|[_.-](?i:key|pass|pw)|\bKEY|_AUTH\b|BEARER|_PAT\b|_PSK|\bpsk|(?i:passcode|creds))[\w.-]*"
)
_TO_END = r"(?m:[ \t]*$| +#|\\+[nr]|\\*\x22$)"
_TYPE = r"(?:\[\w*\]|: ?[\w&' |.\[\]<>?]+?| (?i:as )?(?i:string))?"
_WRAPPER = (
    r"(?:(?:new )?[\w.:\[\]]*(?:Field|Secret\w*|String(?:::\w+)?|Some|byte|from|default|env)\(|ConvertTo-SecureString )"
)
_OR_ELSE = r" ?(?:\|\||\?\?|\?:|or|\{|\.(?:unwrap_or|orElse|getOrElse|default|string\(\)\.default)\(|\| ?default\(?) ?"
_LEADS_TO_STRING = (
    rf"(?:(?:{QUOTE})?[\])]*(?:{_TYPE} ?(?:[:?]?=|=>|:|<-)[ \t]*{_WRAPPER}*|{_OR_ELSE}|, ?|[ \t]+)"
    r"(?:(?i:default\w*|fallback|value) ?[=:] ?)?[bru@]?(?:\x22\x22|'')?)"
)
_NEXT_LINE = r"(?:\n|\\+n)[ \t\d→+-]*[ \t]"
_VALUE_FIELD = rf"(?:(?:type|description|sensitive) +=.*?{_NEXT_LINE})*(?:(?:default|\W*(?i:value)\W?) *[=:] |<string>)"
_WORD_OF_VALUE = r"((?:[^\s\\]|\\[^nr\s])+?)"


def _added(kind: str, pattern: str, sample: str, accept: Callable[[Value], bool] = is_literal, hint: str = "") -> Rule:
    return value_rule(kind, pattern, sample, accept, hint or _VALUE_HINT)._replace(since=3)


def _is_given(value: Value) -> bool:
    return is_flag_value(value) or is_scrambled(value.text)


_TAKES_PASSWORD = (
    rf"(?:(?:sqlcmd|bcp|isql|mosquitto_[ps]ub|ipmitool|zip|unzip)\b{IN_COMMAND}\s-P |ldap[a-z]+\b{IN_COMMAND}\s-w "
    rf"|(?:(?:helm registry|cf|skopeo|buildah|oras) login|cqlsh|cypher-shell)\b{IN_COMMAND}\s-p "
    rf"|7za? {IN_COMMAND}\s-p"
    rf"|smbclient\b{IN_COMMAND}\s-U ?\w+%|sqlplus (?:-\w )*\w+/|rabbitmqctl (?:add_user|change_password) \S+ "
    rf"|mysqladmin\b{IN_COMMAND}\spassword |vault login |(?:add-generic-password){IN_COMMAND}\s-w |"
    r"(?:requirepass|masterauth) |wandb login |net user \w+ |lftp -u \w+,|ConvertTo-SecureString |SET PASSWORD .*= "
    rf"|ssh-keygen\b{IN_COMMAND}\s-[NP] |nmcli {IN_COMMAND}\spassword |put-parameter\b{IN_COMMAND}\s--value "
    rf"|(?:secrets set |create secret {IN_COMMAND}--from-literal[= ])[\w.-]+=)"
)
_READS_PASSWORD = (
    r"(?:--password-stdin|--with-token|--passphrase-fd|chpasswd|passwd --stdin|secret (?:set|put|create)"
    r"|env add)"
)

_LOGS_IN = r"(?:(?i:log_?in|sign_?in|authenticate)|AndPassword|_connect|getConnection|Credentials?)"

# All hints share one automaton, which is slow once it outgrows its memory. So these rules share one loose hint.
_VALUE_HINT = (
    r"jwt\.[sve]|Hmac|Key \d: |(?:(?i:passw|passp|passc|[_.-]pass|pwd|_pw|secret|token|[_.i-]key|cred|_salt|psk)"
    r"|[a-z](?:Key|Pass)|\bKEY|_AUTH|BEARER|_PAT\b)[\w.-]*(?:"
    r"[\x22'`\\\])]*(?:[ \t,:=?|<\[]|\.[a-z_]+\()(?:[^\x22'`\n]|'s)*[\x22'`]+[^\s\x22'`]{3}"  # a string follows
    r"|[\x22'\\]*[ \t:=?|>]+\S*(?:\d|[A-Z][a-z]?[A-Z])"  # something unlike a word
    rf"|(?:=|: +| = )\S*[^\s(,]{_TO_END}|:[-=]\S|=\S+\x7d"  # all of the line, or a default
    r"|(?:\x22,|\x22 \{|\x22?:(?: [|>][+-]?)?| ?=|</key>)(?m:$|\\+n)|(?:\n|\\+n)[^a-z\n]*value: )"  # the next line
)

RULES_V3 = (
    _added(
        "secret",
        rf"{_NAME}{_LEADS_TO_STRING}{STRING}",
        'const key = process.env.API_KEY || "«{24}»";',
        is_named_secret,
    ),
    _added(
        "secret",
        rf"{_NAME}(?:{QUOTE})?[ \t]*(?:[:?]?=|:|\||\t| {{2}})[ \t]*(?:{QUOTE})?([\w+/=.~!@#%^*-]{{6,}})",
        "API_KEY_OPENWEATHER=«{32x}»",
        is_named_secret,
    ),
    _added(
        "password",
        rf"(?:{PASSWORD}|{SECRET}|TOKEN|_KEY|(?i:token|api_?key))\w*(?:=|: +| = ){_WORD_OF_VALUE}{_TO_END}",
        "db:\n  password: «Fo1;#~;O,{6})»",
        is_entry_secret,
    ),
    _added(
        "password",
        rf"\$\{{[\w.-]*{_NAME}(?::[-=]?|=)([^\s{{}}?+][^\s}}]*)\}}",
        "url: ${DB_PASSWORD:-«{12}»}",
        is_named_secret,
    ),
    _added(
        "secret",
        rf"{_NAME}(?:{QUOTE})?(?:(?::(?: [|>][+-]?)?| ?=){_NEXT_LINE}|(?:,| \{{|</key>)?{_NEXT_LINE}{_VALUE_FIELD})"
        rf"(?:{STRING}[,;)]*|([^\s\x22'\\]+?)(?:</string>)?){_TO_END}",
        "client_secret: >-\n  «{24}»",
        is_named_secret,
    )._replace(reads_whole=True),
    _added(
        "secret",
        rf"{_NAME}(?:{QUOTE},? ?(?:{QUOTE})?(?i:value)(?:{QUOTE})? ?[=:] ?{STRING}|(?:{QUOTE})?>([^\s<>]+)<\\?/)",
        '{"name": "API_TOKEN", "value": "«{24}»"}',
        is_named_secret,
    ),
    _added(
        "secret",
        rf"(?:\s--[\w-]*|(?:set(?:x|env| -[a-zA-Z]+)?|config(?: --\w+)?|ENV|ARG|#define) [\w.:/-]*){_NAME}"
        r" +([^\s\x22'`\\]{6,})",
        "set -gx CI_PAT «{24}»",
        is_named_secret,
    ),
    _added(
        "command-password",
        rf"{START}{_TAKES_PASSWORD}{ARGUMENT}",
        "sqlcmd -S db -U sa -P «{9}7»",
        _is_given,
        r"(?:sqlcmd|bcp|isql|mosquitto_|ipmitool|zip|ldap[a-z]+| login|cqlsh|cypher-shell|7za?|smbclient"
        r"|generic-password)"
        r" (?:.*\s)?-[PpwU]|sqlplus |rabbitmqctl |mysqladmin |vault login |requirepass |masterauth "
        r"|wandb login |net user |ssh-keygen |lftp -u|nmcli |-SecureString |put-parameter|secrets set |--from-literal"
        r"|SET PASSWORD ",
    ),
    _added(
        "command-password",
        rf"(?:echo|printf)(?: -n| {QUOTE}%s[\\n]*{QUOTE})? {ARGUMENT} ?\|[^\n|;&]*{_READS_PASSWORD}"
        rf"|{_READS_PASSWORD}[^\n|;&]*<<< ?{ARGUMENT}",
        'echo "«{12}»" | docker login -u ci --password-stdin',
        _is_given,
        _READS_PASSWORD,
    ),
    _added(
        "password",
        r"(?m:^|\\n|[\s\x22'→+])(?:[\w.-]+|\*):(?:[56]\d{3}|\*):(?:[A-Za-z][\w-]*|\*):[\w.@*-]+:([^\s\x22'\\]+)",
        "db.internal:5432:shop:app:«{9}»",
        _is_given,
        r":(?:[56]\d{3}|\*):[A-Za-z*][\w-]*:",
    ),
    _added(
        "password",
        r"(?:\b(?:admin|root|\w+@\w+\.\w+) / |(?i:log ?in|sign in|credentials|creds)(?: with| as| are| is|:)+ "
        rf"[\w.@-]+(?: ?/ ?|:| and ))(?:{QUOTE})?({PIECE}*[^\s\x22'`\\.,;:)?])",
        "try admin / «{8}7» on staging",
        lambda value: "/" not in value.text and is_unlike_words(value),
        r"(?:admin|root|@\w+\.\w+) / |(?:[Ll]og ?in|[Ss]ign in|redentials|creds)(?: with| as| are| is|:)",
    ),
    _added(
        "password",
        rf"(?i:\b(?:my|our|root|admin|wifi|db|sudo) (?:\w+ )?password is:?) ({PIECE}*[^\s\x22'`\\.,;:)?])",
        "it fails, and my password is «swordfish» there",
        is_own_password,
        r"(?i:password is)",
    ),
    _added(
        "password",
        r"(?:(?i:password for \S+|passwort|\bpw|mot de passe)|密码|пароль|Пароль|ontraseña|(?i:password) –)"
        r"(?: ?:|：| ) ?"
        rf"(?:{QUOTE})?({PIECE}*[^\s\x22'`\\.,;:)?])",
        "Password for bob: «{8}7»",
        lambda value: value.text.isascii() and not re.search(r"[(\[/]", value.text) and is_unlike_words(value),
        r"(?i:password for |passwort|\bpw:|mot de passe|password –)|密码|ароль|ontraseña",
    ),
    _added(
        "password",
        rf"(?:{_LOGS_IN}\((?:[^(),\n]+, ?){{1,2}}|Password{QUOTE}\)\.(?:fill|type)\(){STRING}",
        'smtp.login(sender, "«{8}7»")',
        lambda value: not re.search(r"[/: ]|\.[a-z]", value.text) and is_unlike_words(value),
        rf"{_LOGS_IN}\([^()\n]*, ?{QUOTE}|Password\W+(?:fill|type)\(",
    ),
    _added(
        "password",
        rf"(?:PASSWORD|PASSPHRASE|MNEMONIC|SEED_PHRASE)=(?:{QUOTE})?([a-z]+(?: [a-z]+){{2,}})(?:{QUOTE}|{_TO_END})",
        'MNEMONIC="«abandon ability able about»"',
        hint=r"(?:PASSWORD|PHRASE|MNEMONIC)=",
    ),
    _added(
        "secret",
        r"define\( ?'\w+_(?:KEY|SALT)', +'([^'\n]{20,})'|[?&]appid=(\w{20,})",
        "define('NONCE_SALT', '«{12}|; {12}»');",
        lambda value: is_scrambled(value.text.replace(" ", "")),
        r"_(?:KEY|SALT)', |appid=",
    ),
    _added(
        "secret",
        r"([A-Za-z0-9+/]{20,}=*)",
        'const token = live ? "«{32}»" : "«{32}»";',
        is_near_a_name,
        _VALUE_HINT,
    ),
    _added(
        "command-password",
        r"\bAUTH (?:\w+ )?([^\s\x22'`\\]{8,})",
        "127.0.0.1:6379> AUTH «{8}7Xq2Z»",
        lambda value: not value.text.isupper() and is_unlike_words(value),  # capitals are a mail server's methods
        r"AUTH \S",
    ),
    _added(
        "password",
        rf"(?:become|ssh|sudo|db|smtp|mail|admin|root|user|vault)_pass: ([a-z]{{4,}}){_TO_END}",
        "all:\n  ansible_become_pass: «swordfish»",
        hint=r"_pass: [a-z]",
    ),
    _added(
        "password",
        rf"pass(?:word|phrase): ([a-z]+(?: [a-z]+){{3,}}){_TO_END}",
        "gpg:\n  passphrase: «purple mango window cable»",
        is_passphrase,
        r"pass(?:word|phrase): [a-z]+ [a-z]+ [a-z]+ ",
    ),
    _added(
        "api-key",
        rf"(?:(?i:(?:token|secret|(?:api|access|secret)[ _]key) is:? )|(?:new Stripe|jwt\.\w+)\((?:\w+, )?)"
        rf"(?:{QUOTE})?([A-Za-z0-9]{{12,}})",
        "the API key is «{10}7Xq2Z», I think",
        lambda value: bool(re.search(r"\d[A-Z]|[A-Z]\d", value.text)) and is_unlike_words(value),
        r"(?i:token|secret|key) is\b|new Stripe\(|jwt\.[sve]",
    ),
    Rule(
        "password",
        r"(?m)(?:^|\\n)([^\n\\]*[|,] ?)(?i:password) *(?:[|,][\w |,]*)?(?:\n|\\+n)((?:[^\n|,]*[|,].*\n?)+)",
        r"[|,] ?(?i:password) *(?m:\||,\w|$|\\+n)",
        secret_files.column_values,
        "| user | password |\n|---|---|\n| bob | «{8}7» |",
        reads_whole=True,
        since=3,
    ),
    Rule(
        "secret",
        secret_files.QUOTATION,
        secret_files.QUOTATION_HINT,
        secret_files.quoted_values,
        "cat > .env <<EOF\nPORT=3000\nMAILER=«{12}»\nEOF",
        reads_whole=True,
        since=3,
    ),
)
