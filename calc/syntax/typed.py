"""Typed text, plain or LaTeX, as the tokens that the reader also gives."""

import re
import unicodedata

from inkcalc import limits
from inkcalc.calc.syntax.latex import undecorated, without_idle_braces
from inkcalc.errors import InkcalcError
from inkcalc.maths.glyphs import ACCENTS, DEGREE, SPACE, TYPED_ONLY
from inkcalc.maths.notation import COMBINING
from inkcalc.maths.tree import Token
from inkcalc.symbols import builtin

_LONGEST = 50 * limits.EXPRESSION_TOKENS
_SCRIPTS = {"^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺⁽⁾ⁿˣⁱ", "_": "₀₁₂₃₄₅₆₇₈₉ₙₓₐₑ"}
_ACCENTS = {mark: latex for latex, mark in COMBINING.items()} | {"\u0304": r"\overline"}
_FACTORIAL = r"(?<=[\d)nkm!])!(?==)"
_PIECE = re.compile(
    rf"\^\s*\\circ|\^\s*\{{\s*\\circ\s*\}}|\{{,\}}|\\[a-zA-Z]+|\\.|\*\*|{_FACTORIAL}|<=>|[<>!=~:]=|=>|=<|->|\+/-|\.{{3,}}"
    r"|(?<![\w)])[²³⁴⁵⁶⁷⁸⁹]√"
    rf"|(?<=\d)[eE][-+]?\d{{1,9}}(?![\d.])|\w[{''.join(_ACCENTS)}]|[{_SCRIPTS['^']}]+|[{_SCRIPTS['_']}]+|\S"
)
_SPELLINGS = {glyph: latex for latex, glyph in TYPED_ONLY.items()} | {
    "**": "^", "^": "^", "{": "{", "}": "}", "<=": r"\leq", "=<": r"\leq", ">=": r"\geq", "!=": r"\neq", "==": "=",
    ":=": "=", "+/-": r"\pm", "->": r"\rightarrow", "°": DEGREE, "º": DEGREE, "˚": DEGREE, "%": r"\%", "{,}": ",",
    "⁄": "/", "—": "-", "•": r"\cdot", "✕": r"\times", "∕": "/", "'": r"\prime", "’": r"\prime", "⩽": r"\leq",
    "⩾": r"\geq", "≦": r"\leq", "≧": r"\geq", "≃": r"\approx", "≒": r"\approx", "☐": r"\square", "▢": r"\square",
    "⬜": r"\square", "◻": r"\square",
    "=>": r"\Rightarrow", "<=>": r"\Rightarrow", "⇔": r"\Rightarrow", "⟹": r"\Rightarrow",
    "~": r"\approx", "~=": r"\approx", r"\wedge": "^", r"\widehat": r"\hat", r"\widetilde": r"\tilde",
    r"\overrightarrow": r"\vec", r"\circ": r"\circ", "∘": r"\circ",
    "⋯": r"\ldots", "…": r"\ldots", r"\dfrac": r"\frac", r"\tfrac": r"\frac", r"\cfrac": r"\frac",
    r"\nicefrac": r"\frac", r"\dbinom": r"\binom", r"\tbinom": r"\binom", r"\bar": r"\overline", r"\lvert": "|",
    r"\rvert": "|", r"\leqslant": r"\leq", r"\geqslant": r"\geq", r"\degree": DEGREE, r"\Box": r"\square",
    r"\implies": r"\Rightarrow", r"\iff": r"\Rightarrow", r"\Leftrightarrow": r"\Rightarrow", r"\simeq": r"\approx",
    r"\Longrightarrow": r"\Rightarrow", r"\longrightarrow": r"\rightarrow", r"\varphi": r"\phi", r"\_": "_",
    r"\varepsilon": r"\epsilon", r"\vartheta": r"\theta", r"\exponentialE": "e", r"\imaginaryI": "i", r"\colon": ":",
    r"\differentialD": "d", r"\bullet": r"\cdot", r"\cdotp": r"\cdot", r"\cosec": r"\csc",
    r"\lbrace": r"\{", r"\rbrace": r"\}", r"\bmod": r"\text{ mod }", r"\mod": r"\text{ mod }", r"\lor": r"\text{ or }",
    r"\vee": r"\text{ or }", r"\land": r"\text{ and }", r"\dot": r"\dot", r"\sum": r"\sum", "π": r"\pi",
}  # fmt: skip
_SEVERAL = {"∛": r"\sqrt [ 3 ]", "∜": r"\sqrt [ 4 ]", '"': r"\prime \prime", "″": r"\prime \prime"}
_QUESTION_NUMBER = re.compile(r"(?:(?:[a-zA-Z]+ )?\(?#?\w{1,4}(?:\.?\)|[.:]) *){1,2}|[Qq#]\d{1,3}")


