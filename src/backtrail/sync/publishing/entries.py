"""From the selected hunks to all that leaves: those hunks, and the passages that `why` quotes for them."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import cast

from backtrail.formats.plans_and_reports import handed_plan
from backtrail.formats.publishing_format import LEFT_OUT, Change, ChangeOp, Entry, Quote, QuoteKind
from backtrail.ingest.logs.exclusions import read_exclusions, touches_any
from backtrail.model import Speech, Step, Tool
from backtrail.query.commits.commit_history import head_of
from backtrail.query.files.file_actions import Act
from backtrail.query.files.hits import subject_of
from backtrail.query.identity.checkouts import FORGETTINGS
from backtrail.query.lines.recorded_hunks import Edit
from backtrail.query.reasons.correcting_prompts import PLAIN_NO, concession_in, correction_in
from backtrail.query.reasons.explain import THOROUGH, Quotation, explain, parts_of
from backtrail.query.reasons.replies import LOOK_BACK, requests_in
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.sentences import LONGEST_QUOTE, excerpt
from backtrail.query.reasons.terms import terms
from backtrail.query.turns import timed_steps
from backtrail.sync.publishing.private_paths import PrivatePaths
from backtrail.sync.publishing.relevance import Relevance
from backtrail.sync.publishing.selection import Selection
from backtrail.text.hunks import parse_head

# Comments and commit messages are in git already. A fetched review is a command's output.
NOT_QUOTED = frozenset({"thinking", "output", "material", "summary", "task", "review", "comment", "commit", "pr"})
THE_PERSONS = ("prompt", "reply")


class Entries:
    """Gathers entries by the person's turn that they are from."""

    def __init__(self, selection: Selection) -> None:
        self.selection, self.turns = selection, selection.turns
        self.paths = PrivatePaths(selection.changeset.project, selection.machine.home)
        self.exclusions, self.whole = read_exclusions(selection.machine), lru_cache(64)(self.turns.whole)
        self.entries: dict[int, list[Entry]] = {}
        self.authors = {*selection.heads.values(), *(head for head, _ in selection.moves)}
        self.relevance = cache(self._relevance)
        self.work: dict[int, dict[str, list[Act]]] = {}  # by turn and file

    def gather(self) -> dict[int, list[Entry]]:
        for head, act in [*self._hunks(), *self.selection.moves]:
            if self.paths.relative(act.touch.path):
                self.work.setdefault(head, {}).setdefault(act.touch.path, []).append(act)
        for head, act in self.selection.moves:
            self._add_change(head, act, 0, "")
        for head, act in self.selection.refusals:
            self._add_quote(
                head, act.position + 1, "objection", act.tool.objection, self.paths.relative(act.touch.path)
            )
        for head, _, reasons in self.selection.causes:
            for said in reasons:
                if self._bears_on(said, head, vouched=correction_in(said.text) in PLAIN_NO):
                    self._add_quotation(said)
        for head, files in self.work.items():
            for acts in files.values():
                self._add_explanation(head, acts)
        return self.entries

    def _add_explanation(self, head: int, acts: list[Act]) -> None:
        why = explain(self.turns, subject_of(head, acts), without=NOT_QUOTED)
        reasons = [each for each in why.reasons if not self._is_other_work(head_of(self.turns, each))]
        parts = parts_of(why.request) if why.request else ()
        asked = [each._replace(text=f"# {each.text}") if role == "plan" else each for role, each in parts]
        quoted = [each for each in [*asked, *reasons] if self._bears_on(each, head)]
        for said in [*quoted, *why.afterwards]:
            self._add_quotation(said)
        for each in [*self._own_prompt(head), *self._handovers(head, {said.session for said in quoted})]:
            prompt = self.turns.question(each)
            self._add_prompt(each, task_in(handed_plan(prompt) or prompt))

    def _own_prompt(self, head: int) -> list[int]:
        """Or, in place of an aside, the task that it interrupted."""
        relevance = self.relevance(head)
        if not relevance.is_aside(head):
            return [head]
        return list(requests_in(self.turns, (each for each in relevance.lead_up if not relevance.is_aside(each))))

    def _hunks(self) -> Iterator[tuple[int, Act]]:
        """Adds each hunk, and gives its act without the hunks that stay here."""
        edits = {edit: edit.hunk(self.turns).lines for edit in sorted(self.selection.edits)}
        drafts = _drafts(edits.values())
        for edit, lines in edits.items():
            head, tool = self.selection.heads[edit.turn], cast(Tool, self.turns.load(edit.turn).steps[edit.step])
            touch, turn = tool.touches[edit.touch], self.whole(head)
            heading = [line for line in touch.diff.split("\n") if line.startswith("@@")][edit.number]
            hunk = "\n".join([_without_title(heading), *(self._line(edit, line, drafts) for line in lines)])
            act = Act(turn, turn.steps.index(tool), tool, touch._replace(diff=hunk))
            self._add_change(head, act, edit.number, hunk)
            yield head, act

    def _line(self, edit: Edit, line: str, drafts: set[str]) -> str:
        """A line leaves if it was committed, or if the story shows it being both written and replaced."""
        if self.selection.is_committed(edit, line[1:]):
            return line
        return line[0] + (self.paths.removed_from(line[1:]) if line[1:].strip() in drafts else LEFT_OUT)

    def _add_change(self, head: int, act: Act, part: int, hunk: str) -> None:
        if path := self.paths.relative(act.touch.path):
            place, source = self._place(head, act.position + 1), self.paths.relative(act.touch.source)
            change = Change(*place, cast(ChangeOp, act.touch.op), path, part, hunk, source)
            self.entries.setdefault(head, []).append(change)

    def _add_quotation(self, said: Quotation) -> None:
        """A quotation names its turn. Its step is the one of its kind that has most of its words."""
        if said.kind in NOT_QUOTED:
            return
        head, words = head_of(self.turns, said), terms(said.text)
        steps = enumerate(self.whole(head).steps, 1)
        alike = [(len(words & terms(text)), place, step) for place, step in steps if (text := _text(step, said.kind))]
        _, place, step = max(alike, key=lambda each: each[:2], default=(0, 0, None))
        if step is None:
            self._add_prompt(head, said.text)
        elif isinstance(step, Tool):
            self._add_quote(head, place, "objection", step.objection)
        else:
            self._add_quote(head, place, cast(QuoteKind, step.kind), step.text if step.kind == "reply" else said.text)

    def _add_prompt(self, head: int, text: str) -> None:
        """With the agent's "you're right", by which a question is known to have been a correction."""
        turn = self.whole(head)
        if (plan := handed_plan(turn.question)) and not terms(text) <= terms(plan):
            text = task_in(plan)  # the rest was written by the agent's program
        self._add_quote(head, 0, "prompt", text)
        if conceded := concession_in(turn.said("answer")):
            place = next(at for at, step in enumerate(turn.steps, 1) if conceded in _text(step, "answer"))
            self._add_quote(head, place, "answer", conceded)

    def _add_quote(self, head: int, step: int, kind: QuoteKind, text: str, path: str = "") -> None:
        turn = self.whole(head)
        if touches_any(self.exclusions, turn) or (kind in ("prompt", "plan") and self._may_hand_on_excluded(head)):
            return
        asked = cast(Speech, turn.steps[step - 1]).question if kind == "reply" else ""
        text, asked = (excerpt(self.paths.removed_from(each), 2 * LONGEST_QUOTE) for each in (text, asked))
        quote = Quote(*self._place(head, step), kind, text, asked, path, "" if step else turn.plan_from)
        self.entries.setdefault(head, []).append(quote)

    def _place(self, head: int, step: int) -> tuple[int, int, int | None]:
        turn = self.whole(head)
        times = [turn.at, *(at or None for at, _ in timed_steps(turn))]
        return self.turns.place(head).turn, step, times[step]

    def _handovers(self, head: int, quoted: set[str | None]) -> list[int]:
        """The prompt that hands a plan on is a colleague's only way to the session in which it was made."""
        opening = self.turns.earlier(head, THOROUGH.turns_back)[-2:]
        return [each for each in opening if self.turns.load(each).plan_from in quoted]

    def _may_hand_on_excluded(self, head: int) -> bool:
        """An excluded turn is seldom in the archive, so a plan leaves only if a turn that is not excluded made it."""
        if not (self.exclusions and (plan := handed_plan(self.turns.question(head)).split())):
            return False
        earlier = map(self.whole, self.turns.leading_to(head, LOOK_BACK))
        makers = [
            turn for turn in earlier if not handed_plan(turn.question) and plan in map(str.split, turn.said("plan"))
        ]
        return not makers or any(touches_any(self.exclusions, turn) for turn in makers)

    def _relevance(self, head: int) -> Relevance:
        files, selection = self.work.get(head, {}), self.selection
        changes = {
            each for edit, led_to in selection.edits.items() if selection.heads[edit.turn] == head for each in led_to
        }
        lines = [act.touch.diff.replace(LEFT_OUT, "") for acts in files.values() for act in acts]
        public = [*map(self.paths.relative, files), *sorted({each.commit.subject for each in changes}), *lines]
        has_gaps = bool(self.exclusions or self.turns.db.execute(FORGETTINGS).fetchone()[0])
        return Relevance(self.turns, head, set(files), "\n".join(public), has_gaps=has_gaps)

    def _bears_on(self, said: Quotation, head: int, *, vouched: bool = False) -> bool:
        """The words of a turn that worked on these commits need no other sign, unless they are an aside."""
        source, is_persons = head_of(self.turns, said), said.kind in THE_PERSONS
        relevance, own = self.relevance(head), self.relevance(source if source in self.authors else head)
        if own.is_aside(source) if said.kind == "prompt" else own.repeats_an_aside(source, said.text):
            return False
        fits = relevance.fits_prompt if is_persons else relevance.fits_answer
        return vouched or source in self.authors or fits(source, said.text)

    def _is_other_work(self, head: int) -> bool:
        """Whether a turn changed files, but none for these commits. Agents keep their plans in hidden folders."""
        changed = () if head in self.authors else self.whole(head).changes()
        return any(self.paths.relative(each.path) or "/." not in each.path for each in changed)


def _drafts(hunks: Iterable[list[str]]) -> set[str]:
    """The lines that one of these hunks wrote and a later one took out."""
    written, drafts = set[str](), set[str]()
    for lines in hunks:
        added, removed = ({line[1:].strip() for line in lines if line[0] == sign} for sign in "+-")
        drafts |= (removed - added) & written
        written |= added - removed
    return drafts


def _without_title(heading: str) -> str:
    """Git's hunk heads end with a line of the file."""
    numbered = parse_head(heading)
    return str(numbered) if numbered else heading


def _text(step: Step, kind: str) -> str:
    if isinstance(step, Tool):
        return step.objection if kind == "reply" else ""
    return f"{step.question} {step.text}" if step.kind == kind else ""
