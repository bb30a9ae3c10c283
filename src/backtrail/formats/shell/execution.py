"""Follows a parsed command from left to right, working out which parts ran and how they ended."""

import re
from typing import Literal

from backtrail.formats.shell import programs, words
from backtrail.formats.shell.error_messages import ErrorMessages
from backtrail.formats.shell.state import DECLARING, ShellState
from backtrail.formats.shell.syntax import (
    MAX_LENGTH,
    UNKNOWN,
    Chain,
    Command,
    Group,
    Redirect,
    Script,
    UnreadableError,
    expand,
    parse,
)
from backtrail.formats.vocabulary import SEARCHERS, SHELLS, VIEWERS
from backtrail.model import Outcome, Touch

# What is known of a part, besides "ok" and "failed":
#   ran     it started, and only the output can say how it ended
#   unseen  it may never have started, but an error of its own in the output would show that it did
#   maybe   nothing can be claimed
Status = Literal["ok", "failed", "ran", "unseen", "maybe"]

_VIEWERS = {"git diff", "git grep", "git blame", *VIEWERS}
_INFALLIBLE = {"", ":", "true", "echo", "printf", "pwd", "set", *DECLARING}
_INCIDENTAL = {"cd", "pushd", "popd", "ls", "find", "wc", "sort", "uniq", "cut", "tr", "column", *_INFALLIBLE}
_DOWNLOADERS = {"curl", "wget"}
# These say so when they fail, so silence means success. A search that matches nothing fails without a word.
_REPORT_FAILURE = (
    {"cd", "pushd", "popd", "mkdir", "chmod", "ls", "git add", *programs.PROGRAMS} - SEARCHERS - _DOWNLOADERS
)
_FILE_BY_FILE = {"rm", "cat", "head", "tail", "nl", "tee", *SEARCHERS}  # one bad operand does not stop the others
_WRITES = {">", ">|", ">>", "&>", "&>>", "1>", "1>>", "2>", "2>>", ">&"}
_DEVICES = ("/dev/", "/proc/", "/sys/")
_LANGUAGES = ("python", "node")
_POWERSHELLS = ("powershell", "pwsh")
_INTERPRETER = re.compile(r"(?i)(?:.*[/\\])?(python|node|powershell|pwsh)[\d.]*(?:\.exe)?")
_MOST_SHELLS = 8
_MOST_OPERANDS = 200  # looked for in the output


