"""Whether one job does again what another did."""

import re

from backtrail.formats.shell.jobs import TASK_RUNNERS, Job

_SELECTORS = ("-run", "-k", "-t", "--grep", "--filter", "--ignore", "--deselect", "--exclude", "-skip")
_REHEARSALS = {"--collect-only", "--co", "--no-run", "--dry-run", "--list", "-list", "--listTests"}
# Tests behind one of these options are not run without it, and races are not sought.
_SWITCHED_ON = r"(?<!\S)--?(?:tags|features)[= ]['\"]?([\w,-]+)|(?<!\S)(-race|--ignored|--all-features)\b"
_RAN_NOTHING = (
    r"(?i)no tests? (?:to run|ran|found|files|were found)|collected 0 items|\b(?:running|ran) 0 tests"
    r"|\b0 pass(?:ed|ing)|\b[1-9]\d* (?:skipped|deselected)|--- SKIP"
)
_RAN_SOME = r"(?m)^(?:\[\S+\] +)?(?:ok\s(?!.*no tests to run)|\s*--- PASS)|\b[1-9]\d* pass(?:ed|ing)|PASSED|Ran [1-9]"


def failed_tests(output: str) -> set[str]:
    return {"".join(name) for name in re.findall(r"--- FAIL: ([^\s/]+)|FAILED \S+::([^\s\[]+)", output)}


def ran_its_tests(job: Job, printed: str, failure: str) -> bool:
    """A run of tests also exits with 0 when it finds none, or skips the one that failed."""
    if job.purpose != "test" or not any(map(printed.lower().__contains__, ("no test", "0 ", "skip", "deselect"))):
        return True
    skipped = {"".join(name) for name in re.findall(r"--- SKIP: (\S+)|::(\S+) SKIPPED", printed)}
    if skipped & failed_tests(failure):
        return False
    # Go says `ok` of a package whose tests were all skipped.
    told = re.sub(r"(?m)^ok\s.*", "", printed) if "--- SKIP" in printed else printed
    return not re.search(_RAN_NOTHING, printed) or re.search(_RAN_SOME, told) is not None


def repeats(again: Job, failed: Job, output: str) -> bool:
    """The same program and task, on nothing narrower than what failed. `output` is the failure's."""
    return _task(again) == _task(failed) and _reaches(again, failed, output)


def _reaches(again: Job, failed: Job, output: str) -> bool:
    if _REHEARSALS.intersection(again.arguments).difference(failed.arguments):
        return False
    if again.name == failed.name and not _switches(failed, output) <= _switches(again, output):
        return False
    before, now = _targets(failed), _targets(again)
    # The names of tests that passed are in the output too.
    error_text = "\n".join(
        line for line in output.split("\n") if not re.match(r"\s*(?:ok|\?|=== |--- PASS)|.*PASSED", line)
    )
    new = (target for target in now - before if not any(old.startswith(target) for old in before))
    if again.kind != "check" and not now & before and before:
        return False
    if any(word.startswith(("--ignore", "--deselect", "--exclude", "-skip")) for word in again.arguments):
        return now <= before
    return all(any(piece in error_text for piece in re.split(r"\||::", target)[-9:] if piece) for target in new)


def resembles(again: Job, failed: Job, output: str) -> bool:
    """Another way to the same check, as `make test` is to `pytest`; tests cannot pass until the code builds."""
    if again.kind != "check" or failed.kind != "check" or _task(again) == _task(failed):
        return False
    programs = {job.name.partition(" ")[0] for job in (again, failed)}
    covers = again.purpose == failed.purpose or failed.purpose in ("build", "typecheck")
    akin = len(programs) == 1 or not programs.isdisjoint(TASK_RUNNERS)
    return covers and akin and _reaches(again, failed, output)


def _switches(job: Job, output: str) -> set[str]:
    found = {each for groups in re.findall(_SWITCHED_ON, job.text) for each in "".join(groups).split(",")}
    return found if "DATA RACE" in output else found - {"-race"}


def _task(job: Job) -> list[str]:
    return [word for word in job.name.split() if word != "run"]


def _targets(job: Job) -> set[str]:
    """The files, packages and tests that a job was narrowed to."""
    words = (word.partition("=")[2] if word.startswith(_SELECTORS) else word for word in job.arguments)
    targets = (word.strip("'\"^$").removeprefix("./").rstrip("./") for word in words if not word.startswith("-"))
    return {target for target in targets if not re.fullmatch(r"\d*[smh]?", target)}
