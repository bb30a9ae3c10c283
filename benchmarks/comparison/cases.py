"""The cases: for each, what backtrail is asked, and the nearest thing that deja-vu can be asked."""

from collections.abc import Callable
from pathlib import Path

from comparison.facts import ANY_REQUEST, ANY_SESSION, Facts
from comparison.live_log import LiveLog
from comparison.servers import Page, ToolCall
from comparison.tool import Ask

Pair = tuple[Ask, Ask | None]
COMMON_WORDS = "file name"
TASK, COMMAND = "ruff", r"ruff check \."
SILENCE = r"\A\s*\Z"

# Each group counts once in the mean.
HEADLINE = [
    ["why, hot file"],
    ["why, cold file"],
    ["find, rare phrase"],
    ["search, two common words"],
    ["how"],
    ["hook prompt, speaks"],
    ["hook pre-tool on a command, silent", "hook pre-tool, speaks", "hook post-tool on a read, speaks"],
    ["find, after a new turn"],
]


def why(path: Path, requests: str) -> Pair:
    return Ask(["why", str(path)], requests), Ask(["blame", str(path)], ANY_SESSION)


def find(phrase: str, expected: str) -> Pair:
    return Ask(["find", phrase], expected), Ask(["search", f'"{phrase}"' if " " in phrase else phrase], expected)


def alike(args: list[str], expected: str, peer_expected: str | None = None) -> Pair:
    return Ask(args, expected), Ask(args, peer_expected or expected)


def commands(f: Facts) -> dict[str, Pair]:
    hot, requests = str(f.hot), f.requests(f.hot)
    ours, peer_blame = why(f.hot, requests)
    return {
        "why, hot file": (ours, peer_blame),
        "why, cold file": why(f.cold, f.requests(f.cold)),
        "why --check": (Ask(["why", "--check", hot], r"\d+ turn"), None),
        "why PATH:LINE": (Ask(["why", f"{hot}:{f.line}"], f.line_request), peer_blame),
        "blame": (Ask(["blame", hot], requests), peer_blame),
        "find, rare phrase": find(f.phrase, f.after_word),
        "find, rare word": find(f.word, f.after_word),
        "search, two common words": alike(["search", COMMON_WORDS], ANY_REQUEST, ANY_SESSION),
        "how": alike(["how", TASK], COMMAND),
        "fix": (Ask(["fix", f.error], f.remedy, cwd=f.error_project), Ask(["fix", f.error], f.remedy)),
        "recall": (Ask(["recall", f.session, "0"], f.session_request), Ask(["ctx", f.session], ANY_REQUEST)),
        "show": alike(["show", f.session], ANY_REQUEST),
        "last": alike(["last"], ANY_REQUEST),
        "recap": (Ask(["recap", "--since", f.last_week], ANY_REQUEST), None),
        "files": alike(["files", COMMON_WORDS], r"\w\.py"),
        "status": (Ask(["status"], f"{f.truth['turns']}|{f.truth['turns']:,}"), Ask(["stats"], r"Sessions +[1-9]")),
        "handoff": alike(["handoff", f.session], ANY_REQUEST),
        "restore": (Ask(["restore", "--json", hot], requests), Ask(["restore", hot], "replaced spans? recorded")),
        "sources": alike(["sources"], r"(?i)claude.*[1-9]"),
    }


def hook(event: str, payload: dict, expected: str, peer_command: str | None, peer_payload: dict | None = None) -> Pair:
    peer_expected = SILENCE if expected == SILENCE else "additionalContext"
    peer = Ask([peer_command], peer_expected, peer_payload or payload) if peer_command else None
    return Ask(["hook", event], expected, payload), peer


