"""Notation as pupils, teachers and LaTeX tools write it."""

import pytest

from inkcalc.calc.reading import Line
from inkcalc.maths.tree import Token

VALUES = {
    # names
    "log2(8)": 3, "log₂8": 3, "log10(1000)": 3, "log_10 100": 2, "log3 81": 4, "log(8,2)": 3, "log(0,01)": -2,
    "log_2 1/8": -3, "log2+log5": 1, "sec(0)": 1, "cosec(30°)": 2, "gcd(12,18)": 6, "LCM(4, 6, 10)": 60,
    "max(2,7)": 7, "floor(2.5)": 2, "floor(2,5)": 2, r"\lceil 2.1\rceil": 3, "round(2.567,2)": 2.57, "mean(2,4)": 3,
    "median(1,5,3)": 3, "17 mod 5": 2, "sin^-1(0.5)/π": 1 / 6, "tan⁻¹(1)/π": 0.25, "5C2": 10, "6P2": 30, "⁵C₂": 10,
    r"\binom{6}{2}": 15, "25% of 80": 20, "1/2 of 10": 5, "i^2": -1, "what is 2+2?": 4, "area=3×4; area+1": 13,
    "7c3": 35, "atan1/π": 0.25, "sqrt(2,25)": 1.5, "6(x+1)÷2(x+1)": 3, "3+...=7": 4,
    "cost=5; cost×2": 10, "AB=5; BC=3; AB+BC": 8, "l=2; w=3; h=4; lwh": 24,
    # numbers
    "1/2 ÷ 1/4": 2, "1/2 / 1/4": 2, "2 1/2": 2.5, "3 ÷ 1 1/2": 2, "5-2 1/2": 2.5, r"2\frac12": 2.5, "1 200/4": 300,
    "1 000 000/4": 250000, "0.(3)": 1 / 3, "0.1(6)": 1 / 6, r"0.\dot{1}2\dot{3}": 41 / 333, r"0.1\overline{6}": 1 / 6,
    "0.333...": 1 / 3, "0.121212…": 4 / 33, "0.5(4)(6)": 12, "2.5(4)": 10, "√(-3)^2": 3, "sqrt(-3)^2": -3, "∛27": 3,
    "³√27": 3, "2×(1,5)": 3, "2 x (3+4)": 14, "10^50+1-10^50": 1, "200+10%+10%": 242, "10%+20%": 0.3,
    # questions' numbers
    "1. 2+3": 5, "1) 2+3": 5, "(b) 3×4": 12, "Q2: 3×4": 12, "1. a) 3×4": 12, "3. 100+200": 300, "①3×4": 12,
    "(2) + 3": 5, "(2)(3)": 6, "(2)x+3=7": 4, "2. x+3=5": 2,
    # blanks
    "3+?=7": 4, "□×3=12": 4, "12 - ___ = 5": 7, r"3+\underline{\quad}=7": 4, "3+?=7; 5+?=7": 2, "3+4=__": 7,
    # other tools' LaTeX
    r"\operatorname{cos}(0)": 1, r"\int_0^2 x\,\mathrm{d}x": 2, r"\frac { 1 } { 2 } + 1 2": 12.5, "1{,}5+1": 2.5,
    r"\int_0^2 x \mathrm dx": 2,
    r"{\displaystyle 2x+1=5}": 2, r"{1 \over 2}+{1\over 2}": 1, r"{\log _2}8": 3, r"\log_{10}{1000}": 3,
    r"\mathop {\lim }\limits_{x \to 0} \frac{{\sin x}}{x}": 1, r"2{\frac {1}{2}}": 2.5, r"\left|-3\right|": 3,
    r"\begin{aligned}2x+3&=11\\2x&=8\end{aligned}": 4, r"\left\{\begin{array}{l}x+y=3\\x-y=1\end{array}\right.\\xy": 2,
}  # fmt: skip
RESULTS = {
    r"\eta+\eta": "2η", "√-4": "2i", "(1+i)^2": "2i", "30°+60°": "90°", "30°+π/2": "120°", "360°/60°": "6",
    "x+50°=180°": "x = 130°", "(n-2)×180°=720°": "n = 6", "x!=3": "x ≠ 3", "n!=120": "n = 5",
    "x=2, y=3": "x = 2, y = 3", "x+y=10,2x-y=2": "x = 4, y = 6", "3x+2y=7 (1); x-y=-1 (2)": "x = 1, y = 2",
}  # fmt: skip
MARKS = {
    "17÷5=3r2": "correct: 3 r 2", "23÷4=4 (R7)": "wrong, it is 5 r 3", "4!=20": "wrong, it is 24",
    r"2\frac{3}{4}+1\frac{1}{2}=3\frac{5}{4}=4\frac{1}{4}": "correct", "π=3.14": "correct to the places written",
    "2/3=0.667": "correct to the places written", "2/3≈0.67": "correct", "2/3=0.67 (2 d.p.)": "correct",
    "2/3=0.66": "wrong", "10/3=3": "wrong", "1.2×1.2=1.4": "wrong", "π=22/7": "wrong", "π≈22/7": "correct",
    "1234≈1300": "wrong", "√11=3.3166...": "correct", "π×7^2=153.86": "correct with π as 3.14", "π×7^2=150": "wrong",
    "√8×2=2.83×2=5.66": "correct with rounded numbers", "√8×2=2.93×2": "wrong", "sin30=0.5": "correct in degrees",
    "r=12.56÷3.14÷2=2(m)": "correct", "5×3=15 cm²": "correct",
    "sin30=0.6": "wrong", "8÷2(2+2)=1": "correct", "8÷2(2+2)=16": "correct", "8÷2(2+2)=5": "wrong",
}  # fmt: skip
HABITS = {
    "6x²÷2x": ("3x", "6x^2÷(2x)", "3x^3"), "6√2÷3√2": ("2", "÷(3√(2))", "4"), "6÷2(1+2)": ("9", "(6÷2)(1+2)", "1"),
    "50+10%": ("55", "50+10% of 50", "50.1"), "1/2x": ("x/2", "(1/2)x", "1/(2x)"), "e^2x": ("e^(2x)", "e^(2x)", "xe^2"),
}  # fmt: skip
REFUSALS = {
    "(3,4)": "point", "(1,2)+(3,4)": "point", "[1,2]": "point", "stdev(1,2)": "stdev", "3 apples+2": "apples",
    "two+two": "two", "5cm+3cm": "unit", "sech(0)": "sech", "1+2+...+9": "…", "f(3)": "not defined",
    "10% off 80": "off", "atan2(1,1)": "atan", "1+2+...+9=45": "…",
    "arcsin(2)": "from -1 to 1",
}  # fmt: skip
IN_INK = {
    "1 ) 2 + 3": 5, "g c d ( 1 2 , 1 8 )": 6, r"2 5 \% o f 8 0": 20, r"\log 2 ( 8 )": 3, r"\sin 3 0 ^ { 0 }": 0.5,
    "3 0 ^ { o } + 1 5 ^ { o }": 45, r"1 7 \div 5 = 3 r 2": 3.4, r"0 . 3 3 3 \ldots": 1 / 3, "0 . 3 ^ { . }": 1 / 3,
    r"f ( x ) = x ^ { 2 } ; f ^ { \prime } ( 3 )": 6, r"f ( x ) = x ^ { 2 } ; f \prime ( 3 )": 6,
    r"\lim _ { x \rightarrow 0 ^ { + } } \frac { | x | } { x }": 1, r"1 / 2 \div 1 / 4": 2,
}  # fmt: skip


