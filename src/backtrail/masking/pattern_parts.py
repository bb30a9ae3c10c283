"""Pieces of RE2 patterns that several tables of rules share. Released rules use them, so they never change."""
# ruff: noqa: S105

START = r"(?:\b|_|\\[nrt]|%[0-9A-F]{2})"  # of a word, also after an escape
QUOTE = r"""\\*["'`]"""
ESCAPED_TEXT = r"""(?:[^"'\\\n]|\\+[^"'\\\n])"""
ESCAPED_STRING = rf"""\\+["']({ESCAPED_TEXT}+(?:\\+"\w{ESCAPED_TEXT}*){{0,3}})\\+["']"""
STRING = rf"""(?:"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|`([^`\n]+)`|{ESCAPED_STRING})"""
PIECE = r"""[^\s"'`\\]"""
ARGUMENT = rf"""(?:{STRING}|([^\s"'`\\-]{PIECE}*))"""
IN_COMMAND = r"(?:[^\n|;&]|\\\n)*?"
PASSWORD = (
    r"(?:(?i:pass(?:word|wd|phrase)|pwd|(?:db|smtp|user|admin|mail|redis|mysql|ftp|root|auth|store|ssh)_?(?:pass|pw))"
    r"|_PASS|_PW|\bpass)"
)
SECRET = r"(?i:secret|secret[_-]?key(?:_base)?)"
KEY = (
    r"(?:(?i:token|credentials?|key-data"
    r"|(?:api|access|account|app|auth|client|encryption|license|master|private|service|signing|subscription)[_-]?key)"
    r"|_KEY|_SALT|\bAUTH)"
)
ANY_NAME = f"(?:{PASSWORD}|{SECRET}|{KEY})"
