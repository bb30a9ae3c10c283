"""What to ask about a generated history, and what the answers must hold."""

import json
import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from pathlib import Path

ANY_REQUEST = r"REQ-\d{6}"  # every generated prompt opens with a ticket
ANY_SESSION = r"\b[0-9a-f]{8}-"


class HistoryError(Exception):
    """The history cannot be used as it is."""


class Facts:
    def __init__(self, history: Path) -> None:
        self.truth = json.loads((history / "truth.json").read_text("utf-8"))
        self.home = history / "home"
        self.hot = Path(self.truth["hot_file"])
        self.project = self.hot.parents[1]
        logged_home = self.project.parents[1]
        if not (logged_home.exists() and logged_home.samefile(self.home)):
            raise HistoryError(f"the logs call {self.home} {logged_home}: mount it there, or leave out --history")
        self.logs = sorted(self.home.glob(".c*/**/*.jsonl"))
        try:
            self.choose_files()
            self.choose_words()
            self.choose_session()
            self.choose_error()
        except (StopIteration, ValueError) as error:
            raise HistoryError(f"{history} is too small to hold every case: try 10 MB or another seed") from error

    def requests(self, path: Path) -> str:
        """A pattern for any request that changed the file."""
        return "|".join(change["asked"] for change in self.truth["changes"] if change["path"] == str(path))

    def choose_files(self) -> None:
        changes = self.truth["changes"]
        counts = Counter(change["path"] for change in changes)
        # deja-vu does not read sub-agents' logs by default.
        self.cold = Path(min((change["path"] for change in changes if not change["subagent"]), key=counts.get))
        texts, authors = self.hot.read_text().split("\n"), self.truth["lines"].get(str(self.hot), [])
        lines = [(n, text, asked) for n, (text, asked) in enumerate(zip(texts, authors, strict=False), 1) if asked]
        distinct = [line for line in lines if len(line[1].strip()) > 20 and texts.count(line[1]) == 1]
        self.line, self.line_text, self.line_request = next(iter(distinct[len(distinct) // 2 :]))

    def choose_words(self) -> None:
        verdict = next(phrase["text"] for phrase in self.truth["phrases"] if phrase["in"] == "a")
        _, _, self.word, _, number = verdict.split()
        self.phrase, self.after_word = f"on {self.word} number", f"number {number}"

    def choose_session(self) -> None:
        """The Claude Code session of median size among those that neither are a fork nor have one."""
        by_first_record, starts = defaultdict(list), []
        for log in self.home.glob(".claude/projects/*/*.jsonl"):
            with log.open("rb") as file:
                record = json.loads(file.readline())
            request = re.search(ANY_REQUEST, json.dumps(record["message"]))[0]
            by_first_record[record["uuid"]].append((log.stat().st_size, log, request))
            starts.append(record["timestamp"])
        self.last_week = f"{datetime.fromisoformat(max(starts)) - timedelta(days=7):%Y-%m-%d}"
        alone = sorted(logs[0] for logs in by_first_record.values() if len(logs) == 1)
        _, self.session_log, self.session_request = next(iter(alone[len(alone) // 2 :]))
        self.session = self.session_log.stem

    def choose_error(self) -> None:
        remedies = {fix["error"]: fix["command"] for fix in self.truth["fixes"]}
        errors = re.compile("|".join(map(re.escape, remedies)).encode() or b"(?!)")
        found = next(match for log in self.logs if (match := errors.search(log.read_bytes())))
        self.error = found[0].decode()
        self.remedy = remedies[self.error]
        self.error_project = Path(json.loads(re.search(rb'"cwd":("[^"]+")', found.string)[1]))
