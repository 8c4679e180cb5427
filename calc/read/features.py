"""What the reader's two networks see. Training and reading both call these."""

import numpy as np

from inkcalc.strokes import Floats, Ints, group_boxes, unit_length

GRID = 9
DIRECTIONS = 8
CHANNELS = DIRECTIONS + 2
STROKE_POINTS = 16

STRAY = "stray"
"""The layout network's class for a tap that belongs to nothing."""
JUNK = "junk"
"""Its class for strokes that were grouped wrongly."""

_FARTHEST = 5000
"""Units from the origin. Much further out, 32-bit floats cannot hold the size of a dot."""
_CELLS = np.linspace(-0.5, 0.5, GRID, dtype=np.float32)
_BLUR = np.float32(-1 / (2 * (0.62 / (GRID - 1)) ** 2))
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_COMPASS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


def stroke_inputs(points: Floats, traced: bool) -> dict[str, Floats]:
    """For the grouping network: each stroke's points and its place in the writing order.

    Strokes `traced` from a picture have no order or direction, so they are given none.
    """
    box = group_boxes(points, np.arange(len(points)))
    picked = np.linspace(0, points.shape[1] - 1, STROKE_POINTS).round().astype(int)
    few = (points[:, picked] - box[:, :2].min(0)) / unit_length(box)
    time = np.arange(len(points)) * (not traced)
    if traced:
        backwards = (few[:, -1] - few[:, 0]) @ [0.8, 1.0] < 0
        few[backwards] = few[backwards, ::-1]
    facts = np.stack([time, np.full(len(points), traced)], 1)
    return {"points": np.minimum(few, _FARTHEST, dtype=np.float32), "facts": facts.astype(np.float32)}


def symbol_inputs(points: Floats, owner: Ints, traced: bool) -> dict[str, Floats]:
    """For the layout network: each symbol's shape, box, centre of ink, ink length and stroke count.

    A shape is a coarse grid over the symbol holding how much ink runs in each of eight directions,
    and where strokes start and end. It does not depend on the order of the strokes.
    """
    box = group_boxes(points, owner)
    unit = unit_length(box)
    sides = box[:, 2:] - box[:, :2]
    longer = np.maximum(sides.max(1, keepdims=True), 0.2 * unit)
    # The short side is stretched part of the way, so that a wide word fills the grid and a bar stays thin.
    frame = longer * np.sqrt(np.maximum(sides / longer, 0.25))
    frame = np.where(sides.max(1, keepdims=True) < longer, longer, frame)
    local = (points - ((box[:, :2] + box[:, 2:]) / 2)[owner, None]) / frame[owner, None]

    steps = np.diff(local, axis=1)
    lengths = np.sqrt(steps[..., :1] ** 2 + steps[..., 1:] ** 2)
    middles = local[:, 1:] - steps / 2
    along = np.maximum(steps @ _COMPASS - np.float32(0.7071) * lengths, 0) * np.float32(16)
    if traced:
        along = (along + np.roll(along, DIRECTIONS // 2, -1)) / 2
    weights = np.zeros((len(points), points.shape[1] + 1, CHANNELS), np.float32)
    weights[:, 2:, :DIRECTIONS] = along
    weights[:, 0, -2] = weights[:, 1, -1] = not traced
    if traced:
        # Tracing leaves a dot no length, and no ends that mean anything; this keeps it visible.
        weights[:, :2, -2:] = 0.5 * (lengths.sum(1, keepdims=True) < 0.3)
    where = np.concatenate([local[:, :1], local[:, -1:], middles], 1)
    near = np.exp(np.maximum(_BLUR * (where[..., None] - _CELLS) ** 2, -30))
    across = (near[:, :, 0, :, None] * weights[:, :, None]).reshape(len(points), -1, GRID * CHANNELS)
    member = (owner == np.arange(len(box))[:, None]).astype(np.float32)
    maps = member @ (near[:, :, 1].transpose(0, 2, 1) @ across).reshape(len(points), -1)

    ink = member @ (lengths.sum(1) + 1e-3)
    centre = member @ ((lengths * middles).sum(1) + 1e-3 * local[:, 0]) / ink * frame + (box[:, :2] + box[:, 2:]) / 2
    origin = box[:, :2].min(0)
    strokes = member.sum(1, keepdims=True) * (not traced)
    facts = [(box - np.tile(origin, 2)) / unit, (centre - origin) / unit, np.log1p(ink), np.log1p(strokes)]
    return {
        "shapes": np.sqrt(maps + 0.01).reshape(-1, GRID, GRID, CHANNELS).astype(np.float32) - np.float32(0.1),
        "facts": np.minimum(np.concatenate(facts, 1), _FARTHEST, dtype=np.float32),
    }
