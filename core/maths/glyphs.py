"""How each LaTeX token is shown."""

import re
import unicodedata
from functools import cache

from inkcalc.symbols import builtin

DEGREE = r"^{\circ}"
SPACE = "\\ "
ACCENTS = {r"\dot": "˙", r"\overline": "‾", r"\hat": "^", r"\tilde": "~", r"\vec": "→"}
"""The marks over letters, and over the digits that repeat in a decimal."""

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Phi Psi Omega"
)
GREEK = {
    f"\\{name}": unicodedata.lookup(
        f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}"
    )
    for name in _GREEK_NAMES.split()
}
TYPED_ONLY = GREEK | {
    r"\approx": "≈", r"\Rightarrow": "⇒", r"\therefore": "∴", r"\partial": "∂", r"\prod": "∏", r"\square": "□",
    r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉", r"\mp": "∓",
}  # fmt: skip
"""Signs that can be typed whether or not the symbol table has them."""


def glyph_of(latex: str) -> str:
    """How one token is shown: `\\times` is ×, and `\\text{ or }` is its words."""
    return _glyphs().get(latex) or re.sub(r"^\\((?:mathrm|text)\{(.*)\}$)?", r"\2", latex)


@cache
def _glyphs() -> dict[str, str]:
    special = {"-": "-", DEGREE: "°", r"\frac": "the fraction bar"}
    return TYPED_ONLY | {symbol.latex: symbol.glyph for symbol in builtin().symbols.values()} | special
