"""Splits a command line into pipelines of simple commands, in one pass.

Quotes are removed from words. What only the running shell could know becomes UNKNOWN, and a plain variable becomes
its name between two marks, for `expand` to fill in.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

UNKNOWN = "\0"
_QUOTED, _BARE = "\1", "\2"
_VARIABLE = re.compile(rf"([{_QUOTED}{_BARE}])(\w+)\1")

MAX_LENGTH = 4_000_000
MAX_PIECES = 20_000  # words, operators and quoted parts; the body of a here-document counts as none
MAX_DEPTH = 40


class Redirect:
    __slots__ = ("operator", "target")

    def __init__(self, operator: str, target: str) -> None:
        self.operator = operator  # with its descriptor, as in `2>`
        self.target = target  # for a here-document, its text


class Command(NamedTuple):
    words: list[str]
    written: list[str]  # the same words as they were typed
    redirects: list[Redirect]
    substitutions: list["Script"]


class Group(NamedTuple):
    kind: Literal["braces", "subshell", "background", "conditional"]  # loops and functions are conditional too
    script: "Script"
    redirects: list[Redirect]


class Pipeline(NamedTuple):
    joiner: str  # what comes before it: `&&`, `||` or nothing
    stages: list[Command | Group]


Chain = list[Pipeline]
Script = list[Chain]


class UnreadableError(Exception):
    """The command is not shell syntax, or is past a limit."""


_TOKEN = re.compile(
    r"""(?:[ \t\r]|\\\n)*+(?:\#[^\n]*+)?(?:
      (?P<redirect>(?:\d?|&)(?:<<<|<<-?|>>|>[|&]|<[&>]|[<>](?!\()))
    | (?P<plain>[^\s'"\\$`|&;<>()*?\[{]++(?![^\s|&;<>)])(?![<>]\())
    | '(?P<raw>[^'~]*+)'(?![^\s|&;<>)])
    | (?P<test>\(\(.{0,500}?\)\)|\[\[\s.{0,2000}?\s\]\])
    | (?P<operator>&&|\|[|&]?|;;?&?|[&\n)]|\((?:\ *\))?|\Z)
    | (?P<word>))""",
    re.VERBOSE | re.DOTALL,
)
_EXPANSION = r"""
    | \$(?P<variable>[A-Za-z_]\w*+|\{[A-Za-z_]\w*+\})
    | (?P<unknown>\$\(\(.{0,500}?\)\)|\$\{[^}]{0,500}+\}|\$[\d@*\#?$!-]|`(?:[^`\\]|\\.)*+`)
    | (?P<substitution>\$\()
    | (?P<quote>")"""
_BARE_PIECE = re.compile(
    r"""(?P<array>=\([^()]*+\)) | (?P<text>[^ \t\r\n'"\\$`|&;<>()*?\[{=]++|=) | '(?P<raw>[^']*+)'
    | \\(?P<escaped>.) | \$'(?P<coded>(?:[^'\\]|\\.)*+)' | (?P<pattern>[*?\[{]) | (?P<process>[<>]\()"""
    + _EXPANSION
    + r"| (?P<sign>\$)",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_PIECE = re.compile(
    r"""(?P<text>(?:[^"\\$`]++|\\[^"\\$`\n])++) | \\(?P<escaped>.)""" + _EXPANSION + r"| (?P<sign>\$)",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"if": "fi", "for": "done", "select": "done", "while": "done", "until": "done", "case": "esac", "{": "}"}
_KEYWORDS = {*_CLOSERS, *_CLOSERS.values(), "then", "elif", "else", "do", "function"}
_HEADED = ("for", "select", "case")
_CODES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


def parse(command: str) -> Script:
    return _remembered(command) if len(command) < 1000 else _parse(command)


def _parse(command: str) -> Script:
    if len(command) > MAX_LENGTH:
        raise UnreadableError
    return _Parser(command.replace(_QUOTED, UNKNOWN).replace(_BARE, UNKNOWN)).script("")


_remembered = lru_cache(maxsize=1024)(_parse)


def is_literal(word: str) -> bool:
    return not (UNKNOWN in word or _QUOTED in word or _BARE in word)


def expand(word: str, variables: dict[str, str]) -> str:
    if _QUOTED not in word and _BARE not in word:
        return word

    def value(found: re.Match[str]) -> str:
        text = variables.get(found[2], UNKNOWN)
        splits = found[1] == _BARE and re.search(r"[\s*?\[]", text)
        # The home folder is written `~`, which means it only at the start of a path.
        inside = text[:1] == "~" and found.start() and not re.fullmatch(r"\w+=", word[: min(found.start(), 100)])
        return UNKNOWN if splits or inside or len(text) > 1000 else text

    return _VARIABLE.sub(value, word)


def unescape(text: str) -> str:
    r"""With `\n` and the like as `printf` reads them."""
    return re.sub(r"\\(.)", lambda code: _CODES.get(code[1], UNKNOWN), text)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = self.depth = self.pieces = 0
        self.documents: list[tuple[Redirect, bool]] = []  # here-documents whose text starts after this line

    def script(self, closer: str) -> Script:  # noqa: C901, PLR0912, PLR0915
        """Everything up to the closing word or bracket. One loop, because it runs for every word of every command."""
        self.depth += 1
        script: Script = []
        chain: Chain = []
        stages: list[Command | Group] = []
        command = Command([], [], [], [])
        group: Group | None = None
        joiner = ""
        defining = False
        while True:
            token = self.match(_TOKEN)
            kind = token.lastgroup or ""
            word = written = token[kind]
            if kind == "redirect":
                (group or command).redirects.append(self.redirect(word, command))
                continue
            if kind == "word":
                word, written = self.word(command)
            elif kind == "raw":
                written = f"'{word}'"
            elif kind == "test":
                word = UNKNOWN
            keyword = written if written in _KEYWORDS and not command.words else ""
            if kind != "operator" and not keyword:
                if written == "{" and defining:  # `function name {`
                    keyword, command = "{", Command([], [], [], [])
                else:
                    command.words.append(word)
                    command.written.append(written)
                    continue
            if keyword in _CLOSERS or written == "(":
                group, defining = self.group(written, defining=defining), False
                continue
            if keyword == "function" or written[:1] == "(":
                command, defining = Command([], [], [], []), True
                continue
            if written == "\n" and self.documents:
                self.read_documents()
            if written == ")" and closer == "esac":  # what came before was a pattern
                command, group, stages = Command([], [], [], []), None, []
                continue
            if group:
                stages.append(group)
                group = None
            if command.words or command.redirects:
                stages.append(command)
                command = Command([], [], [], [])
            if written in ("|", "|&"):
                self.skip_line_breaks()
                continue
            if stages:
                chain.append(Pipeline(joiner, stages))
                stages = []
            if written in ("&&", "||"):
                joiner = written
                self.skip_line_breaks()
                continue
            if chain:
                script.append([Pipeline("", [Group("background", [chain], [])])] if written == "&" else chain)
                chain, joiner = [], ""
            if written == closer:
                self.depth -= 1
                return script
            if written in ("", ")") or written in _CLOSERS.values():
                raise UnreadableError

    def match(self, pattern: re.Pattern[str]) -> re.Match[str]:
        self.pieces += 1
        found = pattern.match(self.text, self.at)
        if not found or self.pieces > MAX_PIECES or self.depth > MAX_DEPTH:
            raise UnreadableError
        self.at = found.end()
        return found

    def group(self, opener: str, *, defining: bool) -> Group:
        script = self.script(_CLOSERS.get(opener, ")"))
        if (
            script
            and isinstance(heading := script[0][0].stages[0], Command)
            and heading.written[1:2] == ["in"]
            and opener in _HEADED
        ):
            # All that matters of `for NAME in ...` is that it sets a variable.
            heading.words[:] = heading.written[:] = [f"{heading.words[0]}={UNKNOWN}"] if opener != "case" else []
        if defining or opener not in ("(", "{"):
            return Group("conditional", script, [])
        return Group("subshell" if opener == "(" else "braces", script, [])

    def skip_line_breaks(self) -> None:
        while (token := _TOKEN.match(self.text, self.at)) and token["operator"] == "\n":
            self.match(_TOKEN)
            self.read_documents()

    def redirect(self, operator: str, command: Command) -> Redirect:
        self.at = (token := self.match(_TOKEN)).start(token.lastgroup or 0) - (token.lastgroup == "raw")
        target, written = self.word(command)
        redirect = Redirect(operator, target)
        if operator.lstrip("0") in ("<<", "<<-"):
            self.documents.append((redirect, written != target))
        return redirect

    def read_documents(self) -> None:
        for redirect, quoted in self.documents:
            indent = "\t*" if redirect.operator.endswith("-") else ""
            end = re.compile(rf"\n{indent}{re.escape(redirect.target)}\r?(?:\n|\Z)").search(self.text, self.at - 1)
            body = self.text[self.at : end.start() + 1 if end else None]
            self.at = end.end() if end else len(self.text)
            if indent:
                body = re.sub(r"(?m)^\t+", "", body)
            redirect.target = body if quoted else re.sub(r"\\(?:([$`\\])|\n)", r"\1", body)
        self.documents.clear()

    def word(self, command: Command) -> tuple[str, str]:
        start, parts, quoted = self.at, [], False
        while quoted or self.text[self.at : self.at + 1] not in " \t\r\n|&;()":
            if not quoted and self.text[self.at] in "<>" and self.text[self.at + 1 : self.at + 2] != "(":
                break
            piece = self.match(_QUOTED_PIECE if quoted else _BARE_PIECE)
            match piece.lastgroup:
                case "quote":
                    quoted = not quoted
                case "text" | "raw" | "sign" as kind:
                    parts.append(piece[kind])
                case "escaped":
                    # `src\main.py` was meant for a Windows shell.
                    windows = bool(parts) and piece["escaped"].isalnum()
                    parts.append(UNKNOWN if windows else piece["escaped"].strip("\n"))
                case "coded":
                    parts.append(unescape(piece["coded"]))
                case "variable":
                    mark = _QUOTED if quoted else _BARE
                    parts.append(mark + piece["variable"].strip("{}") + mark)
                case "substitution" | "process":
                    command.substitutions.append(self.script(")"))
                    parts.append(UNKNOWN)
                case kind:
                    parts.append("=" + UNKNOWN if kind == "array" else UNKNOWN)
        word, written = "".join(parts), self.text[start : self.at]
        if not written:
            raise UnreadableError
        return (UNKNOWN if word[:1] == "~" and written[0] != "~" else word), written
