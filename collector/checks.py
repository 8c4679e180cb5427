"""What counts as a drawing, and which drawings the writer is asked about. The window and the page share these."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.collector.prompts import Prompt
from inkcalc.data.store import Record
from inkcalc.model import Model
from inkcalc.strokes import Floats, Stroke, Strokes, bounds, resample
from inkcalc.symbols import Symbol, SymbolTable, builtin

UNIT = 25
"""The size of writing, in hundredths of a box's shorter side, beside which a small mark is stored as a dot."""
TAP = 6
"""A stroke smaller than this, in the same hundredths, is a tap. A finger's tap wanders up to 8 px in a box of 140."""

_DOTS = {"÷": 2, "i": 1, "j": 1, "!": 1, "?": 1, ";": 2, "%": 2, ":": 2, "…": 3, ".": 1, "·": 1, ",": 1, "′": 1, "°": 1}
"""The taps that may belong to each glyph. The other built-in symbols have none."""
_ONLY_DOTS = (":", ";", "…", ".", "·", ",", "′", "°")
_ONE_DOT = (".", "·")
_LARGEST_DOT = 20
"""These two are stored as a dot whatever was drawn, so only their size can tell that it was something else."""
_TOUCHING = 0.15
"""A tap this close to the ink, as a share of the drawing's size, is the pen bouncing and stays."""
_SCRIBBLE = 6
"""One stroke this many times as long as the drawing is large. 99.9% of UNIPEN's and Omniglot's stay under 5.5."""
_IMPLAUSIBLE = 0.05
"""The model's chance for the prompt and its look-alikes together, under which a drawing is another symbol.

On CROHME 2013's digits and operators this asks about 0.6% of the right drawings and 95% of the wrong ones.
"""


def is_tap(stroke: Stroke) -> bool:
    if abs(stroke[0, 0] - stroke[-1, 0]) >= TAP or abs(stroke[0, 1] - stroke[-1, 1]) >= TAP:
        return False  # most strokes, at a tenth of the cost
    return bool((stroke.max(0) - stroke.min(0)).max() < TAP)


def takes_taps(prompt: Prompt) -> bool:
    """Whether taps alone can be the drawing."""
    return prompt.glyph in _ONLY_DOTS


def is_drawing(prompt: Prompt, strokes: Strokes) -> bool:
    """Whether the writer has started on `prompt`, and not just brushed its box."""
    return any(takes_taps(prompt) or not is_tap(stroke) for stroke in strokes)


def without_stray_taps(prompt: Prompt, record: Record) -> Record:
    """For a symbol that has no dots, drops the taps made before it was begun or away from it."""
    lines = [at for at, stroke in enumerate(record.strokes) if not is_tap(stroke)]
    if len(lines) in (0, len(record.strokes)) or _dots_of(prompt) != 0:
        return record
    ink = [record.strokes[at] for at in lines]
    box, reach, points = bounds(ink), _TOUCHING * _size(ink), resample(ink).reshape(-1, 2)

    def belongs(at: int) -> bool:
        point = record.strokes[at][0]
        inside = (point > box[:2] - reach).all() and (point < box[2:] + reach).all()
        return bool(np.hypot(*(points - point).T).min() < reach or (inside and at > lines[0]))

    return part_of(record, [at for at in range(len(record.strokes)) if at in lines or belongs(at)])


def part_of(record: Record, chosen: list[int]) -> Record:
    """The record of a drawing made of some of the strokes."""
    pen = record.pen.of_strokes(chosen) if record.pen else None
    return replace(record, strokes=[record.strokes[at] for at in chosen], pen=pen)


def query_of_ink(prompt: Prompt, strokes: Strokes) -> str:
    """Why the strokes are plainly not the prompt, as a sentence for the writer; empty if they may well be."""
    taps, size = sum(map(is_tap, strokes)), _size(strokes)
    if taps == len(strokes) and not takes_taps(prompt):
        return "This is only a dot."
    # The tremor in a slow stroke adds to its length, so a long one is measured again without it.
    if (
        size >= TAP
        and _longest(strokes) > _SCRIBBLE * size
        and _longest(list(resample(strokes, 200))) > _SCRIBBLE * size
    ):
        return "This looks like a scribble."
    if len(strokes) < _fewest_strokes(prompt):
        return "This looks unfinished."
    if (dots := _dots_of(prompt)) and taps > dots:
        return "This has a dot too many."
    if prompt.glyph in _ONE_DOT and size > _LARGEST_DOT:
        return "This is more than a dot."
    return ""


def queries_of_shapes(prompts: Sequence[Prompt], images: Pixels, model: Model, table: SymbolTable) -> list[str]:
    """The same for symbols' bitmaps, shape (prompts, 28, 28), where the model knows their classes."""
    chances = np.exp(model.scores(images))
    return [_query_of_shape(prompt, own, model, table) for prompt, own in zip(prompts, chances, strict=True)]


def _query_of_shape(prompt: Prompt, chances: Floats, model: Model, table: SymbolTable) -> str:
    if prompt.name not in model.classes or prompt.glyph in _ONE_DOT:
        return ""
    if chances[model.classes.index(prompt.name)] >= _IMPLAUSIBLE:
        return ""
    alike = [_look_alike(prompt.symbols[0], table[name]) for name in model.classes]
    likeliest = table[model.classes[chances.argmax()]]
    return f"This looks more like {likeliest.glyph}" if chances[alike].sum() < _IMPLAUSIBLE else ""


def _look_alike(one: Symbol, other: Symbol) -> bool:
    return one.glyph.lower() == other.glyph.lower() or one.name in other.lookalikes or other.name in one.lookalikes


def _fewest_strokes(prompt: Prompt) -> int:
    """Any built-in symbol can be drawn without lifting the pen. For the owner's own, their table tells."""
    return sum(1 if symbol.name in builtin().symbols else symbol.strokes for symbol in prompt.symbols)


def _dots_of(prompt: Prompt) -> int | None:
    """None where it is not known: for a sum, or a symbol of the owner's own."""
    return _DOTS.get(prompt.glyph, 0) if prompt.name in builtin().symbols else None


def _size(strokes: Strokes) -> float:
    box = bounds(strokes)
    return float((box[2:] - box[:2]).max())


def _longest(strokes: Strokes) -> float:
    return max(float(np.hypot(*(stroke[1:] - stroke[:-1]).T).sum()) for stroke in strokes)
