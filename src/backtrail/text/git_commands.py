"""Recognising calls of git in the text of a command."""

import re

WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s;&|"'])+"""
GIT = rf"\bgit(?:\.exe)?(?: +-[cC] +{WORD}| +--[\w-]+(?:={WORD})?){{0,8}} +"  # up to the subcommand
# After a quotation mark it is a phrase to search for or print, unless a shell is given it to run.
_COMMIT = rf"""(?:(?<!["'`])|(?<=c ["'])){GIT}commit(?![\w-])(?! +(?:--dry-run|--help|-h)\b)"""


def find_commit(command: str) -> re.Match[str] | None:
    """The first `git commit` in a command, whatever options stand between the two words."""
    return re.search(_COMMIT, command) if "commit" in command else None
