"""From a line's tokens to what it states. Read and typed input both come through here."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from inkcalc import limits
from inkcalc.calc.syntax import named, unanswered
from inkcalc.calc.syntax.cursor import LETTER, Cursor
from inkcalc.calc.syntax.expressions import ExpressionParser
from inkcalc.calc.syntax.nodes import COMPARISONS, OVER, SIGNS, TIMES, Refusal, Syntax, is_letter, joined, numeral
from inkcalc.calc.syntax.words import AND, OR, REMAINDER, UNITS, is_word, with_words
from inkcalc.maths import notation
from inkcalc.maths.glyphs import SPACE, glyph_of
from inkcalc.maths.tree import Token

__all__ = ["COMPARISONS", "OVER", "SIGNS", "TIMES", "Refusal", "Statement", "parse", "statements"]

_ARROWS = (r"\Rightarrow", r"\therefore", r"\rightarrow")
_NAME = r"(?:[Qq#]?\d{1,3}[a-h]?|[a-h]|[A-H])"
_QUESTION_NUMBER = (
    rf"(?:{_NAME}|i{{1,3}}|[iv]{{2,3}}|¤)\.?\) ?|{_NAME}\. |[Qq#]\d{{1,3}}(?:[.:] ?| )|¤\d{{1,3}}(?:[.:] | |\) ?)"
)
_BRACKETED_NUMBER = rf"\((?:{_NAME}|i{{1,3}}|[iv]{{2,3}}|¤)\)(?:: ?| |(?=\d)|(?<=\d\))(?=[⁄√]|{LETTER}))"
_QUESTION_WORDS = ("question", "problem", "exercise", "ex", "no", "iii", "vii")
_INSTRUCTIONS = (
    "let",
    "solve",
    "simplify",
    "evaluate",
    "calculate",
    "compute",
    "find",
    "expand",
    "check",
    "what",
    "is",
)
_REMARK = r" ?(?:[✓✔✗✘]|\(¤?\d ?(?:d\.?p|s\.?f|¤¤)\.?\)|(?:¤| )\d ?(?:d\.?p|s\.?f)\.?)$"
_UNIT = r"[=≈]-?[\d.,]+(?P<unit>\(?(?P<name>[¤mgsLNΩ])(?:/[sh])?(?:\^\{?[23]\}?)?\)?)$"
_EQUATION_NUMBER = r"(?:(?<=[\w)]) |…+|--+)\((?:\d|i+|¤)\) ?$"
_DEFINITION = rf"(?:{LETTER}|¤)(?:_\d|_\{{\w+\}})?\(({LETTER}(?:, ?{LETTER})*)\)=(.+)"


@dataclass(frozen=True)
class Statement:
    """One way to read a line."""

    chains: tuple[Syntax, ...]
    """Most lines are one `chain`. One that starts with = has `above` as its first side; one that ends so, `?` last."""
    either: bool
    """Its chains are joined by `or`, and not by commas or `and`."""
    numbered: bool
    """It starts with a question's number."""
    follows: bool
    """It starts with ⇒ or ∴."""
    identity: bool
    """It has ≡ for =, so it claims to hold for every value of its letters."""
    step_starts: tuple[int, ...]
    """The chains that come after a ⇒ inside the line."""
    notes: tuple[str, ...]
    cursor: Cursor
    habit: str | None
    """The habit that was read against its default."""

    @property
    def explicit(self) -> str:
        """The line with the brackets that were assumed."""
        return notation.text(self.cursor.tidied(explicit=True)).removesuffix("=").strip()


def parse(tokens: Sequence[Token]) -> tuple[Syntax, list[Token]]:
    """The line's `chain`, or a `list` of them, and its tokens as well-formed LaTeX: `2^10` becomes `2^{10}`.

    Raises `Refusal`.
    """
    statement = _statement(tokens, {}, None)
    chains = statement.chains
    return chains[0] if len(chains) == 1 else Syntax("list", chains[0].at, chains), statement.cursor.tidied()


def statements(tokens: Sequence[Token], functions: Mapping[str, int]) -> list[Statement]:
    """The usual reading, and then one for each habit that would read the line differently. Raises `Refusal`."""
    found = [_statement(tokens, functions, None)]
    for habit in found[0].cursor.habits:
        with suppress(Refusal):
            found.append(_statement(tokens, functions, habit))
    return found


def _statement(tokens: Sequence[Token], functions: Mapping[str, int], habit: str | None) -> Statement:
    if len(tokens) > limits.EXPRESSION_TOKENS:
        raise Refusal(f"longer than {limits.EXPRESSION_TOKENS:,} symbols")
    spelled, products = with_words(tokens, functions)
    unanswered.refuse_any(spelled)
    identity = any(token.text == r"\equiv" for token in spelled)
    cursor = Cursor(spelled, habit)
    _set_aside_any_remark(cursor)
    grammar = ExpressionParser(cursor, functions)
    numbered = _takes_a_question_number(cursor)
    follows = cursor.skip(*_ARROWS)
    while glyph_of(cursor.peek()).lower() in _INSTRUCTIONS and cursor.peek(1) not in ("", "="):
        cursor.take()
        cursor.skip(":")
    chains, either = _point(grammar) or [_chain(grammar, may_continue=True)], False
    step_starts = []
    while cursor.peek() in (",", AND, OR, *_ARROWS) and cursor.peek(1):
        at = cursor.at
        while cursor.skip(",", AND, OR, SPACE, *_ARROWS):
            either |= cursor.peek(-1) == OR
            if cursor.peek(-1) in _ARROWS:
                step_starts.append(len(chains))
        if len(chains) in step_starts and len(chains[-1].parts) == 1:
            raise Refusal("an arrow needs an equation before it", at)
        chains.append(_with_subject(_chain(grammar), chains[-1], at))
    cursor.takes(r"[.,?]$")
    if cursor.peek():
        raise cursor.unexpected()
    notes = tuple(dict.fromkeys([*cursor.notes, *(f"{run} is read as {'·'.join(run)}" for run in products)]))
    return Statement(tuple(chains), either, numbered, follows, identity, tuple(step_starts), notes, cursor, habit)


