import os

import anyio
import pytest
from mcp import Client, StdioServerParameters

from backtrail.lifecycle.history import History
from backtrail.query.fixes.fix import fix
from backtrail.text.error_signatures import is_known
from support.chat import Chat
from support.home import BACKTRAIL

MISSING = "ModuleNotFoundError: No module named 'yaml'"
UNDEFINED = "# shop/cart\ncart/total.go:12:9: undefined: roundCents"


def failing(home, command="pytest -q", output=MISSING, **options):
    return Chat(home, **options).ask("Get it working").shell(command, output, 1)


def best(home, error):
    return next(iter(home.ask("fix", error)["hits"]), None)


def test_the_remedy_leaves_out_looks_failed_attempts_and_the_rerun(home):
    chat = failing(home).shell("pip install yaml", "ERROR: No matching distribution found for yaml", 1)
    chat.shell("uv sync").shell("pytest -q", MISSING, 1).shell("git status && ls | head").shell("gh pr view 3")
    chat.shell("cat pyproject.toml; uv add pyyaml 2>&1 | tail -2 && pytest -q", "3 passed").save()
    hit = best(home, MISSING)
    assert (hit["commands"], hit["edits"], hit["confirmed"]) == (["uv add pyyaml"], [], True)
    assert f"{chat.id}#0" in home.run("fix", MISSING).stdout


def test_the_diff_that_the_error_points_to_comes_first(home):
    chat = failing(home, "go build ./...", UNDEFINED).edit("README.md", "Shop", "The shop")
    chat.edit("cart/total.go", "roundCents(sum)", "money.Round(sum)").edit("cart/tax.go", "a", "b", failed=True)
    chat.shell("go build ./...").save()
    assert [edit["path"] for edit in best(home, UNDEFINED)["edits"]] == [
        chat.file("cart/total.go"),
        chat.file("README.md"),
    ]
    text = home.run("fix", stdin=f"\x1b[31m{UNDEFINED}\x1b[0m\r\n").stdout
    assert "+ money.Round(sum)" in text
    assert "The shop" not in text


def test_a_pass_in_a_later_turn_confirms_the_fix(home):
    chat = failing(home).say("Shall I add it?").save()
    assert best(home, MISSING) is None
    chat.ask("yes").shell("uv add pyyaml").ask("Test it").shell("uv run python -m pytest -x", "3 passed").save()
    hit = best(home, MISSING)
    assert (hit["commands"], hit["confirmed"], hit["turn"]) == (["uv add pyyaml"], True, 1)


def test_a_pipe_hides_neither_the_failure_nor_its_return(home):
    chat = Chat(home).ask("Build").shell("go build ./... 2>&1 | tail -5", UNDEFINED).shell("go mod tidy")
    chat.shell("go build ./... 2>&1 | tail -5", UNDEFINED).save()
    assert best(home, UNDEFINED) is None
    chat.edit("cart/total.go", "roundCents", "round").shell("go build ./... | head").save()
    hit = best(home, UNDEFINED)
    assert (hit["commands"], len(hit["edits"]), hit["confirmed"]) == ([], 1, True)


@pytest.mark.parametrize(
    "rerun",
    ["pytest tests/test_other.py", "pytest -k unrelated", "pytest --ignore=tests/cart", "npm test", "ruff check"],
)
def test_passing_something_else_confirms_nothing(home, rerun):
    failing(home).shell("uv add pyyaml").shell(rerun, "1 passed").save()
    assert not best(home, MISSING)["confirmed"]
    assert "unconfirmed" in home.run("fix", MISSING).stdout
    with History() as history:
        assert is_known(history.db, f"collecting\nE   {MISSING}")
        assert not is_known(history.db, "KeyError: 'other'")
        assert not fix(history.db, MISSING, certain=True).hits


