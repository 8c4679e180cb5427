"""The contributor's page in WebKit, which is Safari's engine, through WebDriver."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection

import numpy as np
import pytest
from helpers import drawn, program, serving, until

from inkcalc.loading import load


class WebKit:
    def __init__(self, port):
        self._port, self._session = port, ""
        until(self._listens)
        self._session = "/" + self.ask("", capabilities={})["sessionId"]

    def ask(self, route, **body):
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=120)) as connection:
            connection.request("POST", f"/session{self._session}{route}", json.dumps(body))
            reply = connection.getresponse()
            value = json.loads(reply.read())["value"]
        assert reply.status == 200, value
        return value

    def of(self, selector, expression):
        script = f"const it = document.querySelector(arguments[0]); return {expression}"
        return self.ask("/execute/sync", script=script, args=[selector])

    def says(self, selector, text):
        until(lambda: text in self.of(selector, "it.innerText"))

    def draw(self, selector, strokes):
        """With the mouse. Strokes are 60 pixels high, and start from the element's middle."""
        until(lambda: self.of(selector, "it.offsetWidth && !it.closest('.settling')"))
        x, y, width, height = self.of(
            selector, "['x', 'y', 'width', 'height'].map((k) => it.getBoundingClientRect()[k])"
        )
        actions = []
        for stroke in strokes:
            points = (60 * stroke + (x + width / 2, y + height / 2)).round().astype(int).tolist()
            first, *rest = ({"type": "pointerMove", "x": x, "y": y, "duration": 0} for x, y in points)
            actions += [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}]
        self.ask("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def click(self, selector):
        self.draw(selector, [np.zeros((1, 2))])

    def _listens(self):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self._port)):
            return True
        return False


@contextmanager
def webkit():
    driver = shutil.which("WebKitWebDriver") or pytest.skip("Debian's webkit2gtk-driver is not installed")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    screen = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as server:
        env = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        with subprocess.Popen([driver, f"--port={port}"], env=env, start_new_session=True) as browser:
            try:
                yield WebKit(port)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.terminate()


def test_drawing_saving_and_calculating():
    with webkit() as page, serving("data", "--symbols", "+") as (_, link, _):
        page.ask("/url", url=link)
        page.click("#start")
        for box in (1, 2):
            page.draw(f"#boxes .box:nth-child({box})", drawn("add"))
        page.says("#given", "1 of")
        page.click("#to-calculate")
        page.draw("#sum-pad", drawn("6 mul 7"))
        page.says("#answers", "42")
    (sample,) = load("data").samples
    assert (sample.label, len(sample.strokes), len(sample.pen.times)) == ("add", 2, 2)
