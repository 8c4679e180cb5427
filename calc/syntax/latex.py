"""LaTeX as editors, converters and web pages write it, reduced to the little that the parser needs."""

import re

from inkcalc import limits
from inkcalc.maths.glyphs import ACCENTS
from inkcalc.maths.tree import Token

_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_LOOKS = (
    r"m?left|m?right|middle|[bB]igg?[lrm]?|(?:no)?limits|(?:display|text|script)style|q?quad|[,;!:> ()\[\]]|mathop"
    r"|rm|bf|it|nonumber|notag|(?:thin|med|thick|en)space|space|[lL]arge|small"
)
_DECORATION = re.compile(
    r"\\left\s*\\(?:\{|lbrace)(?=\s*\\begin)|\\(?:left|right)\s*\.|\\begin\s*\{(?:array|alignat\*?)\}\s*\{[^{}]*\}"
    rf"|\\(?:begin|end)\s*\{{(?!\w*matrix\}})\w+\*?\}}|\\(?:tag|label|color|[hv]space\*?)\s*{_BRACED}"
    rf"|(?<=\\\\)\[\d+\w\w\]|(?<!\\)\\(?:{_LOOKS})(?:(?<![a-zA-Z])|(?![a-zA-Z]))|\\?[$£€]|[&\ufeff\u200b\u2061\u2062]"
)
_BLANK = re.compile(r"\\(?:underline|boxed|fbox|placeholder)\s*\{\s*(?:\\phantom\s*\{[^{}]*\}\s*)?\}")
_WRAPPED = re.compile(
    rf"\\(?:text(?:rm|it|bf|normal)?|math(?:rm|it|bf|sf|normal)|operatorname\*?|mbox|boldsymbol|bm|boxed)\s*({_BRACED})"
)
_NAME_IN_BRACES = re.compile(r"\{(\s*\\(?:sin|cos|tan|cot|sec|csc|log|ln)\s*[_^]\s*(?:\{[^{}]*\}|\w)\s*)\}")
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_TAKE_BRACES = ("^", "_", "}", "]", r"\frac", r"\binom", r"\sqrt", *ACCENTS)


def undecorated(text: str) -> str:
    """With spaces in place of whatever only changes the look, so that every column stays where it was."""
    if "\\" in text:  # elsewhere ~ stands for ≈
        text = text.replace("~", " ")
    text = _DECORATION.sub(lambda match: " " * len(match[0]), text)
    text = _BLANK.sub(lambda match: "□".ljust(len(match[0])), text)
    for _ in range(2):  # \boxed{\text{...}}
        text = _WRAPPED.sub(lambda match: f"{match[1][1:-1]} ".rjust(len(match[0])), text)
    text = re.sub(r"\\math(rm|it|bf)(?![a-zA-Z])", lambda match: " " * len(match[0]), text)  # \mathrm dx
    return _NAME_IN_BRACES.sub(r" \1 ", text)


def without_idle_braces(tokens: list[Token]) -> list[Token]:
    """Drops braces that group nothing, and turns `{a \\over b}` into `\\frac{a}{b}`."""
    rows: list[list[Token]] = [[]]
    for token in tokens:
        if len(rows) > limits.EXPRESSION_NESTING:  # the parser will refuse it
            return tokens
        if token.text == "{":
            rows.append([token])
        elif token.text == "}" and len(rows) > 1:
            opener, *inside = rows.pop()
            rows[-1] += _group(opener, inside, token, rows[-1][-1].text if rows[-1] else "")
        else:
            rows[-1].append(token)
    line = [token for row in rows for token in row]
    return _prefixed(line[1:-1] if _is_one_group(line) else line)


def _group(opener: Token, inside: list[Token], closer: Token, before: str) -> list[Token]:
    prefixed = _prefixed(inside)
    inside = prefixed[1:-1] if _is_one_group(prefixed) else prefixed
    is_idle = len(inside) <= 1 and not any(token.text.isdigit() for token in inside)
    if before not in _TAKE_BRACES and is_idle:
        return inside
    return [opener, *inside, closer]


def _prefixed(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        if token.text in _INFIX:
            found = [Token(_INFIX[token.text], token.at)]
            for part in (tokens[:index], tokens[index + 1 :]):
                found += part if _is_one_group(part) else [Token("{", token.at), *part, Token("}", token.at)]
            return found
    return tokens


def _is_one_group(tokens: list[Token]) -> bool:
    depth = 0
    for index, token in enumerate(tokens):
        depth += {"{": 1, "}": -1}.get(token.text, 0)
        if depth <= 0:
            return 0 < index == len(tokens) - 1
    return False
