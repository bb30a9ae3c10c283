"""What kind of thing a sentence says, by its wording. The cues are English; other languages are ranked without them."""

import re

from backtrail.query.reasons.sentences import Sentence, joined, sentences
from backtrail.query.reasons.terms import terms

CAUSE, PURPOSE, FAULT, CONTRAST, STEP, CHECK, REPORT, RETELLING, MUSING, LOOKING, MISHAP = (1 << n for n in range(11))
REASONING = CAUSE | PURPOSE | FAULT | CONTRAST

_PHRASES = {
    CAUSE: """because|since|otherwise|cause|causes|caused|causing|due to|reason|which means|this means|meaning|leads to
        |leading to|issue is|problem is|bug is|issue was|problem was|bug was|that's why|therefore|risk""",
    PURPOSE: """so|avoid|avoids|avoiding|prevent|prevents|preventing|ensure|ensures|ensuring|to keep|keeps|to allow
        |allows|lets|in order|this way|to make|makes|making|consistent|consistency|compatibility|safe|safer|goal""",
    FAULT: """not|never|doesn't|don't|can't|cannot|isn't|aren't|wasn't|won't|wouldn't|didn't|no longer|fails|fail
        |failing|missing|stale|wrong|incorrect|incorrectly|silently|broken|breaks|bug|race|lost|lose|duplicate
        |duplicated|duplication|redundant|inconsistent|unnecessary""",
    CONTRAST: "instead|rather|but|however|only|even|without|already|still|currently|previously|was|were|before",
    STEP: """let me|i can|i'll|i will|i'm going|i am going|now i|next i|i need to|i should|i have all|i have the
        |now let's""",
    LOOKING: """i'm checking|i'm running|i'm rerunning|i'm reading|i'm looking|i'm inspecting|i'm verifying
        |i'm searching|i'm reviewing|i'm re reading|i'm rereading|i'm locating|i'm opening|i'm tracing|i'm confirming
        |i'm scanning|i'll check|i'll run|i'll rerun|i'll read|i'll look|i'll inspect|i'll verify""",
    MISHAP: """patch didn't|patch did not|patch failed|patch missed|patch context|apply cleanly|edit failed|edit didn't
        |hunk failed""",
    CHECK: """tests pass|test passes|tests passed|lint passes|all clean|all green|is complete|now complete|as expected
        |diagnostics|all tests|pushed|committed and|succeeded|successfully|looks good""",
    MUSING: """what if|alternatively|another option|one option|or maybe|or even|or we|or i|i wonder|not sure
        |let me check|let me look|let me see|let me read|let me think|let me verify""",
    RETELLING: "the user wants|the user is|user asked|user said|they want|they're asking",
}
_PROCEDURE = frozenset(  # as `terms` gives them
    terms("""commit push pushed rebase merge stash conflict lint subagent PR branch worktree checkout detached upstream
    patch suite passed passing installed environment skill guidance rerun typecheck CI plan draft continue proceed""")
)
_CUES = {phrase.strip(): cue for cue, phrases in _PHRASES.items() for phrase in phrases.split("|")}
_PAIR_STARTS = {phrase.split()[0] for phrase in _CUES if " " in phrase}
_WORD = re.compile(r"[a-z']+")
_CODE = re.compile(r"`[^`]*`")
_OPENS_A_STEP = frozenset({"now", "next", "first", "then", "finally", "let's", "here's", "here", "also"})
_UNDER_WAY = frozenset(
    """adding applying checking creating editing fixing implementing inspecting looking opening reading rerunning
    running searching starting updating verifying writing""".split()  # noqa: SIM905
)
_IRREGULAR = frozenset({"made", "wrote", "put", "set", "ran", "done", "found"})
_FILLERS = frozenset({"good", "great", "perfect", "excellent", "done", "ok", "okay", "alright", "right"})


def cues_in(sentence: str) -> int:
    words = _WORD.findall((_CODE.sub("", sentence) if "`" in sentence else sentence).lower().replace("’", "'"))
    words = words[1:] if words[:1] == ["so"] else words  # there it only links two thoughts
    found = 0
    for word in _CUES.keys() & words:
        found |= _CUES[word]
    for at, word in enumerate(words):
        if word in _PAIR_STARTS:
            found |= _CUES.get(" ".join(words[at : at + 2]), 0) | _CUES.get(" ".join(words[at : at + 3]), 0)
    found |= STEP * bool(found & LOOKING)
    first = words[0] if words else ""
    if (first in _OPENS_A_STEP and (sentence[-1] == ":" or len(words) < 10)) or (first in _FILLERS and len(words) < 4):
        found |= STEP
    if first in _UNDER_WAY and len(words) < 12 and not found & FAULT:
        found |= STEP | LOOKING
    verb = words[1] if first in ("i", "i've", "we") and len(words) > 1 else first
    if (verb.endswith("ed") and verb != "need") or verb in _IRREGULAR:
        found |= REPORT
    return found


def gives_a_cause(said: str) -> bool:
    return bool(said) and bool(cues_in(said) & (CAUSE | PURPOSE)) and not said.endswith(":")


def is_progress_talk(cues: int) -> bool:
    """Whether a sentence only announces a step, reports a check, or tells of trouble with the agent's own tools."""
    explains = cues & (CAUSE if cues & LOOKING else CAUSE | PURPOSE)
    return bool(cues & MISHAP or (cues & (STEP | CHECK) and not explains))


def procedure_share(words: set[str], code: set[str]) -> float:
    """How many of a text's terms are about the way of working, such as commits, unless the code is about that too."""
    return len((words & _PROCEDURE) - code) / (len(words) + 3)


def prose_length(sentence: str) -> int:
    """How many of its characters are not code or paths."""
    text = _CODE.sub("", sentence) if "`" in sentence else sentence
    if "/" in text or "_" in text or "(" in text:
        text = re.sub(r"\S*(?:\w[/_(]|/\w)\S*", "", text)
    return len(text) if text.isascii() else len(text.encode())


def opening_words(markdown: str, enough: int) -> str:
    """The first sentences that say something, until there are `enough` characters."""
    kept: list[Sentence] = []
    for sentence in sentences(markdown):
        if sum(len(each.text) for each in kept) >= enough and not kept[-1].text.endswith(":"):
            break
        if not (is_progress_talk(cues_in(sentence.text)) or sentence.text.endswith("?")):
            kept.append(sentence)
    return joined(kept) if kept else ""
