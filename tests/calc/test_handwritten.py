"""What the solver makes of the reader's tokens: names spelt in letters, carets, accents and rarer signs."""

import random
import re
from xml.etree.ElementTree import fromstring

import pytest

from inkcalc.calc.reading import Line
from inkcalc.calc.syntax.handwritten import as_meant
from inkcalc.maths.glyphs import ACCENTS
from inkcalc.maths.tree import Token
from inkcalc.symbols import builtin

ANSWERS = {
    # the symbols as read: (their LaTeX, the result)
    "l n e": (r"\ln e", "1"), "1 n ( 1 )": (r"\ln(1)", "0"), "2 1 n x": ("21nx", "21nx"),
    "e x p ( 0 )": (r"\exp(0)", "1"),
    r"a r c \sin 0": (r"\arcsin 0", "0"), r"\cos h 0": (r"\cosh 0", "1"), "s e c 0": (r"\sec 0", "1"),
    r"\sin x \cos h + \cos x \sin h": (r"\sin x\cos h+\cos x\sin h", "sin(x + h)"), "c o s t": (r"\cos t", "cos(t)"),
    r"a \cos \theta": (r"a\cos\theta", "a cos(θ)"), r"a \sin x": (r"a\sin x", "a sin(x)"),
    r"S i n 3 0 ^ { \circ }": (r"\sin 30^{\circ}", "0.5"), r"\cos e c 3 0 ^ { \circ }": (r"\csc 30^{\circ}", "2"),
    "m a x ( 2 ; 7 )": (r"\max(2;7)", "7"), "l c m ( 4 , 6 )": (r"\mathrm{lcm}(4,6)", "12"),
    r"\int s i n u d u": (r"\int\sin udu", "-cos(u) + C"), "l o g _ { 2 } 8": (r"\log_{2}8", "3"),
    "2 ^ 1 0": ("2^{10}", "1024"), "2 ^ 3 ^ 2": ("2^{3^{2}}", "512"), "2 ^ - 1 + 1": ("2^{-1}+1", "1.5"),
    "2 ^ { ^ } 1 0": ("2^{10}", "1024"), "2 ^ { ^ 1 0 }": ("2^{10}", "1024"), "2 ^ ^ { 1 0 }": ("2^{10}", "1024"),
    r"1 ^ { \circ } 3 0 ^ { \prime }": (r"1^{\circ}30^{\prime}", "1.5°"), r"\sqrt [ 3 ] { 8 }": (r"\sqrt[3]{8}", "2"),
    r"0 . \overline { 1 2 } \times 3 3": (r"0.\overline{12}\times 33", "4"), r"2 \rho = 6": (r"2\rho=6", "ρ = 3"),
    r"\overline { x } + x + \overline { x }": (r"\overline{x}+x+\overline{x}", "x + 2x\u0305"),
    r"2 \hat { y } = 6": (r"2\hat{y}=6", "y\u0302 = 3"),
    r"2 \Delta x = \Delta x + 1": (r"2\Delta x=\Delta x+1", "Δx = 1"),
    r"2 \angle A O B = 8 0 ^ { \circ }": (r"2\angle AOB=80^{\circ}", "∠AOB = 40°"), "3 + ? = 7": ("3+?=7", "? = 4"),
    r"6 \div 2 = 3 \Omega": (r"6\div 2=3\Omega", "correct: 3"), r"x + x \equiv 2 x": (r"x+x\equiv 2x", "always true"),
    r"2 x = 4 \Leftrightarrow x = 2": (r"2x=4\Leftrightarrow x=2", "correct: x = 2"),
    r"\prod _ { k = 1 } ^ { 4 } k": (r"\prod_{k=1}^{4}k", "24"),
}  # fmt: skip
REFUSALS = {
    r"A \cup B": "sets", r"x \notin A": "sets", r"\nabla f": "vectors", r"\vec { a } + \vec { a }": "vectors",
    r"\hat { i } \times \hat { j }": "vectors", r"\dot { x } + 1": "dx/dt", r"\overline { 3 + 4 i }": "one letter",
    r"1 7 \equiv 2 ( m o d 5 )": "congruences", r"2 x + 1 \equiv 5": "every value", r"3 \sim 5": "ranges",
    r"x \leftarrow 2": "arrows", r"f \circ g": "compositions", r"\Gamma ( 5 )": "Γ is not defined",
    "d e t A": "matrices",
    "s e c h x": "sech", "2 ^": "missing after ^", r"5 \angle 3 0 ^ { \circ }": "name of an angle",
}  # fmt: skip


def read(symbols):
    return Line(as_meant([Token(text, at) for at, text in enumerate(symbols.split())]))


@pytest.mark.parametrize("symbols", ANSWERS)
def test_what_is_shown_and_answered(calculator, symbols):
    (line,) = calculator.solve([read(symbols)])
    assert (line.latex, line.answer.result) == ANSWERS[symbols]
    if ";" not in symbols:  # typed, it ends the line
        assert [calculator.text(again)[0].answer.result for again in (line.latex, line.text)] == [
            line.answer.result
        ] * 2


@pytest.mark.parametrize("symbols", REFUSALS)
def test_the_rest_is_refused_by_name(calculator, symbols):
    answer = calculator.solve([read(symbols)])[0].answer
    assert REFUSALS[symbols] in answer.error
    assert answer.result is None


def test_degrees_primes_and_carets_as_text_and_mathml(calculator):
    assert read(r"f ^ { \prime } ( 3 0 ^ { \circ } )").text == "f′(30°)"
    assert [part.text for part in fromstring(read("2 ^ 1 0").mathml).iterfind(".//{*}msup//{*}mn")] == ["2", "10"]
    assert calculator.text(r"2\wedge 10")[0].answer.value == 1024


def test_any_row_of_symbols_gives_valid_powers_and_an_answer_or_a_reason(calculator):
    rng, every = random.Random(0), [symbol.latex for symbol in builtin().symbols.values() if symbol.name != "sqrt"]

    def piece():
        own = rng.choice(every if rng.random() < 0.5 else [*"^^12xln=+h", r"\sin"])
        return rng.choice([own, own, own, f"x ^ {{ {own} }}", f"{rng.choice(list(ACCENTS))} {{ {own} }}"])

    for line in (read(" ".join(piece() for _ in range(rng.randint(1, 5)))) for _ in range(300)):
        assert not re.search(r"\^(?!\{)|\^\{[^{}]*\}\^", line.latex)
        assert fromstring(line.mathml) is not None and line.text
        answer = calculator.solve([line])[0].answer
        assert bool(answer.result) != bool(answer.error)
        assert answer.error != "no answer was found for this", line.latex  # what an exception would give
