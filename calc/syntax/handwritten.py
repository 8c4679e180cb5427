"""Symbols that were read one by one, as the LaTeX that their writer meant: `l n 2` is `\\ln 2`, and `2^10` a power."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

from inkcalc.calc.syntax.cursor import upright
from inkcalc.calc.syntax.nodes import ARGUMENT_COUNTS, COMPARISONS, FUNCTIONS, OVER, SIGNS, TIMES, Refusal, is_digit
from inkcalc.calc.syntax.parser import parse
from inkcalc.calc.syntax.words import NAMES, spells_a_word
from inkcalc.maths.tree import Token

_WHOLE = (r"\sin", r"\cos", r"\tan", r"\log", r"\lim")
"""The names that the reader may also give as one symbol."""
_ANYWHERE = {name: upright(f"\\{latex}") for name, latex in NAMES.items() if latex in (*FUNCTIONS, "lim")}
_ANYWHERE |= {"det": r"\det"} | {name: rf"\text{{{name}}}" for name in ("coth", "sech", "csch")}  # known, to be refused
_LATEX = {name: upright(f"\\{name}") for name in ARGUMENT_COUNTS if name.islower()} | _ANYWHERE
"""By its letters, each function's token. Those that are not known `_ANYWHERE` need a bracket after them."""
_NAME = re.compile("|".join(sorted(_LATEX, key=len, reverse=True)), re.IGNORECASE | re.ASCII)
_OPENERS = ("(", "[", r"\{")
_NO_ARGUMENT = ("", ")", "]", "}", r"\}", ",", ";", "!", *COMPARISONS, *TIMES, *OVER)
_MISREAD_L = ("1", "I")
"""Before an n and its argument, these are the l of ln."""


def as_meant(tokens: list[Token]) -> list[Token]:
    """Each function's name as one token, and braces round what follows a caret."""
    return _with_powers(_with_names(tokens))


def _with_names(tokens: list[Token]) -> list[Token]:
    letters = [_letters_of(tokens, index) for index in range(len(tokens))]
    line = "".join(letters)
    starts = list(accumulate(map(len, letters), initial=0))
    token_at = {start: index for index, start in enumerate(starts)}
    found, done = list[Token](), 0
    for name in _NAME.finditer(line):
        if name.start() not in token_at or name.end() not in token_at or _is_in_a_word(name, line):
            continue
        first, end, spelling = token_at[name.start()], token_at[name.end()], name[0].lower()
        argument = _after_scripts(tokens, end)
        following = _text_at(tokens, argument)
        is_misread = _text_at(tokens, first) in _MISREAD_L
        if is_misread and not (_text_at(tokens, end).isalnum() or following == "("):
            continue
        if spelling.endswith("h") and (following in (*_NO_ARGUMENT, *SIGNS) or _NAME.match(line, starts[argument])):
            spelling, end = spelling[:-1], end - 1  # the sine of h
        elif following in _NO_ARGUMENT or (spelling not in _ANYWHERE and following not in _OPENERS):
            continue
        if spelling in _LATEX:
            found += [*tokens[done:first], Token(_LATEX[spelling], tokens[first].at)]
            done = end
    return [*found, *tokens[done:]]


def _letters_of(tokens: Sequence[Token], index: int) -> str:
    """One character, or the letters of a whole name. ¤ stands for any other command."""
    text, before = tokens[index].text, _text_at(tokens, index - 1)
    if text in _MISREAD_L and _text_at(tokens, index + 1) == "n" and not is_digit(before) and before != ".":
        return "l"
    if text in _WHOLE:
        return text[1:]
    return text if len(text) == 1 else "¤"


def _is_in_a_word(name: re.Match[str], line: str) -> bool:
    """As the sin of `using` is, and the cos of `cost=5`. An integral's du is no part of a word."""
    before = re.split("[^a-zA-Z]", line[: name.start()])[-1]
    after = re.split("d[a-z]$|d[a-z](?![a-zA-Z])|[^a-zA-Z]", line[name.end() :])[0]
    is_defined = line[name.end() + len(after) :].startswith("=")
    if len(before) <= 1 and len(after) <= 1 and not is_defined:
        return False
    return spells_a_word(before + name[0] + after, line)


def _after_scripts(tokens: Sequence[Token], index: int) -> int:
    while _text_at(tokens, index) in ("^", "_") and _text_at(tokens, index + 1) == "{":
        index = _after_group(tokens, index + 1)
    return index


def _after_group(tokens: Sequence[Token], opener: int) -> int:
    depth = 0
    for index in range(opener, len(tokens)):
        depth += {"{": 1, "}": -1}.get(tokens[index].text, 0)
        if not depth:
            return index + 1
    return len(tokens)


def _with_powers(tokens: list[Token]) -> list[Token]:
    """The parser says how far each power reaches, as it does for typed text."""
    if not any(_is_a_caret(tokens, index) for index in range(len(tokens))):
        return tokens
    tokens = _with_carets_on_the_line(tokens)
    with suppress(Refusal):
        tokens = parse(tokens)[1]
    return _with_valid_powers(tokens)


def _is_a_caret(tokens: Sequence[Token], index: int) -> bool:
    """A written one. The mark of a raised row has a brace after it."""
    return _text_at(tokens, index) == "^" and _text_at(tokens, index + 1) != "{"


def _with_carets_on_the_line(tokens: list[Token]) -> list[Token]:
    """A caret is written high, so it may be read as raised, and its power as hanging from it."""
    found = list(tokens)
    for index in reversed(range(len(found))):
        texts = [token.text for token in found[index : index + 4]]
        if texts == ["^", "{", "^", "}"]:
            found[index : index + 4] = [found[index + 2]]
        elif texts[:3] == ["^", "{", "^"]:
            del found[index + 2]
        elif texts[:3] in (["^", "^", "{"], ["^", "_", "{"]):
            del found[index + 1]
    return found


def _with_valid_powers(tokens: list[Token]) -> list[Token]:
    """For a line that does not parse: a caret raises the next number or letter, if any, and never a raised row."""
    found: list[Token] = []
    raised: list[bool] = [False]
    """For each open brace, whether the last symbol inside it has a power already."""
    index = 0
    while index < len(tokens):
        token, index = tokens[index], index + 1
        if token.text == "^":
            if raised[-1]:
                found += [Token("{", token.at), Token("}", token.at)]
            raised[-1] = True
        elif token.text == "{":
            raised.append(False)
        elif token.text == "}":
            raised = raised[:-1] or [False]
        elif token.text != "_":
            raised[-1] = False
        found.append(token)
        if _is_a_caret(tokens, index - 1):
            ahead = "".join(each.text if len(each.text) == 1 else "¤" for each in tokens[index:])
            length = len(power[0]) if (power := re.match(r"-?(\d+(\.\d+)?|[a-zA-Z])", ahead)) else 0
            found += [Token("{", token.at), *tokens[index : index + length], Token("}", token.at)]
            index += length
    return found


def _text_at(tokens: Sequence[Token], index: int) -> str:
    return tokens[index].text if 0 <= index < len(tokens) else ""
