import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import pytest
from helpers import contents, program, serving, until, written
from playwright.sync_api import expect, sync_playwright

from inkcalc.loading import load
from inkcalc.strokes import resample

SAMPLE = {"secret": "ann", "id": "1", "label": "add", "strokes": [[[0, 25], [50, 25]], [[25, 0], [25, 50]]]}


def ask(link, name, body=None):
    with closing(HTTPConnection(urlsplit(link).netloc, timeout=30)) as connection:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request("GET" if body is None else "POST", urlsplit(link).path + name, content)
        reply = connection.getresponse()
        return reply.status, json.loads(reply.read())


def test_tokens_take_backs_and_limits(tmp_path):
    with serving("data") as (_, link, owner):
        assert urlsplit(link).hostname == "127.0.0.1"
        assert ask(link[:-2] + "!/", "samples", SAMPLE)[0] == 403
        assert ask(link, "overview")[0] == ask(link, "remove", SAMPLE)[0] == 404
        writer = ask(link, "samples", SAMPLE)[1]["writer"]
        assert ask(link, "samples", SAMPLE)[0] == 200
        ask(link, "take-back", SAMPLE | {"secret": "bob"})
        assert ask(owner, "overview")[1]["writers"] == [[writer, 1]]
        for change in ({"label": "../x"}, {"id": "../x"}, {"strokes": [[[0, float("nan")]]]}, {"strokes": []}):
            assert ask(link, "samples", SAMPLE | change)[0] == 400
        assert ask(link, "samples", b"[" * 100_000)[0] == 400
        assert ask(link, "samples", b" " * 530_000)[0] == 413
        assert not any(b"127.0.0.1" in content for content in contents(tmp_path).values())
        ask(link, "take-back", SAMPLE)
        ask(link, "samples", SAMPLE)
        assert contents(tmp_path) == {}

        assert 429 in (ask(link, "take-back", SAMPLE)[0] for _ in range(3000))
        assert ask(link, "samples", SAMPLE | {"secret": "bob"})[0] == 200


def test_a_kill_loses_and_doubles_nothing(tmp_path):
    def send(number):
        try:
            return ask(link, "samples", SAMPLE | {"secret": f"s{number % 30}", "id": str(number)})[0] == 200
        except (OSError, HTTPException):
            return False

    with serving("data") as (process, link, _), ThreadPoolExecutor(8) as pool:
        sending = pool.map(send, range(300))
        until(lambda: len(list(tmp_path.glob("data/add/*.png"))) > 40)
        process.kill()
        acknowledged = list(sending)
    assert 0 < sum(acknowledged) <= len(load("data")) < 300
    with serving("data", port=urlsplit(link).port):
        assert all(send(number) for number in range(300) if not acknowledged[number])
    assert (len(load("data")), load("data").skipped) == (300, [])


@pytest.fixture
def phone():
    with sync_playwright() as playwright:
        root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses to run as root
        browser = playwright.chromium.launch(executable_path=program("chromium"), chromium_sandbox=not root)
        yield browser.new_context(viewport={"width": 390, "height": 760}, has_touch=True, is_mobile=True)


def draw(page, strokes):
    touch = page.context.new_cdp_session(page)
    for stroke in strokes:
        for at, (x, y) in enumerate(stroke):
            kind = "touchMove" if at else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_the_page_on_a_phone(phone, tmp_path):
    upright, problems = [[(200, y) for y in range(250, 480, 40)]], []
    with serving("data", "--symbols", "<b>") as (_, link, owner):
        page = phone.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith((link, "data:")) or problems.append(request.url))
        page.goto(link)
        expect(page.locator("#prompt")).to_contain_text("<")
        draw(page, upright)
        expect(page.locator("#status")).to_contain_text("Saved")
        assert page.evaluate("[scrollY, visualViewport.scale]") == [0, 1]

        phone.set_offline(True)
        for waiting in (1, 2):
            draw(page, upright)
            expect(page.locator("#status")).to_contain_text(f"{waiting} waiting")
        page.tap("#take-back")
        phone.set_offline(False)
        page.reload()
        until(lambda: page.evaluate("localStorage.length") == 1)
        assert [(sample.device, len(sample.strokes)) for sample in load("data").samples] == [("touch", 1)] * 2

        page.tap("#to-calculate")
        draw(page, (resample(written("6×7"), 12) * 0.9 + (50, 400)).tolist())
        expect(page.locator("#answers")).to_have_text("6×7 = 42", timeout=30_000)

        desk = phone.new_page()
        desk.on("dialog", lambda dialog: dialog.accept())
        desk.goto(owner)
        expect(desk.locator("#recent img")).to_have_count(2)
        desk.tap("text=Remove")
        expect(desk.locator("#status")).to_contain_text("Deleted 2")
    assert (problems, contents(tmp_path)) == ([], {})
