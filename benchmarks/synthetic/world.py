"""Plays out work on a few projects. Sizes, tool mix and failure rates follow published logs of real work."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from synthetic.claude import ClaudeLog
from synthetic.codex import CodexLog
from synthetic.log import Call
from synthetic.words import Words

PROJECTS = ["shop", "ledger", "gateway", "atlas", "billing", "courier", "pantry", "relay"]
COMMON_NAMES = ["utils.py", "config.py", "models.py", "api.py"]
COMMANDS = ["git status --short", "git diff --stat", "ruff check .", "make build", "ls -la src"]
OTHER_SCRIPTS = ["请修复连接池耗尽的问题", "缓存失效后需要重新加载配置", "почему падает миграция базы"]


@dataclass
class Line:
    text: str
    asked: str | None = None  # the ticket of the turn that wrote it; None for a person


class World:
    """The projects, the agents that work on them, and the record of what really happened."""

    def __init__(self, out: Path, logged_home: str, seed: int, files_per_project: int) -> None:
        self.home, self.rng = out / "home", random.Random(seed)
        self.words, self.logged_home = Words(self.rng), logged_home
        self.now = datetime(2026, 1, 5, tzinfo=UTC)
        self.written = self.turns = self.sessions = 0
        self.changes: dict[tuple[str, str], dict] = {}
        self.failures: list[tuple[str, str]] = []
        self.phrases: list[dict] = []
        self.fixes: list[dict] = []
        self.files: dict[str, list[Line]] = {}
        self.paths: dict[str, list[str]] = {f"{self.logged_home}/work/{name}": [] for name in PROJECTS}
        for root in self.paths:
            for name in COMMON_NAMES + [f"{self.words.name()}.py" for _ in range(files_per_project)]:
                self.create(root, f"{root}/src/{name}", self.words.code(self.words.size(350, 900, 3000)), None)

    def create(self, root: str, path: str, lines: list[str], asked: str | None) -> None:
        self.files[path] = [Line(text, asked) for text in lines]
        self.paths[root].append(path)

    def pick(self, root: str) -> str:
        return self.paths[root][int(len(self.paths[root]) * self.rng.random() ** 3)]

    def edit(self, path: str, asked: str | None) -> Call:
        lines = self.files[path]
        at = self.rng.randrange(len(lines) + 1)
        old = lines[at : at + self.words.size(5, 22, 80)]
        new = [f"{self.words.name()} = {self.rng.randrange(10_000)}", *self.words.code(self.words.size(5, 22, 80))]
        call = Call("edit", path, before=[s.text for s in lines], at=at, old=[s.text for s in old], new=new,
                    lead=[s.text for s in lines[max(0, at - 3) : at]], failed=self.rng.random() < 0.04)  # fmt: skip
        if not call.failed:
            lines[at : at + len(old)] = [Line(text, asked) for text in new]
        return call

    def calls(self, root: str, asked: str, *, subagent: bool) -> list[Call]:
        rng, words, calls = self.rng, self.words, []
        targets = [self.pick(root) for _ in range(words.size(1.5, 6, 25))] if rng.random() < 0.5 else []
        for _ in range(words.size(5, 30, 300)):
            roll = rng.random()
            if targets and roll < 0.42:
                calls.append(self.edit(rng.choice(targets), asked))
            elif targets and roll < 0.45:
                path, lines = f"{root}/src/{words.name()}.py", words.code(words.size(90, 300, 1000))
                self.create(root, path, lines, asked)
                calls.append(Call("write", path, new=lines))
            elif roll > 0.72:
                path = self.pick(root)
                calls.append(Call("read", path, before=[s.text for s in self.files[path]]))
            else:
                command = rng.choice([*COMMANDS, f"rg -n {words.name()} src", f"pytest -q -k {words.name()}"])
                calls.append(Call("shell", command=command, output=words.output(words.size(400, 3500, 30_000))))
        if rng.random() < 0.08:
            calls += self.stumble()
        for call in calls:
            if call.kind in ("edit", "write") and call.failed:
                self.failures.append((call.path, asked))
            elif call.kind in ("edit", "write"):
                change = {"path": call.path, "op": call.kind, "via": "tool", "asked": asked, "subagent": subagent}
                self.changes.setdefault((call.path, asked), change)
        return calls

    def stumble(self) -> list[Call]:
        """A command fails, a look round changes nothing, a remedy follows, and the command passes."""
        module = self.words.name()
        error, remedy = f"ModuleNotFoundError: No module named '{module}'", f"uv add {module.replace('_', '-')}"
        self.fixes.append({"error": error, "command": remedy})
        return [
            Call("shell", command="pytest -q", output=f"{self.words.output(600)}\n{error}", failed=True),
            Call("shell", command="git status --short", output=" M src/api.py"),
            Call("shell", command=remedy, output="Installed 1 package in 14ms"),
            Call("shell", command="pytest -q", output="212 passed in 3.10s"),
        ]

    def turn(self, log: ClaudeLog | CodexLog) -> None:
        rng, words = self.rng, self.words
        self.turns += 1
        asked = f"REQ-{self.turns:06}"
        extra = f" {rng.choice(OTHER_SCRIPTS)}" if rng.random() < 0.05 else ""
        log.ask(f"{asked} {words.prose(words.size(77, 417, 30_000))}{extra}")
        if isinstance(log, ClaudeLog) and rng.random() < 0.08:
            self.save(log.delegate(self.calls(log.cwd, asked, subagent=True)))
        else:
            for call in self.calls(log.cwd, asked, subagent=False):
                if rng.random() < 0.35:
                    log.say(words.prose(words.size(90, 300, 3000)))
                log.call(call)
        verdict = f"Settled on {words.name()} number {self.turns:06}"
        log.say(f"{words.prose(words.size(833, 2202, 10_000))}\n\n{verdict}.")
        self.phrases += [{"text": asked, "in": "q", "turns": 1}, {"text": verdict[3:], "in": "a", "turns": 1}]

    def session(self) -> None:
        root = self.rng.choices(list(self.paths), weights=range(len(PROJECTS), 0, -1))[0]
        if self.rng.random() < 0.3:
            self.edit(self.pick(root), None)  # a person's edit, which no log records
        log = (ClaudeLog if self.rng.random() < 0.7 else CodexLog)(self.words, root, self.now)
        for _ in range(self.words.size(3.5, 17, 200)):
            self.turn(log)
        self.save(log)
        self.sessions += 1
        if isinstance(log, ClaudeLog) and self.rng.random() < 0.06:  # a fork replays its parent's records
            log.id = self.words.uuid()
            log.records = [record | {"sessionId": log.id} for record in log.records]
            self.turn(log)
            self.save(log)
            self.sessions += 1
        self.now = log.now + timedelta(minutes=self.rng.randrange(5, 90))

    def save(self, log: ClaudeLog | CodexLog) -> None:
        self.written += self.write(log.place(), log.text())

    def write(self, place: str, text: str) -> int:
        path = self.home / place
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.write_bytes(text.encode())

    def finish(self) -> dict:
        for path, lines in self.files.items():
            self.write(path.removeprefix(self.logged_home + "/"), "".join(s.text + "\n" for s in lines))
        changed = sorted({path for path, _ in self.changes})
        hot = f"{self.logged_home}/work/{PROJECTS[0]}/src/{COMMON_NAMES[0]}"
        chosen = {hot, *self.sample(changed, 24)} & set(changed)
        return {
            "sessions": self.sessions,
            "turns": self.turns,
            "complete": True,
            "changes": [c for (path, _), c in self.changes.items() if path in chosen],
            "not_changed": [{"path": path, "asked": asked, "why": "failed"} for path, asked in self.failures
                            if path in chosen and (path, asked) not in self.changes],
            "phrases": self.sample(self.phrases, 20),
            "not_said": ["zqreminder"],
            "fixes": self.sample(self.fixes, 10),
            "lines": {path: [s.asked for s in self.files[path]] for path in sorted(chosen)},
            "hot_file": hot,
        }  # fmt: skip

    def sample(self, items: list, count: int) -> list:
        return self.rng.sample(items, min(count, len(items)))
