"""LaTeX as a picture, by Matplotlib's mathtext."""

from functools import lru_cache

import numpy as np

from inkcalc.bitmap import Pixels

SIZE = 56
"""Pixels to the em. The screen scales it down."""

_LONGEST = 400


@lru_cache(maxsize=256)
def typeset(latex: str) -> Pixels | None:
    """How much of each pixel the ink covers; None for what mathtext cannot set."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    if len(latex) > _LONGEST:
        return None
    source = "$" + latex.replace(r"\frac", r"\dfrac", 1 if "^" in latex else -1).replace("$", "") + "$"
    try:
        return np.array(MathTextParser("agg").parse(source, 72, FontProperties(size=SIZE)).image, np.uint8)
    except (ValueError, RecursionError):
        return None
