"""Secrets that are known by their shape, or by the syntax round them. These rules never change; see rules.py."""

from backtrail.masking.pattern_parts import (
    ANY_NAME,
    ARGUMENT,
    IN_COMMAND,
    KEY,
    PASSWORD,
    PIECE,
    QUOTE,
    SECRET,
    START,
    STRING,
)
from backtrail.masking.private_keys import KEY_HINT, LANDMARK, key_lines
from backtrail.masking.rule import Rule, value_rule
from backtrail.masking.values import (
    is_bare_secret,
    is_cookie,
    is_flag_value,
    is_generated,
    is_literal,
    is_quoted_secret,
    is_stated_password,
    is_token,
    is_unlike_words,
)

_BARE = r"""((?:[^\s"'`\\,;)}]|\\+u[0-9a-f]{4})+)"""
_NEXT_WORD = r"(?:\s|\\+n)[^A-Za-z]*"  # also on the next line, past its number or marker
_COOKIES = rf"(?:{QUOTE})?[\w.-]+=([^\s\x22'`\\;]+(?:; ?[\w.-]+=[^\s\x22'`\\;]*)*)"
_TAKES_P = "(?:sshpass|(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)? -)"
_USER_FLAG = "(?:-[A-Za-z]*[uU] ?|--(?:proxy-)?user[ =])"
_SCHEME = "(?i:bearer|basic|token|bot|api-?key)"

_VARIANT = r"(?:_?\d|_(?i:prod|production|dev|test|staging|live|old|new|value))?"
_GIVEN = rf"{_VARIANT}(?:{QUOTE}\]?|\*\*)?[ \t]*(?::=|=>|[=:]|:\*\*|[: ] ?&?(?i:str|string|secretstr) ?=)[ \t]*"
_CALLED = rf"(?:{QUOTE}, ?|\()"
_ODD = r"\$?[\w.+/-]*[0-9!@#%^*]"
# `token = next_token()` and `password: str,` are everywhere, so the hint already asks for more than a name.
_NAMED_HINT = (
    rf"{ANY_NAME}(?:{_GIVEN}(?:[bru]?{QUOTE}[^\s\x22'),]|{_ODD}|[A-Za-z+/_-]*[A-Z][A-Z][a-z]+[A-Z])"
    rf"|{_CALLED}{QUOTE}{_ODD})"
    rf"|(?:{PASSWORD}|{SECRET}){_GIVEN}[^\s(),;]+(?m:[ \t]*$| +#|\\[nr]|\x22$)"
    rf"|(?:PASS|PASSWORD|PASSWD|PHRASE|PWD?|SECRET|TOKEN|KEY|CREDENTIALS?)(?:_\w+|\d)?=[^\s$]"
    rf"|(?:PASS|PASSWORD|SECRET){QUOTE}, ?{QUOTE}"
    rf"|(?i:password|passwd|pwd|secret)=[^\s$,().]+(?:[;&\s\x22'\\]|$)|(?i:(?:set|with)_?password)\(b?{QUOTE}"
)


def _named(kind: str, name: str, quoted: str, bare: str) -> tuple[Rule, Rule]:
    return (
        value_rule(kind, f"{name}(?:{_GIVEN}|{_CALLED})[bru]?{STRING}", quoted, is_quoted_secret, _NAMED_HINT),
        value_rule(kind, f"{name}{_GIVEN}{_BARE}", bare, is_bare_secret, _NAMED_HINT),
    )


