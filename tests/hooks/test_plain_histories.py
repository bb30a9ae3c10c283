"""Small changes with short reasons, which is what a first trial of the hooks looks like."""

import pytest

from support.listener import Listener
from support.work import Work

SETTINGS = "TIMEOUT = 5\nx = 1\n" + "".join(f"setting_{number} = None\n" for number in range(20))
FACT = "The gateway takes 25 seconds to wake."


@pytest.fixture
def plain(home):
    plain = Work(home, git=False)
    plain.put("src/net.py", SETTINGS)
    return plain


@pytest.fixture
def raised(home, plain):
    plain.agent("Raise the timeout").say(FACT).edit("src/net.py", "TIMEOUT = 5", "TIMEOUT = 30").say("Done.").save()
    home.run("index")


@pytest.mark.parametrize(
    ("request_", "before", "after", "quoted"),
    [
        ("Raise the timeout", FACT, "Done.", FACT),
        ("fix it", FACT, "Done.", FACT),
        ("Raise the timeout", "On it.", "Raised it because the vendor is slow.", "the vendor is slow"),
        ("Raise the timeout", "On it.", f"Done. {FACT}", FACT),
        ("Wait longer", "On it.", "Done.", "Wait longer"),
    ],
)
def test_a_short_reason_is_given_wherever_it_was_said(home, plain, request_, before, after, quoted):
    plain.agent(request_).say(before).edit("src/net.py", "x = 1", "x = 2").say(after).save()
    home.run("index")

    assert quoted in Listener(home).read("src/net.py")


@pytest.mark.parametrize("said", ["Updated the file as requested.", "I found the place to change.", "This way you:"])
def test_a_bare_report_is_no_reason(home, plain, agent, said):
    plain.agent("fix it").edit("src/net.py", "x = 1", "x = 2").say(said).save()
    home.run("index")

    assert agent.read("src/net.py") == ""


def test_closing_words_about_another_file_are_not_quoted(home, plain, agent):
    work = plain.agent("Tune the client").edit("src/net.py", "x = 1", "x = 2").write("log.py", "LEVEL = 3\n")
    work.say("I added log.py because the output was too noisy.").save()
    home.run("index")

    assert "Tune the client" in (said := agent.read("src/net.py"))
    assert "noisy" not in said


@pytest.mark.parametrize("new", ["TIMEOUT = 5", "TIMEOUT = 300", "# TIMEOUT = 30"])
@pytest.mark.usefixtures("raised")
def test_undoing_a_small_change_brings_a_warning_also_after_a_read(agent, new):
    agent.read("src/net.py")

    assert "removes lines" in agent.edit("src/net.py", "TIMEOUT = 30", new)


@pytest.mark.parametrize("new", ["TIMEOUT = 30\nRETRIES = 2", "TIMEOUT = 30  # seconds"])
@pytest.mark.usefixtures("raised")
def test_an_addition_is_passed_over(agent, new):
    assert agent.edit("src/net.py", "TIMEOUT = 30", new) == ""


@pytest.mark.parametrize(
    ("command", "speaks"),
    [("bash -lc 'cat src/net.py'", True), ("tail -n 50 src/net.py", True), ("tail src/net.py", False)],
)
@pytest.mark.usefixtures("raised")
def test_a_shell_read_is_about_the_lines_that_it_shows(agent, command, speaks):
    assert (FACT in agent.shell(command, "post-tool")) == speaks


def test_a_wordless_refusal_is_explained_by_the_next_prompt(home, plain):
    addition = "src/net.py", "x = 1", "x = 1\nlog_every_request_body = True"
    plain.agent("Turn on debugging").edit(*addition, objection="").ask("no, that logs card numbers").save()
    home.run("index")

    assert "card numbers" in Listener(home, "reader").read("src/net.py")
    assert "card numbers" in Listener(home, "editor").edit(*addition)


@pytest.mark.parametrize("prompt", ["Can we lower TIMEOUT?", "Tidy src/net.py. " + "Keep the rest as it is. " * 40])
@pytest.mark.usefixtures("raised")
def test_a_constant_or_a_long_prompts_subject_is_looked_up(agent, prompt):
    assert FACT in agent.ask(prompt)


def test_an_identifier_that_nobody_spoke_of_is_found_in_the_files(home, plain, agent):
    plain.agent("Add a helper for waiting").write("retry.py", "def compute_backoff(n):\n    return 2**n\n").save()
    home.run("index")

    assert "Add a helper" in agent.ask("What does compute_backoff do?")
    assert agent.ask("What does compute_jitter do?") == ""


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("npm install", "npm ERR! code ERESOLVE\nnpm ERR! ERESOLVE unable to resolve dependency tree"),
        ("./deploy.sh", "./deploy.sh: line 3: /var/run/app.sock: Permission denied"),
        ("pytest", "FAILED tests/test_a.py::test_x - KeyError: 'tenant_id'\n1 failed in 0.2s"),
    ],
)
def test_an_error_is_known_without_an_exit_status(home, plain, agent, command, output):
    plain.agent("Get it running").shell(command, output, 1).shell("./prepare.sh --all").shell(command, "passed").save()
    home.run("index")

    assert "./prepare.sh --all" in agent.shell(command, "post-tool", tool_response=output)


@pytest.mark.usefixtures("raised")
def test_without_git_a_conversation_keeps_its_project_after_cd(home, plain):
    (home.project / "docs").mkdir()
    own = plain.agent("Look at the docs").save()
    home.run("index")

    assert FACT in Listener(home, own.id, cwd=str(home.project / "docs")).read("src/net.py")


def test_a_stop_hooks_words_are_no_objection(home, plain):
    own = plain.agent("Tune the client").edit("src/net.py", "x = 1", "x = 2")
    own.ask("Stop hook says the tests must be run").say("Ran them.").ask("Stop, leave the parser alone").save()
    home.run("index")

    said = Listener(home, own.id).start("compact")
    assert "leave the parser" in said
    assert "Stop hook" not in said


@pytest.mark.parametrize("command", ["install --auto", "doctor", "log"])
@pytest.mark.usefixtures("raised")
def test_a_first_run_fits_a_narrow_terminal(home, agent, command):
    agent.edit("src/net.py", "TIMEOUT = 30", "TIMEOUT = 5")

    assert 0 < max(map(len, home.run(*command.split()).stdout.splitlines())) <= 80


@pytest.mark.usefixtures("raised")
def test_the_log_takes_the_usual_filters(home, agent):
    agent.read("src/net.py")
    kept = [("--agent", "claude"), ("--project", home.project), ("--project", "shop"), ("--since", "1h")]
    dropped = [("--agent", "codex"), ("--project", "other"), ("--until", "1h")]

    assert [home.ask("log", *flag)["total"] for flag in kept + dropped] == [1] * len(kept) + [0] * len(dropped)
