"""The system's Firefox, through WebDriver BiDi. Playwright drives only its own builds of it."""

import contextlib
import itertools
import json
import shutil
import subprocess
import time

from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
TIMEOUT = 120  # seconds
KEYS = {"Enter": "\ue007", "Escape": "\ue00c"}


def _eventually(attempt, what):
    deadline = time.monotonic() + TIMEOUT
    while not (result := attempt()):
        assert time.monotonic() < deadline, what
        time.sleep(0.1)
    return result


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids, self.errors = socket, itertools.count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.resize(1280, 720)

    def send(self, method, **params):
        number = next(self.ids)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(2 * TIMEOUT))).get("id") != number:
            if (entry := message.get("params", {})).get("type") == "javascript" and entry["level"] == "error":
                self.errors.append(entry["text"])
        return message

    def call(self, method, **params):
        reply = self.send(method, **params)
        assert reply["type"] == "success", reply
        return reply["result"]

    def resize(self, width, height):
        self.call("browsingContext.setViewport", context=self.tab, viewport={"width": width, "height": height})

    def goto(self, address):
        self.call("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def back(self):
        self.call("browsingContext.traverseHistory", context=self.tab, delta=-1)

    def wait(self, expression):
        """The value of an expression, once the page has loaded and it is true. It fails while a page is replaced."""

        def attempt():
            code = f"document.readyState === 'complete' && ({expression}) || null"
            reply = self.send("script.evaluate", expression=code, target={"context": self.tab}, awaitPromise=False)
            value = reply.get("result", {}).get("result", {"type": "null"})
            return value["type"] != "null" and value

        return _eventually(attempt, expression)

    def sees(self, selector, text=""):
        """Wait for such an element to be in the window, and under no other."""
        return self.wait(f"""[...document.querySelectorAll({selector!r})].find((each) => {{
            const box = each.getClientRects()[0];
            const shown = box && document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
            return each.contains(shown) && each.textContent.includes({text!r});
        }})""")

    def click(self, selector, text=""):
        origin = {"type": "element", "element": {"sharedId": self.sees(selector, text)["sharedId"]}}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses])

    def press(self, *keys):
        self._act("key", [{"type": kind, "value": KEYS.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        reply = self.send("input.performActions", context=self.tab, actions=[source])
        # The last action may lead away from the page before it is acknowledged.
        assert reply["type"] == "success" or reply["error"] in ("no such frame", "unknown error"), reply


@contextlib.contextmanager
def firefox(folder):
    (folder / "user.js").write_text('user_pref("network.dns.disabled", true);')  # it would call its maker
    call = [FIREFOX, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with subprocess.Popen(call, env={"HOME": str(folder)}, stderr=subprocess.DEVNULL) as process:
        try:
            server = folder / "WebDriverBiDiServer.json"
            _eventually(lambda: server.exists() and "}" in server.read_text(), "Firefox did not start")
            address = f"ws://127.0.0.1:{json.loads(server.read_text())['ws_port']}"
            with connect(f"{address}/session", open_timeout=TIMEOUT, proxy=None, ping_interval=None) as socket:
                browser = Firefox(socket)
                yield browser
            assert browser.errors == []
        finally:
            process.kill()