@pytest.mark.parametrize(
    ("pipe", "output", "confirmed"),
    [
        ("grep debug", "debug: 3", False),
        ("head -2", "collecting\ntest_a.py .", False),
        ("tail -1", "Closing the browser", False),
        ("tail -1", "3 passed in 1s", True),
        ("grep -i error", "", True),
    ],
)
def test_a_pipe_that_could_have_dropped_the_failure_confirms_nothing(home, pipe, output, confirmed):
    failing(home).shell("uv add pyyaml").shell(f"pytest -q 2>&1 | {pipe}", output).save()
    assert best(home, MISSING)["confirmed"] == confirmed


def test_a_pass_with_the_work_stashed_is_no_fix(home):
    failing(home).shell("git stash && pytest -q && git stash pop", "3 passed").save()
    assert best(home, MISSING) is None


def test_one_of_several_chained_jobs_is_not_taken_for_the_one_that_failed(home):
    chat = failing(home, "make lint && make test").shell("uv add pyyaml").shell("make lint").save()
    assert not best(home, MISSING)["confirmed"]
    chat.shell("make test").save()
    assert best(home, MISSING)["confirmed"]


def test_a_changed_command_can_be_the_remedy_but_a_mere_retry_is_not(home):
    failing(home, "pytest", "sh: pytest: command not found").shell("uv run pytest", "3 passed").save()
    failing(home, "make e2e", "Error: socket hang up").shell("make e2e").save()
    assert best(home, "sh: pytest: command not found")["rerun"] == "uv run pytest"
    assert "no remedy was recorded" in home.run("fix", "Error: socket hang up").stdout


@pytest.mark.parametrize(
    ("logged", "asked", "same"),
    [
        ("a/b.go:12:9: undefined: roundCents", "/src/c/d.go:80:1: undefined: roundCents", True),
        ("a/b.go:12:9: undefined: roundCents", "a/b.go:12:9: undefined: roundCent", False),
        ("a.ts(3,1): error TS2304: Cannot find name 'x'.", "b.ts:9:2 - error TS2304: Cannot find name 'x'.", True),
        ("panic: bad pointer at 0xc000123456", "panic: bad pointer at 0xc000fedcba", True),
        ("--- FAIL: TestTotal (0.03s)", "[test] --- FAIL: TestTotal (1.20s)", True),
        ("--- FAIL: TestTotal (0.03s)", "--- FAIL: TestTotal2 (0.03s)", False),
        ("OSError: cannot open '/home/a/app.db'", "OSError: cannot open 'C:\\Users\\b\\app.db'", True),
        ("Error: Cannot find module '@a/core'", "Error: Cannot find module '@b/core'", False),
        ("Error: Cannot find module 'a/fp.js'", "Error: Cannot find module 'b/fp.js'", False),
        ("Error: request failed with 404", "Error: request failed with 500", False),
        (MISSING, "No module named 'yaml'", True),
        (MISSING, "ModuleNotFoundError: No module named 'yaml2'", False),
        (
            "KeyError: 'a'\n1 failed in 2s\nmake: *** [t] Error 1",
            "KeyError: 'b'\n1 failed\nmake: *** [t] Error 1",
            False,
        ),
    ],
)
def test_an_error_is_known_through_places_but_not_through_names(home, logged, asked, same):
    failing(home, "make test", logged).shell("./setup.sh").shell("make test").save()
    assert bool(home.ask("fix", "--", asked)["hits"]) == same


@pytest.mark.parametrize(
    ("command", "destructive"),
    [
        ("rm -rf node_modules", True),
        ("git -C app reset --hard origin/main", True),
        ("git checkout -- .", True),
        ("docker compose down -v", True),
        ('psql -c "DROP TABLE users" shop', True),
        ("git checkout -b drop-python-2", False),
        ("docker run --rm seed", False),
    ],
)
def test_a_destructive_remedy_says_so(home, command, destructive):
    failing(home).shell(command).shell("pytest -q").save()
    assert best(home, MISSING)["commands"] == [command]
    assert ("destructive" in home.run("fix", MISSING).stdout) == destructive


def test_an_empty_error_is_a_wrong_call(home):
    ran = home.run("fix")
    assert (ran.exit_code, "pipe" in ran.stderr) == (2, True)


def ways(home, *args):
    return [hit["command"] for hit in home.ask("how", *args)["hits"]]


