import pytest

from support.listener import Listener

ERROR = "ModuleNotFoundError: No module named 'yaml'"
OUTPUT = f'Traceback (most recent call last):\n  File "app.py", line 3\n{ERROR}'


@pytest.fixture(autouse=True)
def fixed(home, work):
    agent = work.agent("Get the tests to pass again")
    agent.shell("pytest", OUTPUT, 1).shell("pip install pyyaml").shell("pytest", "3 passed").say("They pass.").save()
    home.run("index")


def test_a_failure_that_was_fixed_before_brings_the_fix_once(agent):
    assert "pip install pyyaml" in agent.fails("pytest -q", OUTPUT)
    assert agent.fails("python app.py", OUTPUT) == ""


def test_a_failure_is_known_without_an_exit_code(agent):
    assert "pip install pyyaml" in agent.shell("pytest -q", "post-tool", tool_response=OUTPUT)


@pytest.mark.parametrize("command", ["cat old.log", "gh run view 7 --log"])
def test_an_error_that_is_only_displayed_is_no_failure(agent, command):
    assert agent.shell(command, "post-tool", tool_response={"stdout": OUTPUT}) == ""


def test_another_error_or_another_project_brings_nothing(home, agent):
    (other := home.path / "other").mkdir()
    assert agent.fails("pytest", OUTPUT.replace("yaml", "toml")) == ""
    assert Listener(home, cwd=str(other)).fails("pytest", OUTPUT) == ""


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("Why is cart.py so odd?", "cents"),
        ("Look at @cart.py.", "cents"),
        ("Can `tax_for` be simpler?", "ship abroad"),
        (f"It dies with {ERROR}", "pip install pyyaml"),
        (f"Look:\n{OUTPUT}\nWhat now?", "pip install pyyaml"),
    ],
)
def test_a_prompt_that_names_something_with_a_history_is_told_it_once(agent, prompt, words):
    assert words in agent.ask(prompt)
    assert agent.ask(prompt) == ""


def test_an_identifier_brings_only_the_reasons_for_its_definition(agent):
    assert "auditors" not in agent.ask("Can tax_for be simpler?")


def test_a_line_number_brings_only_the_reason_for_that_line(agent):
    told = agent.ask("Explain cart.py:6")
    assert ("ship abroad" in told, "auditors" in told) == (True, False)


def test_a_test_that_fails_again_is_not_taken_for_the_same_error(home, work, agent):
    output = "--- FAIL: TestCart (0.01s)\n    cart_test.go:9: opened the cart\n    cart_test.go:12: {}\nFAIL"
    earlier = work.agent("Mend the cart test").shell("go test ./...", output.format("got 3 items"), 1)
    earlier.write("cart_test.go", "func TestCart() {}").shell("go test ./...", "ok shop 0.1s").save()
    home.run("index")
    assert home.ask("fix", output.format("the price is nil"))["hits"]
    assert agent.fails("go test ./...", output.format("the price is nil")) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "Make the cart totals and the tax quicker",
        "Fix the error in basket.py, near parse_order",
        "<task-notification>\nThe agent changed cart.py\n</task-notification>",
    ],
)
def test_a_prompt_on_a_like_topic_is_told_nothing(agent, prompt):
    assert agent.ask(prompt) == ""
