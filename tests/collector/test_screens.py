"""Collect and Review, worked through SDL's events."""

import os
import random
import subprocess
import sys

import numpy as np
import pygame
import pytest
from helpers import Visitor, contents, drawn, program, real_symbols, started, until

from inkcalc import fonts
from inkcalc.cli.collect import open_window
from inkcalc.collector.review import Edits
from inkcalc.collector.words import nickname
from inkcalc.data.terms import set_terms
from inkcalc.formats import inkml
from inkcalc.loading import load
from inkcalc.strokes import resample
from inkcalc.symbols import builtin


@pytest.fixture
def opened(tmp_path):
    windows = []

    def open_one(*arguments, data=tmp_path / "data", **options):
        windows.append(open_window(data, *arguments, **options))
        return Visitor(windows[-1])

    yield open_one
    for window in windows:
        window.close()


def saved(tmp_path):
    return sorted(path.parent.name for path in tmp_path.glob("data/[!.]*/*.png"))


def test_no_pause_saves_and_the_next_box_does(opened, tmp_path):
    hand = opened("÷")
    for stroke in hand.placed(0, drawn("div")):
        for at, point in enumerate(stroke):
            hand.finger("move" if at else "down", point, pressure=0.3 + at / 20)
        hand.finger("up", stroke[-1])
        hand.wait(60)
    assert saved(tmp_path) == []
    hand.draw(1)
    (sample,) = load(tmp_path / "data").samples
    assert (sample.label, len(sample.strokes), sample.device) == ("div", 3, "touch")
    assert (sample.pen.times[0][0], set(np.diff(sample.pen.times[1]))) == (0, {10})
    assert sample.pen.times[2][0] > 120_000
    assert sample.pen.pressures[1][:2].tolist() == [0.3, 0.35]
    assert sample.pen.pad[1] == 100
    assert [box.receipt for box in hand.boxes[:2]] == ["✓ Saved ÷", ""]


def test_real_symbols_survive_pauses_taps_palms_and_turns(opened, tmp_path, real):
    hand, rng, expected, queries = opened(), random.Random(0), [], 0
    drawings = [(name, strokes) for name, some in real_symbols(real, 2).items() for strokes in some]
    hand.resize((800, 480))
    for number, (name, strokes) in enumerate(drawings):
        box, other = number % 2, 1 - number % 2
        hand.ask(box, name)
        for at in range(len(strokes)):
            hand.wait(rng.uniform(0.2, 5))
            mishap, spare = rng.choice(["tap", "palm", "turn", ""]), hand.boxes[other].pad.rect.move(9, 9).topleft
            if mishap == "turn":
                hand.resize(hand.window.frame.surface.size[::-1])
            elif mishap == "tap" and at:
                hand.tap(spare)
            elif mishap == "palm":
                hand.finger("down", spare, 2)
                hand.finger("move", np.add(spare, 20), 2)
            hand.stroke(hand.placed(box, [resample([stroke], 14)[0] for stroke in strokes])[at])
            if mishap == "palm":
                hand.finger("up", np.add(spare, 20), 2)
            if hand.boxes[other].query:
                queries += 1
                hand.press("Yes, keep it")
        expected.append((name, len(strokes)))
    hand.press("Save")
    assert sorted((sample.label, len(sample.strokes)) for sample in load(tmp_path / "data").samples) == sorted(expected)
    assert queries <= 3


def test_a_stray_tap_is_neither_saved_nor_part_of_the_drawing(opened, tmp_path):
    hand = opened("7")
    hand.tap(hand.boxes[1].pad.rect.center)
    hand.tap(hand.boxes[0].pad.rect.move(9, 9).topleft)
    hand.draw(0)
    hand.press("Save")
    (sample,) = load(tmp_path / "data").samples
    assert len(sample.strokes) == len(drawn("7"))
    assert not any(box.pad.strokes for box in hand.boxes)


def test_a_palm_that_slides_in_the_next_box_is_not_saved_as_its_symbol(opened, tmp_path):
    hand = opened("1")
    (slide,) = hand.placed(1, [np.linspace((0.5, 0), (0.5, 1), 8)])
    for at, point in enumerate(slide):
        hand.finger("move" if at else "down", point, 2)
    hand.draw(0)
    hand.finger("up", slide[-1], 2)
    assert (saved(tmp_path), hand.boxes[1].pad.strokes, hand.boxes[1].query) == ([], [], "")
    assert len(hand.boxes[0].pad.strokes) == len(drawn("1"))


