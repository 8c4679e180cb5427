import random
from fractions import Fraction
from xml.etree.ElementTree import fromstring

import pytest

from inkcalc.calc.calculator import Calculator

RESULTS = {
    "(3+2)÷2": "2.5", "0.1+0.2": "0.3", "1/3": "1/3 ≈ 0.3333333333", r"\frac{3}{4}+1": "7/4 = 1.75", "2^10": "1024",
    "-2^2": "-4", "2^3^2": "512", "2**-1": "0.5", "6÷2(1+2)": "9", "1,5*2": "3", "1,000,000/4": "250000", "12:4": "3",
    "(2).(4)": "8", "abs(-3)+1": "4",
    "1 000+2": "1002", "50%*8": "4", "5!": "120", "||-3|-5|": "2", "[1+2]{3}": "9", "SQRT(8)": "2√2 ≈ 2.828427125",
    r"\sqrt[3]{-8}": "-2", "sin(30°)": "0.5", "sin pi/2": "1", "log 1000": "3", "ln e": "1", "log_2 8": "3",
    "2½+1": "7/2 = 3.5", "3²+1e3": "1009", "12x3=": "36", "1±2": "3 or -1", r"\left(1+2\right)\cdot 3": "9",
    r"\sum_{k=1}^{100} k": "5050", r"\int_0^2 x^3 dx": "4", r"\int \sin x dx": "-cos(x) + C",
    r"\lim_{x \to 0}\frac{\sin x}{x}": "1", r"\frac{d}{dx}x^3": "3x^2", "(x+1)^2-x^2": "2x + 1",
    "12×3=35": "wrong, it is 36", "35=12×3": "wrong, it is 36", "12×3=36": "correct: 36", "2<3": "true",
    "2x+3=7": "x = 2", "x^2-5x+6=0": "x = 2 or x = 3", "x^5-x=1": "x ≈ 1.167303978", "2^x=8": "x = 3",
    "x^2+1=0": "no real solution; x = -i or x = i", "x^2/x=0": "no real solution", "x+1=x": "no solution",
    "x^2<4": "-2 < x < 2", "2x+1>=5": "x ≥ 2", "2x+3y=10; 5x+4y=18": "x = 2, y = 2", "x+y=1; x+y=2": "no solution",
    "a=3\na^2+1": "10", "a=3; a=4; 2a": "8", "f(x)=2x; f(4)": "8", "2x=4; 3x=9": "x = 3",
}  # fmt: skip
ERRORS = {
    "1+6/(2-2)": ("division by zero", 3), "0^-1": ("division by zero", 1), "2*(1+2": ("not closed", 2),
    "1+2)": ("never opened", 3), "1+*2": ("needs a number", 2), "2+": ("missing after +", 1), "2 3": ("missing", 1),
    "1,250+1": ("could be 1250 or 1.250", 0), "1.2.3": ("decimal point", 0), "tan(pi/2)": ("no value", 0),
    "10%3": ("per cent", 2), "9^9^9^9": ("digits", 3), "99999999!": ("digits", 8), "(" * 5000: ("longer than", None),
    "(" * 200 + "1" + ")" * 200: ("nested", 60), "__import__('os')": ("does not belong", 8),
}  # fmt: skip


@pytest.mark.parametrize("text", RESULTS)
def test_results(calculator, text):
    line = calculator.text(text)[-1]
    assert line.answer.result == RESULTS[text]
    assert all(fromstring(markup).tag.endswith("math") for markup in (line.mathml, line.answer.result_mathml))


@pytest.mark.parametrize("text", [text for text in RESULTS if not set(text) & set(";\n")])
def test_what_is_printed_can_be_typed_back_in(calculator, text):
    (line,) = calculator.text(text)
    assert calculator.text(line.latex)[0].answer.result == RESULTS[text]
    if "frac" not in line.latex:  # typed with a slash, a fraction is answered as a decimal
        assert calculator.text(line.text)[0].answer.result == RESULTS[text]


@pytest.mark.parametrize("text", ERRORS, ids=lambda text: text[:12])
def test_errors_point_at_the_symbol(calculator, text):
    answer = calculator.text(text)[0].answer
    assert ERRORS[text][0] in answer.error
    assert (answer.error_at, answer.result) == (ERRORS[text][1], None)


def test_endless_work_is_refused_and_the_next_line_answered(calculator):
    slow, quick = calculator.text(r"\sum_{a=1}^{250}\sum_{b=1}^{250}\sum_{c=1}^{250} abc; 1+1")
    assert "seconds" in slow.answer.error
    assert quick.answer.value == 2


def test_degrees_bases_and_plots(calculator):
    assert Calculator(degrees=True).text("sin 30 + arccos 0")[0].answer.value == 90.5
    assert calculator.text("250+5")[0].answer.bases == {"binary": "0b11111111", "octal": "0o377", "hexadecimal": "0xff"}
    plot = dict(calculator.text("y=1/x")[0].answer.plot)
    assert (plot[2], plot[0]) == (0.5, None)


def test_random_arithmetic_agrees_with_fractions(calculator):
    rng = random.Random(0)

    def made(depth):
        """Text with only the brackets that precedence needs, its value, and how tightly it binds."""
        if not depth:
            tenths = rng.randint(1, 99)
            return f"{tenths / 10}", Fraction(tenths, 10), 2
        (left, a, left_binds), (right, b, right_binds) = made(rng.randrange(depth)), made(rng.randrange(depth))
        sign = rng.choice("+-×÷" if b else "+-×")
        binds, value = (
            int(sign in "×÷"),
            a + b if sign == "+" else a - b if sign == "-" else a * b if sign == "×" else a / b,
        )
        left, right = f"({left})" if left_binds < binds else left, f"({right})" if right_binds <= binds else right
        return left + sign + right, value, binds

    for text, value, _ in (made(5) for _ in range(150)):
        assert calculator.text(text)[0].answer.value == pytest.approx(float(value), rel=1e-14), text
