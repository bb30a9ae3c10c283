"""The system's Chromium, through Playwright."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
TIMEOUT = 60  # seconds
expect.set_options(timeout=TIMEOUT * 1000)


@contextlib.contextmanager
def chromium(folder):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, env={"HOME": str(folder)})


@contextlib.contextmanager
def strict_page(browser):
    """No page may raise an error or try what its policy forbids."""
    with browser.new_context() as context:
        context.set_default_timeout(TIMEOUT * 1000)
        page, complaints = context.new_page(), []
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: "Security Policy" in message.text and complaints.append(message.text))
        yield page
    assert complaints == []
