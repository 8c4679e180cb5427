"""Chromium as a phone, worked by touch."""

import os
from contextlib import contextmanager

import numpy as np
from helpers import drawn, program
from playwright.sync_api import expect, sync_playwright

HOST = "classroom.test"
"""Mapped to loopback. Plain HTTP under a name is no secure context, as on a school's network."""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses to run as root
        rules = f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        flags = [rules, "--no-proxy-server", "--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program("chromium"), chromium_sandbox=not root, args=flags)


class Phone:
    """`problems` gathers script errors and requests to anywhere else."""

    def __init__(self, browser, size=(390, 760), **options):
        viewport = {"width": size[0], "height": size[1]}
        self.context = browser.new_context(viewport=viewport, has_touch=True, is_mobile=True, **options)
        self.page, self.problems = self.context.new_page(), []
        self._input = self.context.new_cdp_session(self.page)
        self.page.on("pageerror", lambda error: self.problems.append(error))
        self.page.on("request", lambda to: to.url.startswith((f"http://{HOST}:", "data:")) or self.problems.append(to))

    def open(self, link, agree=True):
        self.page.goto(link.replace("127.0.0.1", HOST))
        if agree:
            self.page.tap("#start")
            expect(self.page.locator("#boxes .active")).to_be_visible()
        return self

    def turn(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def box(self, number):
        return self.page.locator("#boxes .box").nth(number)

    def label(self, number):
        return self.box(number).get_attribute("data-label")

    def touch(self, kind, **contacts):
        """Each contact is an (x, y). A `touchEnd` lifts those given."""
        points = [{"x": x, "y": y, "id": ["finger", "palm"].index(name)} for name, (x, y) in contacts.items()]
        self._input.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def stroke(self, points, **resting):
        points = np.asarray(points).tolist()
        for at, point in enumerate(points):
            self.touch("touchMove" if at else "touchStart", finger=point, **resting)
        self.touch("touchEnd", finger=points[-1])

    def placed(self, where, strokes):
        """Strokes one unit high, scaled into the middle of an element."""
        box = where.bounding_box()
        size, span = np.array([box["width"], box["height"]]), np.maximum(np.concatenate(strokes).max(0), 1)
        scale = min(0.6 * size.min(), 0.9 * size[0] / span[0])
        return [(stroke - span / 2) * scale + size / 2 + (box["x"], box["y"]) for stroke in strokes]

    def draw(self, number, names=None):
        """Draws in a box, by default what it asks for. Returns what it asks for."""
        label = self.label(number)
        self.write(self.box(number), drawn(names or label))
        return label

    def write(self, where, strokes):
        for stroke in self.placed(where, strokes):
            self.stroke(stroke)

    def says(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=30_000)
