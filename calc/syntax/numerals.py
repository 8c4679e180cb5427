"""Numbers as they are written: with separators, exponents, repeating digits or a fraction after them."""

import re

from inkcalc.calc.syntax.cursor import LETTER, Cursor
from inkcalc.calc.syntax.nodes import Refusal, Syntax, joined, numeral

STARTS_A_NUMBER = r"[0-9]|\.[0-9]"

_EXPONENT = re.compile(r"[eE][-+]?\d+")
_DOTTED = r"(?:˙\{\d\}|˙\d|\d\^?\{[.·]\})"
_REPEATING = (
    rf"(\d*[.,]\d*?)(‾\{{\d+\}}|‾\d|(?:‾\{{\d\}}){{2,}}|˙\{{\d+\}}(?!\d*˙)|{_DOTTED}(?:\d*{_DOTTED})*)(?![\d‾])"
)
_MIXED = (r" ?⁄\{(\d+)\}\{(\d+)\}", r"\{⁄\{(\d+)\}\{(\d+)\}\}", r"⁄(\d) ?(\d)", r"\{(\d+)/(\d+)\}")
_USUAL_FACTORS = (".5", ".25", ".75", "3.14", "9.8", "9.81")
"""Before a bracket these are more often multiplied than the start of a repeating decimal."""
_MIXED_WITH_A_SLASH = r" (\d+)/(\d+)(?![.,]?\d)"
_NEXT_EQUATION = rf",(?=[^,=<>≤≥]*{LETTER}[^,=<>≤≥]*[=<>≤≥]|\d+[<≤]{LETTER})"


def number(cursor: Cursor, in_a_list: bool) -> Syntax:
    """In a list of arguments, a comma ends the number."""
    first, at = cursor.index, cursor.at
    if marked := cursor.takes(_REPEATING):
        for bare in re.finditer(r"(?<=[˙‾])\d", marked[0]):
            cursor.index = first + bare.end()
            cursor.brace(first + bare.start())
        cursor.index = marked.end()
        return _repeating(marked[1], re.sub(r"\D", "", marked[2]), at)
    is_script = cursor.sees(r"(?<=[\^_])|(?<=[\^_]-)")
    text = _digits(cursor, in_a_list)
    plain = numeral(text, at)
    if _EXPONENT.fullmatch(cursor.peek()):
        exponent = cursor.take().text
        if re.fullmatch(r"e[-+]\d", exponent) and text.isdigit():  # or the number e, and a sum
            cursor.notes.append(f"{text}{exponent} is read as {text}×10^{int(exponent[1:])}")
        power = Syntax("^", at, (numeral("10", at), numeral(exponent[1:], at)))
        return joined("factors", ("*", plain), ("*", power))
    if is_script:
        return plain
    if text.isdigit():
        return _mixed(cursor, plain, first)
    if cursor.skip(r"\ldots"):
        return _going_on(cursor, text, first, at)
    if bracketed := cursor.sees(rf"\((\d+)\)(?![(^\d]|{LETTER})"):
        return _bracketed(cursor, text, bracketed, first, at)
    return plain


def _digits(cursor: Cursor, in_a_list: bool) -> str:
    """Without separators, and with a point for a decimal comma."""
    first, at = cursor.index, cursor.at
    cursor.takes(r"\d*(\.\d+)*")
    while not in_a_list and cursor.sees(r",\d") and not _comma_separates(cursor):
        cursor.takes(r",\d+(\.\d+)*")
    text = cursor.shape[first : cursor.index]
    if "." not in text and cursor.sees(r"[.,]\(\d+\)"):
        return text + cursor.take().text.replace(",", ".")
    if "." not in text:
        cursor.skip(".")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise Refusal(f"{text} could be {text.replace(',', '')} or {text.replace(',', '.')}; write one of those", at)
    if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+|,\d{3})", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"\d{1,3}(\.\d{3})+(,\d+|\.\d{3})", text):
        text = text.replace(".", "")
    if not re.fullmatch(r"\d*[.,]?\d+", text):
        raise Refusal(f"{text} has more than one decimal point", at)
    return text.replace(",", ".")


