"""What the reader's two networks see. Training and reading both call these."""

import numpy as np

from inkcalc.strokes import Floats, Ints, group_boxes, unit_length

GRID = 9
DIRECTIONS = 8
CHANNELS = DIRECTIONS + 2
STROKE_POINTS = 16
PATH_POINTS = 32
PATH_CHANNELS = 5

STRAY = "stray"
"""The layout network's class for a tap that belongs to nothing."""
JUNK = "junk"
"""Its class for strokes that were grouped wrongly."""

_FARTHEST = 5000
"""Units from the origin. Much further out, 32-bit floats cannot hold the size of a dot."""
_CELLS = np.linspace(-0.5, 0.5, GRID, dtype=np.float32)
_SPREAD = 0.62 / (GRID - 1)
"""The standard deviation of the Gaussian that shares ink among cells: a little over half a cell."""
_BLUR = np.float32(-1 / (2 * _SPREAD**2))
_LEAST_EXPONENT = -30
"""Below this, exp() gives denormal floats, which are slow."""
_DOWN_RIGHT = (0.8, 1.0)
"""Traced strokes are turned to run this way, as most pen strokes do."""
_LEAST_FRAME = 0.2
"""In units of the writing. A dot is not blown up to fill the grid."""
_THINNEST = 0.25
"""The aspect ratio past which a symbol is stretched no further."""
_COS_45 = np.float32(0.7071)
"""A step counts towards the directions within 45° of its own."""
_INK_GAIN = np.float32(16)
"""Brings a cell's ink to about 1."""
_DOT_LENGTH = 0.3
"""In frames: a traced stroke with less ink is a dot."""
_LEAST_INK = 1e-3
"""Given to every stroke, so that a dot has a centre."""
_LIFTED = 0.5
"""What a move with the pen lifted counts for along a path."""
_LEAST_STEP = 0.004
"""In frames. Every step of a stroke counts for this much, so that a dot gets a point or two of its symbol's path."""
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_COMPASS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


def stroke_inputs(points: Floats, traced: bool) -> dict[str, Floats]:
    """For the grouping network: each stroke's points and its place in the writing order.

    From (strokes, points, 2), `points` is (strokes, STROKE_POINTS, 2) and `facts` (strokes, 2).
    Strokes `traced` from a picture have no order or direction, so they are given none.
    """
    box = group_boxes(points, np.arange(len(points)))
    picked = np.linspace(0, points.shape[1] - 1, STROKE_POINTS).round().astype(int)
    few = (points[:, picked] - box[:, :2].min(0)) / unit_length(box)
    time = np.zeros(len(points)) if traced else np.arange(len(points))
    if traced:
        backwards = (few[:, -1] - few[:, 0]) @ _DOWN_RIGHT < 0
        few[backwards] = few[backwards, ::-1]
    facts = np.stack([time, np.full(len(points), traced)], 1)
    return {"points": np.minimum(few, _FARTHEST, dtype=np.float32), "facts": facts.astype(np.float32)}


