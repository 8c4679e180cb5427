"""What the shipped reader learns from, and what its search weights are chosen on."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inkcalc import seeds
from inkcalc.augment.synthesise.formula import Formula, formulas_in
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.loading import load
from inkcalc.strokes import Strokes, checked
from inkcalc.symbols import builtin
from inkcalc.train.reader.traced import traced_bitmaps

# Detexify's names for shapes that a hand writes like one of our classes.
_DETEXIFY = {
    "epsilon": "varepsilon upvarepsilon textepsilon", "phi": "varphi upvarphi textphi", "theta": "vartheta texttheta",
    "rho": "varrho", "beta": "textbeta", "gamma": "textgamma", "lambda": "textlambda", "chi": "textchi",
    "omega": "textomega", "cap_omega": "ohm", "sum": "Sigma Upsigma", "prod": "Pi Uppi", "l": "ell",
    "delta": "Updelta triangle bigtriangleup vartriangle", "nabla": "triangledown bigtriangledown",
    "cap_gamma": "Upgamma", "cap_lambda": "Uplambda bigwedge", "cap_phi": "Upphi", "cap_psi": "Uppsi",
    "degree": "degree textdegree", "approx": "thickapprox", "sim": "thicksim textasciitilde",
    "geq": "geqslant", "leq": "leqslant", "union": "bigcup", "intersection": "bigcap", "caret": "textasciicircum",
    "rightarrow": "longrightarrow shortrightarrow textrightarrow", "leftarrow": "longleftarrow textleftarrow",
    "leftrightarrow": "longleftrightarrow", "cap_rightarrow": "Longrightarrow", "lbrace": "textbraceleft",
    "cap_leftrightarrow": "Longleftrightarrow", "rbrace": "textbraceright", "ast": "textasteriskcentered",
}  # fmt: skip
_OMNIGLOT_GREEK = (
    "alpha beta gamma small_delta epsilon zeta eta theta - kappa lambda mu nu xi - pi rho sigma tau - phi chi psi omega"
)
_CUT_FROM_WORDS = 0.15
"""The share kept of UNIPEN's letters that were cut from words. Their joins are rare in mathematics."""
_MOST_STROKES = 6
_STRAIGHT = 0.85
_MAY_BE_STRAIGHT = (
    "1", "l", "minus", "slash", "bar", "comma", "prime", "dot", "cdot", "lp", "rp", "int", "sim",
    "lbracket", "rbracket",
)  # fmt: skip
_NEVER_ONE_STROKE = ("percent", "colon", "semicolon", "factorial", "question_mark", "eq", "div", "i", "j")


def formulas(data: Path) -> list[Formula]:
    return [one for name in ("train", "test2012") for one in formulas_in(data / f"crohme/{name}.zip", builtin())]


def pen_symbols(data: Path) -> list[Sample]:
    """Drawings of the built-in classes from UNIPEN, Detexify and Omniglot's Greek."""
    table, rng = builtin(), seeds.generator(0)
    names = {f"\\{latex}": name for name, listed in _DETEXIFY.items() for latex in listed.split()}
    names |= {f"\\up{symbol.latex[1:]}": name for name, symbol in table.symbols.items() if symbol.glyph.islower()}
    names |= {symbol.latex: name for name, symbol in table.symbols.items()}
    names |= {f"Greek/character{at:02d}": name for at, name in enumerate(_OMNIGLOT_GREEK.split(), 1) if name != "-"}
    names |= {glyph: table[glyph].name for glyph in "'{}%~"}
    found = []
    for source in ("unipen", "detexify", "omniglot"):
        for number, row in enumerate(_rows(data / f"strokes/{source}.zip")):
            label = names.get(row["label"])
            left_out = row.get("in_word") and row["label"].isalpha() and rng.random() > _CUT_FROM_WORDS
            if label and not left_out and _is_whole(label, strokes := checked(row["strokes"])):
                found.append(Sample(f"{source}/{number}", label, source, row["writer"], strokes=strokes))
    return found


def paper_symbols(data: Path) -> list[Sample]:
    """Strokes traced from pictures of symbols."""
    rng = seeds.generator(0)
    return [one for name in ("mnist", "symbols/bhmsds.zip") for one in traced_bitmaps(_training_part(data / name), rng)]


def _is_whole(label: str, strokes: Strokes) -> bool:
    """Some of UNIPEN's drawings have lost a stroke, so that half of an x is labelled x."""
    if len(strokes) != 1:
        return 0 < len(strokes) <= _MOST_STROKES
    length = np.hypot(*np.diff(strokes[0], axis=0).T).sum()
    straight = np.hypot(*(strokes[0][-1] - strokes[0][0])) >= _STRAIGHT * length
    return label not in _NEVER_ONE_STROKE and (not straight or label in _MAY_BE_STRAIGHT)


def _training_part(path: Path) -> Dataset:
    return load(path).where(lambda sample: sample.split != "test")


def _rows(path: Path) -> Iterator[dict]:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith(".jsonl"):
                yield from map(json.loads, archive.open(name))