def _comma_separates(cursor: Cursor) -> bool:
    """Whether a comma between digits ends an equation, as in `x+y=10,2x-y=2`, or one of the roots in `x=2,3`."""
    if cursor.open or not re.search(rf"{LETTER}.*[=<>≤≥]", cursor.shape[: cursor.index]):
        return False
    if cursor.sees(_NEXT_EQUATION):
        separates = cursor.assumes("next equation", usually=True)
    elif roots := re.fullmatch(rf"{LETTER}=-?[\d./]+((,-?[\d./]+)+)", cursor.shape):
        is_no_number = roots[1].count(",") > 1 and not re.fullmatch(r"(,\d{3})+(\.\d+)?", roots[1])
        separates = is_no_number or cursor.assumes("list of roots", usually=False)
    else:
        return False
    if separates:
        cursor.show_after_the_next(" ")
    return separates


def _repeating(start: str, period: str, at: int) -> Syntax:
    whole, fixed = re.split("[.,]", start)
    above = int(whole + fixed + period) - int(whole + fixed or "0")
    return Syntax("frac", at, (numeral(str(above), at), numeral("9" * len(period) + "0" * len(fixed), at)))


def _bracketed(cursor: Cursor, text: str, bracketed: re.Match[str], first: int, at: int) -> Syntax:
    """`0.1(6)` is a sixth, or 0.1 times 6. No one would write 2.4(4) or 0.2(10) for a repeating decimal."""
    period = bracketed[1]
    is_a_product = period[-1] in (text[-1], "0") or (text.endswith(_USUAL_FACTORS) and period not in ("3", "6"))
    if not text.endswith(".") and not cursor.assumes("repeating", usually=not is_a_product):
        cursor.show(first, "", "×")
        return numeral(text, at)
    cursor.index = bracketed.end()
    cursor.show_instead(first, f"{text}{bracketed[1] * 3}…")
    return _repeating(text, bracketed[1], at)


def _going_on(cursor: Cursor, text: str, first: int, at: int) -> Syntax:
    """`0.1666…` repeats; `3.14159…` is only cut off."""
    whole, decimals = text.split(".")
    repeats = re.fullmatch(r"(\d*?)(\d+?)\2+", decimals) or re.fullmatch(r"()(\d)", decimals)
    for length in range(2, len(decimals) // 2 + 1):  # the last period may be unfinished, as in 0.12121…
        if not repeats and decimals[length:] == decimals[:-length]:
            repeats = re.match(rf"()(\d{{{length}}})", decimals)
    if repeats and cursor.assumes("cut off", usually=True):
        return _repeating(f"{whole}.{repeats[1]}", repeats[2], at)
    cursor.show(first, "", " cut off")
    return Syntax("cut off", at, text=text)


def _mixed(cursor: Cursor, whole: Syntax, first: int) -> Syntax:
    at = cursor.at
    fraction = next(filter(None, map(cursor.sees, (*_MIXED, _MIXED_WITH_A_SLASH))), None)
    if not fraction:
        return whole
    is_sure = int(fraction[1]) < int(fraction[2]) or "⁄" not in fraction[0]
    if not is_sure and not cursor.assumes("mixed number", usually=True):
        cursor.show(first, "", "×")
        return whole
    if "{" not in fraction[0] and "⁄" in fraction[0]:  # \frac12
        for digit in (1, 2):
            cursor.index = fraction.end(digit)
            cursor.brace(fraction.start(digit))
    cursor.index = fraction.end()
    part = Syntax("frac", at, (numeral(fraction[1], at), numeral(fraction[2], at)))
    if not is_sure:
        cursor.show_instead(first, f"({whole.text}+{fraction[1]}/{fraction[2]})")
    return joined("terms", ("+", whole), ("+", part))
