"""What to ask for next: a symbol, or a short sum made of the classes that are short."""

import random
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from inkcalc.collector.words import in_words
from inkcalc.symbols import DIGITS, Symbol

_FLOOR = 0.3
"""Added to each class's shortfall, so that a full class still comes up now and then."""
_OPERATORS = ("add", "minus", "mul", "div", "slash", "cdot", "ast", "pm")
_RELATIONS = ("eq", "lt", "gt", "leq", "geq", "neq")
_GREEK = ("pi", "alpha", "beta", "gamma", "theta", "lambda", "mu", "sigma", "phi", "delta")
_BRACKETS = {"lp": "rp", "lbracket": "rbracket"}
_SUM_LENGTH = 5
"""A sum ends with the term that reaches this many symbols. Up to seven fit across a phone, written with a finger."""

FILLERS = (*DIGITS, "add", *_BRACKETS, *_BRACKETS.values())
"""What a sum may need beside the classes that are collected."""


@dataclass(frozen=True)
class Prompt:
    """One symbol, or a sum of several on one line."""

    symbols: tuple[Symbol, ...]

    @property
    def is_sum(self) -> bool:
        return len(self.symbols) > 1

    @cached_property
    def name(self) -> str:
        """The class; for a sum, its classes with spaces between."""
        return " ".join(symbol.name for symbol in self.symbols)

    @property
    def latex(self) -> str:
        return "".join(f"{s.latex} " if s.latex.startswith("\\") else s.latex for s in self.symbols).strip()

    @cached_property
    def glyph(self) -> str:
        spaced = (f" {s.glyph} " if s.name in _OPERATORS + _RELATIONS else s.glyph for s in self.symbols)
        return "".join(spaced).strip()

    @cached_property
    def words(self) -> str:
        return "as you would on paper" if self.is_sum else in_words(self.symbols[0])


def next_symbol(counts: Mapping[str, int], last: str | None, rng: random.Random) -> str:
    """A class at random, the shorter the likelier, and never the same one twice running."""
    names = [name for name in counts if name != last] or list(counts)
    most = max(counts.values())
    return rng.choices(names, [(most + _FLOOR - counts[name]) ** 2 for name in names])[0]


def next_sum(counts: Mapping[str, int], readable: Collection[str], rng: random.Random) -> list[str]:
    """The classes of a sum that holds a short class, or that class alone if no sum on one line has a place for it.

    `readable` are the classes that the reader can find in a sum.
    """
    usable = {name: count for name, count in counts.items() if name in readable and _has_a_place(name)}
    wanted = next_symbol(counts, None, rng)
    if wanted not in usable:
        return [wanted]

    def pick(choices: Collection[str], filler: str) -> str:
        among = {name: usable[name] for name in choices if name in usable}
        name = next_symbol(among, None, rng) if among else filler
        if wanted in choices and wanted not in picked:
            name = wanted
        if name in usable:
            usable[name] += 1
        picked.add(name)
        return name

    picked: set[str] = set()
    operands = [name for name in usable if _is_operand(name)]

    def term() -> list[str]:
        first = pick(operands, rng.choice(DIGITS))
        if operands and first in DIGITS[1:] and rng.random() < 0.5:
            return [first, pick(operands, first)]
        return [first]

    for opening, closing in _BRACKETS.items():
        if wanted in (opening, closing):
            inner = [opening, pick(operands, rng.choice(DIGITS)), pick(_OPERATORS, "add"), *term(), closing]
            return [*inner, pick(_OPERATORS, "add"), pick(operands, rng.choice(DIGITS))]
    names = [*term(), pick(_OPERATORS, "add"), *term()]
    if wanted in _RELATIONS or len(names) < _SUM_LENGTH:
        signs = _RELATIONS if wanted in _RELATIONS else _OPERATORS
        names += [pick(signs, "add"), pick(operands, rng.choice(DIGITS))]
    return names


def _is_operand(name: str) -> bool:
    return len(name.removeprefix("cap_")) == 1 or name in _GREEK


def _has_a_place(name: str) -> bool:
    return _is_operand(name) or name in (*_OPERATORS, *_RELATIONS, *_BRACKETS, *_BRACKETS.values())
