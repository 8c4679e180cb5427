"""A page as worked problems."""

import pytest

from inkcalc.calc.calculator import Calculator

# A mark for each line: ✓, ✗, ~ for a step that follows from a wrong one, and . for no mark. Then the last result.
PAGES = {
    "2x+3=11; x=4; 3x-1=14; 3x=15": (".✓.✓", "correct: x = 5"),
    "2x+3=11; 2x=14; x=7; 5x=10": (".✗~.", "x = 2"),
    "2x+3=11; 3x-1=14; 5x+2=17; x+4=9; 7x=21; x/2=6": ("......", "x = 12"),
    "5x-3=2x+9; 5x-2x=9-3; 3x=12": (".✗✓", "correct: x = 4"),
    "3(x+2)=15; 3x+2=15": (".✗", "wrong: it does not follow from the line above; x = 3"),
    "4x=20; x=20/4; x=4": (".✓✗", "wrong, it is x = 5"),
    "1) 2x+3=11; 2) 2x=14": ("..", "x = 7"),
    "2x=8; ⇒ 7x+1=15": (".✗", "wrong: it does not follow from the line above; x = 4"),
    "2x+3=11 => 2x=8 => x=4": ("✓", "correct: x = 4"),
    "x^2-5x+6=0; (x-2)(x-3)=0; x=2; x=3; x^2=16": (".✓✓✓.", "x = -4 or x = 4"),
    "x^2-5x+6=0; (x+2)(x+3)=0": (".✗", "wrong: it does not follow from the line above; x = 2 or x = 3"),
    "x^2-5x+6=0; x^2-4=0": ("..", "x = -2 or x = 2"),
    "x^2-5x+6=0; x=2,3": (".✓", "correct: x = 2 or x = 3"),
    "x^2=9; x=3": (".✓", "correct, but incomplete: also x = -3"),
    "√(x+2)=x; x+2=x^2; x=-1": (".✓✗", "wrong, it is x = 2"),
    "-2x>6; x>-3": (".✗", "wrong: it does not follow from the line above; x < -3"),
    "x>3; x<7": ("..", "x < 7"),
    "x+y=10; x-y=2; 2x=12; x=6; 6+y=10; y=4; x×y": ("..✓✓✓✓.", "24"),
    "x+y=10; x-y=2; x=4, y=6": ("..✗", "wrong, it is x = 6, y = 4"),
    "x+y=10; x-y=2; x+y=7; x-y=1": ("....", "x = 4, y = 3"),
    "y=x^2; dy/dx; x+y=10; x-y=2; x×y": (".....", "24"),
    "v=u+at; a=(v+u)/t": (".✗", "wrong, it is a = (v - u)/t"),
    "x=3; 2x=7; 2x=6": (".✗✓", "correct: 6"),
    "x=3; 2x+1; 5x=20; x=4; x+1": ("...✓.", "5"),
    "2x=8; x=4; x=7; x+1": (".✓..", "8"),
    "a=1/2; a=3; 2a": ("...", "6"),
    "A=bh/2=4×3/2=6; A+1": ("✓.", "7"),
    "A=lw=5×3=16cm^2": ("✗", "wrong, it is 15"),
    "y=2x+1=3x-2": (".", "x = 3, y = 7"),
    "P=2(l+w); =2(3+4); =15": ("..✗", "wrong, it is 14"),
    "sinθ=1/2; θ=30°; cos2θ": (".✓.", "0.5"),
    "sinθ=1/2; θ=30; cos2θ": (".✓.", "0.5"),
    "x+20°=80°; cosx": ("..", "0.5"),
    "g(x)=x^2-4=0; g(3)": ("..", "5"),
    "A=3×4; A=14": (".✗", "wrong, it is 12"),
    "A=bh/2; b=4; h=3; A=": ("....", "6"),
    "y=2x+1; x=3; y=7; x=4; y=": ("..✓..", "9"),
    "3×(4+5); =3×9; =27": (".✓✓", "correct: 27"),
    "3×(4+5); =3×8; =24": (".✗~", "follows from the wrong step above; it should be 27"),
    "2(x+3)+4x; =2x+6+4x; =6x+3": (".✓✗", "wrong, it is 6x + 6"),
    "2+3=6=": ("✗", "wrong, it is 5"),
    "2+3=5+1=6": ("✗", "wrong at the first equals sign: it is 5, not 6"),
    "f(x)=x^2-4; f(x)=0": ("..", "x = -2 or x = 2"),
    "f(x)=x^2-4; f(x)=0; f(3)": ("...", "5"),
    "p(x)=x^2-1; q(a,b)=a-b; p(q(4,1))": ("...", "8"),
    "f(x)=2x+1; f^{-1}(5)": ("..", "2"),
    "f(x)=x^3-3x; f'(x)=3x^2-3; f'(x)=0; x=±1": (".✓.✓", "correct: x = -1 or x = 1"),
    r"y=x^3; \frac{d}{dx}y": ("..", "3x^2"),
    r"\int_0^1 x^2 dx; =[x^3/3]_0^1; =1/2": (".✓✗", "wrong, it is 1/3 ≈ 0.3333333333"),
}
SOLUTIONS = {
    "sinx=cosx": "x = π/4 ≈ 0.7853981634, repeating every π",
    "sinx=0.5, 0°≤x≤360°": "x = 30° or x = 150°",
    "cosx>0.5": "-π/3 < x < π/3, repeating every 2π",
    "lnx+ln(x-2)=ln3": "x = 3",
    "√(x-3)=√(2x-1)": "no real solution",
    "cosx=x": "x ≈ 0.7390851332",
    "2^x=x^2": "x ≈ -0.766664696 or x = 2 or x = 4",
    "e^x=x+1": "x = 0",
    "x^(2/3)=4": "x = -8 or x = 8",
    "x^2/x≥0": "x > 0",
    "ln(x^2)=2lnx": "x > 0",
    "|x-1|+|x+1|=2": "-1 ≤ x ≤ 1",
    "x/x=1": "always true, for x ≠ 0",
    "ax^2+bx+c=0": "x = (-b - √(b^2 - 4ac))/(2a) or x = (-b + √(b^2 - 4ac))/(2a)",
    "x^2+y^2=4; y=x^3-1": "x ≈ -0.9190668514, y ≈ -1.776320951 or x ≈ 1.352386863, y ≈ 1.473448259",
    "e^x+e^y=3; x^2+y^2=1": "x ≈ -0.4918645203, y ≈ 0.8706717485 or x ≈ 0.8706717485, y ≈ -0.4918645203",
    "20000ln3+ln2": "ln(2) + 20000ln(3) ≈ 21972.93892",
    "d/dx(x^3)": "3x^2",
    r"\frac{d^2}{dx^2}x^4": "12x^2",
    r"\int\frac{1}{x}dx": "ln|x| + C",
    r"\int\ln x dx": "x ln(x) - x + C",
    r"\int 2x dx=x^2+C": "correct: x^2 + C",
    r"\int 2x dx=2x^2+C": "wrong, it is x^2 + C",
    r"\int(x+1)^2dx=\frac{(x+1)^3}{3}": "correct, up to a constant: x^3/3 + x^2 + x + C",
    r"\int_{-1}^{1}\sqrt[3]{x}dx": "0",
    r"\int_0^1 x^x dx": "≈ 0.7834305107",
    r"\lim_{x\to 0^+} 1/x": "∞",
    r"f(x)=\sqrt[3]{x}; f(-8)": "-2",
    r"\sum_{n=0}^{\infty}(1/2)^n": "2",
}
NO_ANSWER = {
    r"\int_{-1}^1\frac{1}{x}dx": "does not converge",
    r"\int_{-1}^{1}\sqrt x dx": "no real value",
    r"\lim_{x\to0}\frac{|x|}{x}": "does not exist",
    r"\sum_{n=0}^{\infty}(-1)^n": "does not converge",
    "f(x)=x^2/x; f(0)": "division by zero",
    "f(x)=x^2; f^{-1}(4)": "more than once",
    "dy/dx": "not defined",
}


