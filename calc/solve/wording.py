"""SymPy results as a person would write them, in text, LaTeX and MathML at once."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Context, Decimal
from html import escape, unescape

import sympy

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve.values import Value
from inkcalc.maths.glyphs import glyph_of

_MATH = '<math xmlns="http://www.w3.org/1998/Math/MathML">{}</math>'
_DIGITS = 10
_LONGEST_DECIMAL = 24
_LONGEST_EXACT = 60
_SIGNS = {"≈": r"\approx", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", ",": r",\ "}


@dataclass(frozen=True)
class Phrase:
    text: str
    latex: str
    mathml: str

    def answer(self, value: Value = None, correct: bool | None = None) -> Answer:
        made = Answer(self.text, self.latex, _MATH.format(self.mathml), correct=correct)
        made.sign = {True: "✓", False: "✗", None: "→" if re.search("^[^ ]+ [=<>≤≥] ", self.text) else "="}[correct]
        if value is not None and value.is_number and value.is_real and math.isfinite(float(value)):
            made.value = int(value) if value.is_Integer else float(value)
            if value.is_Integer and abs(value) < 1 << 256:
                made.bases = {"binary": bin(int(value)), "octal": oct(int(value)), "hexadecimal": hex(int(value))}
        return made


def phrase(*parts: Phrase | str) -> Phrase:
    """The parts in a row. A string is a sign or some words."""
    each = [part if isinstance(part, Phrase) else _words(part) for part in parts]
    text, latex = " ".join(part.text for part in each), " ".join(part.latex for part in each)
    return Phrase(text.replace(" ,", ","), latex, "".join(part.mathml for part in each))


def listed(parts: Iterable[Phrase], between: str) -> Phrase:
    return phrase(*[piece for part in parts for piece in (between, part)][1:])


def exact(value: Value) -> Phrase:
    text = re.sub(r"\\[a-zA-Z]+", lambda match: glyph_of(match[0]), sympy.sstr(value)).replace("**", "^")
    for word, glyph in {"sqrt": "√", "pi": "π", "oo": "∞", "E": "e", "I": "i", "log": "ln", "Abs": "abs"}.items():
        if word not in map(str, value.free_symbols):
            text = re.sub(rf"\b{word}\b", glyph, text)
    text = re.sub(r"√\((\d+)\)", r"√\1", re.sub(r"(?<![\^/\d])(\d+)\*(?=[^\W\d]|[(√])", r"\1", text))
    markup = re.sub(r"&(\w+);", _character, sympy.mathml(value, printer="presentation"))
    return Phrase(text, sympy.latex(value, ln_notation=True), markup)


def number(value: Value, as_fraction: bool = False) -> Phrase:
    """Exactly, and as a decimal too where that says more."""
    if not value.is_number or value.is_Integer or not value.is_real:
        return exact(value)
    if value.is_Rational and 10**_LONGEST_DECIMAL % value.q == 0:
        decimal = _digits(f"{Context(prec=5000).divide(Decimal(int(value.p)), Decimal(int(value.q))):f}")
        return phrase(exact(value), "=", decimal) if as_fraction else decimal
    rough = _digits(f"{Context(prec=_DIGITS).create_decimal(str(sympy.N(value, _DIGITS + 5))).normalize():g}")
    if value.has(sympy.CRootOf, sympy.Float) or len(exact(value).text) > _LONGEST_EXACT:
        return phrase("≈", rough)
    return phrase(exact(value), "≈", rough)


def equals(letter: Value, value: Value) -> Phrase:
    shown = number(value)
    return phrase(exact(letter), *["="] * (not shown.text.startswith("≈")), shown)


def _digits(text: str) -> Phrase:
    return Phrase(text, re.sub(r"e\+?(.*)", r"\\cdot 10^{\1}", text), f"<mn>{text}</mn>")


def _words(text: str) -> Phrase:
    if len(text) == 1:
        return Phrase(text, _SIGNS.get(text, text), f"<mo>{escape(text)}</mo>")
    return Phrase(text, r"\text{ " + text + " }", f"<mtext> {text} </mtext>")


def _character(entity: re.Match[str]) -> str:
    """A named entity as its character, which plain XML can read."""
    return escape(unescape(entity[0]))
