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
    "(?:agent|available|manually_attached)_(?:skills|transcripts)",
    "fork-boilerplate",
    "new-diagnostics",
    "recommended_plugins",
    "session_context",
    "turn_aborted",
)
OPENING = re.compile(f"<({'|'.join(WRAPPERS)})(?: [^<>\n]{{0,500}})?>")
FENCE = re.compile(r"^ {0,3}```", re.MULTILINE)
ELEMENT = re.compile(r"\s*+<([a-z][\w-]{0,60}+)(?: [^<>\n]{0,500})?>")
# Programs add tags in most releases. People use tags too, so these count only in a text that holds nothing else.
CONTEXT_TAG = re.compile(
    r"<(?:(?:system|skill|heartbeat|tick)[ >]|(?:context|file|attachment) \w+="
    r"|[\w-]+[_-](?:context|reminders?|notifications?|notice|skills?|files|info|status|state|hook|tools)[ >])"
)
# News of a background task or from another agent, with the program's banner if there is one.
NOTICE = re.compile(
    r"\s*+(?:(?:An?|Another|The) [\w -]{1,40} (?:sent|completed|finished) an? [\w ]{1,50}:\s*"
    r"|\[[A-Z][A-Z -]{5,60}\]\n[^<]{0,1500})?"
    r"<((?:task|subagent|agent|bash)[-_]notification|(?:teammate|agent|cross-session)-message)(?: [^<>\n]{0,500})?>"
)
# All that a program sends for empty input, on an interruption, or to keep the model going.
FILLER = re.compile(
    r"[(\[<](?i:no (?:content|message|text|input)|(?:empty|blank)(?: (?:message|input|content))?)[)\]>]"
    r"|\[Request interrupted by user[^\]\n]*\]|\[(?:System|SYSTEM): (?s:.*)\]"
    r"|Tool loaded\.|Continue from where you left off\.|Unknown (?:skill|slash command): \S+"
    r"|(?:Briefly inform the user about the task result|Perform any necessary follow-up actions in response)(?s:.*)"
)


def spoken(text: str) -> str:
    """What a person said in a text that is logged under their role; empty if a program sent all of it."""
    if "<" in text:
        text = "" if notice(text) is not None else _without_wrappers(text)
        if (tags := only_elements(text)) and all(map(CONTEXT_TAG.match, tags)):
            return ""
    return "" if FILLER.fullmatch(text := text.strip()) else text


def notice(text: str) -> str | None:
    """What a notification or another agent's message holds; None for any other text.

    The words round it are the program's too, unless they ask something: then a person has pasted it.
    """
    if not (opening := NOTICE.match(text)):
        return None
    body, closed, after = text[opening.end() :].rpartition(f"</{opening[1]}>")
    return body.strip() if closed and "?" not in after and not body.startswith(" ") else None


def only_elements(text: str) -> list[str]:
    """The opening tags of a text that is nothing but `<tag>…</tag>` blocks; empty for any other text."""
    tags, at, text = [], 0, text.rstrip()
    while (opening := ELEMENT.match(text, at)) and (end := text.find(f"</{opening[1]}>", opening.end())) >= 0:
        tags.append(opening[0].lstrip())
        at = end + len(opening[1]) + 3
    return tags if at == len(text) else []


def _without_wrappers(text: str) -> str:
    """A tag that is only mentioned, or quoted as code, stays."""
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


def slash_command(text: str) -> str:
    """The command as it was typed, if the text is Claude Code's record of one; otherwise empty."""
    name = inside("command-name", text) if text.startswith(("<command-name>", "<command-message>")) else ""
    return name and f"/{name.lstrip('/')} {inside('command-args', text)}".strip()


def _opens_block(text: str, opening: re.Match[str], start: int) -> bool:
    """A program starts a block on a line of its own or joins it to the text; a person sets a tag among words."""
    before = text[max(start, opening.start() - 40) : opening.start()]
    after = text[opening.end() : opening.end() + 1]
    if before.rstrip(" \t")[-1:] in ("", "\n") or after in ("\r", "\n"):
        return True
    quoted = before[-1] in "`'\"(" or after in " `'\".,"
    return not quoted and (opening[1] == OWN_FRAME or before[-1] != " ")