def test_a_stroke_begun_in_the_next_box_belongs_to_the_one_that_it_lies_in(opened, tmp_path):
    hand = opened("+")
    (x, y), edge = hand.boxes[1].pad.rect.center, hand.boxes[0].pad.rect.right
    hand.stroke(np.linspace((x - 60, y - 100), (x - 60, y + 100), 8))
    hand.wait(1)
    hand.stroke(np.linspace((edge - 5, y), (x + 60, y), 12))
    assert (saved(tmp_path), [len(box.pad.strokes) for box in hand.boxes[:2]]) == ([], [0, 2])


@pytest.mark.parametrize(("size", "kiosk"), [((320, 454), True), ((568, 232), True), ((480, 400), False)])
def test_on_a_small_screen_the_pads_are_the_largest_thing_and_every_setting_is_in_reach(opened, size, kiosk):
    hand = opened(kiosk=kiosk)
    hand.window._window.set_windowed()
    hand.resize(size)
    if kiosk:
        hand.press("Agree")
    assert all(min(box.pad.rect.size) >= 125 for box in hand.boxes)
    hand.key("h")
    hand.press("More")
    assert "Hand: left" in hand.labels()


def test_the_window_says_how_well_the_samples_read_a_new_writer(opened, data):
    hand = opened(data=data)
    hand.until(lambda: hand.window.screen.outlook)
    assert (hand.window.screen.outlook.samples, hand.window.screen.outlook.rough) == (192, False)
    hand.press("Good enough?")
    assert hand.labels() == ["Close"]


def test_the_wrong_symbol_is_queried_and_the_writers_word_stands(opened, tmp_path):
    hand = opened("3")
    for answer, expected in (("Draw again", []), ("Yes, keep it", ["3"])):
        hand.draw(0, "add")
        hand.press("Save")
        assert (hand.boxes[0].query, saved(tmp_path)) == ("This looks more like +", [])
        hand.press(answer)
        assert (hand.boxes[0].pad.strokes, saved(tmp_path)) == ([], expected)


def test_a_sum_is_cut_into_samples_and_kept_whole(opened, tmp_path):
    hand = opened("operators", sums=True)
    hand.ask(0, "1 2 add 7 mul 3")
    hand.draw(0)
    hand.press("Save")
    assert saved(tmp_path) == ["add", "mul"] == load(tmp_path / "data").classes
    ink = inkml.read(next(tmp_path.glob("data/.sums/*.inkml")).read_bytes())
    assert (ink.labels, ink.notes["writer"]) == (["1", "2", "add", "7", "mul", "3"], hand.session.writer.id)
    assert len(ink.pen.times) == len(ink.strokes)

    hand.ask(1, "1 2 add 7 mul 3")
    hand.draw(1, "8 8 eq 5 div 6 6")
    hand.press("Save")
    hand.press("Yes, keep it")
    assert (len(saved(tmp_path)), len(list(tmp_path.glob("data/.sums/*")))) == (2, 2)
    hand.press("Take back")
    hand.press("Take back")
    assert contents(tmp_path / "data") == {}


def test_take_back_names_the_sample_follows_it_and_spares_the_drawing(opened, tmp_path):
    hand = opened("+")
    hand.draw(0)
    hand.draw(1)
    Edits(tmp_path / "data").reject(contents(tmp_path / "data"))
    hand.press("Take back +")
    assert contents(tmp_path / "data") == {}
    assert (hand.session.counts, hand.boxes[0].receipt, len(hand.boxes[1].pad.strokes)) == ({"add": 0}, "", 2)


def test_buttons_keys_and_writers(opened, tmp_path):
    hand = opened("★ heart", auto=False, left_handed=True)
    first = hand.session.writer.id
    for label in ("Save", "Undo stroke", "Clear", "Skip", "New writer"):
        hand.draw(0, "minus")
        hand.press(label)
        assert not hand.boxes[0].pad.strokes
    hand.press("New writer")
    hand.press("Undo new writer")
    assert (hand.session.writer.id, hand.session.given) == (first, 2)
    hand.send(pygame.KEYDOWN, key=ord("ц"), scancode=pygame.KSCAN_W, mod=0)
    hand.draw(0, "minus")
    hand.key("return")
    samples = load(tmp_path / "data").samples
    assert (len(samples), len({sample.writer for sample in samples})) == (3, 2)
    assert {sample.label for sample in samples} <= {"u2605", "heart"}
    hand.press("Quit")
    assert not hand.window.open


