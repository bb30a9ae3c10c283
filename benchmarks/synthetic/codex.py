"""Writes Codex's records."""

import json
from datetime import datetime

from synthetic.log import Call, Log
from synthetic.words import Words


class CodexLog(Log):
    def __init__(self, words: Words, cwd: str, now: datetime) -> None:
        super().__init__(words, cwd, now)
        self.started = now
        self.add("session_meta", id=self.id, timestamp=self.tick(), cwd=cwd, originator="codex-tui",
                 cli_version="0.120.0", source="cli", base_instructions={"text": words.prose(15_000)})  # fmt: skip
        self.message("user", f"<environment_context>\n<cwd>{cwd}</cwd> zqreminder\n</environment_context>")

    def place(self) -> str:
        return f".codex/sessions/{self.started:%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"

    def add(self, kind: str, **payload: object) -> None:
        self.records.append({"timestamp": self.tick(), "type": kind, "payload": payload})

    def message(self, role: str, text: str) -> None:
        part = {"type": "input_text" if role == "user" else "output_text", "text": text}
        self.add("response_item", type="message", role=role, content=[part])

    def ask(self, text: str) -> None:
        turn = self.words.uuid()
        self.add("event_msg", type="task_started", turn_id=turn)
        self.add("turn_context", turn_id=turn, cwd=self.cwd, user_instructions=self.words.prose(2500))
        self.message("user", text)
        self.add("event_msg", type="user_message", message=text, images=[])

    def say(self, text: str) -> None:
        self.add("response_item", type="reasoning", summary=[], encrypted_content=self.words.blob(1400))
        self.add("event_msg", type="agent_message", message=text)
        self.message("assistant", text)

    def call(self, c: Call) -> None:
        call_id = "call_" + self.words.uuid().replace("-", "")[:24]
        if c.kind in ("read", "shell"):
            self.exec(call_id, c)
        else:
            self.patch(call_id, c)
        usage = {"input_tokens": 48211, "cached_input_tokens": 44800, "output_tokens": 312, "total_tokens": 48523}
        self.add("event_msg", type="token_count", info={"total_token_usage": usage, "last_token_usage": usage})

    def exec(self, call_id: str, c: Call) -> None:
        command, output = c.command, c.output
        if c.kind == "read":
            command = f"sed -n '1,220p' {c.path.removeprefix(self.cwd + '/')}"
            output = "\n".join(c.before[:220])
        args = json.dumps({"cmd": command, "workdir": self.cwd})
        self.add("response_item", type="function_call", name="exec_command", arguments=args, call_id=call_id)
        self.add("event_msg", type="exec_command_end", call_id=call_id, command=["/bin/bash", "-lc", command],
                 cwd=self.cwd, aggregated_output=output[:2000], exit_code=int(c.failed))  # fmt: skip
        text = f"Wall time: 0.2 seconds\nProcess exited with code {int(c.failed)}\nOutput:\n{output}"
        self.add("response_item", type="function_call_output", call_id=call_id, output=text)

    def patch(self, call_id: str, c: Call) -> None:
        path = c.path.removeprefix(self.cwd + "/")
        head = [f"*** Add File: {path}"] if c.kind == "write" else [f"*** Update File: {path}", "@@"]
        patch = "\n".join(["*** Begin Patch", *head, *c.hunk(), "*** End Patch", ""])
        self.add("response_item", type="custom_tool_call", call_id=call_id, name="apply_patch", input=patch)
        done = f"Success. Updated the following files:\n{'A' if c.kind == 'write' else 'M'} {path}\n"
        output = (f"apply_patch verification failed: Failed to find expected lines in {c.path}" if c.failed
                  else json.dumps({"output": done, "metadata": {"exit_code": 0}}))  # fmt: skip
        self.add("response_item", type="custom_tool_call_output", call_id=call_id, output=output)
