"""Payloads as Gemini CLI, Qwen Code and Copilot CLI send them."""

import json

import pytest

ERROR = "ModuleNotFoundError: No module named 'yaml'"


def sent(home, agent, payload):
    ran = home.run("hook", "post-tool", "--agent", agent, stdin=json.dumps({"cwd": str(home.project), **payload}))
    return json.loads(ran.stdout or "{}")


@pytest.mark.usefixtures("work")
@pytest.mark.parametrize("spell", [dict, json.dumps])
def test_a_camel_case_payload_gets_a_top_level_reply_once(home, spell):
    payload = {"sessionId": "new", "toolName": "view", "toolArgs": spell({"path": str(home.project / "cart.py")})}
    assert "auditors" in sent(home, "copilot", payload)["additionalContext"]
    assert sent(home, "copilot", payload) == {}


@pytest.mark.parametrize(
    "ending",
    [
        {"error": f"Command: pytest\nOutput: {ERROR}\nExit Code: 1"},
        {"tool_response": {"llmContent": f"Output: {ERROR}", "returnDisplay": ERROR}},
        {"tool_response": {"llmContent": ERROR}},
    ],
)
def test_an_error_is_found_in_what_was_shown_and_the_reply_names_the_agents_event(home, work, ending):
    past = work.agent("Get the tests to pass again")
    past.shell("pytest", ERROR, 1).shell("pip install pyyaml").shell("pytest", "3 passed").save()
    home.run("index")
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "pytest"}, **ending}
    reply = sent(home, "gemini", {"session_id": "new", "hook_event_name": "AfterTool", **call})["hookSpecificOutput"]
    assert (reply["hookEventName"], "pip install pyyaml" in reply["additionalContext"]) == ("AfterTool", True)
