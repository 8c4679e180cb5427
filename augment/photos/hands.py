"""Lines as they are written on paper: school work above all, narrow, crowded, and with the pen barely lifted.

Unnamed numbers are the ranges of things that vary, set by eye against pupils' photos.
"""

import random
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkcalc import seeds
from inkcalc.augment import starter
from inkcalc.augment.photos.school import school_line
from inkcalc.augment.synthesise.distort import Hand, distort, wobble
from inkcalc.augment.synthesise.expressions import FormulaSupply
from inkcalc.augment.synthesise.formula import Bank, Formula
from inkcalc.augment.synthesise.grammar import drawable, size
from inkcalc.augment.synthesise.handwrite import handwrite
from inkcalc.augment.synthesise.metrics import Metrics
from inkcalc.data.dataset import Sample
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, RIGHT, ROOT
from inkcalc.strokes import Floats, unit_length
from inkcalc.symbols import SymbolTable

_FORMS = Path(__file__).with_name("forms.tsv")
"""Forms that pupils use and pen data sets lack, in the notation of the starter set."""
_FORM_SHARE = 0.42  # of the drawings of a class that has such forms
_MOST_FORMS = 400  # distinct ones a class
_SCHOOL_SHARE = 0.86
_MOST_SYMBOLS = 26  # a longer line teaches nothing more
_SMALL_ZONES = ("small", "deep")
_LEAST_DIGIT = 0.5  # of the usual symbol: a line whose only digits are scripts is not measured by them


