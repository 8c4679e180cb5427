import os
import random
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import numpy as np
import pygame
import pytest
from helpers import Hand, contents, program, started, until

from inkcalc import fonts
from inkcalc.cli.collect import open_window
from inkcalc.collector.prompts import next_symbol
from inkcalc.collector.session import Session
from inkcalc.data.writer import Writer
from inkcalc.loading import load
from inkcalc.symbols import builtin

BAR = [(x, 300) for x in range(400, 600, 40)]


@pytest.fixture
def opened():
    windows = []
    yield lambda *arguments, **options: windows.append(open_window(*arguments, **options)) or Hand(windows[-1])
    for window in windows:
        window.close()


def test_auto_advance_waits_for_the_dots_of_a_division_sign(opened, tmp_path):
    hand = opened(tmp_path / "data", "÷")
    for points in (BAR, [(480, 230)], [(480, 370)]):
        hand.wait(1.5)
        hand.stroke(points)
    assert not (tmp_path / "data").exists()
    hand.wait(1)
    (sample,) = load(tmp_path / "data").samples
    assert (sample.label, len(sample.strokes), sample.device) == ("div", 3, "touch")


def test_buttons_keys_and_writers(opened, tmp_path):
    hand = opened(tmp_path / "data", "★ heart", auto=False, left_handed=True)
    for steps in (["Save"], ["Undo stroke"], ["Clear"], ["Skip"], ["Save", "Take back", "New writer"]):
        hand.stroke(BAR)
        for label in steps:
            hand.press(label)
        assert not hand.window.screen.pad.strokes
    hand.stroke(BAR)
    hand.key("return")
    samples = load(tmp_path / "data").samples
    assert len(samples) == len({sample.writer for sample in samples}) == 2
    assert {sample.label for sample in samples} <= {"u2605", "heart"}


@pytest.mark.skipif(sys.platform != "linux", reason="the file size limit is Linux's")
def test_a_full_disk_says_so_and_keeps_the_drawing(opened, tmp_path, monkeypatch):
    import resource

    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # the limit would truncate .pyc files too
    hand, before = opened(tmp_path / "data"), resource.getrlimit(resource.RLIMIT_FSIZE)
    hand.stroke(BAR)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, before[1]))
    try:
        hand.key("return")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert "Not saved" in hand.window.screen.message[0]
    assert contents(tmp_path / "data") == {}
    hand.key("return")
    assert len(load(tmp_path / "data")) == 1


def test_two_collectors_share_a_folder_and_a_restart_resumes(tmp_path):
    sessions = [Session(tmp_path / "data", "+ -", writer=Writer(tmp_path / "memory")) for _ in range(2)]
    for session in sessions * 3:
        session.save(np.array([[[0.0, 0], [50, 50]]]))
    ids = [session.writer.id for session in sessions]
    del sessions, session
    again = Session(tmp_path / "data", "+ -", writer=Writer(tmp_path / "memory"))
    assert sum(again.counts.values()) == 6
    assert again.writer.id == ids[0] != ids[1]


def test_prompts_fill_the_short_classes_in_shuffled_order():
    rng, counts, asked = random.Random(0), Counter(a=40, b=0, c=0, d=0), [None]
    for _ in range(200):
        asked.append(next_symbol(counts, asked[-1], rng))
        counts[asked[-1]] += 1
    assert asked[:60].count("a") <= 1
    assert max(counts.values()) - min(counts.values()) <= 2
    assert all(one != other for one, other in pairwise(asked))


def test_the_font_has_every_glyph():
    pygame.font.init()
    glyphs = "".join(symbol.glyph for symbol in builtin().symbols.values()) + "✓✗▲▼☑☐≈"
    assert None not in pygame.Font(fonts.path(), 20).metrics(glyphs)


def test_review_shows_suspects_first_and_never_deletes(opened, data):
    stray = min((data / "add").iterdir())
    stray.rename(data / "7" / stray.name)
    hand, pictures = opened(data), sorted(contents(data).values())
    hand.key("f2")
    hand.until(lambda: hand.window.screen.cells)
    assert hand.window.screen.cells[0][1].file == f"7/{stray.name}"
    for steps, count in ((["Reject"], 191), (["Restore"], 192), (["Relabel", "+"], 192)):
        hand.stroke([hand.window.screen.cells[0][0].center])
        for label in steps:
            hand.press(label)
        assert len(load(data)) == count
        assert sorted(contents(data).values()) == pictures
    assert stray.exists()


def test_a_real_window_under_xvfb(tmp_path):
    xdotool = program("xdotool")
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1180x740x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            env = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}
            with started("collect", "data", "--symbols", "minus", env=env):
                subprocess.run(
                    [xdotool, "search", "--sync", "--onlyvisible", "--class", "inkcalc"], env=env, timeout=60
                )
                draw = "sleep 1 mousemove 420 300 mousedown 1 mousemove 520 304 sleep 0.1 mousemove 700 300 mouseup 1"
                subprocess.run([xdotool, *draw.split()], env=env, check=True)
                until(lambda: list(tmp_path.glob("data/minus/*.png")), 20)
        finally:
            server.terminate()
    (sample,) = load(tmp_path / "data").samples
    assert (len(sample.strokes), sample.device) == (1, "mouse")
