"""Lines of school work, as trees of class names: sums, fractions, equations and measures."""

import random

from inkcalc.augment.synthesise.grammar import Node, Row
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, SUB, SUP

# A word in capitals stands for one of its choices, and a choice that is listed twice is twice as likely.
# `frac` takes the next two words; `sqrt`, `^` and `_` take one.
_RULES = {
    "LINE": "SUM eq NUMBER END | SUM eq NUMBER UNIT | SUM eq SUM END | PLAIN | PLAIN | PLAIN eq | PLAIN eq WHOLE"
    " | FRACTIONS eq FRACTIONS END | FRACTIONS eq FRACTION | POLY RELATION POLY END | POLY RELATION SIGNED END"
    " | POLY RELATION SIGNED | ROOT END | ROOT comma ROOT | POLY eq POLY eq POLY | eq POLY | POLY"
    " | NUMBER RELATION NUMBER RELATION NUMBER | FRACTION colon FRACTION eq SIMPLE colon SIMPLE"
    " | lp D rp POLY RELATION SIGNED | NUMBER MEASURE eq NUMBER MEASURE | ANGLE SIGN ANGLE eq ANGLE"
    " | FRACTIONS eq FRACTIONS eq FRACTION | V eq FRACTIONAL | x _ D eq FRACTIONAL | POLY eq FRACTIONAL",
    "FRACTIONAL": "FRACTION | FRACTION | minus FRACTION | frac SURDS SHORT | FRACTION V SIGN SIMPLE",
    "QUESTION": "PLAIN | PLAIN | PLAIN | PLAIN | PLAIN eq | POLY eq WHOLE | LINEAR SIGN MONO eq WHOLE",
    "END": " | | | | | | | | | | | dot",
    "SUM": "NUMBER OP NUMBER | NUMBER OP NUMBER | NUMBER OP SUM | lp NUMBER OP NUMBER rp OP NUMBER"
    " | NUMBER OP lp SUM rp | NUMBER mul D ^ POWER OP NUMBER | NUMBER OP WHOLE percent",
    "PLAIN": "VALUE KEY VALUE | VALUE KEY VALUE | VALUE KEY PLAIN",
    "VALUE": "WHOLE | WHOLE | WHOLE | WHOLE | WHOLE | DECIMAL | lp WHOLE KEY WHOLE rp | lp VALUE KEY WHOLE rp"
    " | SHORT | SHORT | lbracket SHORT KEY VALUE rbracket",
    "KEY": "add | add | minus | minus | mul | mul | div | slash | slash | ast | ast",
    "OP": "add | add | minus | minus | mul | mul | mul | div | div",
    "SIGN": "add | minus",
    "RELATION": "eq | eq | eq | eq | eq | eq | eq | eq | eq | eq | eq | eq | lt | lt | gt | gt | leq | geq | OTHER",
    "OTHER": "neq | neq | approx | geq",
    "NUMBER": "WHOLE | WHOLE | DECIMAL",
    "WHOLE": "D | D | D | D Z | D Z | D Z | D Z Z | D Z 0 | D Z 0 0 | D Z Z Z | 1 Z",
    "SHORT": "D | D | D | 1 | 2 | D Z | 1 Z",
    "DECIMAL": "SHORT dot Z | SHORT dot Z D | 0 dot D | 0 dot Z D | WHOLE dot Z Z D",
    "D": "1 | 1 | 2 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9",
    "Z": "0 | 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9",
    "POWER": "2 | 2 | 2 | 2 | 2 | 3 | 3 | D | V",
    "UNIT": "lp MEASURE rp | lp MEASURE ^ POWER rp | MEASURE",
    "MEASURE": "c m | c m | d m | m | m | k m | k g | m m | g | h | t | m slash s | cap_l",
    "ANGLE": "WHOLE ^ degree",
    "FRACTION": "frac SHORT SHORT | frac SHORT SHORT | frac SHORT SHORT | frac WHOLE WHOLE | frac 1 SHORT",
    "FRACTIONS": "FRACTION OP FRACTION | FRACTION | FRACTION OP FRACTIONS | SHORT OP FRACTION | D FRACTION"
    " | frac PRODUCT PRODUCT | lp FRACTION SIGN FRACTION rp OP SHORT | FRACTION OP SHORT",
    "PRODUCT": "SHORT OP SHORT",
    "SIMPLE": "SHORT | V | FRACTION | NUMBER",
    "ROOT": "V eq SIGNED | x _ D eq SIGNED | V _ D eq SIGNED | x eq SIGNED",
    "SIGNED": "AMOUNT | AMOUNT | AMOUNT | minus AMOUNT | minus AMOUNT | 0 | pm AMOUNT",
    "AMOUNT": "SHORT | SHORT | NUMBER | FRACTION | FRACTION | FRACTION | SURD | frac SURDS SHORT",
    "SURD": "sqrt SHORT | D sqrt SHORT | sqrt D | sqrt SHORT | sqrt LINEAR | sqrt FRACTION",
    "SURDS": "SURD | D SIGN SURD | minus D pm SURD | SURD SIGN D | D pi",
    "POLY": "TERM | TERM SIGN TERM | TERM SIGN SHORT | TERM SIGN POLY | minus TERM SIGN SHORT | SHORT SIGN TERM",
    "TERM": "MONO | MONO | MONO | MONO | MONO | MONO | FRACTION VS | frac LINEAR SHORT | frac SHORT LINEAR"
    " | frac LINEAR LINEAR | FACTOR | D FACTOR | FACTOR FACTOR | FACTOR ^ POWER | SURD | frac MONO MONO | RARER",
    "RARER": "bar LINEAR bar | bar LINEAR bar | bar V bar | f lp SIMPLE rp | lbracket FACTOR SIGN MONO rbracket"
    " | MONO cdot MONO | FACTOR cdot FACTOR | SIMPLE mul FACTOR | FRACTION mul SHORT | D pi | V _ V"
    " | FACTOR div MONO | MONO mul D",
    "FACTOR": "lp MONO SIGN SHORT rp | lp MONO SIGN MONO rp | lp SHORT SIGN MONO rp | lp minus SIMPLE rp",
    "LINEAR": "MONO | MONO SIGN SHORT | MONO SIGN SHORT | MONO SIGN MONO | SHORT SIGN MONO",
    "MONO": "VS | VS | SHORT VS | D VS | D VS",
    "VS": "V | V | V | V | V | V | V ^ POWER | V ^ POWER | V V | V _ D | V ^ POWER V",
}
_CHOICES = {name: [choice.split() for choice in rule.split("|")] for name, rule in _RULES.items()}
_LETTERS = ("x", "x", "x", "xxy", "xxy", "xy", "xyz", "ab", "ab", "abc", "ax", "a", "m", "mn", "mx", "kx", "kb", "t",
            "y", "n", "an", "abcd", "pq", "rh", "uvw", "st")  # fmt: skip