def test_how_gives_what_worked_here_for_plain_words(home):
    for _ in range(2):
        Chat(home).ask("Test").shell(f"cd {home.project} && just test-integration 2>&1 | tail -20", "ok").save()
    chat = Chat(home).ask("Test").shell("just test-integration | tail", "FAIL cart").shell("pytest -m integration")
    chat.shell("tox -e integration", "no such env", 1).shell('git commit -m "integration tests"').shell("pytest")
    chat.shell("git add tests/integration").shell("cd web && npx eslint .").shell("flyctl deploy").save()
    Chat(home, cwd="/work/other").ask("Test").shell("npm run test:integration").save()
    first, second = home.ask("how", "run the integration tests")["hits"]
    assert [first[key] for key in ("command", "runs", "failures", "sessions")] == ["just test-integration", 3, 1, 3]
    assert second["command"] == "pytest -m integration"
    assert "npm run test:integration" in ways(home, "integration tests", "--all")
    assert ways(home, "lint") == ["cd web && npx eslint ."]
    assert ways(home, "flyctl") == ways(home, "how do we deploy?") == ["flyctl deploy"]
    assert "--all" in home.run("how", "terraform").stdout


def test_how_prefers_what_is_used_now_to_what_was_used_long_ago(home):
    for _ in range(3):
        Chat(home, start="2025-01-01T09:00:00").ask("Build").shell("yarn build").save()
    Chat(home).ask("Build").shell("pnpm build").save()
    assert ways(home, "build") == ["pnpm build", "yarn build"]


def test_a_growing_turn_counts_its_commands_once(home):
    chat = Chat(home).ask("Build").shell("make build").save()
    home.run("index")
    chat.shell("make build").save()
    assert home.ask("how", "build")["hits"][0]["runs"] == 2


def test_an_agent_can_ask_for_both_over_mcp(home):
    failing(home).shell("uv add pyyaml").shell("pytest -q").save()
    home.run("index")

    async def ask():
        server = StdioServerParameters(command=BACKTRAIL, args=["mcp"], env=dict(os.environ), cwd=home.project)
        async with Client(server) as client:
            calls = [("fix", {"error": MISSING}), ("how", {"task": "run the tests"})]
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    fixed, way = anyio.run(ask)
    assert ("$ uv add pyyaml" in fixed, "$ pytest -q" in way) == (True, True)


def rustc(place, label):
    return f"error[E0308]: mismatched types\n --> {place}\n  |\n4 |     sum(x)\n  |     ^^^^^^ {label}\n"


def npm(script, mark="npm error"):
    return f'{mark} Missing script: "{script}"\n{mark}\n{mark} To see a list of scripts, run:\n{mark}   npm run'


TSC = "src/a.ts(12,5): error TS2339: Property 'total' does not exist on type 'Cart'."
PANIC = "thread 'main' panicked at src/main.rs:4:9:\n"


@pytest.mark.parametrize(
    ("logged", "same", "different"),
    [
        (
            rustc("a.rs:4:5", "expected `u32`, found `i64`"),
            [rustc("b.rs:9:1", "expected `u32`, found `i64`"), "error[E0308]: mismatched types", "E0308"],
            [rustc("a.rs:4:5", "expected `&str`, found `String`")],
        ),
        (
            f"{PANIC}attempt to divide by zero",
            ["attempt to divide by zero"],
            [f"{PANIC}index out of bounds: the len is 3"],
        ),
        ("thread 'sums' (41) panicked at a.rs:4:9:", ["thread 'sums' (907) panicked at a.rs:8:9:"], []),
        (
            "E   assert False\nFAILED test_cart.py::test_total - assert False",
            ["assert False", "test_total"],
            ["E   assert False\nFAILED test_auth.py::test_login - assert False", "test_tot", "failed", "ERROR"],
        ),
        (npm("e2e"), [npm("e2e", "npm ERR!")], [npm("dev")]),
        (
            TSC,
            [
                f"web:build: {TSC}",
                f"#12 3.456 {TSC}",
                f"web-1  | {TSC}",
                f"C:\\Jo Bloggs\\{TSC}",
                "property total does not exist on type Cart",
                "TS2339",
            ],
            [TSC.replace("total", "tax"), "TS233"],
        ),
        ("bash: line 1: ruff: command not found", ["zsh: command not found: ruff"], ["sh: 1: mypy: not found"]),
        ("OSError: cannot reach 172.17.0.3:5432", ["OSError: cannot reach 172.17.0.9:5432"], []),
        ("ModuleNotFoundError: No module named 'yaml.cyaml'", ["ModuleNotFoundError"], ["No module named yaml"]),
    ],
)
def test_an_error_is_known_as_retyped_or_relabelled_and_not_by_its_boilerplate(home, logged, same, different):
    failing(home, "make check", logged).edit("a.txt", "old", "new").shell("make check").save()
    assert [asked for asked in [logged, *same, *different] if best(home, asked)] == [logged, *same]


