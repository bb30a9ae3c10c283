"""What an agent sends a hook, and the reply that it accepts. Most agents, and our plug-ins, share one shape.

The others are told by their keys, since looking an agent up would cost more than all else that a silent hook does.
"""

import json

EVENTS = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "post-tool": "PostToolUse",
    "pre-compact": "PreCompact",
    "stop": "Stop",
}
CAMEL_CASE = {
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_response",
}


class Payload:
    """One call of a hook. A field that the agent did not send is empty."""

    def __init__(self, event: str, agent: str, sent: dict[str, object]) -> None:
        self.event, self.agent = event, agent
        self.camel_case = "sessionId" in sent and "session_id" not in sent
        if self.camel_case:
            sent = {CAMEL_CASE.get(key, key): value for key, value in sent.items()}
            if (spelled := _text(sent, "tool_input")).startswith("{"):  # a patch is sent bare
                sent["tool_input"] = json.loads(spelled)
        self.fired = _text(sent, "hook_event_name") or EVENTS[event]  # the agent's own name for the event
        self.session = _text(sent, "session_id") or _text(sent, "transcript_path")
        self.subagent = _text(sent, "agent_id")
        self.cwd = _text(sent, "cwd")
        self.source = _text(sent, "source").replace("new", "startup")  # or resume, fork, clear or compact
        self.prompt = _text(sent, "prompt")
        self.tool = _text(sent, "tool_name")  # as in the agent's logs; formats/tools.py knows them all
        self.arguments = sent.get("tool_input")
        response = sent.get("tool_response")
        details = response if isinstance(response, dict) else {"output": response}
        # Some agents never say, and then only the output can tell.
        self.failed = bool(_text(sent, "error") or details.get("error") or details.get("resultType") == "failure")
        shown = _text(details, "returnDisplay") or _text(details, "llmContent") or _text(details, "textResultForLlm")
        # A failure may come as a labelled report, where the label would be taken for a part of the error.
        printed = (
            _text(sent, "error").replace("\nOutput: ", "\n", 1),
            shown,
            *(_text(details, key) for key in ("stdout", "stderr", "output")),
        )
        self.output = "" if sent.get("is_interrupt") else "\n".join(filter(None, printed))
        self.replaced = _text(details, "originalFile")  # the file's text before an edit


def read_payload(event: str, agent: str, data: bytes) -> Payload:
    """Raises if the data is not a payload."""
    return Payload(event, agent, json.loads(data.decode("utf-8-sig", errors="replace")))


def reply(payload: Payload, context: str) -> str:
    """What to print so that the context reaches the model. A reply that names another event is rejected."""
    if payload.camel_case:
        return json.dumps({"additionalContext": context}) + "\n"
    return json.dumps({"hookSpecificOutput": {"hookEventName": payload.fired, "additionalContext": context}}) + "\n"


def _text(fields: dict[str, object], key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""
