"""Taking the lines of ruled and squared paper out of a picture."""

import cv2
import numpy as np

from inkcalc.strokes import Floats

_SEARCH_PIXELS = 120_000
_ANGLES = np.radians(np.arange(-25, 25.1, 0.5))


def without_ruling(darkness: Floats, noise: float, level: float, pen: float) -> Floats:
    """`darkness` less the straight lines that run across the whole sheet, in either direction."""
    across = _ruling(darkness, noise, level, pen)
    down = _ruling(np.ascontiguousarray(darkness.T), noise, level, pen)
    if across is None and down is None:
        return darkness
    ruled = np.maximum(0 if across is None else across, 0 if down is None else down.T)
    cleared = darkness * (darkness > 1.25 * ruled + 2 * noise)
    # A stroke that crosses a line as dark as itself has lost the crossing; ink on both sides brings it back.
    reach = round(2 * pen + 5) | 1
    for lines, kernel in ((across, (reach, 1)), (None if down is None else down.T, (1, reach))):
        if lines is not None:
            bridged = cv2.morphologyEx(cleared, cv2.MORPH_CLOSE, np.ones(kernel, np.uint8))
            cleared = np.where(lines > 0, np.minimum(bridged, darkness), cleared)
    return np.asarray(cleared, np.float32)


def _ruling(darkness: Floats, noise: float, level: float, pen: float) -> Floats | None:
    """The darkness of the nearly level lines at each pixel; None if there are none that matter."""
    height, width = darkness.shape
    floor = max(0.15 * level, 2.5 * noise)
    step = max(1, round((darkness.size / _SEARCH_PIXELS) ** 0.5))
    # A level line is a ridge: darker than what lies just above and below it.
    ridge = darkness[:, ::step]
    ys, xs = np.nonzero((ridge[1:-1] > floor) & (ridge[1:-1] >= ridge[:-2]) & (ridge[1:-1] > ridge[2:]))
    columns = ridge.shape[1]
    if len(xs) < 0.5 * columns:
        return None
    some = slice(None, None, 1 + len(xs) // 8000)
    offset = height + width

    def heights(slope: float, chosen: slice = slice(None)) -> np.ndarray:
        return np.asarray((ys[chosen] + 1 - slope * (xs[chosen] * step - width / 2) + offset), np.int64)

    slopes = np.tan(_ANGLES)
    slope = float(slopes[np.argmax([(np.bincount(heights(s, some) // 4) ** 2).sum() for s in slopes])])
    shear = np.array([[1, 0, 0], [-slope, 1, slope * width / 2 + abs(slope) * width / 2]])
    tall = height + round(abs(slope) * width)
    level_lines = cv2.warpAffine(darkness, shear, (width, tall), borderValue=(-1,))
    inside = level_lines >= 0
    # Lines bend and converge, so each is followed in stretches, with some play up and down.
    stretch = max(width // 10, round(12 * pen)) | 1
    played = cv2.dilate(cv2.blur(np.maximum(level_lines, 0), (7, 1)), np.ones((5, 1), np.uint8))
    long = cv2.morphologyEx(np.where(inside, played, 1), cv2.MORPH_OPEN, np.ones((1, stretch), np.uint8)) * inside
    band = cv2.dilate((long > floor / 2).view(np.uint8), np.ones((max(width // 60, 3) | 1, 1), np.uint8))
    spanned = (band * inside).sum(1) / np.maximum(inside.sum(1), 0.3 * width)
    rows = spanned > 0.7
    starts = np.flatnonzero(np.diff(rows.astype(int), prepend=0) == 1)
    lines = len(starts)
    if lines < 3 and spanned.max() < 0.97:
        return None
    # A fraction bar is long too, but only ruling has the darkness that most lines share.
    found = long[rows][long[rows] > floor / 2]
    if not found.size:
        return None
    usual = float(np.percentile(found, 80))
    if usual > 0.6 * level:
        # In a tight crop, brackets and ones span the picture too; ruling as dark as they are must be evenly spaced.
        spacing = np.diff(starts)
        if lines < 4 or np.mean(np.abs(spacing / np.median(spacing) - 1) < 0.15) < 0.7:
            return None
        long *= (spanned > 0.6)[:, None]
    ruled = np.minimum(cv2.dilate(long, np.ones((1, stretch // 2 | 1), np.uint8)) * 1.15, usual * 1.15)
    return np.asarray(cv2.warpAffine(ruled, shear, (width, height), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR))