def lines_of(text: str) -> list[list[Token]]:
    """The tokens of each line. A semicolon also ends a line. A token's `at` is its column in `text`."""
    if len(text) > _LONGEST:
        raise InkcalcError(f"longer than {_LONGEST:,} characters")
    is_latex, text = "\\" in text or "{ " in text, undecorated(text)
    lines = []
    for line in re.finditer(r"\\\\|((?:\\[^\\\n]|[^;\n\\])+)", text):
        lines.append(without_idle_braces(_tokens(line[1] or "", line.start(), is_latex)))
    return [line for line in lines if line]


def _tokens(line: str, column: int, is_latex: bool) -> list[Token]:
    # Some converters put a space after every token, so there a space means nothing.
    is_spread_out = is_latex and not re.search(r"\S[\d{}]|[\d{}]\S|\d +\d+/", line)
    has_slash_fractions = bool(re.search(r"\S/\S", line))
    tokens: list[Token] = []
    end = 0
    for match in _PIECE.finditer(line):
        piece, start = match[0], match.start()
        is_spaced = bool(tokens) and start > end
        before, after = line[max(0, end - 24) : end], line[start : start + 24]
        if is_spaced and not is_spread_out and _space_matters(before, after):
            tokens.append(Token(SPACE, column + end))
        if is_spaced and has_slash_fractions and after.startswith("/ "):  # 1/2 / 1/4
            piece = "÷"
        elif is_spaced and before[-1].isdigit() and re.match(r"[xX] +-\d", after):
            piece = "×"
        tokens += [Token(spelling, column + start) for spelling in _spelled(piece)]
        end = match.end()
    return tokens


def _space_matters(before: str, after: str) -> bool:
    """Whether a space between these texts keeps two numbers or two words apart."""
    if _QUESTION_NUMBER.fullmatch(before.lstrip()):
        is_product = before.endswith(")") and "(" in before and re.match(r"[-+] |[*/×÷·=^]|[xX] ", after)
        return not is_product
    if re.search(r"(?:[\^_]-?|log ?|→|->)[\d.]*\d$", before):
        return bool(re.match(r"[^\W_]|\.\d", after)) and not after.startswith("dx")
    if re.search(r"\d$", before) and after[0].isdigit():
        return not _are_thousands(before, after)
    if re.search(r"[\d)]$|\b[a-z]$", before) and re.fullmatch(r"\((\d|i+)\)\s*|[①-⑨]\s*", after):
        return True  # an equation's number
    if re.search(r"\d,$", before):
        return after[0].isdigit()
    word_before, word_after = re.search(r"(?<![\\a-zA-Z])[a-zA-Z]+$", before), re.match(r"[a-zA-Z]+", after)
    return bool(word_before and word_after and max(len(word_before[0]), len(word_after[0])) > 1)


def _are_thousands(before: str, after: str) -> bool:
    """As in 1 000 and 1 200/4, but not 1 100/200."""
    if fraction := re.match(r"([1-9]\d\d)/(\d+)", after):
        return int(fraction[1]) > int(fraction[2])
    return bool(re.match(r"\d{3}(?!\d)", after)) and not re.search(r"(?<![\d.])\d{4,}$", before)


def _spelled(piece: str) -> list[str]:
    if piece in _SPELLINGS:
        return [_SPELLINGS[piece]]
    if piece in _SEVERAL:
        return _SEVERAL[piece].split()
    if "circ" in piece:
        return [DEGREE]
    if piece[1:] == "√":
        return [r"\sqrt", "[", unicodedata.normalize("NFKC", piece[0]), "]"]
    if piece.startswith("..."):
        return [r"\ldots"]
    if len(piece) == 2 and piece[1] in _ACCENTS:
        return [_ACCENTS[piece[1]], "{", *_spelled(piece[0]), "}"]
    if (plain := unicodedata.normalize("NFKC", piece)) != piece:
        if "⁄" in plain:  # ½ and its kind
            return [r"\frac", *("{" + plain.replace("⁄", "}{") + "}")]
        if unicodedata.name(piece[0], "").startswith("CIRCLED"):  # ①, the number of a question or an equation
            return ["(", *plain, ")", SPACE]
        spellings = [spelling for character in plain for spelling in _spelled(character)]
        script = next((mark for mark, characters in _SCRIPTS.items() if piece[0] in characters), None)
        return [script, "{", *spellings, "}"] if script else spellings
    if piece in TYPED_ONLY or piece in ACCENTS:
        return [piece]
    symbol = builtin().find(piece) if piece.startswith("\\") or not piece.isascii() else None
    return [symbol.latex if symbol else piece]
