"""Which lines and which words are worth a place in an agent's context. The cues are English."""

import re

from backtrail.query import prose, reasons

# Asides: on what the agent is about to look at, and on its editor's warnings.
ASIDE = re.compile(r"(?i)\blet me (?:\w+ )?(?:check|look|see|read|find|search|verify)\b|\bdiagnostics?\b")
IMPORTING = re.compile(r'(?:import|from|use|using|#include|package) |\t(?:\w+ )?"[\w./-]+"$')


def is_telling(line: str) -> bool:
    """Nobody needs a reason for a bracket or an import."""
    return sum(map(str.isalnum, line[:200])) > 3 and not is_import(line)


def is_import(line: str) -> bool:
    return IMPORTING.match(line) is not None


def gives_a_cause(said: str) -> bool:
    return prose.has(prose.words(said), prose.CAUSES) and not ASIDE.search(said)


def says_what(question: str) -> bool:
    return len(question) >= reasons.TERSE and not reasons.is_reply(question) and not re.fullmatch(r"/\S+", question)


def says_something(said: str) -> bool:
    return len(said) >= reasons.THIN and not (prose.is_patter(said) or ASIDE.search(said))