def test_how_takes_a_task_in_any_form(home):
    chat = Chat(home).ask("Ship it").shell("make deploy").shell("npm run test:e2e").shell("npm test")
    chat.shell("docker compose up -d db").shell("uv sync").save()
    tasks = {
        "deployment": "make deploy",
        "end-to-end tests": "npm run test:e2e",
        "database": "docker compose up -d db",
        "dependencies": "uv sync",
    }
    assert {task: home.ask("how", task)["hits"][0]["command"] for task in tasks} == tasks
    assert home.run("how", "deploy").stdout.startswith("deploy · commands that worked in this project\n")


def test_asking_a_tool_about_itself_is_no_part_of_a_remedy(home):
    chat = failing(home)
    for look in ("pip freeze", "node -v", "npm audit", "env | sort", "docker container ls", "git config user.name"):
        chat.shell(look)
    chat.shell("npm audit fix").shell("git config core.eol lf").shell("pytest -v").save()
    assert best(home, MISSING)["commands"] == ["npm audit fix", "git config core.eol lf"]


def test_the_remedy_of_the_next_error_is_not_this_ones(home):
    chat = failing(home).shell("uv add pyyaml").shell("pytest -q", "E   KeyError: 'port'", 1)
    chat.edit("config.py", "data['port']", "data.get('port')").shell("pytest -q").save()
    hit = best(home, MISSING)
    assert (hit["commands"], hit["edits"], hit["confirmed"]) == (["uv add pyyaml"], [], True)


def test_listing_the_tests_confirms_nothing(home):
    failing(home).shell("uv add pyyaml").shell("pytest --collect-only").save()
    assert not best(home, MISSING)["confirmed"]


@pytest.mark.parametrize(
    ("command", "destructive"),
    [
        ("python - <<'END'\nimport shutil\nshutil.rmtree('data')\nEND", True),
        ("npx prisma db push --force-reset", True),
        ("npx kill-port 3000", True),
        ("make db-reset", True),
        ("./scripts/reset-dev-data.sh", True),
        ("python tools/wipe_cache.py --yes", True),
        ("python tools/preset.py", False),
        ("cargo clean", True),
        ("npm cache clean --force", True),
        ("npm rm left-pad", True),
        ("npm uninstall left-pad", True),
        ("pip uninstall -y yaml", True),
        ("npm install clean-css", False),
        (": > app.db", True),
        ("git -C web checkout HEAD src", True),
        ("git restore --staged app.py", False),
        ("git checkout -b restore-config.py", False),
    ],
)
def test_harm_is_seen_in_scripts_and_tasks_but_not_in_names(home, command, destructive):
    failing(home).shell(command).shell("pytest -q").save()
    assert bool(best(home, MISSING)["destructive"]) == destructive


def test_a_branch_or_file_that_is_named_for_the_task_is_no_way_to_do_it(home):
    chat = Chat(home).ask("Ship it").shell("git push origin fix/migration").shell("gh pr merge fix/migration")
    chat.shell("mv todo/migration.md done/").shell("python tools/migration.py").save()
    assert [hit["command"] for hit in home.ask("how", "run the migration")["hits"]] == ["python tools/migration.py"]
    assert home.ask("how", "push")["hits"][0]["command"] == "git push origin fix/migration"
