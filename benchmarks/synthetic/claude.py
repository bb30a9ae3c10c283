"""Writes Claude Code's records."""

from datetime import timedelta

from synthetic.log import Call, Log

REMINDER = "<system-reminder>Harness bookkeeping zqreminder, not the user's words.</system-reminder>"


class ClaudeLog(Log):
    agent_id = ""

    def place(self) -> str:
        stem = f".claude/projects/{self.cwd.replace('/', '-')}/{self.id}"
        return f"{stem}/subagents/agent-{self.agent_id}.jsonl" if self.agent_id else f"{stem}.jsonl"

    def add(self, kind: str, **fields: object) -> None:
        parent = self.records[-1]["uuid"] if self.records else None
        side = {"agentId": self.agent_id} if self.agent_id else {}
        self.records.append(
            {"parentUuid": parent, "isSidechain": bool(side), **side, "type": kind, **fields,
             "uuid": self.words.uuid(), "timestamp": self.tick(), "userType": "external",
             "entrypoint": "cli", "cwd": self.cwd, "sessionId": self.id, "version": "2.1.110",
             "gitBranch": "main"})  # fmt: skip

    def assistant(self, block: dict) -> None:
        usage = {"input_tokens": 3, "cache_creation_input_tokens": 198, "cache_read_input_tokens": 43111,
                 "output_tokens": 178, "service_tier": "standard"}  # fmt: skip
        message = {"model": "claude-opus-4-6", "id": "msg_" + self.words.uuid()[:23], "type": "message",
                   "role": "assistant", "content": [block], "usage": usage | {"iterations": [usage]}}  # fmt: skip
        self.add("assistant", message=message)

    def ask(self, text: str) -> None:
        content: object = text
        if self.words.rng.random() < 0.01:
            image = {"type": "base64", "media_type": "image/png", "data": self.words.blob(300_000)}
            content = [{"type": "text", "text": text}, {"type": "image", "source": image}]
        self.add("user", message={"role": "user", "content": content})
        if self.words.rng.random() < 0.15:
            self.add("user", isMeta=True, message={"role": "user", "content": REMINDER})

    def say(self, text: str) -> None:
        signature = self.words.blob(self.words.size(452, 2028, 60_000))
        self.assistant({"type": "thinking", "thinking": self.words.prose(250), "signature": signature})
        self.assistant({"type": "text", "text": text})

    def tool(self, name: str, args: dict, text: str, detail: object, *, failed: bool = False) -> None:
        call_id = "toolu_" + self.words.uuid().replace("-", "")[:24]
        self.assistant({"type": "tool_use", "id": call_id, "name": name, "input": args})
        for _ in range(self.words.rng.randrange(4)):
            data = {"type": "bash_progress", "output": text[:300], "fullOutput": text[:2500]}
            self.add("progress", data=data, toolUseID=call_id)
        block = {"tool_use_id": call_id, "type": "tool_result", "content": text, "is_error": failed}
        self.add("user", message={"role": "user", "content": [block]},
                 toolUseResult=f"Error: {text}" if failed else detail)  # fmt: skip

    def call(self, c: Call) -> None:
        whole = "\n".join(c.before) + "\n"
        if c.kind == "read":
            shown = c.before[: self.words.size(60, 250, 2000)]
            text = "\n".join(f"{n}\t{s}" for n, s in enumerate(shown, 1))
            file = {"filePath": c.path, "content": "\n".join(shown), "numLines": len(shown), "startLine": 1}
            self.tool("Read", {"file_path": c.path}, text, {"type": "text", "file": file})
        elif c.kind == "shell":
            text = f"Exit code 1\n{c.output}" if c.failed else c.output
            self.tool("Bash", {"command": c.command}, text, {"stdout": c.output, "stderr": ""}, failed=c.failed)
        elif c.kind == "write":
            args = {"file_path": c.path, "content": "\n".join(c.new) + "\n"}
            detail = {"type": "create", "filePath": c.path, "content": args["content"], "structuredPatch": []}
            self.tool("Write", args, f"File created successfully at: {c.path}", detail)
        else:
            old, new = "\n".join(c.lead + c.old), "\n".join(c.lead + c.new)
            start = c.at - len(c.lead) + 1
            patch = {"oldStart": start, "oldLines": len(c.lead + c.old), "newStart": start,
                     "newLines": len(c.lead + c.new), "lines": c.hunk()}  # fmt: skip
            detail = {"filePath": c.path, "oldString": old, "newString": new, "originalFile": whole,
                      "structuredPatch": [patch], "userModified": False, "replaceAll": False}  # fmt: skip
            text = ("<tool_use_error>String to replace not found in file.</tool_use_error>" if c.failed
                    else f"The file {c.path} has been updated successfully.")  # fmt: skip
            args = {"file_path": c.path, "old_string": old, "new_string": new}
            self.tool("Edit", args, text, detail, failed=c.failed)

    def delegate(self, calls: list[Call]) -> "ClaudeLog":
        child = ClaudeLog(self.words, self.cwd, self.now + timedelta(seconds=5))
        child.id, child.agent_id = self.id, f"a{self.words.rng.getrandbits(64):016x}"
        brief, report = self.words.prose(600), self.words.prose(800)
        child.add("user", message={"role": "user", "content": brief})
        for call in calls:
            child.call(call)
        child.say(report)
        detail = {"status": "completed", "agentId": child.agent_id, "prompt": brief}
        self.tool("Agent", {"description": "delegated work", "prompt": brief}, report, detail)
        self.now = max(self.now, child.now)
        self.records[-1]["timestamp"] = self.tick()
        return child
