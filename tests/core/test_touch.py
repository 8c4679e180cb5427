"""The quirks of touchscreens, as SDL events through the real window."""

from functools import partial

import pygame
import pytest
from helpers import Hand, sliding_palms

from inkcalc.cli.collect import open_window
from inkcalc.ui.touch import Touch

LINE = [(x, 300) for x in range(400, 520, 20)]
OTHER = [(600, y) for y in range(220, 340, 20)]


@pytest.fixture
def hand(tmp_path):
    window = open_window(tmp_path / "data", auto=False)
    yield Hand(window)
    window.close()


def lengths(hand):
    return [len(stroke) for stroke in hand.window.screen.state.boxes[0].pad.strokes]


@pytest.mark.parametrize("flagged", [False, True])
@pytest.mark.parametrize("order", ["finger first", "mouse first", "one after the other"])
def test_a_touch_that_arrives_twice_is_one_stroke(hand, order, flagged):
    devices = [hand.finger, partial(hand.mouse, touch=flagged)]
    if order == "one after the other":
        for device in devices:
            hand.stroke(LINE, device)
    else:
        hand.stroke(LINE, *devices[:: 1 if order == "finger first" else -1])
    assert lengths(hand) == [6]


@pytest.mark.parametrize("flagged", [False, True])
def test_a_screen_that_sends_only_mouse_events(hand, flagged):
    for points in (LINE, OTHER):
        hand.stroke(points, partial(hand.mouse, touch=flagged))
    assert lengths(hand) == [6, 6]


def test_a_repeated_finger_down(hand):
    for phase, at in zip(["down", "down", "move", "down", "move", "up"], [LINE[0], *LINE], strict=False):
        hand.finger(phase, at)
    assert lengths(hand) == [5]


@pytest.mark.parametrize("next_finger", [1, 2])
def test_a_missing_finger_up(hand, next_finger):
    hand.finger("down", LINE[0])
    hand.finger("move", LINE[1])
    hand.stroke(OTHER, partial(hand.finger, number=next_finger))
    assert lengths(hand) == [2, 6]


def test_mouse_then_finger_then_a_plain_click_is_one_tap(hand):
    for _ in range(2):
        for device in (partial(hand.mouse, touch=True), hand.finger, hand.mouse):
            hand.stroke(LINE[:1], device)
        hand.wait(0.4)
    assert lengths(hand) == [1, 1]


def test_a_stroke_that_starts_where_the_last_did_is_no_echo(hand):
    for points in (LINE, [(400, y) for y in range(300, 380, 20)]):
        hand.stroke(points, hand.mouse, hand.finger)
        hand.wait(0.15)
    assert lengths(hand) == [6, 4]


@pytest.mark.parametrize("devices", [["finger"], ["mouse"], ["finger", "mouse"], ["mouse", "finger"]])
def test_a_drag_sent_as_taps_is_one_stroke(hand, devices):
    for points in (LINE, OTHER):
        for at in points:
            hand.stroke([at], *(getattr(hand, name) for name in devices))
        hand.wait(0.2)
    assert lengths(hand) == [6, 6]


def test_the_two_dots_of_a_colon_stay_two(hand):
    for at in ((400, 300), (400, 340)):
        hand.stroke([at])
        hand.wait(0.12)
    assert lengths(hand) == [1, 1]


@pytest.mark.parametrize("mouse_presses", [False, True])
def test_a_finger_whose_motion_comes_only_as_the_mouse(hand, mouse_presses):
    for points in (LINE, OTHER):
        hand.finger("down", points[0])
        if mouse_presses:
            hand.mouse("down", points[0])
        for at in points[1:]:
            hand.mouse("move", at)
        hand.finger("up", points[0])
        if mouse_presses:
            hand.mouse("up", points[-1])
    assert lengths(hand) == [6, 6]


def test_a_palm_that_lands_mid_stroke(hand):
    hand.finger("down", LINE[0])
    hand.finger("move", LINE[1])
    hand.finger("down", OTHER[0], 2)
    for at, palm in zip(LINE[2:], OTHER[1:], strict=False):
        hand.finger("move", palm, 2)
        hand.finger("move", at)
    hand.finger("up", LINE[-1])
    hand.finger("up", OTHER[-1], 2)
    assert lengths(hand) == [6]


@pytest.mark.parametrize("settles_at", OTHER[:3])
@pytest.mark.parametrize("points", [LINE, LINE[:1]])
def test_a_palm_that_lands_first(hand, settles_at, points):
    hand.finger("down", OTHER[0], 2)
    hand.finger("move", settles_at, 2)
    hand.stroke(points)
    hand.finger("up", settles_at, 2)
    assert lengths(hand) == [len(points)]


@pytest.mark.parametrize("slides", sliding_palms())
def test_a_palm_that_slides_far(hand, slides):
    for who, phase, (x, y) in sliding_palms()[slides]:
        hand.finger(phase, (500 + x, 280 + y), ["finger", "palm"].index(who))
    assert lengths(hand) == [1 if "dot" in slides else 6]


def test_a_palm_presses_no_button(hand):
    hand.stroke(OTHER)
    hand.finger("down", LINE[0])
    hand.finger("move", LINE[1])
    clear = next(rect for rect, button in hand.window.frame.buttons if button.label == "Clear")
    hand.stroke([clear.center], partial(hand.finger, number=2))
    assert lengths(hand) == [6, 2]


def test_a_tap_is_ink(hand):
    hand.stroke(LINE[:1])
    assert lengths(hand) == [1]


def test_mouse_and_finger_agree_on_a_hidpi_screen():
    mouse = pygame.Event(pygame.MOUSEBUTTONDOWN, pos=(200, 150), button=1)
    finger = pygame.Event(pygame.FINGERDOWN, touch_id=1, finger_id=1, x=0.25, y=0.25)
    assert [Touch().gestures(e, 0, (1600, 1200), (800, 600))[0].at for e in (mouse, finger)] == [(400, 300)] * 2
