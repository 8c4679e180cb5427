"""Well-known formulas from formulas.tsv, varied, so that a reader learns what people really write side by side."""

import random
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path

from inkcalc.augment.synthesise.grammar import Node, Row, drawable
from inkcalc.augment.synthesise.letters import Letters
from inkcalc.maths import tree
from inkcalc.maths.layout import laid_out
from inkcalc.maths.tree import AS_ACCENT, BELOW, INSIDE, SUB, SUP, Token
from inkcalc.symbols import DIGITS, builtin

_TOKEN = r"\\[A-Za-z]+|\\.|[^\s{]"
_LABELS = {latex: label for label, latex in AS_ACCENT.items()} | {r"\frac": "minus"}
_JOINTS = ("eq", "add", "minus")
_OTHER_SIGN = {"add": "minus", "minus": "add", "lt": "leq", "leq": "geq", "gt": "lt", "geq": "gt"}
_SMALL_FIRST = "0011112222333445566789"

# The chances of each change
_SPLICED, _CUT, _RENAMED, _EACH_LETTER, _SIGN = 0.3, 0.12, 0.5, 0.45, 0.25
_DIGIT, _SCRIPT_DIGIT, _LONGER_NUMBER = 0.7, 0.25, 0.12


class Textbook:
    """Formulas that can be drawn with the `available` classes. A style is `school`, `science` or `theory`."""

    def __init__(self, available: Container[str], letters: Letters, dice: random.Random) -> None:
        self._available, self._letters, self._dice = available, letters, dice
        self._rows = {style: [row for row in rows if drawable(row, available)] for style, rows in _formulas().items()}

    def has(self, style: str) -> bool:
        return bool(self._letters.names and self._rows.get(style))

    def expression(self, style: str) -> Row:
        dice = self._dice
        row = dice.choice(self._rows[style])
        if dice.random() < _SPLICED:
            other = dice.choice(self._rows[style])
            row = self._head(row) + self._tail(other)
        elif dice.random() < _CUT:
            row = self._head(row)
        names: dict[str, str] = {}
        if dice.random() < _RENAMED:
            used = dict.fromkeys(node.label for node in _nodes(row) if node.label in self._letters)
            names = {old: self._letters.in_place_of(old) for old in used if dice.random() < _EACH_LETTER}
        return self._varied(row, names, script=False)

    def _head(self, row: Row) -> Row:
        return row[: self._dice.choice([*_joints(row), len(row)])]

    def _tail(self, row: Row) -> Row:
        """The end of a row, from a sign on."""
        if joints := _joints(row):
            return row[self._dice.choice(joints) :]
        return row if row[0].label in _JOINTS and not row[0].rows else [Node(self._dice.choice(_JOINTS)), *row]

    def _varied(self, row: Row, names: dict[str, str], script: bool) -> Row:
        """A copy with other letters, signs and digits. No sum stays true, so none can be learned by heart."""
        dice, made = self._dice, []
        for node in row:
            label = names.get(node.label, node.label)
            if label in DIGITS and dice.random() < (_SCRIPT_DIGIT if script else _DIGIT):
                label = dice.choice(_SMALL_FIRST if script or label == "0" else _SMALL_FIRST[2:])
                if not script and dice.random() < _LONGER_NUMBER:
                    made.append(Node(dice.choice(_SMALL_FIRST[2:])))
                    label = dice.choice(DIGITS)
            elif not node.rows and _OTHER_SIGN.get(label, "") in self._available and dice.random() < _SIGN:
                label = _OTHER_SIGN[label]
            rows = {how: self._varied(held, names, how in (SUB, SUP)) for how, held in node.rows.items()}
            made.append(Node(label, rows))
        return made


def _joints(row: Row) -> list[int]:
    """The places of the signs that stand outside all brackets."""
    depth, found = 0, []
    for at, node in enumerate(row):
        depth += (node.label in ("lp", "lbracket", "lbrace")) - (node.label in ("rp", "rbracket", "rbrace"))
        if at and not depth and node.label in _JOINTS and not node.rows and row[at - 1].label not in _JOINTS:
            found.append(at)
    return found


def _nodes(row: Row) -> Iterator[Node]:
    for node in row:
        yield node
        for held in node.rows.values():
            yield from _nodes(held)


@cache
def _formulas() -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = defaultdict(list)
    for line in Path(__file__).with_name("formulas.tsv").read_text("utf-8").splitlines()[1:]:
        style, latex = line.split("\t")
        latex = re.sub("'+", lambda primes: "^{" + r"\prime " * len(primes[0]) + "}", latex)
        latex = re.sub(rf"([_^])({_TOKEN})", r"\1{\2}", latex)
        found[style].append(_row_of(laid_out([Token(text, 0) for text in re.findall(_TOKEN + "|{", latex)])))
    return found


def _row_of(pieces: tree.Row) -> Row:
    row = []
    for piece in pieces:
        rows = {relation: _row_of(held) for relation, held in piece.held.items()}
        if piece.latex in AS_ACCENT.values():
            rows[BELOW] = rows.pop(INSIDE)
        row.append(Node(_LABELS.get(piece.latex) or builtin()[piece.latex].name, rows))
    return row
