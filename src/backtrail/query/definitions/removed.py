"""A definition that is no longer there: who wrote it, who removed it, and why."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from backtrail.errors import BacktrailError
from backtrail.git.command import Git
from backtrail.git.search import Mention, commits_mentioning
from backtrail.machine import Machine
from backtrail.masking.mask import mask
from backtrail.paths import as_url, is_under
from backtrail.query.commits.commit_of_edit import commits_of, message_of
from backtrail.query.commits.git_answers import messages
from backtrail.query.commits.git_history import GitEntry, entry_of
from backtrail.query.definitions.lookup import NameQuery, Site, changed_sources, naming_first, source_lines
from backtrail.query.files.file_actions import Act, acts_on
from backtrail.query.files.hits import EVIDENCE, Hit, first_and_latest, hit_of
from backtrail.query.filters import Filters
from backtrail.query.identity.targets import target_in
from backtrail.query.reasons.explain import Quotation, explain, explain_commit
from backtrail.query.reasons.sources import CommitMessage, Subject
from backtrail.query.turns import Turns
from backtrail.store.bodies import expand
from backtrail.text.code_lines import is_significant
from backtrail.text.definitions import definition_at, is_called, may_define
from backtrail.text.hunks import Hunk, hunks

Role = Literal["wrote", "changed", "moved", "removed"]


class Event(NamedTuple):
    """What one call did to the definition."""

    at: int
    head: int
    session: int
    role: Role
    file: str
    act: Act
    diff: list[str]  # the hunk
    focus: list[int]  # the definition's lines in it


class TurnChange(NamedTuple):
    hit: Hit
    role: Role


class CommitChange(NamedTuple):
    hit: GitEntry
    role: Role
    text: str  # the lines that it wrote or removed


class WhyRemoved(NamedTuple):
    artifact: str
    file: str  # where it last was
    name: str
    removed: bool
    text: str  # as much of it as the last change shows
    turns: int
    sessions: int
    evidence: dict[str, str]
    candidates: list[str]
    reasons: list[Quotation]  # these three are about its removal; if nothing is known of that, about its writing
    request: Quotation | None
    afterwards: list[Quotation]
    hits: list[TurnChange]  # in order of time
    commits: list[CommitChange]  # its writing or removal, where no turn shows that


def histories_by_file(turns: Turns, query: NameQuery) -> dict[str, list[Event]]:
    """The logged history of each definition with this name, by the file that last held it."""
    files = query.files or _files_with_word(turns, query)
    histories = {file: events for file in files if (events := list(_events(turns, query, file)))}
    for file in sorted(histories, key=lambda file: histories[file][-1].at):
        last = histories[file][-1]
        arrivals = (other for other, own in histories.items() if other != file and _continues(last, own))
        if moved_to := next(arrivals, None):
            earlier = [each for each in histories.pop(file) if each.head != last.head or each.role != "removed"]
            later = [each._replace(role="moved") if each.role == "wrote" else each for each in histories[moved_to]]
            known = {(each.at, each.head) for each in earlier}
            histories[moved_to] = earlier + [each for each in later if (each.at, each.head) not in known]
    return histories


def last_committed_in(machine: Machine, query: NameQuery) -> list[str]:
    """The file from which a recent commit took it, for a name that no log knows."""
    with suppress(BacktrailError):
        for commit in reversed(commits_mentioning(Git(machine, query.project.root), query.word, [])):
            files = (f"{query.project.root}/{path}" for path, role, *_ in _patched(commit, query) if role == "removed")
            if found := [file for file in files if is_under(file, query.folder or query.project.root)]:
                return found
    return []


def why_removed(
    turns: Turns, machine: Machine, query: NameQuery, file: str, events: list[Event], *, limit: int, filters: Filters
) -> WhyRemoved | None:
    """None if neither the logs nor git show it in that file."""
    roles = [each.role for each in events]
    missing = {"wrote"}.difference(roles) | {"removed"}.difference(roles[-1:])
    commits = _commits(machine, query, sorted({file, *(each.file for each in events)}), missing)
    if not (events or commits):
        return None
    condition, values = filters.sql(turns.db)
    sql = f"SELECT turn FROM place WHERE turn IN ({','.join(str(each.head) for each in events)}) AND {condition}"
    heads = {head for (head,) in turns.db.execute(sql, values)}
    kept = list({(each.head, each.role): each for each in events if each.head in heads}.values())
    shown = first_and_latest(kept, limit)
    hits = [TurnChange(_hit(turns, query, each), each.role) for each in shown]
    by_git = [each.hit for each in commits if each.role == "removed" or not hits]
    last = None if by_git or not hits else hits[-1].hit
    return WhyRemoved(
        artifact=as_url(file),
        file=file,
        name=query.name,
        removed=True,
        text="\n".join(events[-1].diff[at][1:] for at in events[-1].focus) if events else commits[-1].text,
        turns=len({each.head for each in kept}),
        sessions=len({each.session for each in kept}),
        evidence=EVIDENCE,
        candidates=[],
        reasons=last.reasons if last else by_git[-1].reasons if by_git else [],
        request=last and last.request,
        afterwards=last.afterwards if last else [],
        hits=hits,
        commits=commits,
    )


def has_moved(found: WhyRemoved, site: Site) -> bool:
    """Whether a namesake elsewhere is this definition: it has most of the lines that were taken out."""
    now = set(map(str.strip, source_lines(site.path)[site.definition.first - 1 : site.definition.last]))
    then = {line.strip() for line in found.text.split("\n") if is_significant(line)}
    return 2 * len(then & now) >= len(then) > 0


def _continues(last: Event, other: list[Event]) -> bool:
    """Whether the turn that ended one file's history of it goes on in another: a move, or a renamed file."""
    return any(each.head == last.head and (each.role == "wrote" or each.act == last.act) for each in other)