class Interpreter:
    """The methods that take a status return whether their part is known to have succeeded."""

    def __init__(self, errors: ErrorMessages, status: Status) -> None:
        self.errors = errors
        self.cut_short = status != "ok" and errors.cut_short()
        self.place = ShellState(exits_well=status == "ok")
        self.touches: list[Touch] = []
        self.views = self.works = self.runs_backtrail = False
        self.pipe: str | None = None  # what the last command printed, where its words say
        self.missed: dict[str, int] = {}  # for each folder that `cd` could not enter, the touches made before
        self.shells = self.size = 0

    def script(self, script: Script, status: Status) -> bool:
        succeeded = False
        for chain in script:
            decides = chain is script[-1] or (status == "ok" and self.place.stops_on_error and len(chain) == 1)
            succeeded = self._chain(chain, status if decides else _started(status))
            if self.place.stops_on_error and not (succeeded or self.place.exits_well):
                self.place.may_have_ended = True
        return succeeded

    def _chain(self, chain: Chain, status: Status) -> bool:
        if len(chain) == 1:
            return self._pipeline(chain[0].stages, status)
        if any(pipeline.joiner == "||" for pipeline in chain):
            status = _started(status)
        elif status == "failed" and self.errors.silent():
            status = "unseen"
        for pipeline in chain:
            if pipeline.joiner == "||":
                status = "maybe"
            own = "ran" if status == "failed" and pipeline is not chain[-1] else status
            if not self._pipeline(pipeline.stages, own) and status in ("ran", "failed"):
                status = "unseen"
        return status in ("ok", "ran")

    def _pipeline(self, stages: list[Command | Group], status: Status) -> bool:
        stalled = self.cut_short and self.works  # an earlier program may be the one that never returned
        if (stalled or self.place.may_have_ended) and status != "maybe":
            status = "unseen"
        self.pipe = None
        if len(stages) == 1:
            return self._stage(stages[0], status, piped=False)
        outer, first = self.place, len(self.touches)
        for stage in stages:
            self.place = outer.subshell(exits_well=False)
            succeeded = self._stage(
                stage, status if stage is stages[-1] else _started(status), piped=stage is not stages[0]
            )
        self.place = outer
        match stages, self.touches[first:]:
            case [Command(words=["cat" | "nl", *_]), Command(words=argv), *_], [Touch(op="read") as read]:
                self.touches[-1:] = [read._replace(locator=lines) for lines in programs.shown_lines(argv, outer)]
        return succeeded

    def _stage(self, stage: Command | Group, status: Status, *, piped: bool) -> bool:
        return self._command(stage, status, piped=piped) if isinstance(stage, Command) else self._group(stage, status)

    def _group(self, group: Group, status: Status) -> bool:
        if not self._write(group.redirects, None, _started(status)):
            status = "maybe"
        outer = self.place
        if group.kind == "background":
            status = _started(status)
        if group.kind in ("subshell", "background"):
            self.place = outer.subshell(exits_well=status == "ok")
        unsure = group.kind == "conditional" or (status != "ok" and _hides_errors(group.redirects))
        succeeded = self.script(group.script, "maybe" if unsure else status)
        self.place, self.pipe = outer, None
        return succeeded or status == "ok"

    def _command(self, command: Command, status: Status, *, piped: bool) -> bool:
        stdin = self.pipe
        for script in command.substitutions:
            self._group(Group("subshell", script, []), "maybe")
        spoken = [expand(word, self.place.variables) for word in command.words]
        if spoken[:1] == ["!"]:
            spoken, status = spoken[1:], "maybe"
        argv = words.unwrapped(spoken)
        name, arguments, place = self._program(argv)
        if (name in SHELLS or name in _POWERSHELLS) and (script := self._inner_script(name, arguments)):
            return self._group(Group("subshell", script, command.redirects), status)
        for redirect in command.redirects:
            if "<" in redirect.operator:
                stdin = self._read(redirect, status)

        touches = _touches(name, programs.Invocation(arguments, stdin, place))
        if name == "git rm" and words.has(words.split(arguments)[0], "r"):
            touches += programs.listed_removals(arguments, self.errors.output)
        self._classify(name, argv, touches, piped=piped)
        ended = self._ending(name, arguments, touches, status, command.redirects)
        self.pipe = programs.printed(argv, stdin) if piped or command.redirects or name in _INFALLIBLE else None
        # The shell opens a file before the program starts, so it changes however the program ends.
        at_fault = ended == "failed" and (name in _REPORT_FAILURE or name in _INFALLIBLE)
        opened = self._write(command.redirects, self.pipe, "failed" if at_fault else _started(status))
        for touch in touches:
            if (opened or at_fault) and (outcome := self._outcome(name, touch, touches, ended)):
                self._claim(touch, outcome, place)
        if ended != "failed":
            self.place.follow(name, arguments if argv else spoken, sure=ended == "ok")
        elif name in ("cd", "pushd"):
            self._missed(" ".join(arguments))
        return opened and ended == "ok"

    def _missed(self, folder: str) -> None:
        """An error names a folder and not a `cd`. With two to that folder, either may have worked."""
        if folder in self.missed:
            del self.touches[self.missed[folder] :]
            self.place.folder = UNKNOWN
        self.missed.setdefault(folder, len(self.touches))

    def _program(self, argv: list[str]) -> tuple[str, list[str], ShellState]:
        """The program's name (two words for git), its arguments, and where it works."""
        if argv[:2] in (["uv", "run"], ["poetry", "run"]) and argv[2:3] in (["python"], ["python3"]):
            argv = argv[2:]
        if argv and (known := _INTERPRETER.fullmatch(argv[0])):
            return known[1].lower(), argv[1:], self.place
        if argv[:1] != ["git"]:
            return "".join(argv[:1]), argv[1:], self.place
        at, place = 1, self.place.subshell(exits_well=False)
        while at + 1 < len(argv) and argv[at].startswith("-"):
            if argv[at] == "-C":
                place.folder = place.path(argv[at + 1])
            elif argv[at].startswith(("--work-tree", "--git-dir")):
                place.folder = UNKNOWN
            at += 2 if argv[at] in ("-C", "-c") else 1
        return " ".join(["git", *argv[at : at + 1]]), argv[at + 1 :], place

    def _inner_script(self, name: str, arguments: list[str]) -> Script:
        options, operands = words.split(arguments, "o")
        self.shells += 1
        if self.shells > _MOST_SHELLS:
            return []
        try:
            if name in _POWERSHELLS:
                from backtrail.formats.shell import powershell

                return powershell.parse(powershell.inline_command(arguments))
            runs = "c" in options and "n" not in options and operands
            return parse(("set -e\n" if "e" in options else "") + operands[0]) if runs else []
        except UnreadableError:
            return []

    def _classify(self, name: str, argv: list[str], touches: list[Touch], *, piped: bool) -> None:
        if name in _VIEWERS and all(touch.op == "read" for touch in touches):
            self.views = self.views or bool(touches) or (not piped and name != "cat")
        elif name not in _INCIDENTAL:
            self.works = True
            self.runs_backtrail = self.runs_backtrail or words.runs_backtrail(argv)

    def _ending(
        self, name: str, arguments: list[str], touches: list[Touch], status: Status, redirects: list[Redirect]
    ) -> Status:
        """Sharpens what is known of a command by what it said."""
        if name in _INFALLIBLE:
            return "ok" if status == "ran" else status
        if status in ("ok", "maybe") or not (name in _REPORT_FAILURE or touches):
            return status
        verdict = self.errors.about(name, (_operands(touches) or arguments)[:_MOST_OPERANDS])
        if verdict == "named":
            return "failed"
        if status == "unseen":
            return status
        if verdict == "doubt" or _hides_errors(redirects):
            return "failed" if status == "failed" and name not in SEARCHERS else "maybe"
        if name in SEARCHERS:
            return "ran"
        return "ok" if status == "ran" and (name in _REPORT_FAILURE or name in _LANGUAGES) else status

    def _outcome(self, name: str, touch: Touch, touches: list[Touch], ended: Status) -> Outcome | None:
        if ended != "failed":
            return "ok" if ended == "ok" or (ended == "ran" and touch.op in ("read", "fetch")) else None
        if len(touches) == 1 or name.startswith(("git", "apply")):  # these do all or nothing
            return "failed"
        if len(touches) > _MOST_OPERANDS:
            return None
        verdict = self.errors.about(name, _operands([touch]))
        if verdict == "named" or not self.errors.lines(name) or verdict == "doubt":
            return "failed"
        return "ok" if name in _FILE_BY_FILE else None

    def _read(self, redirect: Redirect, status: Status) -> str | None:
        """The text that an input redirect gives, if known."""
        if redirect.operator.endswith(("<<", "<<-")) and not redirect.operator.endswith("<<<"):
            return redirect.target
        word = expand(redirect.target, self.place.variables)
        if redirect.operator != "<":
            return word + "\n" if redirect.operator == "<<<" and UNKNOWN not in word else None
        if status == "ok":
            self._claim(Touch("read", word, via="shell"), "ok", self.place)
        return self.place.content(word)

    def _write(self, redirects: list[Redirect], text: str | None, status: Status) -> bool:
        """Claims the files that output goes to, and says whether all could be opened."""
        opened = True
        for redirect in redirects:
            name, operator = expand(redirect.target, self.place.variables), redirect.operator
            if operator not in _WRITES or name == "/dev/null" or (operator == ">&" and name.isdecimal()):
                continue
            blamed = status in ("ran", "unseen") and self.errors.about("", [name]) == "named"
            opened = opened and not blamed and status != "failed"
            content, append = None if operator[0] == "2" else text, ">>" in operator
            if not opened or status in ("ok", "ran"):
                self._claim(programs.written(name, content, append=append), "ok" if opened else "failed", self.place)
            self.place.contents[self.place.path(name)] = content if status in ("ok", "ran") and not append else None
        return opened

    def _claim(self, touch: Touch, outcome: Outcome, place: ShellState) -> None:
        op, path, diff, source, locator, via, *_ = touch
        self.size += len(diff)
        if self.size > 2 * MAX_LENGTH:
            raise UnreadableError
        if op != "fetch":
            unnamed = path in ("", "-") or path[-1] == "/" or "\n" in path or "*" in path
            path, source = UNKNOWN if unnamed else place.path(path), source and place.path(source)
        if UNKNOWN in path or path.startswith(_DEVICES):
            return
        if op == "rename" and outcome == "ok" and self.touches and self.touches[-1][:2] == ("write", source):
            # Writing a temporary file and moving it into place is a write to that place.
            draft = self.touches.pop()
            op, diff, source = "write", draft.diff, draft.source
        elif UNKNOWN in source or source.startswith(_DEVICES):
            op, source = "write", ""
        if op != "read":
            place.contents[path] = None
        self.touches.append(Touch(op, path, diff, source, locator, via, outcome))


def _touches(program: str, run: programs.Invocation) -> list[Touch]:
    if program not in _LANGUAGES:
        return programs.touches(program, run)
    from backtrail.formats.shell import inline_scripts

    return inline_scripts.touches(program, run)


def _started(status: Status) -> Status:
    """The status of a part that runs whenever the whole does, but does not decide its exit status."""
    return "ran" if status in ("ok", "failed") else status


def _operands(touches: list[Touch]) -> list[str]:
    return [path for touch in touches for path in (touch.path, touch.source) if path]


def _hides_errors(redirects: list[Redirect]) -> bool:
    operators = [redirect.operator for redirect in redirects]
    return not {"2>", "2>>", "&>", "&>>"}.isdisjoint(operators) or ("2>&" in operators and ">" in operators)