class Hands:
    """Draws on labelled `formulas`, and on single `samples` that have strokes. Either may be empty."""

    def __init__(self, formulas: Sequence[Formula], samples: Sequence[Sample], table: SymbolTable, seed: int) -> None:
        self.table = table
        self._supply = FormulaSupply(formulas, samples, table, seed, made_up=0.35)
        self._rng, self._dice = seeds.generator(seed + 1), random.Random(seed + 1)
        self._metrics = Metrics(formulas, table)
        self.bank = _with_forms(self._supply.bank, table, self._rng)

    def line(self) -> Formula:
        """One line, whose digits are about one unit high."""
        formula = self._school("LINE", slant=0.07) if self._dice.random() < _SCHOOL_SHARE else self._supply.one()
        while len(formula.labels) > _MOST_SYMBOLS:
            formula = self._supply.one()
        crowding = max(self._dice.uniform(-0.27, 0.27), 0)
        return self._in_units(self._loosened(self._in_units(formula), crowding))

    def question(self) -> Formula:
        """A sum as it is written for a calculator to read: upright, and generously spaced."""
        formula = self._in_units(self._loosened(self._school("QUESTION", slant=0.0), crowding=0.0))
        if self._dice.random() < 0.3 or {BELOW, INSIDE} & {how for _, how in formula.edges}:
            return formula
        middles = (formula.boxes[:, 0] + formula.boxes[:, 2])[formula.owner] / 2
        return formula.moved(np.stack([middles * self._dice.uniform(0, 0.45), 0 * middles], 1)[:, None])

    def stretched(self, label: str, box: Floats) -> Formula:
        """One symbol that fills `box`: a tall bracket, or a rule."""
        points, width, height = self.bank.pick(label, self._dice)
        alone = Formula(points, np.zeros(len(points), int), [label], [(ROOT, RIGHT)])
        return alone.moved((box[:2] + box[2:]) / 2, (box[2:] - box[:2]) / np.maximum([width, height], 0.1))

    def _school(self, kind: str, slant: float) -> Formula:
        row = school_line(self._dice, kind)
        while size(row) > _MOST_SYMBOLS or not drawable(row, self.bank):
            row = school_line(self._dice, kind)
        formula = handwrite(row, self.bank, self.table, self._metrics, self._dice)
        wobbled = wobble(formula.points, self._rng, self._dice.uniform(0.2, 1.1))
        formula = self._closed_up(replace(formula, points=wobbled))
        hand = Hand(self._dice.gauss(slant, 0.12), self._dice.lognormvariate(-0.17, 0.16), self._dice.gauss(0, 0.015))
        return replace(
            formula, points=distort(formula.points, formula.owner, self._rng, hand, self._dice.uniform(0.4, 1.4))
        )

    def _closed_up(self, formula: Formula) -> Formula:
        """With each fraction squeezed towards its bar, to fit between the rules, and set a little high."""
        dice, boxes = self._dice, formula.boxes
        shift, kept, raised = np.zeros((len(boxes), 2), np.float32), dice.uniform(0.25, 1), dice.gauss(0.1, 0.2)
        for (bar, relation), first in formula.slots.items():
            if relation in (ABOVE, BELOW) and formula.labels[bar] == "minus":
                part, level = formula.under(first), (boxes[bar, 1] + boxes[bar, 3]) / 2
                gap = level - (boxes[part, 3].max() if relation == ABOVE else boxes[part, 1].min())
                shift[part] += dice.gauss(0, 0.07), gap * (1 - kept) - raised
                shift[bar, 1] -= raised / 2  # it comes round twice
        return replace(formula, points=formula.points + shift[formula.owner, None])

    def _in_units(self, formula: Formula) -> Formula:
        heights = formula.boxes[:, 3] - formula.boxes[:, 1]
        tall = sorted(h for h, label in zip(heights.tolist(), formula.labels, strict=True) if label.isdigit())
        usual = unit_length(formula.boxes)
        unit = max(tall[len(tall) * 3 // 5], _LEAST_DIGIT * usual) if tall else usual
        return formula.moved(-formula.box[:2] / unit, 1 / unit)

    def _loosened(self, formula: Formula, crowding: float) -> Formula:
        """Each symbol grown where it stands, until some touch. Points wander, and small letters may be large."""
        dice, boxes = self._dice, formula.boxes
        sides, middles = boxes[:, 2:] - boxes[:, :2], (boxes[:, 2:] + boxes[:, :2]) / 2
        growth = np.exp(self._rng.normal(0, 0.04, sides.shape)) + crowding * self._rng.uniform(
            0.3, 1.2, (len(sides), 1)
        )
        letters, brackets, shift = dice.uniform(1, 1.3), dice.uniform(0.7, 1.1), np.zeros_like(middles)
        for at, label in enumerate(formula.labels):
            zone = self.table[label].zone
            if zone in _SMALL_ZONES:
                growth[at, 1] *= letters
            elif label in ("lp", "rp"):
                growth[at, 1] *= brackets
            elif label == "dot":
                shift[at, 1] = -0.4 * dice.random() ** 2
                growth[at] *= dice.uniform(1, 0.22 / max(sides[at].max(), 0.05)) if dice.random() < 0.4 else 1
            elif label == "ast" and dice.random() < 0.4:
                growth[at] *= dice.uniform(0.55, 0.9)
                shift[at, 1] = -dice.uniform(0, 0.3)
            elif label == "slash":
                growth[at] *= dice.uniform(0.8, 1.3)
        growth = 1 + (growth - 1) * np.minimum(1, 1.3 / (sides.max(1, keepdims=True) + 1e-3))  # not so, a long bar
        own = formula.owner
        points = (formula.points - middles[own, None]) * growth[own, None] + (middles + shift)[own, None]
        points[..., 1] += dice.gauss(0, 0.08) * np.sin(points[..., 0] * dice.uniform(0.2, 0.8) + dice.uniform(0, 7))
        return replace(formula, points=points.astype(np.float32))


def _with_forms(bank: Bank, table: SymbolTable, rng: np.random.Generator) -> Bank:
    forms = [
        Sample("", label, "", "", strokes=list(starter.glyph(label, rng, _FORMS)))
        for label in starter.paths(_FORMS)
        for _ in range(min(len(bank.glyphs.get(label, ())), _MOST_FORMS))
    ]
    made, wider = Bank([], forms, rng), copy(bank)
    wider.glyphs = dict(bank.glyphs)
    for label in {sample.label for sample in forms}:
        wanted = round(len(bank.glyphs[label]) * _FORM_SHARE / (1 - _FORM_SHARE))
        wider.glyphs[label] = bank.glyphs[label] + [
            made.glyphs[label][at % len(made.glyphs[label])] for at in range(wanted)
        ]
    return wider