def hooks(f: Facts) -> dict[str, Pair]:
    def prompt(text: str) -> dict:
        return {"hook_event_name": "UserPromptSubmit", "prompt": text}

    def before(tool: str, **arguments: str) -> dict:
        return {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments, "tool_use_id": "toolu_1"}

    def after(tool: str, **arguments: str) -> dict:
        return before(tool, **arguments) | {"hook_event_name": "PostToolUse", "tool_response": {}}

    def edit(path: str) -> dict:
        return before("Edit", file_path=path, old_string=f.line_text, new_string="pass")

    hot, unknown, requests = str(f.hot), str(f.project / "src/unheard_of.py"), f.requests(f.hot)
    start = {"hook_event_name": "SessionStart", "source": "startup"}
    named = prompt(f"Why is {f.hot.relative_to(f.project)} written like this?")
    failure = before("Bash", command="pytest -q") | {
        "hook_event_name": "PostToolUseFailure",
        "error": f"Exit code 1\n{f.error}",
    }
    # deja-vu has no hook after a tool. It tells a file's history before an edit, as backtrail does after a read.
    return {
        "hook session-start, speaks": hook("session-start", start, ANY_REQUEST, "hook-context"),
        "hook session-start, silent": (Ask(["hook", "session-start"], SILENCE, start, Path("/")), None),
        "hook prompt, speaks": hook("prompt", named, requests, "hook-prompt"),
        "hook prompt, silent": hook("prompt", prompt("Sketch zeppelins for my nephew"), SILENCE, "hook-prompt"),
        "hook pre-tool, speaks": hook("pre-tool", edit(hot), f.line_request, "hook-tool"),
        "hook pre-tool, silent": hook("pre-tool", edit(unknown), SILENCE, "hook-tool"),
        "hook pre-tool on a command, silent": (
            Ask(["hook", "pre-tool"], SILENCE, before("Bash", command="make build")),
            Ask(["hook-tool"], "", before("Bash", command="make build")),  # deja-vu may say how often it was run
        ),
        "hook post-tool on a read, speaks": hook(
            "post-tool", after("Read", file_path=hot), requests, "hook-tool", edit(hot)
        ),
        "hook post-tool on a read, silent": hook(
            "post-tool", after("Read", file_path=unknown), SILENCE, "hook-tool", edit(unknown)
        ),
        "hook post-tool on a shell read, speaks": hook(
            "post-tool", after("Bash", command=f"sed -n '1,2000p' {f.hot.relative_to(f.project)}"), requests, None
        ),
        "hook post-tool on a failure, speaks": (Ask(["hook", "post-tool"], f.remedy, failure, f.error_project), None),
    }


def mcp_find(phrase: str, expected: str) -> tuple[ToolCall, ToolCall]:
    return ToolCall("find", {"phrase": phrase}, expected), ToolCall("recall", {"query": f'"{phrase}"'}, expected)


def mcp_calls(f: Facts) -> dict[str, tuple[ToolCall, ToolCall | None]]:
    path, error = {"path": str(f.hot)}, {"error": f.error}
    return {
        "MCP why_check": (ToolCall("why_check", path, r"\d+ turn"), None),
        "MCP why_file": (ToolCall("why_file", path, f.requests(f.hot)), ToolCall("blame", path, ANY_SESSION)),
        "MCP find": mcp_find(f.phrase, f.after_word),
        "MCP recall_turn": (
            ToolCall("recall_turn", {"session": f.session, "turn": 0}, f.session_request),
            ToolCall("recall_context", {"query": f.session_request}, f.session_request + " [A-Za-z]+ [a-z]"),
        ),
        "MCP search": (
            ToolCall("search", {"query": COMMON_WORDS}, ANY_REQUEST),
            ToolCall("recall", {"query": COMMON_WORDS}, ANY_SESSION),
        ),
        "MCP fix": (ToolCall("fix", error, f.remedy), ToolCall("fix", error, f.remedy)),
        "MCP how": (ToolCall("how", {"task": TASK}, COMMAND), ToolCall("how", {"what": TASK}, COMMAND)),
    }


def pages(f: Facts) -> dict[str, Page]:
    """Each is named after the command that it is to beat."""
    hot, requests = {"path": str(f.hot)}, f.requests(f.hot)
    return {
        "viewer, start page (status)": Page("", {}, r"\w\.py"),
        "viewer, hot file (blame)": Page("file", hot, requests),
        "viewer, its timeline (why)": Page("changes", hot, requests),
        "viewer, one line (why PATH:LINE)": Page("lines", hot | {"lines": str(f.line)}, f.line_request),
        "viewer, conversation (show)": Page("session", {"id": f.session}, f.session_request),
        "viewer, two common words (search)": Page("search", {"q": COMMON_WORDS}, ANY_REQUEST),
    }


AFTER_A_TURN: dict[str, Callable[[LiveLog], Pair]] = {
    "find, after a new turn": lambda log: find(log.phrase, log.after_phrase),
    "why, after a new turn": lambda log: why(log.edited, log.request),
    "search, after a new turn": lambda _: alike(["search", COMMON_WORDS], ANY_REQUEST, ANY_SESSION),
    "how, after a new turn": lambda _: alike(["how", TASK], COMMAND),
}
MCP_AFTER_A_TURN: dict[str, Callable[[LiveLog], tuple[ToolCall, ToolCall]]] = {
    "MCP find, after a new turn": lambda log: mcp_find(log.phrase, log.after_phrase),
}
