"""Problems built from known answers, and compared with mpmath. INKCALC_CASES and INKCALC_SEED make a longer run."""

import os
import random
import re
from fractions import Fraction

import mpmath
import pytest
from mpmath import mpf

CASES = int(os.environ.get("INKCALC_CASES", 150))
SEED = os.environ.get("INKCALC_SEED", "0")
SHOWN = 1e-9

FUNCTIONS = {
    "sin({})": mpmath.sin, "cos({})": mpmath.cos, "arctan({})": mpmath.atan, "|{}|": abs,
    "√(1+({})^2)": lambda x: mpmath.sqrt(1 + x**2), "ln(2+({})^2)": lambda x: mpmath.log(2 + x**2),
    "e^(({})/9)": lambda x: mpmath.exp(x / 9), "({})^2": lambda x: x**2,
    r"\frac{{1}}{{3+({})^2}}": lambda x: 1 / (3 + x**2),
}  # fmt: skip
SMOOTH = [name for name in FUNCTIONS if "|" not in name]


def nonzero(rng, most=9):
    return rng.choice([-1, 1]) * rng.randint(1, most)


def line(a, b, letter="x"):
    return f"{a}{letter}{b:+}"


def polynomial(roots, lead=1):
    """Multiplied out, with whole coefficients."""
    coefficients = [lead]
    for root in map(Fraction, roots):
        pairs = zip([*coefficients, 0], [0, *coefficients], strict=True)
        coefficients = [high * root.denominator - low * root.numerator for high, low in pairs]
    return "".join(f"{c:+}x^{len(roots) - at}" for at, c in enumerate(coefficients[:-1])) + f"{coefficients[-1]:+}"


def expression(rng, depth, leaf, names=tuple(FUNCTIONS)):
    """Its text, and its value as a function of x."""
    if not depth:
        a, b = nonzero(rng, 3), nonzero(rng)
        return f"{a}×{leaf}{b:+}", lambda x: a * x + b
    text, inner = expression(rng, depth - 1, leaf, names)
    if rng.random() < 0.6:
        name = rng.choice(names)
        return name.format(text), lambda x: FUNCTIONS[name](inner(x))
    other_text, other = expression(rng, rng.randrange(depth), leaf, names)
    if rng.random() < 0.5:
        return f"({text})×({other_text})", lambda x: inner(x) * other(x)
    return f"{text}-({other_text})", lambda x: inner(x) - other(x)


def number_in(text):
    digits, power = re.search(r"(-?[\d.]+)(?:×10\^\(?(-?\d+)\)?)?$", text).groups()
    return float(f"{digits}e{power or 0}")


def assert_roots(answer, expected):
    """The result lists just these, each once."""
    listed = answer.result.partition(", repeating")[0]
    found = [] if listed.startswith("no ") else [number_in(part) for part in listed.split(" or ")]
    assert found == pytest.approx(sorted({float(root) for root in expected}), rel=SHOWN, abs=1e-12)


def sums(rng, ask):
    hundredths = rng.randint(1, 500)
    text, value = expression(rng, 3, f"{hundredths / 100}")
    assert ask(text).value == pytest.approx(float(value(mpf(hundredths) / 100)), rel=1e-12, abs=1e-20)


def polynomials_with_holes(rng, ask):
    roots = [Fraction(rng.randint(-9, 9), rng.choice([1, 1, 2, 3])) for _ in range(rng.randint(1, 4))]
    hole = rng.choice([roots[0], Fraction(rng.randint(-9, 9))])
    assert_roots(ask(f"({polynomial(roots, nonzero(rng, 3))})/({polynomial([hole])})=0"), set(roots) - {hole})


def radicals(rng, ask):
    """Squaring gives both roots, but only where the right side is not negative are they solutions."""
    one, other, shift = rng.randint(-9, 9), rng.randint(-9, 9), rng.randint(-6, 6)
    a, b = one + other + 2 * shift, shift**2 - one * other
    kept = [x for x in (one, other) if mpmath.sqrt(a * x + b) == x + shift]
    assert_roots(ask(f"√({line(a, b)})={line(1, shift)}"), kept)


def logarithms(rng, ask):
    root, a, b = rng.randint(-5, 9), rng.randint(1, 9), rng.randint(1, 9)
    name = rng.choice(["ln", "log", "log_2"])
    assert_roots(ask(f"{name}({line(1, a - root)})+{name}({line(1, b - root)})={name}({a * b})"), [root])


