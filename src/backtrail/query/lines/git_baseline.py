"""What git shows was in a file before an edit, where the edit's log does not."""

import zlib

from backtrail.git.cache import cache_answers, cached_answer
from backtrail.machine import Machine
from backtrail.query.identity.checkouts import Project
from backtrail.query.identity.targets import Target
from backtrail.query.lines.claims import TRIED
from backtrail.query.lines.named_lines import lines_in
from backtrail.query.lines.recorded_hunks import Edit
from backtrail.query.lines.traced_text import Text
from backtrail.query.lines.tracing import Trace
from backtrail.text.line_keys import WHOLE, keys_of, numbers, squeezed


def drop_committed_lines(machine: Machine, target: Target, found: Trace, asked: set[int]) -> None:
    """An edit did not write lines that were committed there before it."""
    project, text = target.project, found.text
    written: dict[Edit, list[int]] = {}
    for number, (edit, _, source) in found.origins.items():
        if not source:
            written.setdefault(edit, []).append(number)
    # A hunk that is still intact, with its context, needs no second opinion.
    doubtful = [
        edit
        for edit, lines in written.items()
        if not asked.isdisjoint(lines) and (edit.flags & WHOLE or edit.side not in text.keys)
    ]
    if not (doubtful and project and (path := project.relative(target.name))):
        return
    # The lines that each edit loses are kept until HEAD moves, to save starting git.
    basis = f"{project.state} {[(edit.at, written[edit]) for edit in doubtful]}"
    question = (project.root, path, zlib.crc32(basis.encode() + text.keys), doubtful[0].at)
    if (answer := cached_answer(project.db, question)) is None:
        was_running = project.contents is not None
        older = (_committed(machine, target, text, edit, written[edit]) for edit in doubtful)
        answer = fresh = ",".join(" ".join(map(str, lines)) for lines in older)
        if project.contents and not was_running:
            project.write_cache(lambda writer: cache_answers(writer, {question: fresh}))
    for edit, dropped in zip(doubtful, answer.split(","), strict=False):
        _drop(found, edit, list(map(int, dropped.split())))


def _committed(machine: Machine, target: Target, text: Text, edit: Edit, lines: list[int]) -> list[int]:
    before = committed_keys(machine, target, edit.at)
    return (_repeated if edit.flags & WHOLE else _in_place)(text, edit, lines, before) if before else []


def committed_keys(machine: Machine, target: Target, at: int) -> bytes:
    """The keys of the file's lines as last committed before that time. Empty if git cannot say."""
    project = target.project
    if not (at and project and (path := project.relative(target.name))):
        return b""
    from backtrail.git.command import Git, GitError
    from backtrail.git.contents import Contents

    names = (project.relative(project.local(logged)) for logged in target.paths if target.holds(logged, at))
    try:
        contents = project.contents = project.contents or Contents(Git(machine, project.root))
        commit = contents.commit_before(at)
        for name in dict.fromkeys([*names, path]):
            if commit and name and (blob := contents.blob_at(commit, name)):
                return project.once(_blob_keys, blob)
    except GitError:
        pass
    return b""


def _blob_keys(project: Project, blob: str) -> bytes:
    lines = lines_in((project.contents and project.contents.blob(blob)) or "")
    return keys_of(squeezed("\n".join(lines).encode(errors="replace"))) if lines else b""


def _repeated(text: Text, edit: Edit, lines: list[int], before: bytes) -> list[int]:
    """Of a file that was written whole, the lines that it had anywhere."""
    old = set(numbers(before))
    repeated = [number for number in lines if text.numbers[number - 1] in old]
    # If all of it is there, the commit is more likely this very work under a wrong date; unless it has more, now gone.
    written = set(numbers(edit.side))
    differs = len(repeated) < len(lines) or not written <= old or not old <= written.union(text.numbers)
    return repeated if differs and any(text.lines[n - 1].strip() for n in repeated) else []


def _in_place(text: Text, _: Edit, lines: list[int], before: bytes) -> list[int]:
    """The lines that stood between the same neighbours. The edit's own look-alikes are gone, or on another branch."""
    passages = ((number, text.keys_at(max(number - 1, 1), number + 1)) for number in lines)
    held = [number for number, keys in passages if keys in before and before.count(keys) >= text.keys.count(keys)]
    return held if any(text.lines[number - 1].strip() for number in held) else []


def _drop(found: Trace, edit: Edit, lines: list[int]) -> None:
    for number in lines:
        del found.origins[number]
    dropped = set(lines)
    for index, claim in enumerate(found.claims if dropped and not edit.flags & WHOLE else ()):
        if claim.edit <= edit and claim.kind != TRIED:
            found.claims[index] = claim.among({mark for mark in claim.marks if abs(mark) not in dropped})
