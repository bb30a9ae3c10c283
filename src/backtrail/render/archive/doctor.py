from collections.abc import Iterator

from backtrail.doctor.deep_check import DeepCheck
from backtrail.doctor.installed_config import Check
from backtrail.doctor.report import Report
from backtrail.doctor.sources import SourceProblem, Store
from backtrail.render.terminal import BOLD, DIM, GREEN, RED, YELLOW, Line, Page, count, labelled, wrap

MOST_SHOWN = 3
HEADINGS = {
    "bad-record": "damaged record",
    "unknown-kind": "unknown record",
    "no-result": "unanswered call",
    "no-turns": "empty log",
    "no-logs": "sign of missed logs",
    "unreadable": "unreadable place",
    "timed-out": "timed-out store",
    "refused": "refused file",
    "sealed": "sealed file",
    "broken-reader": "broken reader",
}


def sources_lines(report: Report, page: Page, *, every: bool = False, with_problems: bool = False) -> Iterator[Line]:
    shown = [store for store in report.stores if every or store.found or store.sessions or store.problems]
    for store in shown:
        yield [(BOLD, f"{store.id:<14}"), _tally(store)]
        yield from ([(DIM, f"  {page.path(root)}")] for root in store.roots[: None if every else MOST_SHOWN])
        if with_problems:
            yield from _problem_lines(store.problems, page)
            for note in store.notes:
                yield from labelled("Note:", note, page, 6, indent=2)
    if not shown:
        yield "No agent's logs were found. BACKTRAIL_<ID>_ROOT says where an agent's are."
    if absent := [store.id for store in report.stores if store not in shown]:
        yield ""
        # A check-up is about what is here; `sources` names the rest.
        named = count(len(absent), "other agent" if shown else "agent") if with_problems else ", ".join(absent)
        yield from ([(DIM, line)] for line in wrap(f"Not found: {named}.", page.width, len(absent)))
        yield [(DIM, "`backtrail sources --all` shows where each was looked for.")]
    if report.excluded:
        yield f"Excluded: {', '.join(map(page.path, report.excluded))}"
    if not with_problems and any(store.problems for store in shown):
        yield "Not everything could be read; `backtrail doctor` says what and why."


def doctor_lines(report: Report, page: Page) -> Iterator[Line]:
    yield from sources_lines(report, page, with_problems=True)
    if any(store.files for store in report.stores) and not any(store.problems for store in report.stores):
        yield [(GREEN, "Every log that was found could be read.")]
    if report.deep:
        yield from _deep_check_lines(report.deep)
    yield ""
    yield from _wiring_lines(report.wiring or [], page)


def _wiring_lines(checks: list[Check], page: Page) -> Iterator[Line]:
    if not checks:
        yield "No agent is connected; `backtrail install --auto` connects those that are found."
    width = max((len(check.name) for check in checks), default=0)
    for name in dict.fromkeys(check.name for check in checks):
        own = [check for check in checks if check.name == name]
        working = sorted({f"{check.feature} {check.detail}" for check in own if check.ok})
        yield [(BOLD, f"{name:<{width}}  "), (GREEN, ", ".join(working))]
        for check in own:
            if not check.ok:
                yield from labelled(f"{check.feature}:", f"{page.path(check.path)}: {check.detail}", page, 4, RED)
            yield from labelled("Note:" if check.ok else "Remedy:", check.remedy, page, 3, indent=2 if check.ok else 4)


def _tally(store: Store) -> str:
    if not store.enabled:
        return "left out by BACKTRAIL_STORES"
    if not (store.found or store.sessions):
        return "not found"
    held = f"{count(store.sessions, 'session')}, {count(store.turns, 'turn')}" if store.readable else "unreadable"
    return f"{count(store.files, 'log')}, {held}"


def _problem_lines(problems: list[SourceProblem], page: Page) -> Iterator[Line]:
    for kind, heading in HEADINGS.items():
        if found := [problem for problem in problems if problem.kind == kind]:
            yield [(YELLOW, f"  {count(sum(problem.times for problem in found), heading)}")]
            for problem in found[:MOST_SHOWN]:
                place = (
                    f"{page.path(problem.path)}{f':{problem.line}' if problem.line else ''}: " if problem.path else ""
                )
                yield f"    {place}{problem.detail}"
            if len(found) > MOST_SHOWN:
                yield [(DIM, f"    and {len(found) - MOST_SHOWN:,} more; --json lists them")]
            yield from labelled("Remedy:", found[0].remedy, page, 3, indent=4)


def _deep_check_lines(check: DeepCheck) -> Iterator[Line]:
    if check.ok:
        yield [(GREEN, f"The archive holds every turn of {count(check.logs, 'log')}, and is sound.")]
    else:
        yield [(RED, "The archive does not agree with the logs:")]
        yield from (f"  {fault}" for fault in check.faults)