RULES_V2 = (
    Rule(
        "private-key",
        LANDMARK,
        KEY_HINT,
        key_lines,
        "-----BEGIN PRIVATE KEY-----\n«{64}»\n«{64}»\n«{22}==»\n-----END PRIVATE KEY-----",
        reads_whole=True,
    ),
    value_rule(
        "jwt", r"(eyJ[\w-]{8,}\.[\w-]*\.[\w-]{8,}(?:\.[\w-]{8,})*)", "«eyJ{30}.eyJ{60}.{43}»", hint=r"eyJ[\w-]+\."
    ),
    value_rule("telegram-token", r"(\d{8,}:AA[\w-]{30,})", "/bot«123456789:AA{33}»/getMe", hint=r"\d:AA[\w-]"),
    value_rule(
        "discord-token",
        rf"{START}([MNO][TDjz][\w-]{{21,25}}\.[\w-]{{6}}\.[\w-]{{27,}})",
        "«MT{22}.{6}.{38}»",
        is_generated,
        r"[MNO][TDjz]\w+\.[\w-]{6}\.[\w-]",
    ),
    value_rule("azure-secret", r"([\w~.-]{3}\dQ~[\w~.-]{31,})", "«{3}8Q~{34}»", hint=r"\dQ~"),
    value_rule("terraform-token", r"(\w{14}\.atlasv1\.[\w=-]{40,})", "«{14}.atlasv1.{67}»", hint=r"\.atlasv1\."),
    value_rule("mailchimp-key", r"([a-f0-9]{32}-us\d\d?)\b", "«{32x}-us12»", hint=r"[a-f0-9]-us\d"),
    value_rule(
        "password-hash",
        r"(\$(?:2[aby]\$\d\d|argon2id?|apr1|[56y])\$[\w./+$=,]{28,})",
        "admin:«$2b$12${53}»",
        is_token,
        r"\$(?:2[aby]|argon2id?|apr1|[56y])\$",
    ),
    value_rule(
        "webhook",
        r"(?:hooks\.slack\.com\\?/[a-z]+|discord(?:app)?\.com\\?/api\\?/webhooks|webhook\.office\.com\\?/webhookb2"
        r"|hooks\.zapier\.com\\?/hooks\\?/catch)\\?/((?:[\w@/-]|\\/){12,})",
        "https://hooks.slack.com/services/«T{8A}/B{8A}/{24}»",
        is_generated,
        r"hooks\.(?:slack|zapier)\.com|/api\\?/webhooks|webhookb2",
    ),
    value_rule(
        "url-password",
        r""":\\?/\\?/[^\s"'/:\[]*:([^\s"'`/]+|\d*[^\s"'`/\d\\$<{][^\s"'`@,]*)@[\w\[$<{]""",
        "postgres://app:«{10}»@db.internal/shop",
    ),
    value_rule("url-password", r"://([\w-]{20,})@\w", "https://«{40x}»@git.internal/shop", is_generated, r"://[\w-]+@"),
    value_rule(
        "url-password", r"\w:([^\s:\x22']+)@(?:tcp|unix)\(", "app:«{10}»@tcp(db:3306)/shop", hint=r"@(?:tcp|unix)\("
    ),
    value_rule(
        "url-token",
        r"(?:[?&;]|\\u0026)(?i:[\w-]*(?:token|signature|api[_-]?key|secret)|sig|key|auth|code|jwt)=([\w%+/=.~-]{8,})",
        "https://files.internal/a.zip?X-Amz-Signature=«{64x}»&part=1",
        is_generated,
        r"(?:[?&;]|u0026)(?i:[\w-]*(?:token|signature|key|secret)|sig|auth|code|jwt)=[\w%+/.~-]*[0-9A-Z]",
    ),
    value_rule(
        "authorization",
        rf"(?i:authorization)(?:{QUOTE}\]?)? ?[:=,] ?(?:{QUOTE})?{_SCHEME} +([\w+/=.~:|-]{{4,}})",
        "Authorization: Basic «{22}==»",
        lambda value: is_unlike_words(value) or (value.before.endswith("Basic ") and not value.text.islower()),
        rf"(?i:authorization)\W+{_SCHEME} +\S",
    ),
    value_rule(
        "authorization",
        rf"(?:(?i:authorization)(?:{QUOTE})?: ?(?:{QUOTE})?|Bearer )([\w+/=.~|-]{{12,}})",
        "send Bearer «{32}» with it",
        is_generated,
        r"(?:(?i:authorization)\W+|Bearer )[\w+/.-]+[0-9A-Z]",
    ),
    value_rule(
        "cookie",
        rf"(?:(?i:cookie)(?:{QUOTE})?: ?|--cookie[ =]){_COOKIES}",
        "Cookie: theme=«dark; sid={24}»",
        is_cookie,
        r"(?i:cookie)\W+[\w.-]+=",
    ),
    value_rule("cookie", rf"curl{IN_COMMAND} -b {_COOKIES}", "curl -b sid=«{24}» shop", is_cookie, r" -b \W*[\w.-]+="),
    value_rule(
        "cookie",
        r"(?i:sess(?:ion)?id|connect\.sid|_session)=([\w%+/=.-]{16,})",
        "JSESSIONID=«{32A}»",
        is_generated,
        r"(?i:sess(?:ion)?id|connect\.sid|_session)=[\w%]*\d",
    ),
    value_rule(
        "command-password",
        rf"{START}curl\b{IN_COMMAND}\s{_USER_FLAG}(?:{QUOTE})?[^\s:\x22']*:({PIECE}+)",
        "curl -s -u admin:«{9}» https://shop.internal",
        hint=rf"\s{_USER_FLAG}[^\s:]*:\S",
    ),
    value_rule(
        "command-password",
        rf"{START}(?:mysql|mariadb)[a-z-]*\b{IN_COMMAND}\s-p{ARGUMENT}",
        "mysql -u root -p«{9}» shop",
        hint=r"(?:mysql|mariadb)(?:.|\\\n)*\s-p\S",
    ),
    value_rule(
        "command-password",
        rf"{START}{_TAKES_P}(?:{IN_COMMAND}\s)??-p {ARGUMENT}",
        "docker login -u ci -p «{9}» registry.internal",
        hint=_TAKES_P,
    ),
    value_rule(
        "command-password",
        rf"{START}redis-cli\b{IN_COMMAND}\s-a {ARGUMENT}",
        "redis-cli -h cache -a «{9}» ping",
        hint="redis-cli ",
    ),
    value_rule(
        "command-password",
        rf"(?:\s--?(?:[a-z]+-)*(?:password|passphrase|storepass|keypass|requirepass) "
        rf"|-pass(?:in|out)? pass:){ARGUMENT}",
        "deploy --password «{9}7» --verbose",
        is_flag_value,
        r"-(?:password|passphrase|storepass|keypass|requirepass) | pass:",
    ),
    value_rule(
        "command-password", rf"echo {ARGUMENT} ?\| ?sudo -S", "echo «{9}» | sudo -S make install", hint="sudo -S"
    ),
    value_rule("command-password", rf"htpasswd -\w*b\w* (?:[\w./-]+ ){{1,2}}{ARGUMENT}", "htpasswd -b users bob «{9}»"),
    value_rule("command-token", rf"secret set \w+ (?:--body|-b)[ =]{ARGUMENT}", "gh secret set DEPLOY --body «{20}»"),
    value_rule(
        "command-token",
        rf"\s{_USER_FLAG}(?:{QUOTE})?([\w-]{{20,}}):(?:[\s\x22'\\]|$)",
        "curl -u «{32}»: https://shop.internal",
        is_generated,
        rf"\s{_USER_FLAG}\S*:",
    ),
    value_rule(
        "command-token",
        rf"--(?:[a-z]+-)*(?:token|secret|key|apikey) {ARGUMENT}",
        "deploy --api-key «{24}» --verbose",
        is_generated,
        r"-(?:token|secret|key|apikey) \S*[0-9A-Z]",
    ),
    value_rule(
        "netrc-password",
        rf"(?:(?:machine[ \t]+\S+|default){_NEXT_WORD}login[ \t]+\S+|machine[ \t]+\S+\.\w+)"
        rf"{_NEXT_WORD}password[ \t]+({PIECE}+)",
        "machine git.internal login ci password «{9}»",
    ),
    value_rule(
        "registry-auth",
        rf"(?:{QUOTE}auth{QUOTE}: ?{QUOTE}|\b_auth ?= ?(?:{QUOTE})?|dockerconfigjson: )([A-Za-z0-9+/]{{12,}}=*)",
        '{"auths": {"registry.internal": {"auth": "«{26}==»"}}}',
        lambda value: is_literal(value) and not value.text.islower(),
        rf"auth{QUOTE}: ?{QUOTE}|\b_auth ?=|dockerconfigjson: ",
    ),
    value_rule(
        "sql-password",
        r"(?:(?i:(?:'|(?:user|to) \S+) identified (?:with \w+ )?by|(?:with|login|encrypted) password)"
        r"|IDENTIFIED BY|\bPASSWORD) \\*'([^'\\\n]+)\\*'",
        "CREATE USER app WITH PASSWORD '«{9}»';",
        hint=r"(?i:identified .*by|password) \\*'",
    ),
    value_rule(
        "password",
        r"(?i:password|passwd|secret|token|api[_-]?key)(?:>|\\*\x22 value=\\*\x22)([^\s<>\x22\\]+)(?:<\\?/|\\*\x22)",
        "<password>«{9}»</password>",
        hint=r"(?i:password|passwd|secret|token|key)(?:>[^\s<]+<|\\*\x22 value=)",
    ),
    value_rule(
        "password",
        rf"name: \w*(?:PASSWORD|SECRET|TOKEN|API_KEY|SECRET_KEY)(?:\n|\\+n)[^A-Za-z]*value: {ARGUMENT}",
        "- name: DB_PASSWORD\n  value: «{9}»",
        hint=r"(?:PASSWORD|SECRET|TOKEN|KEY)(?:\n|\\+n)[^A-Za-z]*value: ",
    ),
    value_rule(
        "password",
        r"(?:PASS|PASSWORD|PASSWD|PWD|SECRET|SECRET_KEY)=([^\s\x22'`\\]*[^\s\x22'`\\,;(])(?m:$|\\+[nr]| [^=]|\x22$)",
        "ADMIN_PASSWORD=«{4};({4},!x»",
        lambda value: len(value.text) >= 3 and is_literal(value) and not value.text.endswith(")"),
        _NAMED_HINT,
    ),
    value_rule(
        "password",
        r"(?i:password|passwd): ([^\s\x22'`\\]*\d[^\s\x22'`\\]*)(?m:$|\\+[nr]|\x22$)",
        "db:\n  password: «x7[{4},{4}»",
        lambda value: value.text[-1].isalnum() and "." not in value.text and len(value.text) >= 8 and is_literal(value),
        r"(?i:password|passwd): \S*\d",
    ),
    value_rule("password", rf"ENV \w*(?:PASSWORD|SECRET|TOKEN|API_KEY) +{ARGUMENT}", "ENV DB_PASSWORD «{9}»"),
    value_rule(
        "password",
        rf"(?:auth ?= ?|BasicAuth)\([^(),\n]+, ?{STRING}\)",
        "get(url, auth=('bob', '«{9}»'))",
        hint=r"(?:auth ?= ?|BasicAuth)\(",
    ),
    *_named("password", PASSWORD, '{"password": "«{7}»"}', "DB_PASSWORD=«{7}»"),
    *_named("secret", SECRET, "client_secret = '«{12}»'", "jwt_secret: «{20}»"),
    *_named("api-key", KEY, 'const apiKey = "«{32x}»";', "aws_secret_access_key = «{40}»"),
    value_rule(
        "password",
        r"(?i:(?:password|passphrase|passcode| pw)(?: (?:for|of|on) (?:\S+ ){0,2}\S+)? (?:is|was|to)(?: now)?:?) "
        rf"(?:{STRING}|({PIECE}*[^\s\x22'`\\.,;:)?]))",
        "my password is «{8}7», try again",
        is_stated_password,
        r"(?i:password|passphrase|passcode| pw) (?:is|was|to|for|of|on)\b",
    ),
    value_rule(
        "password",
        rf"(?i:\bpassword) (?:{QUOTE})?({PIECE}*[^\s\x22'`\\.,;:)?])",
        "log in with password «{8}7» again",
        lambda value: value.text[0].isalnum() and is_unlike_words(value),
        rf"(?i:password) (?:{QUOTE})?{_ODD}",
    ),
    value_rule(
        "api-key",
        rf"(?i:(?:token|secret|(?:api|access|secret|my)[ _]key)(?: is)?:?) (?:{QUOTE})?([\w+/=-]{{20,}})",
        "the API key is «{32}», I think",
        is_generated,
        r"(?i:token|secret|(?:api|access|secret|my)[ _]key)(?: is)?:? (?:\\*\W)?[\w+/-]*(?:\d|[a-z][A-Z]{2})",
    ),
)
