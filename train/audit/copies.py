"""Finding samples that repeat another, exactly or nearly, without comparing every pair."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from inkcalc import bitmap
from inkcalc.bitmap import Pixels
from inkcalc.model.certainty import unit_rows
from inkcalc.strokes import Floats, Ints

_NEAR_DUPLICATE = 0.12
"""The difference between two bitmaps, as a share of one's ink, under which they count as copies."""
_DIRECTIONS = 6
_WINDOW = 23
"""Near copies lie within this many places of each other when sorted along almost any direction."""
_WORTH_COMPARING = 0.998
"""The cosine between halved bitmaps above which the whole ones are compared."""
_CHUNK = 20_000


class Copy(NamedTuple):
    """`of` is the index of an earlier sample."""

    of: int
    exact: bool


def copies_in(images: Pixels) -> dict[int, Copy]:
    """The copies among bitmaps of shape (samples, 28, 28), by index. Dots are all alike, and none is a copy."""
    first: dict[int, int] = {}
    found, dot = {}, bitmap.dot().tobytes()
    for at, image in enumerate(images):
        if (content := image.tobytes()) != dot and (earlier := first.setdefault(hash(content), at)) != at:
            found[at] = Copy(earlier, exact=True)
    distinct = np.array(list(first.values()), int)
    halved = np.zeros((len(distinct), (bitmap.SIZE // 2) ** 2), np.uint8)
    for row, at in zip(halved, distinct, strict=True):
        row[:] = cv2.pyrDown(images[at]).ravel()
    for direction in np.random.default_rng(0).standard_normal((_DIRECTIONS, halved.shape[1]), np.float32):
        for pair in _close_pairs(halved, direction):
            early, late = sorted(distinct[pair].tolist())
            if np.abs(images[early].astype(int) - images[late]).sum() < _NEAR_DUPLICATE * images[early].sum():
                found.setdefault(late, Copy(early, exact=False))
    return found


def _close_pairs(rows: Pixels, direction: Floats) -> Iterator[Ints]:
    """Pairs of indices of nearly parallel `rows`, shape (samples, pixels), that lie close along `direction`."""
    starts = range(0, len(rows), _CHUNK)
    along = [unit_rows(rows[start : start + _CHUNK].astype(np.float32)) @ direction for start in starts]
    order = np.argsort(np.concatenate([[], *along]))
    for start in starts:
        some = order[start : start + _CHUNK + _WINDOW]
        ranked = unit_rows(rows[some].astype(np.float32))
        for step in range(1, min(_WINDOW + 1, len(some))):
            for at in np.flatnonzero(np.einsum("ij,ij->i", ranked[step:], ranked[:-step]) > _WORTH_COMPARING):
                yield some[[at, at + step]]