_SLIPS = ("lp", "lp", "lp", "rp", "rp", "add", "minus", "mul", "slash", "lbracket", "rbracket", "gt")
_SLIP_SHARE = 0.25
"""Lines that gain a symbol where none belongs. Without them, the network would read a slip as what fits there."""
_SCRIPTS = {"^": SUP, "_": SUB}


def school_line(dice: random.Random, kind: str = "LINE") -> Row:
    """One line of any `kind` in the rules. Nothing makes it true, so a reader cannot learn to prefer a true sum."""
    letters = dice.choice(_LETTERS)

    def row_of(word: str) -> Row:
        if word == "V":
            return [Node(dice.choice(letters))]
        if word not in _CHOICES:
            return [Node(word)]
        row: Row = []
        words = iter(dice.choice(_CHOICES[word]))
        for part in words:
            if part == "frac":
                row.append(Node("minus", {ABOVE: row_of(next(words)), BELOW: row_of(next(words))}))
            elif part == "sqrt":
                row.append(Node("sqrt", {INSIDE: row_of(next(words))}))
            elif part in _SCRIPTS:
                row[-1].rows[_SCRIPTS[part]] = row_of(next(words))
            else:
                row += row_of(part)
        return row

    line = row_of(kind)
    if dice.random() < _SLIP_SHARE:
        place = len(line) if dice.random() < 0.35 else dice.randint(0, len(line))
        line.insert(place, Node(dice.choice(_SLIPS)))
    return line
