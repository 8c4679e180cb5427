"""Symbols and writers in words that a stranger can read."""

import unicodedata
import zlib

from inkcalc.symbols import Symbol

_WORDS = {
    "+": "plus", "−": "minus", "×": "times sign", "÷": "divide sign", "(": "opening bracket", ")": "closing bracket",
    "=": "equals", ".": "decimal point", "/": "slash", "·": "times dot", "^": "caret", "√": "square root",
    "[": "opening square bracket", "]": "closing square bracket", "{": "opening brace", "}": "closing brace",
    "|": "upright bar", "≤": "less or equal", "≥": "greater or equal", "…": "three dots", "∑": "sum sign",
    "∏": "product sign", "λ": "Greek small letter lambda", "Λ": "Greek capital letter lambda", "≈": "about equal",
    "∼": "tilde", "≡": "three bars", "∂": "curly d", "→": "arrow to the right", "←": "arrow to the left",
    "↔": "arrow both ways", "⇒": "double arrow to the right", "⇔": "double arrow both ways", "∪": "union sign",
    "∩": "intersection sign", "∠": "angle sign",
}  # fmt: skip
"""Where Unicode's name for a glyph is not what people call it."""

_COLOURS = (
    "Amber", "Azure", "Bronze", "Cherry", "Cobalt", "Copper", "Coral", "Crimson", "Emerald", "Golden", "Green", "Hazel",
    "Indigo", "Ivory", "Jade", "Lemon", "Lilac", "Lime", "Maple", "Mint", "Navy", "Olive", "Orange", "Peach",
    "Pearl", "Plum", "Rose", "Ruby", "Sandy", "Silver", "Teal", "Violet",
)  # fmt: skip
_ANIMALS = (
    "Badger", "Beaver", "Bison", "Crane", "Deer", "Dolphin", "Eagle", "Falcon", "Finch", "Fox", "Gecko", "Hare",
    "Heron", "Ibis", "Koala", "Lark", "Lemur", "Lion", "Llama", "Lynx", "Marten", "Otter", "Owl", "Panda",
    "Puffin", "Raven", "Robin", "Seal", "Swan", "Tiger", "Wren", "Zebra",
)  # fmt: skip
_NUMBERS = 90
"""With the two lists this makes 92,160 nicknames, so two of a class of 30 share one once in 200 classes."""


def in_words(symbol: Symbol) -> str:
    """What to call a symbol, so that × and x, or 0 and O, are never left to the font."""
    if symbol.glyph in _WORDS:
        return _WORDS[symbol.glyph]
    if len(symbol.glyph) > 1:
        return "the word" if symbol.latex == f"\\{symbol.glyph}" else ""
    words = unicodedata.name(symbol.glyph, "").lower().removeprefix("digit ").removeprefix("latin ")
    if symbol.glyph.isascii() and symbol.glyph.isalpha():
        return words[:-1] + symbol.glyph
    return words.replace("greek", "Greek")


def nickname(writer: str) -> str:
    """The same for one writer id everywhere, and as anonymous as the id."""
    rest, colour = divmod(zlib.crc32(writer.encode(errors="replace")), len(_COLOURS))
    rest, animal = divmod(rest, len(_ANIMALS))
    return f"{_COLOURS[colour]} {_ANIMALS[animal]} {10 + rest % _NUMBERS}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
