"""The manual says what the program does."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from backtrail.cli.parser import parse
from backtrail.demo import demo_machine
from support.systems import needs_posix

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def examples():
    """Each call of backtrail in a block of the manual, as its arguments."""
    lines = (line for text in PAGES.values() for block in blocks(text, "(?:sh|console)") for line in block.split("\n"))
    calls = (re.search(r"(?:^|^\$ |\| )backtrail (?:--demo )?(.*?)(?: [|>] .*| +# .*)?$", line) for line in lines)
    return sorted({call[1] for call in calls if call and not call[1].startswith("--")})


def transcripts():
    found = (block for text in PAGES.values() for block in blocks(text, "console"))
    return [shown for block in found for shown in block.split("$ backtrail --demo ")[1:]]


@needs_posix("the pages give the paths of Linux")
def test_the_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "scripts/generate_docs.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, f"run scripts/generate_docs.py for {name}"


def test_every_link_leads_somewhere_and_every_page_is_linked():
    linked = {(ROOT / "README.md").resolve()}
    for name, text in PAGES.items():
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
        linked |= {((ROOT / name).parent / link).resolve() for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)}
    assert [path for path in linked if not path.exists()] == []
    assert [name for name in PAGES if (ROOT / name).resolve() not in linked] == []


def test_a_link_to_a_section_names_one_of_its_pages_headings():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = [
        f"{name}: {page}#{anchor}"
        for name, text in PAGES.items()
        for page, anchor in re.findall(r"\]\(([\w./-]+\.md)?#([^)]+)\)", text)
        if anchor not in anchors((ROOT / name).parent / page if page else ROOT / name)
    ]
    assert broken == []


@pytest.mark.parametrize("example", examples())
def test_an_example_is_a_valid_call_and_never_ends_in_a_traceback(home, example):
    arguments = shlex.split(example)
    assert parse(arguments)[0].__name__.endswith(arguments[0])
    serves_or_leaves = arguments[0] in ("lsp", "mcp", "view") or "ssh" in arguments or "--exec" in arguments
    if not (serves_or_leaves or any(word.startswith("/") for word in arguments)):
        assert home.run("--demo", *arguments).exit_code in (0, 1, 2)


@pytest.mark.parametrize("transcript", transcripts(), ids=lambda shown: shown.partition("\n")[0])
def test_output_that_the_manual_shows_is_what_the_demo_prints(home, transcript):
    command, _, shown = transcript.partition("\n")
    start, is_cut, _ = shown.strip().partition("\n...")
    ran = home.spawn("--demo", *shlex.split(command))
    assert ran.exit_code == 0, ran.stderr
    printed = ran.stdout.strip()
    assert (printed[: len(start)] if is_cut else printed) == start


def test_the_library_example_runs():
    [program] = blocks(PAGES["docs/library.md"], "python")
    with demo_machine() as machine:
        call = [sys.executable, "-X", "utf8", "-c", program]
        done = subprocess.run(
            call, cwd=machine.cwd, env=machine.environ, capture_output=True, encoding="utf-8", check=False
        )
    assert done.returncode == 0, done.stderr
    assert "b81d07e5#1 2 RETRY_ON" in done.stdout
    assert "4 4 claude" in done.stdout