def _files_with_word(turns: Turns, query: NameQuery) -> list[str]:
    """No index has the words of edits, but a turn is searched in far less time than it is loaded."""
    files = changed_sources(query)
    sql = f"""SELECT id, body FROM turn
              WHERE id IN (SELECT turn FROM touch WHERE changed AND artifact IN ({",".join(map(str, files))}))"""
    likely = [turn for turn, body in turns.db.execute(sql) if query.word.encode() in expand(body)]
    touches = (touch for turn in likely for touch in turns.load(turn).changes() if query.word in touch.diff)
    named = {touch.path for touch in touches if any(may_define(line, query.word) for line in touch.diff.split("\n"))}
    return sorted(set(map(query.project.local, named)).intersection(files.values()))


def _events(turns: Turns, query: NameQuery, file: str) -> Iterator[Event]:
    target = target_in(query.project, file)
    sql = f"""SELECT DISTINCT head, session, turn, at FROM touch JOIN place USING (turn)
              WHERE changed AND {target.sql()} ORDER BY at, turn"""
    loaded = ((head, session, turns.load(turn)) for head, session, turn, _ in turns.db.execute(sql).fetchall())
    acts = [
        (head, session, act) for head, session, turn in loaded for act in acts_on(turn, target.paths) if act.changed
    ]
    owner = query.name.rpartition(".")[0].rpartition(".")[2]
    if not (any(owner in act.touch.diff for *_, act in acts) or owner in "\n".join(source_lines(file))):
        return
    standing: Event | None = None  # the last that left it in the file
    for head, session, act in acts:
        touch, at = act.touch, act.tool.at or act.turn.at or 0
        role, diff, focus = _effect(file, touch.diff, query)
        wiped = touch.op == "delete" or (touch.diff.startswith("@@ -0,0") and query.word not in touch.diff)
        if standing and wiped and not role:
            role, focus = "removed", standing.focus
            diff = [f"{'-' if at in focus else ' '}{line[1:]}" for at, line in enumerate(standing.diff)]
        if role:
            role = "changed" if role == "wrote" and standing else role
            event = Event(at, head, session, role, query.project.local(touch.path), act, diff, focus)
            standing = None if role == "removed" else event
            yield event


