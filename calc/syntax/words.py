"""Runs of letters as the names, words and products that they spell."""

import re
from collections.abc import Container, Sequence

from inkcalc.calc.syntax.nodes import ARGUMENT_COUNTS, FUNCTIONS, INVERTIBLE, is_digit
from inkcalc.maths.glyphs import DEGREE, GREEK, SPACE, glyph_of
from inkcalc.maths.tree import Token

PREFIXES = (r"\angle", r"\Delta", r"\delta")
"""These make one name with what follows: ∠ABC, Δx."""
AND, OR, OF, MOD, REMAINDER = (rf"\text{{ {word} }}" for word in ("and", "or", "of", "mod", "r"))
UNITS = ("cm", "mm", "km", "kg", "ml", "ft", "oz", "lb", "hr", "hrs", "mph", "kph", "secs", "mins", "rad")

NAMES = {name: name for name in (*FUNCTIONS, "sqrt", "sum", "int", "lim", "infty", "pi")}
NAMES |= {f"ar{name}": f"arc{name}" for name in ("sinh", "cosh", "tanh")}
NAMES |= {"inf": "infty", "cosec": "csc", "arctg": "arctan", "ctg": "cot"}
NAMES |= {name[1:]: name[1:] for name in GREEK if len(name) > len(r"\phi") and name.islower()}
"""By its letters, the LaTeX command that each name stands for, without the backslash."""
_NAME = re.compile("|".join(sorted(NAMES, key=len, reverse=True)), re.IGNORECASE)
"""Found anywhere in a run, as in `2xsinx`."""

_BEFORE_A_BRACKET = {name.lower(): name for name in ARGUMENT_COUNTS} | {f"a{name}": f"arc{name}" for name in INVERTIBLE}
_BEFORE_A_BRACKET |= {
    "hcf": "gcd", "gcf": "gcd", "lcd": "lcm", "avg": "mean", "average": "mean", "ceiling": "ceil", "sign": "sgn",
    "binomial": "nCr", "choose": "nCr", "comb": "nCr", "perm": "nPr", "sum": "total", "fact": "factorial",
}  # fmt: skip
_WHOLE_WORDS = {
    "and": AND, "or": OR, "of": OF, "for": AND, "where": AND, "mod": MOD, "rem": REMAINDER, "remainder": REMAINDER,
    "plus": "+", "minus": "-", "times": r"\times", "equals": "=", "percent": r"\%", "deg": DEGREE, "degrees": DEGREE,
    "sine": r"\sin", "cosine": r"\cos", "tangent": r"\tan", "tg": r"\tan", "infinity": r"\infty", "oo": r"\infty",
    "phi": r"\phi", "rho": r"\rho", "eta": r"\eta", "so": r"\Rightarrow", "therefore": r"\therefore",
}  # fmt: skip
_LOOK_LIKE_PRODUCTS = {
    *UNITS, "is", "it", "to", "if", "in", "on", "no", "add", "bad", "day", "pie", "pies", "pig", "pin", "tank", "logs",
    "sums", "why", "try",
    "Re", "Im", "det", "hi", "ok", "do", "go", "up", "we", "he", "sech", "csch", "coth", "sinc",
}  # fmt: skip
_SIGNS_OF_COS_T = r"sin|tan|dt|(?<![a-zA-Z])t(?![a-zA-Z])|cost=-?(0[.,]?\d*|1|\d/\d)$"
"""With none of these in its line, cost is a word."""
_USUAL_FACTORS = set("abcdxyz")
_LONGEST_PRODUCT = 4
_DEGREE_SPELLINGS = (["^", "{", r"\circ", "}"], ["^", "{", "o", "}"], ["^", "o"], [r"\circ"], ["°"])
_DEGREES_ANYWHERE = (_DEGREE_SPELLINGS[0], ["°"])
"""The other spellings are degrees only after a number."""
_SYNONYMS = {r"\varphi": r"\phi", r"\Leftrightarrow": r"\Rightarrow", r"\leftrightarrow": r"\Rightarrow"}


def is_word(text: str) -> bool:
    """Whether a token is a word that means nothing here. Those that mean something have spaces round them."""
    return text.startswith(r"\text{") and not text.startswith(r"\text{ ")


def spells_a_word(run: str, line: str) -> bool:
    """Whether a run of letters is one word, and not a product of letters and functions."""
    return is_word(_pieces(run, "", line)[0][1])


def with_words(tokens: Sequence[Token], defined: Container[str]) -> tuple[list[Token], list[str]]:
    """Each name or word as one token; and the runs that were left as products though they might be words."""
    tokens = _with_usual_signs(_with_degrees(tokens))
    spelled = "".join(token.text if len(token.text) == 1 else "¤" for token in tokens)
    has_integral = "int" in spelled or any(token.text == r"\int" for token in tokens)
    found: list[Token] = []
    products, end = [], 0
    for run in re.finditer("[a-zA-Z]{2,}", spelled):
        start, stop = run.span()
        following = spelled[stop : stop + 1]
        if start and tokens[start - 1].text in PREFIXES and re.fullmatch("[A-Z]{2,3}", run[0]):
            continue
        if has_integral and run[0][-2] == "d":  # the dx that ends an integral
            stop -= 2
        elif following == "^" and run[0][-1] == "e" and run[0].lower() not in _WHOLE_WORDS:
            stop -= 1
        is_a_length = run[0].isupper() and start == 0 and re.fullmatch(r"=[^a-z]+", spelled[stop:])  # AB=5
        if run[0] in defined or is_a_length:
            pieces, stop = [(0, rf"\text{{{run[0]}}}")], run.end()
        else:
            pieces = _pieces(spelled[start:stop], following if stop == run.end() else "", spelled)
        found += tokens[end:start]
        for offset, text in pieces:
            found.append(Token(text, tokens[start + offset].at))
        if len(pieces) == stop - start > 2 and not set(spelled[start:stop]) <= _USUAL_FACTORS:
            products.append(spelled[start:stop])
        end = stop
    return _without_word_spaces([*found, *tokens[end:]]), products


