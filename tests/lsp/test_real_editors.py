"""Real editors, set up as the manual says, on the built-in history."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from backtrail.demo import demo_machine
from support.home import BACKTRAIL
from support.systems import needs_posix

OUTSIDE = dict(os.environ)  # npm needs the user's own settings, and nothing else is given them
ROOT = Path(__file__).parents[2]
REASON = "A 500 does not mean that the purchase failed"
TIMEOUT = 600  # seconds

pytestmark = needs_posix("the editors are installed for Linux")


@pytest.fixture
def demo():
    with demo_machine() as machine:
        subprocess.run(["backtrail", "index"], env=machine.environ, cwd=machine.cwd, check=True, timeout=TIMEOUT)
        yield machine


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs nvim")
def test_neovim_shows_the_hover_and_the_warning_and_opens_the_viewer(home, demo):
    [settings] = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text("utf-8"), re.DOTALL)
    init, script = home.write("init.lua", settings), Path(__file__).with_name("hover.lua")
    call = ["nvim", "--headless", "-n", "-i", "NONE", "-u", init, "-l", script, "src/retry.py"]
    done = subprocess.run(call, env=demo.environ, cwd=demo.cwd, capture_output=True, timeout=TIMEOUT, check=False)
    assert done.returncode == 0, done.stderr
    got = json.loads(done.stdout)
    assert got["encoding"] == "utf-8"
    assert REASON in got["hover"]
    assert "billed for two shipping labels" in got["hover"]
    assert got["warning"]["line"] == 5
    assert "was taken out" in got["warning"]["message"]
    assert "/session?id=b81d07e5" in got["address"]


@pytest.fixture
def code_server(home, demo):
    """The address of an editor that has the packaged extension."""
    extension = ROOT / "editors/vscode"
    subprocess.run(["npm", "--prefix", extension, "run", "package"], env=OUTSIDE, check=True, timeout=TIMEOUT)
    program = Path(OUTSIDE["CODE_SERVER"])
    path = os.pathsep.join([str(program.parent), demo.environ["PATH"]])
    environ = demo.environ | {"PATH": path, "EXTENSIONS_GALLERY": "{}"}
    settings = {
        "workbench.startupEditor": "none",
        "workbench.colorTheme": "Default Light Modern",
        "workbench.secondarySideBar.defaultVisibility": "hidden",
        "chat.disableAIFeatures": True,
        "editor.minimap.enabled": False,
        "editor.hover.above": False,
    }
    home.write("editor/User/settings.json", json.dumps(settings))
    # The editor takes its PATH from a login shell.
    home.write("editor/Machine/settings.json", json.dumps({"backtrail.path": BACKTRAIL}))
    call = [program, "--user-data-dir", home.path / "editor"]
    install = [*call, "--install-extension", extension / "backtrail.vsix"]
    subprocess.run(install, env=environ, check=True, timeout=TIMEOUT)
    call += ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    call += ["--disable-workspace-trust"]
    # Ending its launcher alone would leave its Node processes running.
    with subprocess.Popen(call, env=environ, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://127.0.0.1:\d+", line)))
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.skipif("CODE_SERVER" not in OUTSIDE, reason="set CODE_SERVER to that program to try the extension")
def test_the_extension_shows_the_hover_and_the_warning_and_opens_the_viewer(demo, code_server):
    from playwright.sync_api import TimeoutError as TooSlowError
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 490}, device_scale_factor=1.5)
        page.set_default_timeout(120_000)
        page.goto(f"{code_server}/?folder={demo.cwd}")
        for entry in ("src", "retry.py"):
            page.get_by_role("treeitem", name=entry).first.click()
        name = page.locator(".view-line").get_by_text("RETRY_ON").first
        name.click()
        page.keyboard.press("Control+B")
        hover = page.locator(".monaco-hover", has_text=REASON)
        for _ in range(60):  # until the extension has started
            page.mouse.move(0, 0)
            name.hover()
            with contextlib.suppress(TooSlowError):
                hover.wait_for(timeout=3000)
                break
        assert "billed for two shipping labels" in hover.inner_text()
        if screenshot := OUTSIDE.get("SCREENSHOT"):
            page.screenshot(path=ROOT / screenshot)

        name.click()
        page.keyboard.press("End")
        for _ in "502, 503}":
            page.keyboard.press("ArrowLeft")
        page.keyboard.type("500, ")
        page.locator(".squiggly-warning").wait_for()

        page.locator(".view-line").get_by_text("MAX_ATTEMPTS").first.click()
        page.keyboard.press("Control+.")
        page.get_by_text("Open the conversation that wrote this line").first.wait_for()
        with page.context.expect_page(timeout=120_000) as opened:
            page.keyboard.press("Enter")
        assert "MAX_ATTEMPTS" in opened.value.locator("#here").inner_text()