def symbol_inputs(points: Floats, owner: Ints, traced: bool, unit: float = 0.0) -> dict[str, Floats]:
    """For the layout network: each symbol's shape, path, box, centre of ink, ink length and stroke count.

    From (strokes, points, 2) and each stroke's symbol, `shapes` is (symbols, GRID, GRID, CHANNELS) and `facts`
    (symbols, 8). A shape is a coarse grid over the symbol holding how much ink runs in each of eight directions,
    and where strokes start and end. It does not depend on the order of the strokes; `paths`, as in `_paths`, does.
    `unit` is the size of the writing, where these symbols are too few to show it.
    """
    box = group_boxes(points, owner)
    unit = unit or unit_length(box)
    sides = box[:, 2:] - box[:, :2]
    longer = np.maximum(sides.max(1, keepdims=True), _LEAST_FRAME * unit)
    # The short side is stretched part of the way, so that a wide word fills the grid and a bar stays thin.
    frame = longer * np.sqrt(np.maximum(sides / longer, _THINNEST))
    frame = np.where(sides.max(1, keepdims=True) < longer, longer, frame)
    local = (points - ((box[:, :2] + box[:, 2:]) / 2)[owner, None]) / frame[owner, None]

    steps = np.diff(local, axis=1)
    lengths = np.sqrt(steps[..., :1] ** 2 + steps[..., 1:] ** 2)
    middles = local[:, 1:] - steps / 2
    along = np.maximum(steps @ _COMPASS - _COS_45 * lengths, 0) * _INK_GAIN
    if traced:
        along = (along + np.roll(along, DIRECTIONS // 2, -1)) / 2
    weights = np.zeros((len(points), points.shape[1] + 1, CHANNELS), np.float32)
    weights[:, 2:, :DIRECTIONS] = along
    weights[:, 0, -2] = weights[:, 1, -1] = not traced
    if traced:
        # Tracing leaves a dot no length, and no ends that mean anything; this keeps it visible.
        weights[:, :2, -2:] = np.where(lengths.sum(1, keepdims=True) < _DOT_LENGTH, 0.5, 0)
    where = np.concatenate([local[:, :1], local[:, -1:], middles], 1)
    near = np.exp(np.maximum(_BLUR * (where[..., None] - _CELLS) ** 2, _LEAST_EXPONENT))
    across = (near[:, :, 0, :, None] * weights[:, :, None]).reshape(len(points), -1, GRID * CHANNELS)
    member = (owner == np.arange(len(box))[:, None]).astype(np.float32)
    maps = member @ (near[:, :, 1].transpose(0, 2, 1) @ across).reshape(len(points), -1)

    ink = member @ (lengths.sum(1) + _LEAST_INK)
    moment = member @ ((lengths * middles).sum(1) + _LEAST_INK * local[:, 0])
    centre = moment / ink * frame + (box[:, :2] + box[:, 2:]) / 2
    origin = box[:, :2].min(0)
    strokes = np.zeros_like(ink) if traced else member.sum(1, keepdims=True)
    facts = [(box - np.tile(origin, 2)) / unit, (centre - origin) / unit, np.log1p(ink), np.log1p(strokes)]
    # The root evens out thick and thin ink; it is moved off zero, where it is steep, and an empty cell stays 0.
    return {
        "shapes": np.sqrt(maps + 0.01).reshape(-1, GRID, GRID, CHANNELS).astype(np.float32) - np.float32(0.1),
        "paths": _paths(local, owner),
        "facts": np.minimum(np.concatenate(facts, 1), _FARTHEST, dtype=np.float32),
    }


def _paths(local: Floats, owner: Ints) -> Floats:
    """(symbols, PATH_POINTS, PATH_CHANNELS): place, heading and lift at even steps along each symbol's strokes.

    `local` is (strokes, points, 2), in the frame of each stroke's symbol.
    """
    each = local.shape[1]
    pen = local[np.argsort(owner, kind="stable")].reshape(-1, 2)
    steps = np.diff(pen, axis=0, prepend=pen[:1])
    lifted = np.arange(len(pen)) % each == 0
    lengths = (np.hypot(steps[:, 0], steps[:, 1]) + _LEAST_STEP) * np.where(lifted, _LIFTED, 1)
    along, in_air = np.cumsum(lengths, dtype=np.float64), np.cumsum(lengths * lifted, dtype=np.float64)
    counts = np.bincount(owner) * each
    first, last = along[np.cumsum(counts) - counts, None], along[np.cumsum(counts) - 1, None]
    wanted = first + (last - first) * np.linspace(0, 1, PATH_POINTS + 1)
    x, y, air = (np.interp(wanted, along, values) for values in (pen[:, 0], pen[:, 1], in_air))
    across, down = np.diff(x), np.diff(y)
    speed = np.hypot(across, down) + _LEAST_STEP
    lift = np.diff(air) * PATH_POINTS / (last - first)
    return np.stack(
        [x[:, 1:] + x[:, :-1], y[:, 1:] + y[:, :-1], across / speed, down / speed, lift], -1, dtype=np.float32
    )
