"""What git says of a file's lines and commits. Each answer is masked, and kept until HEAD moves."""

import zlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from backtrail.git.cache import Question, cache_answers, cached_answer
from backtrail.query.identity.checkouts import Project
from backtrail.query.identity.targets import Target
from backtrail.query.lines.named_lines import lines_on_disk
from backtrail.query.lines.spans import spans_of
from backtrail.query.lines.traced_text import Text

if TYPE_CHECKING:
    from backtrail.git.command import Git
    from backtrail.query.lines.edit_lines import Spot

PAGE = 100  # lines that are blamed together, since a whole file takes several times as long
MARGIN = 20  # git knows a moved line by those round it
NEAR = 3
LONGEST_MESSAGE = 20_000

Answer = TypeVar("Answer")


class Blamed(NamedTuple):
    commit: str  # empty if the line is not committed
    path: str  # the file that it was in then


class Message(NamedTuple):
    hash: str
    author: str
    authored: int
    committed: int
    is_first: bool
    shallow: bool
    text: str


def blamed_lines(target: Target, lines: list[str], first: int, last: int) -> dict[int, Blamed]:
    """For these lines of a text of the file, and some round them; nothing if git cannot say."""
    project = target.project
    if not (lines and project and (path := project.relative(target.name))):
        return {}
    first, last = max((first - 1) // PAGE * PAGE + 1 - MARGIN, 1), min(-(-last // PAGE) * PAGE + MARGIN, len(lines))

    def ask(git: "Git") -> str:
        from backtrail.git.blame import blame_runs

        is_saved = lines_on_disk(target.name) == lines  # then git reads the file, in whatever encoding it has
        text = "" if is_saved else "\n".join([*lines, ""]).encode(errors="replace").decode()
        return "\n".join(" ".join(map(str, run)) for run in blame_runs(git, path, [(first, last)], text=text))

    found: dict[int, Blamed] = {}
    for run in _answer(project, path, "\n".join([f"blame {first} {last}", *lines]), ask):
        start, size, commit, then = run.split(" ", 3)
        found |= dict.fromkeys(range(int(start), int(start) + int(size)), Blamed(commit, then))
    return found


def blamed_before(project: Project, path: str, commit: str, spots: list["Spot"]) -> list[Blamed | None]:
    """Where lines began that a file had before this commit; with no commit, that it has in HEAD."""
    revision = f"{commit}^" if commit else "HEAD"

    def ask(git: "Git") -> str:
        from backtrail.git.blame import blame_runs, text_at

        keys = Text(text_at(git, revision, path).split("\n")).numbers
        places = [spot.place_in(keys) for spot in spots]
        near = {at + step for at in places if at is not None for step in range(-NEAR, NEAR + 1)}
        spans = spans_of([at + 1 for at in sorted(near) if 0 <= at < len(keys) - 1])
        runs = blame_runs(git, path, spans, revision) if spans else []
        began = {run.first + step - 1: f"{run.commit} {run.path}" for run in runs for step in range(run.size)}
        return "\n".join("-" if at is None else began.get(at, "-") for at in places)

    answer = _answer(project, path, f"before {revision} {[(spot.key, spot.at) for spot in spots]}", ask)
    return [None if each == "-" else Blamed(*each.split(" ", 1)) for each in answer] or [None] * len(spots)


def latest_of(target: Target, most: int) -> list[str]:
    """The newest commits of a file or a folder."""
    project = target.project
    if not project or (path := project.relative(target.name)) is None:
        return []

    def ask(git: "Git") -> str:
        from backtrail.git.blame import latest_commits

        return "\n".join(latest_commits(git, path or ".", most))

    return _answer(project, path, f"latest {most}", ask)


def removing_commit(project: Project | None, file: str, lines: list[str]) -> str | None:
    """The one that took these lines from a file; empty if none had them. None if they live on, or git cannot say."""
    if not (lines and project and (path := project.relative(file))):
        return None

    def ask(git: "Git") -> str:
        from backtrail.git.search import commit_that_removed

        return "" if (found := commit_that_removed(git, path, lines)) is None else f"{found}\n"

    return next(iter(_answer(project, path, f"removed {lines}", ask)), None)


def messages(project: Project | None, hashes: Iterable[str | None]) -> dict[str, Message]:
    """Those of these commits that the repository has."""
    if not (project and project.machine):
        return {}
    questions = {name: _question(project, name, "message") for name in hashes if name}
    answers = {name: _recalled(project, question) for name, question in questions.items()}
    if missing := [name for name, answer in answers.items() if answer is None]:
        fresh = dict.fromkeys(missing, "") | (_from_git(project, lambda git: _read_messages(git, missing)) or {})
        _keep(project, {questions[name]: fresh[name] for name in missing})
        answers |= fresh
    return {name: _message(name, answer) for name, answer in answers.items() if answer}


def _read_messages(git: "Git", hashes: list[str]) -> dict[str, str]:
    from backtrail.git.blame import messages_of
    from backtrail.masking.mask import mask

    return {
        each.hash: f"{each.authored} {each.committed} {each.is_first:d} {each.shallow:d} {mask(each.author)}\n"
        + mask(each.message)[:LONGEST_MESSAGE].strip()
        for each in messages_of(git, hashes)
    }


def _message(name: str, answer: str) -> Message:
    head, _, text = answer.partition("\n")
    authored, committed, is_first, shallow, author = head.split(" ", 4)
    return Message(name, author, int(authored), int(committed), is_first == "1", shallow == "1", text)


def _answer(project: Project, path: str, basis: str, ask: Callable[["Git"], str]) -> list[str]:
    """The lines of an answer that rests on `basis` and on the repository's history."""
    question = _question(project, path, basis)
    known = _recalled(project, question)
    if known is None:
        _keep(project, {question: (known := _from_git(project, ask) or "")})
    return known.split("\n") if known else []


def _recalled(project: Project, question: Question) -> str | None:
    fresh = project.once(_fresh_answers)
    return fresh[question] if question in fresh else cached_answer(project.db, question)


def _keep(project: Project, answers: dict[Question, str]) -> None:
    project.once(_fresh_answers).update(answers)
    project.write_cache(lambda writer: cache_answers(writer, answers))


def _fresh_answers(_project: Project) -> dict[Question, str]:
    """What git has just said, which our view of the archive lacks."""
    return {}


def _question(project: Project, subject: str, basis: str) -> Question:
    return project.root, subject, zlib.crc32(f"{project.state} {basis}".encode(errors="replace")), 0


def _from_git(project: Project, ask: Callable[["Git"], Answer]) -> Answer | None:
    if not project.machine:
        return None
    from backtrail.git.command import Git, GitError

    try:
        return ask(Git(project.machine, project.root))
    except GitError:  # without git, what the logs show is still known
        return None
