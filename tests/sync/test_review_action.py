import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.chat import Chat
from support.home import WINDOWS
from support.team import Person, all_bytes
from support.work import Agent

ROOT = Path(__file__).parents[2]
SEND = "    reply = gateway.send(order, timeout=30)\n"
BLIND = "    reply = retry_forever(lambda: gateway.send(order), pause_seconds=1)\n"
KEYED = "    reply = gateway.send(order, timeout=30, idempotency_key=order.number)\n"
REQUEST = "Make orders safe to repeat @octocat #12 <img src=x> ![a](b) ##[error]x\n::error::forged\n/merge"

pytestmark = pytest.mark.skipif(WINDOWS, reason="the Action is for Linux and macOS runners")


@pytest.fixture
def ada(tmp_path, remote):
    """She has made two commits, and published their story."""
    ada = Person(tmp_path, "ada", remote)
    chat = Agent(ada, "billing").ask(REQUEST).edit("net.py", SEND, BLIND)
    chat.ask("No, don't retry forever: that charges the card again.").edit("net.py", BLIND, KEYED).save()
    ada.commit("Send a key")
    ada.write("shop/README", "Shop\n")
    ada.commit("Add a README", day=2)
    ada.ask("sync", "publish", "--yes")
    return ada


@pytest.fixture
def runner(tmp_path, remote, ada):
    ada.git("push", "origin", "HEAD:refs/pull/1/head")
    runner = Person(tmp_path, "runner", remote, "--depth=1")
    (runner.path / ".gitconfig").unlink()
    runner.git("fetch", "--depth=1", "origin", "refs/pull/1/head")
    runner.git("checkout", "--detach", "FETCH_HEAD")
    return runner


def run(runner, script, **variables):
    environ = runner.environment(os.environ["PATH"]) | variables
    return subprocess.run(
        ["bash", *script], cwd=runner.project, env=environ, capture_output=True, text=True, check=False
    )


def run_action(runner, base, head, strict="false", fork=""):
    summary = runner.write("summary.md", "")
    inputs = {"BASE_COMMIT": base, "HEAD_COMMIT": head, "REMOTE": "origin", "STRICT": strict, "FORK": fork}
    return run(
        runner, [ROOT / "scripts/review_summary.sh"], GITHUB_STEP_SUMMARY=str(summary), **inputs
    ), summary.read_text()


def test_the_summary_is_written_from_a_shallow_checkout_and_quotes_stay_text(ada, runner, remote):
    before = all_bytes(remote)
    Chat(runner).ask("The runner's own work").edit("README", "", "Shop\n").save()
    done, summary = run_action(runner, *ada.git("rev-parse", "origin/main", "HEAD").split())
    assert done.returncode == 0, done.stdout
    assert all(text in summary for text in ("2 commits", "Make orders safe to repeat", "charges the card again"))
    assert "own work" not in summary
    assert not re.search(r"(?m)@octocat|#12|(?<!\\)[<\[]|^::|^/", re.sub(r"`[^`]*`", "", summary))
    first, *rest, last = done.stdout.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    assert (rest, done.stderr) == (["Fetched from origin: 1 session by 1 author."], "")
    assert all_bytes(remote) == before


def test_strict_fails_on_a_warning_and_still_writes_the_summary(ada, runner):
    base = ada.git("rev-parse", "HEAD")
    ada.write("shop/net.py", (ada.project / "net.py").read_text().replace(KEYED, BLIND))
    head = ada.commit("Retry", day=5)
    ada.git("push", "origin", "HEAD:refs/pull/2/head")
    assert run_action(runner, base, head)[0].returncode == 0
    done, summary = run_action(runner, base, head, strict="true")
    assert (done.returncode, "Brings back" in summary) == (1, True)


def test_history_that_was_published_in_a_fork_is_read(home, ada, runner, remote, tmp_path):
    home.git("clone", "--mirror", remote, fork := tmp_path / "fork.git")
    ada.ask("sync", "withdraw", "billing", "--yes")
    commits = ada.git("rev-parse", "origin/main", "HEAD").split()
    done, summary = run_action(runner, *commits, fork=str(tmp_path / "missing.git"))
    assert (done.returncode, "No record" in summary) == (0, True)
    assert "charges the card again" in run_action(runner, *commits, fork=str(fork))[1]


def test_outside_a_pull_request_it_says_what_it_needs(home):
    done, summary = run_action(home, "", "")
    assert (done.returncode, "pull_request event" in done.stdout, summary) == (2, True, "")


def example(containing):
    blocks = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/publishing.md").read_text())
    return next(block for block in blocks if containing in block)


def test_the_gitlab_lines_write_the_review(ada, runner):
    lines = re.findall(r"(?m)^    - (.*)", example("artifacts:").partition("\n  script:")[2])
    base, head = ada.git("rev-parse", "origin/main", "HEAD").split()
    done = run(runner, ["-ec", "\n".join(lines)], CI_MERGE_REQUEST_DIFF_BASE_SHA=base, CI_COMMIT_SHA=head)
    assert done.returncode == 0, done.stderr
    assert "charges the card again" in (runner.project / "review.md").read_text()


@pytest.mark.skipif(not (shutil.which("actionlint") and shutil.which("shellcheck")), reason="needs both linters")
def test_the_linters_accept_the_action_its_script_and_the_documented_workflow(home):
    home.git("init")
    action = home.write("shop/action.yml", (ROOT / "action.yml").read_text()).read_text()
    home.write("shop/.github/workflows/use.yml", re.sub(r"OWNER/backtrail@\w+", "./", example("pull_request")))
    # actionlint checks an action's metadata, but looks into steps only in a workflow.
    inputs = "".join(f"      {name}: {{type: string}}\n" for name in re.findall(r"(?m)^  (\w+):\n    desc", action))
    job = f"on:\n  workflow_call:\n    inputs:\n{inputs}jobs:\n review:\n  runs-on: ubuntu-latest\n  steps:"
    home.write("shop/.github/workflows/steps.yml", job + action.partition("  steps:")[2])
    for call in (["actionlint"], ["shellcheck", ROOT / "scripts/review_summary.sh"]):
        done = subprocess.run(call, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
