"""With SymPy made to give wrong results, none of them is shown."""

import pytest
import sympy

from inkcalc.calc.solve.worker import page_answers
from inkcalc.calc.syntax import typed

x = sympy.Symbol("x", real=True)

# Each line is used once, since results are cached.
SABOTAGE = [
    ("solve", [sympy.Integer(7)], "e^x=41", "x ≈ 3.713572067"),
    ("solve", [], "e^x=2x+7", "x ≈ -3.484668032 or x ≈ 2.481882498"),
    ("simplify", x + 17, "(x^2-289)/(x+17)", "(x^2 - 289)/(x + 17)"),
    ("integrate", sympy.Integer(1), r"\int_0^3 41x dx", "≈ 184.5"),
    ("integrate", x**3, r"\int 43x dx", None),
    ("diff", 2 * x, "d/dx(47x^3)", None),
    ("limit", sympy.Integer(1), r"\lim_{x\to0}\frac{\sin 53x}{x}", "53"),
    ("summation", sympy.Integer(5), r"\sum_{n=0}^{\infty}59^{-n}", "≈ 1.017241379"),
]


@pytest.mark.parametrize(("function", "wrong", "text", "expected"), SABOTAGE)
def test_a_wrong_result_from_sympy_is_caught(monkeypatch, function, wrong, text, expected):
    monkeypatch.setattr(sympy, function, lambda *_, **__: wrong)
    (answers,) = page_answers(list(enumerate(typed.lines_of(text))), degrees=False)
    assert answers[0].result == expected
    assert expected or "confirmed" in answers[0].error