def mark(answer):
    return {True: "✓", False: "✗", None: "~" if answer.step else "."}[answer.correct]


@pytest.mark.parametrize("page", PAGES)
def test_pages(calculator, page):
    answers = [line.answer for line in calculator.text(page)]
    assert not any(answer.error for answer in answers)
    assert ("".join(map(mark, answers)), answers[-1].result) == PAGES[page]


@pytest.mark.parametrize("text", SOLUTIONS)
def test_solutions(calculator, text):
    assert calculator.text(text)[-1].answer.result == SOLUTIONS[text]


@pytest.mark.parametrize("text", NO_ANSWER)
def test_what_has_no_answer_gets_none(calculator, text):
    assert NO_ANSWER[text] in calculator.text(text)[-1].answer.error


def test_the_wrong_sign_is_pointed_at(calculator):
    assert calculator.text("2+3=5=5+0=6")[0].answer.wrong_at == len("2+3=5=5+0")


def test_only_a_number_with_no_exact_form_is_called_approximate(calculator):
    assert [line.answer.approximate for line in calculator.text("cosx=x; 1/3; √2")] == [True, False, False]


def test_endless_roots_are_not_passed_off_as_all(calculator):
    assert calculator.text("tanx=x")[0].answer.result.endswith("and others")


def test_an_angle_with_pi_is_radians_even_among_degrees():
    lines = Calculator(degrees=True).text("sin(π/2); f(x)=sinx; f(90); f(π/2); arctan(1); d/dx(sinx)")
    assert [line.answer.result for line in lines] == ["1", "f(x) = sin(x)", "1", "1", "45°", "cos(x)"]