def test_a_kiosk_needs_no_keyboard(opened, tmp_path):
    set_terms(tmp_path / "data", asker="The museum", terms="CC0 " * 300)
    hand = opened(kiosk=True)
    for _ in range(2):
        assert hand.labels() == ["Agree and start"]
        hand.press("Agree")
        hand.draw(0)
        hand.press("Next person")
    assert len({sample.writer for sample in load(tmp_path / "data").samples}) == 2
    for seconds in (1, 6):
        hand.wait(1)
        assert hand.window.open
        hand.finger("down", (10, 10))
        hand.wait(seconds)
        hand.finger("up", (10, 10))
    assert not hand.window.open


@pytest.mark.skipif(sys.platform != "linux", reason="the file size limit is Linux's")
def test_a_full_disk_says_so_and_keeps_the_drawing(opened, tmp_path, monkeypatch):
    import resource

    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # the limit would truncate .pyc files too
    hand, before = opened(), resource.getrlimit(resource.RLIMIT_FSIZE)
    hand.draw(0)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, before[1]))
    try:
        hand.key("return")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert "Not saved" in hand.window.screen.state.failure
    assert contents(tmp_path / "data") == {}
    hand.key("return")
    assert len(load(tmp_path / "data")) == 1


def test_the_font_has_every_glyph():
    pygame.font.init()
    glyphs = "".join(symbol.glyph for symbol in builtin().symbols.values()) + "✓✗▲▼☑☐≈"
    assert None not in pygame.Font(fonts.path(), 20).metrics(glyphs)


@pytest.fixture
def reviewing(opened, data):
    """One + lies among the 7s."""
    stray = min((data / "add").iterdir())
    stray.rename(data / "7" / stray.name)
    hand = opened(data=data)
    hand.key("f2")
    hand.until(lambda: hand.window.screen.cells)
    assert hand.window.screen.cells[0][1].file == f"7/{stray.name}"
    return hand


def test_review_shows_suspects_first_never_deletes_and_undoes(reviewing, data):
    hand, before = reviewing, contents(data)
    cell, item = hand.window.screen.cells[0]
    for steps, count in ((["Reject"], 191), (["Restore"], 192), (["Reject"], 191), (["Relabel", "+"], 192)):
        hand.tap(cell.center)
        for label in steps:
            hand.press(label)
        assert len(load(data)) == count
        assert sorted(contents(data).values()) == sorted(before.values())
    assert (item.label, item.file.split("/")[0]) == ("add", "add")
    for _ in range(4):
        hand.press("Undo")
    assert (contents(data), item.label) == (before, "7")
    assert "Undo" not in hand.labels()


def test_a_key_with_no_name_presses_nothing(reviewing, data):
    hand, before = reviewing, contents(data)
    hand.tap(hand.window.screen.cells[0][0].center)
    hand.press("Relabel")
    for key, place in ((1073741952, 128), (ord("ö"), pygame.KSCAN_SEMICOLON), (ord("д"), pygame.KSCAN_L)):
        hand.send(pygame.KEYDOWN, key=key, scancode=place, mod=0)
    assert hand.window.frame.modal
    assert contents(data) == before


def test_review_shows_one_writer(reviewing):
    hand = reviewing
    writer = hand.window.screen.cells[0][1].writer
    hand.press("Everyone")
    hand.press(nickname(writer))
    assert [item.writer for item in hand.window.screen.shown] == [writer] * 16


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
                for x in (100, 500):
                    draw = f"sleep 1 mousemove {x} 400 mousedown 1 mousemove {x + 90} 404 sleep 0.1"
                    subprocess.run([xdotool, *f"{draw} mousemove {x + 200} 400 mouseup 1".split()], env=env, check=True)
                until(lambda: list(tmp_path.glob("data/minus/*.png")), 20)
        finally:
            server.terminate()
    (sample,) = load(tmp_path / "data").samples
    assert (len(sample.strokes), sample.device) == (1, "mouse")
    assert np.ptp(sample.pen.times[0]) > 0
