"""The quirks of touchscreens, as SDL events through the real window."""

from functools import partial

import pygame
import pytest
from helpers import Hand

from inkcalc.cli.collect import open_window
from inkcalc.ui.touch import Touch

LINE = [(x, 300) for x in range(400, 520, 20)]
OTHER = [(600, y) for y in range(200, 320, 20)]


@pytest.fixture
def hand(tmp_path):
    window = open_window(tmp_path / "data", auto=False)
    yield Hand(window)
    window.close()


def lengths(hand):
    return [len(stroke) for stroke in hand.window.screen.pad.strokes]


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


def test_a_palm_that_lands_first(hand):
    hand.finger("down", OTHER[0], 2)
    hand.stroke(LINE)
    hand.finger("up", OTHER[0], 2)
    assert lengths(hand) == [6]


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