def _effect(path: str, diff: str, query: NameQuery) -> tuple[Role | None, list[str], list[int]]:
    """What a diff did to the definition, with the hunk and the definition's changed lines in it."""
    own = [hunk for hunk in hunks(diff) if any(query.word in line for line in hunk.lines)] if query.word in diff else []
    old, new = ([(hunk, at) for hunk in own if (at := _changed_places(path, hunk, query, sign))] for sign in "-+")
    if not (old or new):
        return None, [], []
    hunk, focus = (new or old)[0]
    # Its first line is in `focus` only if that changed, and the rest of the hunk may be about something else.
    opens = may_define(hunk.lines[focus[0]][1:], query.word)
    return ("changed" if (old and new) or not opens else "wrote" if new else "removed"), hunk.lines, focus


def _changed_places(path: str, hunk: Hunk, query: NameQuery, sign: str) -> list[int]:
    """Where in the hunk the definition's lines with this sign are."""
    places = [place for place, line in enumerate(hunk.lines) if line[0] in (sign, " ")]
    lines = [hunk.lines[place][1:] for place in places]
    for start, line in enumerate(lines):
        found = may_define(line, query.word) and definition_at(path, lines, start, query.word)
        if found and ("." not in found.name or is_called(found, query.name)):
            return [place for place in places[found.first - 1 : found.last] if hunk.lines[place][0] == sign]
    return []


def _hit(turns: Turns, query: NameQuery, event: Event) -> Hit:
    act, touch = event.act, event.act.touch
    [commit] = commits_of(query.project, event.file, [(event.session, [act])])
    focus = event.focus if event.role == "changed" else event.focus[:1]  # people speak of it by its name
    why = explain(
        turns, Subject(event.head, act.tool, touch.path, event.diff, focus, message_of(query.project, commit))
    )
    narrowed = act._replace(touch=touch._replace(diff="\n".join(["@@", *(event.diff[at] for at in event.focus)])))
    hit = hit_of(turns, event.head, [narrowed], why._replace(reasons=naming_first(why.reasons, query)))
    return hit._replace(commit=commit)


def _commits(machine: Machine, query: NameQuery, files: list[str], roles: set[str]) -> list[CommitChange]:
    """The first commit that wrote it and the last that removed it, as far as `roles` asks for them."""
    paths = list(filter(None, map(query.project.relative, files)))
    found: dict[Role, tuple[str, str, list[str], list[int]]] = {}
    if not (paths and roles):
        return []
    with suppress(BacktrailError):
        for commit in commits_mentioning(Git(machine, query.project.root), query.word, paths):
            for path, role, diff, focus in _patched(commit, query):
                if role in roles and (role == "removed" or role not in found):
                    found[role] = commit.hash, path, diff, focus
    changes = []
    for role, (name, path, diff, focus) in found.items():
        for message in messages(query.project, [name]).values():
            reasons = naming_first(explain_commit(CommitMessage(name, message.text), path, diff, focus[:1]), query)
            text = mask("\n".join(diff[at][1:] for at in focus))
            changes.append(CommitChange(entry_of(message)._replace(reasons=reasons), role, text))
    return sorted(changes, key=lambda change: change.hit.at)


def _patched(commit: Mention, query: NameQuery) -> Iterator[tuple[str, Role, list[str], list[int]]]:
    """Each file in which a commit did something to the definition: what, and to which lines."""
    for path, lines in commit.files.items():
        role, diff, focus = _effect(path, "\n".join(line for line in lines if line[:1] != "\\"), query)
        if role:
            yield path, role, diff, focus
