"""The jobs in a shell command, as one would type them again, without the looks round and the pipes that trim output."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from backtrail.formats.shell.syntax import Command, Group, Script, UnreadableError, parse
from backtrail.formats.vocabulary import SHELLS, VIEWERS
from backtrail.paths import is_under, name_of, resolve


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


READ_ONLY = VIEWERS | _words(
    """ls ll less more fgrep ag find fd cut sort uniq tr wc tee
    echo printf pwd which whereis type command file stat du df tree diff cmp comm column date sleep wait true false :
    test [ [[ ps lsof netstat ss free top uptime nproc hostname md5sum sha256sum shasum
    printenv whoami id uname basename dirname realpath readlink xxd od hexdump strings set exit read man popd pgrep"""
)
GIT_LOOKS = _words(
    """status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list cat-file merge-base describe reflog
    shortlog show-ref for-each-ref check-ignore diff-tree"""
)
SETUP = _words("cd pushd source . export unset nvm")
WRAPPERS = _words("env time timeout sudo nice nohup npx bunx uvx pnpx")
RUNNERS = {"uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec", "mise exec", "python -m"}
TASK_RUNNERS = _words("make just task mise npm pnpm yarn bun rake tox nox gradle gradlew mvn")
INQUIRIES = _words(
    """view list ls get describe logs status show info doc help version env checks api search inspect ps curl jq yq
    freeze tree outdated why graph metadata images audit"""
)
# After these words the next is still a part of a job's name.
_GROUPING = _words("run mod pip compose pr container image volume config audit")
# What a job is for, by any word of its name. `how` takes each word for its purpose as well.
PURPOSES = {
    "format": _words("format fmt gofmt goimports gofumpt prettier black rustfmt isort"),
    "install": _words("install add sync tidy dependencies deps"),
    "test": _words("test tests pytest unittest jest vitest mocha rspec phpunit ctest nextest tox playwright e2e spec"),
    "typecheck": _words("typecheck mypy pyright tsc tsgo"),
    "lint": _words("lint linter ruff eslint clippy flake8 pylint rubocop shellcheck vet biome check"),
    "build": _words("build compile gcc g++ cc clang javac rustc cmake ninja"),
}
CHECKS = ("test", "typecheck", "lint", "build")
_PLAIN = re.compile(r"\w[^|&;<>\n`$]*")
_CHANGES_FILES = re.compile(r" (?:-[a-zA-Z]?i\b|--in-place|-delete|-exec (?!grep|cat|ls|wc|head))")
_MESSAGES = _words("-m -am --message --body --title --notes")
_TERSE = _words("node npm pnpm yarn bun ruby php docker")  # to these, -v is --version
_NAME = re.compile(r"[a-z][a-z\d:_-]*")


class Job(NamedTuple):
    text: str  # with the `cd` and the settings that it ran under
    name: str  # what a rerun shares with it: `pytest`, `go test`, `npm run lint`
    arguments: tuple[str, ...]  # the rest of its words, and the folder that it moved to
    purpose: str  # a key of PURPOSES, or empty
    kind: Literal["check", "action", "inquiry", "setup"]
    hidden: bool  # a pipe or a later command took the place of its exit status
    room: int | None  # the lines that a pipe let through, if its ending may be lost; 0 if only chosen ones
    whole: bool  # `text` is all of it: no here-document or loop is left out


@lru_cache(maxsize=512)
def jobs_in(command: str, cwd: str = "") -> tuple[Job, ...]:
    if _PLAIN.fullmatch(command) and _is_look(command.split(), command):  # spares most commands the parser
        return ()
    try:
        return tuple(_jobs(parse(command), cwd, [], hidden=False, whole=True))
    except (UnreadableError, RecursionError):
        return ()


def purpose_of(words: list[str]) -> str:
    return next((purpose for purpose, names in PURPOSES.items() if not names.isdisjoint(words)), "")


def _jobs(script: Script, cwd: str, setup: list[str], *, hidden: bool, whole: bool) -> Iterator[Job]:
    for chain in script:
        for number, pipeline in enumerate(chain):
            covered = hidden or chain is not script[-1] or any(later.joiner == "||" for later in chain[number + 1 :])
            first = pipeline.stages[0]
            if isinstance(first, Group):
                unseen = covered or len(pipeline.stages) > 1
                yield from _jobs(
                    first.script, cwd, [*setup], hidden=unseen, whole=whole and first.kind != "conditional"
                )
                continue
            stages = [stage for stage in pipeline.stages if isinstance(stage, Command)]
            if first.written and (first.written[0] in SETUP or not _bare(first)):
                if step := _setup_step(first, cwd):
                    setup.append(step)
                    yield Job(
                        step,
                        first.written[0],
                        arguments=(),
                        purpose="",
                        kind="setup",
                        hidden=covered,
                        room=None,
                        whole=whole,
                    )
            elif working := [at for at, stage in enumerate(stages) if _works(stage)]:
                kept, filters = stages[: working[-1] + 1], stages[working[-1] + 1 :]
                room = min((lines for stage in filters if (lines := _room(stage)) is not None), default=None)
                yield _job(kept, stages[working[0]], setup, hidden=covered or bool(filters), room=room, whole=whole)


def _job(stages: list[Command], main: Command, setup: list[str], *, hidden: bool, room: int | None, whole: bool) -> Job:
    text = " && ".join([*setup, " | ".join(map(_typed, stages))])
    program, *rest = _bare(main) or [""]
    if program == "git":
        rest = _after_git_options(rest)
    name = [program]
    while rest and _NAME.fullmatch(rest[0]) and (len(name) == 1 or name[-1] in _GROUPING):
        name.append(rest.pop(0))
    if program in ("pytest", "mypy", "eslint", "jest", "rm", "cp", "mv", "mkdir"):  # these take no subcommand
        name, rest = name[:1], name[1:] + rest
    elif program in ("python", "node", "ruby", "tsx", *SHELLS) and rest and rest[0][:1] != "-":
        name.append(name_of(rest.pop(0)))
    words = re.findall(r"[a-z\d+]+", " ".join(name))
    purpose = "" if program in ("git", "gh") else purpose_of(words)
    asks = not INQUIRIES.isdisjoint(name) and name != ["go", "get"] and name[-1] != "fix"
    inline = rest[:1] in (["-c"], ["-e"]) and program in ("python", "node", "ruby")
    if asks or inline:
        kind: Literal["check", "action", "inquiry"] = "inquiry"
    else:
        kind = "check" if purpose in CHECKS and {"--fix", "--write", "-u"}.isdisjoint(rest) else "action"
    folders = [step[3:] for step in setup if step.startswith("cd ")]
    whole = whole and "<<" not in text and "\n" not in text
    return Job(
        text,
        " ".join(name),
        arguments=(*folders, *rest),
        purpose=purpose,
        kind=kind,
        hidden=hidden,
        room=room,
        whole=whole,
    )


def _room(stage: Command) -> int | None:
    program, *options = stage.written or [""]
    if program not in ("head", "tail"):
        return None if program in ("tee", "cat") else 0
    lines = int(number[0]) if (number := re.search(r"\d{1,9}", " ".join(options))) else 10
    return None if program == "tail" and lines > 5 else lines


def _bare(command: Command) -> list[str]:
    """The program and its arguments, without the settings and launchers before it."""
    words, wrapped = list(command.written), False
    while words:
        words[0] = words[0] if "=" in words[0] else re.sub(r"(?<=python)[\d.]+$", "", name_of(words[0]))
        if " ".join(words[:2]) in RUNNERS and len(words) > 2:
            words, wrapped = words[2:], True
        elif "=" in words[0] or (words[0] in WRAPPERS) or (wrapped and re.match(r"[-\d]", words[0])):
            words, wrapped = words[1:], True
        else:
            break
    return words


def _works(stage: Command) -> bool:
    words = _bare(stage)
    if words[:1] == ["xargs"]:
        words = [word for word in words[1:] if word[:1] not in "-{"]
    if words[:1] == ["git"]:
        words = ["git", *_after_git_options(words[1:])]
    return bool(words) and (not _is_look(words, " ".join(words)) or bool(_outputs(stage)))


def _is_look(words: list[str], text: str) -> bool:
    if words[-1] in ("--help", "--version") or words[1:] == ["-V"] or (words[1:] == ["-v"] and words[0] in _TERSE):
        return True
    if words[:2] == ["git", "config"]:
        return len([word for word in words[2:] if word[:1] != "-"]) < 2 and "--unset" not in words
    if words[0] == "git":
        listing = r"git (?:branch|remote|tag|stash (?:list|show).*|worktree list)(?: -[avr]+| --(?:show|list|cont).*)*"
        return not GIT_LOOKS.isdisjoint(words[1:2]) or re.fullmatch(listing, text) is not None
    return words[0] in READ_ONLY and not (words[0] in ("sed", "find") and _CHANGES_FILES.search(text))


def _after_git_options(words: list[str]) -> list[str]:
    while words and words[0][:1] == "-":
        words = words[2 if words[0] in ("-C", "-c") else 1 :]
    return words


def _outputs(stage: Command) -> list[str]:
    writes = (each for each in stage.redirects if each.operator in (">", ">>") and each.target.isprintable())
    return [f"{each.operator} {each.target}" for each in writes if not each.target.startswith(("/dev/", "/tmp/"))]  # noqa: S108


def _typed(stage: Command) -> str:
    reads = [each for each in stage.redirects if each.operator.startswith("<")]
    inputs = [f"< {each.target}" if each.operator == "<" and each.target.isprintable() else "<<…" for each in reads]
    words = stage.written
    if words[:1] in (["git"], ["gh"]):  # a message is for one occasion, and may run to pages
        words = [
            words[0],
            *('"…"' if flag in _MESSAGES and word[0] in "\"'" else word for flag, word in pairwise(words)),
        ]
    return " ".join([*words, *inputs, *_outputs(stage)])


def _setup_step(stage: Command, cwd: str) -> str:
    if stage.written == ["env"]:  # it only prints
        return ""
    if stage.written[0] not in ("cd", "pushd") or len(stage.words) != 2 or not stage.words[1].isprintable():
        return " ".join(stage.written)
    folder = resolve(stage.words[1], cwd)
    if folder == cwd:
        return ""
    inside = cwd and is_under(folder, cwd) and stage.written[1] == stage.words[1]
    return f"cd {folder[len(cwd) :].lstrip('/') if inside else stage.written[1]}"