@pytest.mark.parametrize("text", VALUES)
def test_values_and_what_is_printed(calculator, text):
    lines = calculator.text(text)
    for again in (text, "\n".join(line.text for line in lines), "\n".join(line.latex for line in lines)):
        assert calculator.text(again)[-1].answer.value == pytest.approx(VALUES[text]), again


@pytest.mark.parametrize("text", RESULTS)
def test_results(calculator, text):
    assert calculator.text(text)[-1].answer.result == RESULTS[text]


@pytest.mark.parametrize("text", MARKS)
def test_marks(calculator, text):
    answer = calculator.text(text)[0].answer
    assert answer.result.startswith(MARKS[text])
    assert answer.correct is MARKS[text].startswith("correct")


@pytest.mark.parametrize("text", HABITS)
def test_assumed_brackets_and_the_other_value_are_shown(calculator, text):
    answer, (result, brackets, other) = calculator.text(text)[0].answer, HABITS[text]
    assert answer.result == result
    assert brackets in answer.notes[0]
    assert answer.notes[1].endswith(f"would give {other}")


def test_a_mixed_number_is_printed_as_it_is_typed(calculator):
    assert [line.text for line in calculator.text(r"2\frac{3}{4}+1½; x^2\frac{1}{2}")] == ["2 3/4+1 1/2", "x^2(1/2)"]


def test_letters_that_might_be_a_word_are_not_multiplied_silently(calculator):
    assert calculator.text("mgh")[0].answer.notes == ["mgh is read as m·g·h"]
    assert calculator.text("2+3×4")[0].answer.notes == []


@pytest.mark.parametrize("text", REFUSALS)
def test_refusals_name_the_cause(calculator, text):
    assert REFUSALS[text] in calculator.text(text)[0].answer.error


@pytest.mark.parametrize("symbols", IN_INK)
def test_read_symbols_follow_the_same_rules(calculator, symbols):
    lines = [Line([Token(text, at) for at, text in enumerate(line.split())]) for line in symbols.split(";")]
    assert calculator.solve(lines)[-1].answer.value == pytest.approx(IN_INK[symbols])
