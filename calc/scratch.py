"""Scratching out: a zigzag erases the strokes under it."""

import cv2
import numpy as np

from inkcalc.strokes import Stroke, Strokes, resample

_POINTS, _OTHER_POINTS = 200, 10  # looked at along the zigzag, and along each stroke that it may cover
_MOST_TURNS = 4  # that a letter has: m, w and Σ
_SWEEP = 0.18  # a sweep runs from this share of the width on one side of the middle to as much on the other
_LEAST_LENGTH = 3  # times its size; a wavy line is shorter
_OVERHANG = 0.08  # of its size: ink this far outside it still counts as covered


def scratched_out(stroke: Stroke, others: Strokes) -> list[int]:
    """The indices of the `others` that lie mostly under `stroke`, if it is a zigzag."""
    length = np.hypot(*np.diff(stroke, axis=0).T).sum()
    if not others or length <= _LEAST_LENGTH * np.ptp(stroke, axis=0).max():  # the phone asks this of every stroke
        return []
    points = resample([stroke], _POINTS)[0]
    centred, size = points - points.mean(0), float(np.ptp(points, axis=0).max())
    turns = 0
    for axis in np.linalg.svd(centred, full_matrices=False)[2]:
        along = centred @ axis
        sides = np.sign(along[np.abs(along) > _SWEEP * np.ptp(along)])
        turns = max(turns, int(np.count_nonzero(np.diff(sides))))
    if turns <= _MOST_TURNS:
        return []
    hull = cv2.convexHull(points.astype(np.float32))
    depths = [
        [cv2.pointPolygonTest(hull, point, True) for point in other]
        for other in resample(others, _OTHER_POINTS).tolist()
    ]
    return np.flatnonzero((np.array(depths) > -_OVERHANG * size).mean(1) >= 0.5).tolist()
