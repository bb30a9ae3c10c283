"""Every agent's fixture in one home, the same conversation in several formats, and all that an archive answers."""

import itertools
import json
import shutil

from backtrail import agents
from backtrail.lifecycle.history import History
from backtrail.query.turns import Turns
from support.chat import Chat
from support.fixtures import lay_out

READABLE = [name for name, module in agents.built_in().items() if not agents.load(module).sealed]


def lay_out_all(home):
    """Returns the content of each file of JSON lines, and of each JSON document."""
    for name in READABLE:
        lay_out(home, name)
    files = sorted(path for path in home.path.rglob("*") if path.is_file())
    lines = {path: path.read_bytes() for path in files if path.suffix in (".jsonl", ".ndjson")}
    return lines, {path: path.read_bytes() for path in files if path.suffix == ".json"}


def answers(home):
    """Every turn in full, by agent, session and number. The library is much quicker than a command for each."""
    assert home.run("status").exit_code == 0
    with History() as history:
        turns = Turns(history.db)
        heads = [head for (head,) in history.db.execute("SELECT DISTINCT head FROM place")]
        cited = {head: turns.cite(head) for head in heads}
        return {(each.runner, each.session, each.turn): turns.whole(head) for head, each in cited.items()}


def fresh_answers(home):
    shutil.rmtree(home.store, ignore_errors=True)
    return answers(home)


def problems(home):
    return [problem for store in home.ask("doctor")["stores"] for problem in store["problems"]]


class _Lines(Chat):
    """`ask`, `say` and `shell` in another format."""

    def stamp(self):
        self.add("user", "")
        return self.records.pop()["timestamp"]


class Rollout(_Lines):
    def __init__(self, home, session):
        super().__init__(home, session)
        self.put("session_meta", id=session, cwd=self.cwd)

    @property
    def path(self):
        return self.home.path / f".codex/sessions/2026/03/01/rollout-{self.id}.jsonl"

    def put(self, kind, **payload):
        self.records.append({"timestamp": self.stamp(), "type": kind, "payload": payload})
        return self

    def ask(self, text):
        return self.put("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])

    def say(self, text):
        return self.put(
            "response_item", type="message", role="assistant", content=[{"type": "output_text", "text": text}]
        )

    def shell(self, command, output="", exit_code=0):
        call = f"call_{len(self.records)}"
        self.put(
            "response_item",
            type="function_call",
            call_id=call,
            name="shell",
            arguments=json.dumps({"command": command}),
        )
        ending = json.dumps({"output": output, "metadata": {"exit_code": exit_code}})
        return self.put("response_item", type="function_call_output", call_id=call, output=ending)


class Entries(_Lines):
    ids = itertools.count()

    def __init__(self, home, session):
        super().__init__(home, session)
        self.records.append(
            {"type": "session", "version": 3, "id": session, "timestamp": self.stamp(), "cwd": self.cwd}
        )

    @property
    def path(self):
        return self.home.path / f".pi/agent/sessions/shop/{self.id}.jsonl"

    def put(self, role, content, **fields):
        message = {"role": role, "content": content, **fields}
        self.records.append(
            {"type": "message", "id": f"{next(self.ids):08x}", "timestamp": self.stamp(), "message": message}
        )
        return self

    def ask(self, text):
        return self.put("user", [{"type": "text", "text": text}])

    def say(self, text):
        return self.put("assistant", [{"type": "text", "text": text}])

    def shell(self, command, output="", exit_code=0):
        call = f"call_{len(self.records)}"
        self.put("assistant", [{"type": "toolCall", "id": call, "name": "bash", "arguments": {"command": command}}])
        return self.put("toolResult", [{"type": "text", "text": output}], toolCallId=call, isError=bool(exit_code))


FORMATS = [Chat, Rollout, Entries]


def conclusions(home):
    """Of every turn, once `doctor` has found the archive sound."""
    found = sorted(turn.conclusion for turn in answers(home).values())
    assert home.ask("doctor", "--deep")["deep"]["faults"] == []
    return found