def _pieces(run: str, following: str, line: str) -> list[tuple[int, str]]:
    """The tokens that a run of letters spells, each with its offset in the run. `following` is the next character."""
    lowered = run.lower()
    is_an_inverse = lowered[1:] in INVERTIBLE and following != "¤" and "atan2(" not in line  # but not a·sin θ
    if (following in ("(", "{") or is_an_inverse) and lowered in _BEFORE_A_BRACKET:
        return [(0, "\\" + _BEFORE_A_BRACKET[lowered])]
    if lowered in _WHOLE_WORDS:
        return [(0, _WHOLE_WORDS[lowered])]
    if unspaced := re.fullmatch("(or|and|of)[abntxyz]", run):  # ink has no spaces: x=2orx=3
        return [(0, _WHOLE_WORDS[unspaced[1]]), (len(run) - 1, run[-1])]
    word = [(0, rf"\text{{{run}}}")]
    if run in _LOOK_LIKE_PRODUCTS or (lowered == "cost" and not re.search(_SIGNS_OF_COS_T, line)):
        return word
    if run == "atan" and following == "2":  # atan2(y, x)
        return word
    pieces, end = [], 0
    for name in _NAME.finditer(run):
        pieces += [*enumerate(run[end : name.start()], end), (name.start(), "\\" + NAMES[name[0].lower()])]
        end = name.end()
    between = _NAME.split(lowered)
    if len(between) > 1:
        spells_a_word = any(part == "o" or _is_wordlike(part, shortest=2) for part in between)
    else:
        is_called = following == "(" and len(run) > 2 and not set(lowered) <= _USUAL_FACTORS
        spells_a_word = is_called or _is_wordlike(lowered, shortest=3)
    return word if spells_a_word else [*pieces, *enumerate(run[end:], end)]


def _is_wordlike(letters: str, shortest: int) -> bool:
    """Products are short, and have no vowel but the a of abc: xyz, mgh, nRT."""
    if len(letters) < shortest or (set(letters) <= _USUAL_FACTORS and len(set(letters)) == len(letters)):
        return False
    vowels = set("eiou" if len(letters) == 2 or set(letters) <= _USUAL_FACTORS else "aeiou")
    return len(letters) > _LONGEST_PRODUCT or bool(vowels & set(letters))


def _with_degrees(tokens: Sequence[Token]) -> list[Token]:
    """One token for the degree sign, however it was written; and a name for a symbol that a model calls by one."""
    texts, found, index = [token.text for token in tokens], [], 0
    while index < len(texts):
        text, length = texts[index], 1
        if text in ("^", r"\circ", "°"):
            for spelling in _DEGREE_SPELLINGS:
                after_a_number = index > 0 and is_digit(texts[index - 1])
                fits = after_a_number or spelling in _DEGREES_ANYWHERE
                if texts[index : index + len(spelling)] == spelling and fits:
                    text, length = DEGREE, len(spelling)
        elif text.startswith(r"\mathrm") and glyph_of(text) in NAMES:
            text = "\\" + NAMES[glyph_of(text)]
        elif text.startswith(r"\mathrm") and glyph_of(text).lower() in _BEFORE_A_BRACKET:
            text = "\\" + _BEFORE_A_BRACKET[glyph_of(text).lower()]
        found.append(Token(text, tokens[index].at))
        index += length
    return found


def _with_usual_signs(tokens: list[Token]) -> list[Token]:
    """A semicolon is a comma that is no decimal point. ∼ is ≈ between a sum and a number: π∼3.14, but not 3∼5."""
    found = []
    for index, token in enumerate(tokens):
        if token.text == ";":
            found.append(Token(",", token.at))
            if index + 1 < len(tokens):
                found.append(Token(SPACE, token.at))
        elif token.text == r"\sim" and _is_a_rounding(tokens[:index], tokens[index + 1 :]):
            found.append(Token(r"\approx", token.at))
        else:
            found.append(Token(_SYNONYMS.get(token.text, token.text), token.at))
    return found


def _is_a_rounding(before: list[Token], after: list[Token]) -> bool:
    left, right = (re.fullmatch(r"-?[\d.,]*", "".join(token.text for token in side)) for side in (before, after))
    return bool(right and not left)


def _without_word_spaces(tokens: list[Token]) -> list[Token]:
    """A space after a letter or a name has done its work by ending the run."""
    return [
        token
        for before, token in zip([None, *tokens], tokens, strict=False)
        if token.text != SPACE or (before and (is_digit(before.text) or before.text in ".,):}"))
    ]
