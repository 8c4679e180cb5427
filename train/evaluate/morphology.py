"""The classic digit reader that needs no training: a digit is known by its blobs and its stems."""

import cv2
import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.strokes import Floats
from inkcalc.symbols import DIGITS

_SIDE = 60


class Morphology:
    """Stands in for a model in `evaluate`."""

    def __init__(self) -> None:
        self.classes = list(DIGITS)

    def scores(self, images: Pixels) -> Floats:
        return np.log(np.eye(10)[[digit_of(image) for image in images]] + 1e-9)


def digit_of(image: Pixels) -> int:
    ink = _upright(image)
    blobs, filled = _blobs(ink)
    if len(blobs) >= 2:
        return 8
    if blobs:
        # What is left once the blob and its rim are taken away are the stems.
        stems = _pieces(ink * (cv2.dilate(filled, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (25, 25))) == 0), 30)
        above, below = (any(side * (y - blobs[0][1]) > 6 for y in [y for _, y in stems]) for side in (-1, 1))
        return 0 if not stems else 6 if above and not below else 9 if len(stems) == 1 and below else 4
    columns = np.flatnonzero(ink.any(0))
    if np.ptp(columns) < 0.33 * np.ptp(np.flatnonzero(ink.any(1))):
        return 1
    # With no blob, lines drawn across the stems close them into blobs.
    left, right, top = (_closed(np.rot90(ink, turns)) for turns in (0, 2, 1))
    if left and right and np.mean([y for _, y in left]) > _SIDE - np.mean([y for _, y in right]):
        return 5
    if len(left) >= 2:
        return 3
    return 2 if left and right else 4 if top else 7 if left else 5 if right else 1


def _upright(image: Pixels) -> Pixels:
    """The ink as zeros and ones, enlarged, with its slant taken out."""
    moments = cv2.moments(image)
    slant, zoom = moments["mu11"] / (moments["mu02"] or 1), 22 / _SIDE
    matrix = np.array([[zoom, slant * zoom, 3 - slant * 11], [0, zoom, 3]])
    large = cv2.warpAffine(image, matrix, (_SIDE, _SIDE), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR)
    return np.asarray(large >= 0.4 * large.max(), np.uint8)


def _blobs(ink: Pixels, least: int = 6) -> tuple[list[tuple[float, float]], Pixels]:
    """Region filling: whatever paper a flood from outside does not reach. Returns the blobs' centres and mask."""
    flooded = np.pad(ink, 1)
    cv2.floodFill(flooded, None, (0, 0), (1,))
    inside = 1 - flooded[1:-1, 1:-1]
    return _pieces(inside, least), inside


def _closed(ink: Pixels) -> list[tuple[float, float]]:
    """The blobs that appear when the stems' left ends are joined by lines."""
    hull = np.zeros(ink.shape, np.uint8)
    cv2.polylines(hull, [cv2.convexHull(np.argwhere(ink)[:, ::-1].astype(np.int32))], True, (1,))
    bays = _blobs(ink | hull)[1]
    hemmed = np.maximum.accumulate(ink, 0) & np.maximum.accumulate(ink[::-1], 0)[::-1]
    return _pieces(bays & hemmed & (1 - np.maximum.accumulate(ink, 1)), 25)


def _pieces(mask: Pixels, least: int) -> list[tuple[float, float]]:
    _, _, stats, centres = cv2.connectedComponentsWithStats(np.ascontiguousarray(mask), connectivity=4)
    return [(x, y) for (x, y), area in zip(centres[1:].tolist(), stats[1:, 4], strict=True) if area >= least]
