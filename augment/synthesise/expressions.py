"""An endless supply of labelled expressions: real ones recombined, and synthetic ones."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from inkcalc import seeds
from inkcalc.augment.synthesise import decorate
from inkcalc.augment.synthesise.distort import Hand, distort, wobble
from inkcalc.augment.synthesise.formula import Bank, Formula, Glyph
from inkcalc.augment.synthesise.grammar import Grammar, Row
from inkcalc.augment.synthesise.handwrite import SAME_DRAWING, handwrite
from inkcalc.augment.synthesise.letters import Letters
from inkcalc.augment.synthesise.metrics import BY_LONGER_SIDE, Metrics
from inkcalc.augment.synthesise.textbook import Textbook
from inkcalc.data.dataset import Sample
from inkcalc.maths import tree
from inkcalc.maths.tree import RIGHT, ROOT
from inkcalc.strokes import Floats
from inkcalc.symbols import DIGITS, SymbolTable, builtin

_SIGNS = ("add", "minus", "mul", "div", "pm", "ast")
_RELATIONS = ("eq", "lt", "gt", "leq", "geq", "neq")
_FUNCTIONS = ("sin", "cos", "tan", "log")
_BRACKETS = (("lbracket", "rbracket"), ("lbrace", "rbrace"), ("bar", "bar"))
_UNSWAPPED = ("sqrt", "dot", "cdot", "ldots")
_PRIMED, _ACCENTED = 0.06, 0.035
"""The shares of real expressions that gain a prime, or an accent."""

STYLES = {"sums": 22, "algebra": 18, "school": 22, "science": 22, "theory": 16}
"""The shares of made-up expressions: of the grammar's two kinds, and of the textbook's three."""


class FormulaSupply:
    """Draws on labelled `formulas`, and on single `samples` that have strokes. Either may be empty.

    `made_up` is the share of expressions that come from the grammar or the textbook, and not from the formulas.
    `cramped` is the share of those that have their fractions squeezed.
    """

    def __init__(
        self,
        formulas: Sequence[Formula],
        samples: Sequence[Sample],
        table: SymbolTable,
        seed: int,
        made_up: float = 0.45,
        styles: Mapping[str, float] = STYLES,
        cramped: float = 0.2,
    ) -> None:
        self._made_up, self._styles, self._cramped = made_up, styles, cramped
        self._rng, self._dice = seeds.generator(seed), random.Random(seed)
        self._formulas, self._table = [f for f in formulas if len(tree.roots(f.edges)) == 1], table
        self.bank = Bank(formulas, samples, self._rng)
        own = [label for label in self.bank.glyphs if label not in builtin().symbols]
        self._letters, self._metrics = Letters(self.bank, own, self._dice), Metrics(self._formulas, table)
        self._grammar = Grammar(self.bank, self._letters, self._dice)
        self._textbook = Textbook(self.bank, self._letters, self._dice)

        # CROHME has some expressions a hundred times over; drawing those less often keeps them from being memorised.
        copies = Counter(tuple(sorted(formula.labels)) for formula in self._formulas)
        shares = [copies[tuple(sorted(formula.labels))] ** -0.4 for formula in self._formulas]
        self._cumulative = np.cumsum(shares).tolist()
        self._parts: dict[tuple[bool, int], list[Formula]] = defaultdict(list)
        for formula in self._formulas:
            for first, (_, relation) in enumerate(formula.edges):
                if relation != RIGHT:
                    part = formula.only(formula.under(first))
                    self._parts[_kind(part, relation)].append(part)

    def one(self) -> Formula:
        """One line, in a random hand."""
        chance = self._dice.random
        if not self._formulas or chance() < self._made_up:
            cramped = chance() < self._cramped
            formula = handwrite(self._made_up_row(), self.bank, self._table, self._metrics, self._dice, cramped)
        else:
            formula = self._real()
            if chance() < 0.3:
                formula = self._spliced(formula)
            if chance() < 0.35:
                formula = self._with_part_swapped(formula)
            if chance() < 0.75:
                formula = self._with_symbols_swapped(formula, self._renamed(formula) if chance() < 0.7 else None)
            formula = self._decorated(formula)
        if chance() < 0.12:
            formula = self._spread(formula)
        hand, strength = Hand.random(self._rng), self._dice.uniform(0.4, 1.4)
        points = wobble(formula.points, self._rng, strength)
        return replace(formula, points=distort(points, formula.owner, self._rng, hand, strength))

    def lines(self, count: int) -> Formula:
        """Several lines, one under another."""
        page = self.one()
        for _ in range(count - 1):
            line = self.one()
            x = self._dice.gauss(0, 0.6) if self._dice.random() < 0.75 else self._dice.uniform(-2, 6)
            corner = np.array([page.box[0] + x, page.box[3] + self._dice.uniform(0.05, 1.2) ** 2 + 0.1])
            page = page.joined(line.moved(corner - line.box[:2]))
        return page

    def _made_up_row(self) -> Row:
        style = self._dice.choices(list(self._styles), list(self._styles.values()))[0]
        if self._textbook.has(style):
            return self._textbook.expression(style)
        return self._grammar.expression(algebra=style != "sums")

    def _decorated(self, formula: Formula) -> Formula:
        """Now and then with a prime or an accent on a letter or two."""
        dice, chance = self._dice, self._dice.random()
        if chance > _PRIMED + _ACCENTED:
            return formula
        accent = dice.choices(list(decorate.ACCENT_SHARES), list(decorate.ACCENT_SHARES.values()))[0]
        label = "prime" if chance < _PRIMED else accent
        letters = [at for at, name in enumerate(formula.labels) if name in self._letters and name not in ("d", "pi")]
        letters = [at for at in letters if not formula.in_script(at)]
        if label not in self.bank or not letters:
            return formula
        for letter in sorted({dice.choice(letters) for _ in range(2)}):
            glyph = self.bank.pick(label, dice)
            if label != "prime":
                formula = decorate.with_accent(formula, letter, label, glyph, dice)
            elif (letter, tree.SUP) not in formula.slots:
                formula = decorate.with_prime(formula, letter, glyph, dice)
        return formula

    def _real(self) -> Formula:
        return self._dice.choices(self._formulas, cum_weights=self._cumulative)[0]

    def _joint(self, formula: Formula) -> int | None:
        """A sign on the main row, outside all brackets, where the line can be cut."""
        depth, joints = 0, []
        for index in tree.row(formula.slots, tree.roots(formula.edges)[0]):
            label = formula.labels[index]
            depth += (label in ("lp", "lbracket", "lbrace")) - (label in ("rp", "rbracket", "rbrace"))
            plain = (index, tree.BELOW) not in formula.slots and (index, RIGHT) in formula.slots
            if label in _SIGNS + _RELATIONS and plain and depth == 0 and formula.edges[index][0] != ROOT:
                joints.append(index)
        return self._dice.choice(joints) if joints else None

    def _spread(self, formula: Formula) -> Formula:
        """With wide gaps around the signs of its main row, and some drift across them, as on unlined paper."""
        shift, width = np.zeros((len(formula.labels), 2), np.float32), self._dice.uniform(0.2, 1.8)
        main = list(tree.row(formula.slots, tree.roots(formula.edges)[0]))
        for before, after in pairwise(main):
            if {formula.labels[before], formula.labels[after]} & {*_SIGNS, *_RELATIONS, "slash"}:
                shift[formula.under(after)] += width * self._dice.uniform(0.4, 1.4), self._dice.gauss(0, 0.12 * width)
        return replace(formula, points=formula.points + shift[formula.owner, None])

    def _spliced(self, formula: Formula) -> Formula:
        """The start of this line with the end of another, or either alone."""
        other = self._real()
        cut, other_cut = self._joint(formula), self._joint(other)
        if cut is None or other_cut is None:
            return formula
        dropped = set(formula.under(cut))
        kept = [index for index in range(len(formula.labels)) if index not in dropped]
        if self._dice.random() < 0.25:
            return formula.only(kept if self._dice.random() < 0.5 else formula.under(formula.slots[cut, RIGHT]))
        offset = _left_middle(formula.boxes[cut]) - _left_middle(other.boxes[other_cut])
        tail = other.only(other.under(other_cut)).moved(offset)
        return formula.only(kept).joined(tail, (kept.index(formula.edges[cut][0]), RIGHT))

    def _with_part_swapped(self, formula: Formula) -> Formula:
        """A numerator, script or radicand replaced by one of like shape from another expression."""
        firsts = [index for index, (_, relation) in enumerate(formula.edges) if relation != RIGHT]
        if not firsts:
            return formula
        first = self._dice.choice(firsts)
        parent, relation = formula.edges[first]
        old = formula.under(first)
        part = formula.only(old)
        donors = self._parts.get(_kind(part, relation))
        if not donors or formula.labels[parent] in tree.LIMITED or "prime" in part.labels:
            return formula
        donor = self._dice.choice(donors)
        if {"prime", "rightarrow", "eq"} & set(donor.labels):
            return formula
        scale = (part.box[2:] - part.box[:2] + 0.02) / (donor.box[2:] - donor.box[:2] + 0.02)
        kept = [index for index in range(len(formula.labels)) if index not in old]
        placed = donor.moved(part.box[:2] - donor.box[:2] * scale, scale)
        return formula.only(kept).joined(placed, (kept.index(parent), relation))

    def _renamed(self, formula: Formula) -> list[str]:
        """New labels that keep the expression's sense: every `a` may become a `q`, any digit another."""
        dice = self._dice
        names: dict[str, str] = {}
        for label in dict.fromkeys(formula.labels):
            if label in self._letters and label not in ("d", "pi") and dice.random() < 0.4:
                names[label] = self._letters.in_place_of(label)
            elif label in _FUNCTIONS and dice.random() < 0.3:
                names[label] = dice.choice(_FUNCTIONS)
        if dice.random() < 0.1:
            names["lp"], names["rp"] = dice.choice(_BRACKETS)
        labels = []
        for index, label in enumerate(formula.labels):
            between = formula.edges[index][1] == RIGHT and formula.edges[index][0] != ROOT
            if label in DIGITS and dice.random() < 0.35:
                label = dice.choice(DIGITS)
            elif between and (index, tree.BELOW) not in formula.slots and dice.random() < 0.12:
                label = dice.choice(next((kin for kin in (_SIGNS, _RELATIONS) if label in kin), [label]))
            labels.append(names.get(label, label))
        return [new if new in self.bank else old for new, old in zip(labels, formula.labels, strict=True)]

    def _with_symbols_swapped(self, formula: Formula, labels: list[str] | None) -> Formula:
        """Renamed symbols, and all those of some other classes, redrawn in their places by other writers."""
        labels = labels or formula.labels
        share = self._dice.uniform(0, 0.5)
        redrawn = {label for label in dict.fromkeys(labels) if self._dice.random() < share}
        habits: dict[str, Glyph] = {}
        drawn: dict[int, Floats] = {}
        for index, (new, old) in enumerate(zip(labels, formula.labels, strict=True)):
            fixed = old in _UNSWAPPED or (index, tree.BELOW) in formula.slots
            if new != old or (not fixed and new in redrawn):
                if new not in habits or self._dice.random() > SAME_DRAWING:
                    habits[new] = self.bank.pick(new, self._dice)
                drawn[index] = self._fitted(habits[new], formula.boxes[index].tolist(), old, new)
        pieces, owners = [], []
        for stroke, symbol in enumerate(formula.owner.tolist()):
            if symbol not in drawn or symbol not in owners:
                pieces.append(drawn.get(symbol, formula.points[stroke : stroke + 1]))
                owners += [symbol] * len(pieces[-1])
        return Formula(np.concatenate(pieces), np.array(owners), labels, formula.edges)

    def _fitted(self, glyph: Glyph, box: list[float], old: str, new: str) -> Floats:
        points, width, height = glyph
        left, top, right, bottom = box
        y, (was, was_at), (wanted, at) = (top + bottom) / 2, self._metrics[old], self._metrics[new]
        if self._table[new].zone in BY_LONGER_SIDE:
            # Only part of the way to its usual size, as the neighbours do not move.
            across = down = max(right - left, bottom - top) * (wanted / was) ** 0.5
        else:
            em = (bottom - top) / was
            down = em * wanted / max(height, 0.3)
            room = (right - left + 0.25 * em) / max(width * down, 1e-3)
            across, y = down * min(max(room, 0.7), 1), y + em * (at - was_at)
        return points * np.array([across, down], np.float32) + np.array([(left + right) / 2, y], np.float32)


def _left_middle(box: Floats) -> Floats:
    return np.array([box[0], (box[1] + box[3]) / 2])


def _kind(part: Formula, relation: int) -> tuple[bool, int]:
    """Parts of one kind can stand in for each other: both scripts or neither, and alike in shape."""
    width, height = (part.box[2:] - part.box[:2] + 0.02).tolist()
    return relation in (tree.SUP, tree.SUB), round(4 * math.log(width / height))