def _set_aside_any_remark(cursor: Cursor) -> None:
    """A tick, `(2 d.p.)`, the result's unit, or the number of an equation in a system."""
    if "=" not in cursor.shape and "≈" not in cursor.shape:
        return
    if remark := re.search(_REMARK, cursor.shape):
        cursor.set_aside(remark.start())
    elif (unit := re.search(_UNIT, cursor.shape)) and _is_a_unit(cursor, unit):
        cursor.set_aside(unit.start("unit"))
    elif (label := re.search(_EQUATION_NUMBER, cursor.shape)) and cursor.assumes("equation number", usually=True):
        cursor.set_aside(label.start())


def _is_a_unit(cursor: Cursor, unit: re.Match[str]) -> bool:
    """Of the result alone: `5×3=15cm²` and `s=6÷2=3m`, but not the m of `12=3m`."""
    name = cursor.tokens[unit.start("name")].text
    earlier = [token.text for token in cursor.tokens[: unit.start()]]
    if is_word(name):
        return glyph_of(name) in UNITS and not any(glyph_of(text) in UNITS for text in earlier)
    return name not in earlier and ("(" in unit[0] or "=" in earlier or name == r"\Omega")


def _takes_a_question_number(cursor: Cursor) -> bool:
    found = False
    for _ in range(2):  # 1. a)
        first = cursor.index
        number = cursor.sees(f"(?:{_QUESTION_NUMBER}|(?P<bracketed>{_BRACKETED_NUMBER}))(?=[^=×÷*·/^)+])")
        if not number:
            break
        words = [glyph_of(token.text).lower() for token in cursor.tokens[first : number.end()] if "text" in token.text]
        if number[0].count("¤") != sum(word in _QUESTION_WORDS for word in words):
            break
        could_multiply = number["bracketed"] and cursor.tokens[first].at != cursor.tokens[first + 1].at  # unlike ①
        if could_multiply and not cursor.assumes("question number", usually=True):
            break
        cursor.index, found = number.end(), True
        cursor.show_instead(first, "")
    return found


def _chain(grammar: ExpressionParser, may_continue: bool = False) -> Syntax:
    cursor = grammar.cursor
    if may_continue and cursor.peek() in ("=", r"\approx") and cursor.peek(1):
        first = Syntax("above", cursor.at)
    else:
        first = _function_head(grammar) or grammar.terms()
    links = [Syntax("", first.at, (first,))]
    while cursor.peek() in COMPARISONS:
        sign = cursor.take()
        if sign.text in ("=", r"\approx") and cursor.takes(r"(\?+|□|_+|…)?$"):
            links.append(Syntax("?", sign.at))
            break
        kind = "=" if sign.text == r"\equiv" else sign.text
        links.append(Syntax(kind, sign.at, (_with_remainder(cursor) or grammar.terms(),)))
    return Syntax("chain", first.at, tuple(links))


def _function_head(grammar: ExpressionParser) -> Syntax | None:
    """The `p(x)` of `p(x)=x²-1`. Any letter can name a function, if the other side uses the arguments."""
    cursor = grammar.cursor
    if not (match := cursor.sees(_DEFINITION)) or not (is_letter(cursor.peek()) or is_word(cursor.peek())):
        return None
    arguments = re.findall(LETTER, match[1])
    if match[0][0] in arguments or not set(arguments) & set(match[2]):
        return None
    name = named.letter(grammar)
    return Syntax("call", name.at, grammar.listed(), name.text)


def _with_remainder(cursor: Cursor) -> Syntax | None:
    """The `3 r 2` of `17÷5=3r2`."""
    at, match = cursor.at, cursor.sees(r"(\d+),?\(?(?:[rR]\.?|…+|¤)(\d+)\)?(?=$|=)")
    if not match or not re.search("[÷/:⁄]|^=$", cursor.shape[: cursor.index]):
        return None
    if "¤" in match[0] and cursor.tokens[match.start(2) - 1].text != REMAINDER:
        return None
    cursor.index = match.end()
    return Syntax("remainder", at, (numeral(match[1], at), numeral(match[2], at)))


def _point(grammar: ExpressionParser) -> list[Syntax]:
    """`(x,y)=(6,4)` as x=6, y=4."""
    cursor = grammar.cursor
    if not cursor.sees(rf"\({LETTER}(, ?{LETTER})+\)=\("):
        return []
    letters, at = grammar.listed(), cursor.take().at
    values = grammar.listed()
    if len(letters) != len(values):
        raise Refusal("the two brackets hold different numbers of things", at)
    return [joined("chain", ("", letter), ("=", value)) for letter, value in zip(letters, values, strict=True)]


def _with_subject(chain: Syntax, before: Syntax, at: int) -> Syntax:
    """The `3` of `x=2 or 3` is x=3."""
    if len(chain.parts) > 1:
        return chain
    if len(before.parts) == 1:
        raise Refusal("points and lists cannot be worked out", at)
    if before.parts[0].parts[0].kind != "letter" or chain.letters() - {"e", "i"}:
        return chain
    return Syntax("chain", chain.at, (before.parts[0], Syntax(before.parts[1].kind, at, chain.parts[0].parts)))