def waves(rng, ask):
    a, b, c, rate = nonzero(rng, 4), nonzero(rng, 4), rng.randint(-5, 5), rng.randint(1, 3)
    answer, turn, height = ask(f"{a}sin({rate}x){b:+}cos({rate}x)={c}"), 2 * mpmath.pi, c / mpmath.hypot(a, b)
    if abs(height) > 1:
        return assert_roots(answer, [])
    angles = [mpmath.asin(height), mpmath.pi - mpmath.asin(height)]
    roots = [mpmath.chop((angle - mpmath.atan2(b, a) + mpf("1e-25")) % turn / rate, 1e-20) for angle in angles]
    period = turn / rate / (1 if c else 2)
    assert_roots(answer, [root for root in roots if root < period * (1 - SHOWN)])
    return assert_period(answer, period)


def assert_period(answer, period):
    above, below = re.search(r"every (\d*)π/?(\d*)$", answer.result).groups()
    assert int(above or 1) * mpmath.pi / int(below or 1) == pytest.approx(period)


def exponential_against_a_line(rng, ask):
    a, b = nonzero(rng, 6), rng.randint(-6, 6)
    inner = -mpmath.exp(mpf(-b) / a) / a
    branches = [0] if a < 0 or a == b == 1 else [0, -1] if inner > -1 / mpmath.e else []
    roots = [mpmath.chop(-mpmath.lambertw(inner, branch).real - mpf(b) / a, 1e-12) for branch in branches]
    assert_roots(ask(f"e^x={line(a, b)}"), roots)


def inequalities(rng, ask):
    low, high = sorted(rng.sample(range(-9, 10), 2))
    zero, pole = rng.sample([low, high], 2)
    sign = rng.choice("<>≤≥")
    result = ask(f"({line(1, -zero)})/({line(1, -pole)}){sign}0").result
    closed = {end: sign in "≤≥" and end == zero for end in (low, high)}
    under = {end: "≤" if closed[end] else "<" for end in closed}
    between = f"{low} {under[low]} x {under[high]} {high}"
    assert result == (between if sign in "<≤" else f"x {under[low]} {low} or x {'≥' if closed[high] else '>'} {high}")


def systems(rng, ask):
    """A line that crosses a circle at a known point."""
    x, y, a, b = nonzero(rng), nonzero(rng), nonzero(rng, 4), nonzero(rng, 4)
    step = mpf(-2 * (x * b - y * a)) / (a * a + b * b)
    expected = sorted({(float(x), float(y)), (float(x + step * b), float(y - step * a))})
    result = ask(f"x^2+y^2={x * x + y * y}; {a}x{b:+}y={a * x + b * y}").result
    found = [number_in(part) for point in result.split(" or ") for part in point.split(", ")]
    assert found == pytest.approx([each for point in expected for each in point], rel=SHOWN, abs=1e-12)


def derivatives(rng, ask):
    (text, value), tenths = expression(rng, 2, "x", SMOOTH), rng.randint(-30, 30)
    expected = float(mpmath.diff(value, mpf(tenths) / 10))
    assert ask(f"f(x)={text}; f'({tenths / 10})").value == pytest.approx(expected, rel=SHOWN, abs=1e-15)


def integrals(rng, ask):
    (text, value), low, high = expression(rng, 1, "x", SMOOTH), rng.randint(-3, 1), rng.randint(2, 4)
    expected = float(mpmath.quad(value, mpmath.linspace(low, high, 8)))
    assert ask(rf"\int_{{{low}}}^{{{high}}}({text})dx").value == pytest.approx(expected, rel=SHOWN, abs=1e-12)


def worked_equations(rng, ask):
    """Two problems, worked step by step. In the first, the constant may be moved with the wrong sign."""
    pages, slips = [], rng.random() < 0.5
    for slip in (slips, False):
        root, a, c, b = nonzero(rng), rng.randint(5, 9), rng.randint(1, 3), nonzero(rng)
        d = (a - c) * root + b
        total = d + b if slip else d - b
        pages += [f"{line(a, b)}={line(c, d)}", f"{line(a - c, b)}={d}", f"{a - c}x={total}", f"x={total}/{a - c}"]
    marks = [answer.correct for answer in ask("; ".join(pages), every_line=True)]
    assert marks == [None, True, *([False, None] if slips else [True, True]), None, True, True, True]


KINDS = [
    sums, polynomials_with_holes, radicals, logarithms, waves, exponential_against_a_line, inequalities, systems,
    derivatives, integrals, worked_equations,
]  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_known_answers(calculator, kind):
    rng, asked, failures = random.Random(f"{kind.__name__} {SEED}"), [], []

    def ask(text, every_line=False):
        answers = [each.answer for each in calculator.text(text)]
        asked.append(f"{text} gave {answers[-1].verdict}")
        assert not answers[-1].error
        return answers if every_line else answers[-1]

    with mpmath.workdps(40):
        for _ in range(-(-CASES // len(KINDS))):
            try:
                kind(rng, ask)
            except AssertionError:
                failures.append(asked[-1])
    assert not failures, "\n".join(failures)
