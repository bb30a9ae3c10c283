"""Telling what a person said from what an agent program wrapped around it."""

import re

OWN_FRAME = "backtrail-history"
WRAPPERS = (
    OWN_FRAME,
    "system[-_](?:reminder|notification|instructions?)",
    "ide_(?:opened_files?|selection|diagnostics|context|state)",
    "environment_(?:context|details)",
    "(?:user_|permissions )instructions",
    "(?:task|subagent|agent|bash)[-_]notification",
    "(?:user-prompt-submit|session-start|(?:pre|post)-tool-use|stop)-hook",
    "hook_(?:context|prompt|result)",
    "local-command-(?:caveat|stdout|stderr)",
    "bash-std(?:out|err)",
    "available-deferred-tools",
    "collaboration_mode",
    "fork-boilerplate",
    "new-diagnostics",
    "recommended_plugins",
    "session_context",
    "turn_aborted",
)
OPENING = re.compile(f"<({'|'.join(WRAPPERS)})(?: [^<>\n]{{0,500}})?>")
FENCE = re.compile(r"^ {0,3}```", re.MULTILINE)


def spoken(text: str) -> str:
    """The text without injected blocks. A tag that is only mentioned, or quoted as code, stays."""
    if "<" not in text:
        return text.strip()
    kept: list[str] = []
    closings: dict[str, int] = {}
    start = scanned = fences = 0
    for opening in OPENING.finditer(text):
        if opening.start() < start:
            continue
        name = opening[1]
        fences += len(FENCE.findall(text, scanned, opening.start()))
        scanned = opening.start()
        if (fences % 2 and name != OWN_FRAME) or not _opens_block(text, opening, start):
            continue
        # Remembered, so that many openings with one closing or none cost a single search.
        if 0 <= closings.get(name, 0) < opening.end():
            closings[name] = text.find(f"</{name}>", opening.end())
        end = closings[name] + len(name) + 3
        in_a_sentence = text.startswith(" ", opening.end()) and text[end : end + 1] not in ("", "\r", "\n", "<")
        if closings[name] >= 0 and not in_a_sentence:
            kept.append(text[start : opening.start()])
            start = scanned = end
    kept.append(text[start:])
    return "\n".join(piece.strip() for piece in kept if piece.strip())


def inside(tag: str, text: str) -> str:
    """What the first `<tag>` holds; empty if there is none."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _opens_block(text: str, opening: re.Match[str], start: int) -> bool:
    """A program starts a block on a line of its own or joins it to the text; a person sets a tag among words."""
    before = text[max(start, opening.start() - 40) : opening.start()]
    after = text[opening.end() : opening.end() + 1]
    if before.rstrip(" \t")[-1:] in ("", "\n") or after in ("\r", "\n"):
        return True
    quoted = before[-1] in "`'\"(" or after in " `'\".,"
    return not quoted and (opening[1] == OWN_FRAME or before[-1] != " ")
