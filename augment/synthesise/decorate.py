"""Primes and accents, put on the letters of a real expression. Real collections have few of either."""

import random
from dataclasses import replace

import numpy as np

from inkcalc.augment.synthesise.formula import Formula, Glyph
from inkcalc.maths.tree import BELOW, RIGHT, ROOT, SUP
from inkcalc.strokes import Floats

ACCENT_SHARES = {"minus": 4, "caret": 3, "rightarrow": 3, "sim": 2, "cdot": 1.5}
_LEAST_HEIGHT = 0.5
"""In units of the writing. A prime or an accent does not shrink with a letter that is smaller still."""


def accent_over(glyph: Glyph, label: str, width: float, em: float, dice: random.Random) -> Floats:
    """The strokes (strokes, points, 2) of an accent for a row of this `width`, whose top middle is the origin."""
    points, own_width, own_height = glyph
    if label == "cdot":
        across = down = em * dice.uniform(0.1, 0.36) ** 2
    else:
        across = max(width, 0.4 * em) * dice.uniform(0.75, 1.35) / max(own_width, 0.5)
        tallest = em * (0.1 if label == "minus" else dice.uniform(0.2, 0.5))
        down = min(across, tallest / max(own_height, 1e-3))
    centre = (em * dice.gauss(0.06, 0.1), -em * dice.uniform(0.08, 0.45) - own_height * down / 2)
    return points * np.array([across, down], np.float32) + np.array(centre, np.float32)


def with_accent(formula: Formula, letter: int, label: str, glyph: Glyph, dice: random.Random) -> Formula:
    """The accent takes the letter's place in the tree, and the letter hangs below it."""
    left, top, right, bottom = formula.boxes[letter].tolist()
    em = max(bottom - top, _LEAST_HEIGHT) ** 0.5
    points = accent_over(glyph, label, right - left, em, dice) + np.array([(left + right) / 2, top], np.float32)
    joined, accent = formula.joined(_alone(points, label), (letter, BELOW)), len(formula.labels)
    edges = [(accent if parent == letter else parent, relation) for parent, relation in joined.edges]
    edges[accent], edges[letter] = formula.edges[letter], (accent, BELOW)
    return replace(joined, edges=edges)


def with_prime(formula: Formula, letter: int, glyph: Glyph, dice: random.Random) -> Formula:
    """What stands to the right makes some room for it."""
    _, top, right, bottom = formula.boxes[letter].tolist()
    points, width, height = glyph
    size = max(bottom - top, _LEAST_HEIGHT) ** 0.5 * dice.uniform(0.22, 0.75)
    gap = dice.uniform(-0.05, 0.3)
    centre = (right + gap + width * size / 2, top + dice.uniform(-0.3, 0.3) - height * size / 2)
    room = np.zeros((len(formula.labels), 2), np.float32)
    if (following := formula.slots.get((letter, RIGHT))) is not None:
        room[formula.boxes[:, 0] >= formula.boxes[following, 0], 0] = (gap + width * size) * dice.uniform(0.2, 1)
        room[letter] = 0
    spaced = replace(formula, points=formula.points + room[formula.owner, None])
    return spaced.joined(_alone(points * np.float32(size) + np.array(centre, np.float32), "prime"), (letter, SUP))


def _alone(points: Floats, label: str) -> Formula:
    return Formula(points, np.zeros(len(points), int), [label], [(ROOT, RIGHT)])
