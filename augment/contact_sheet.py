"""A picture of originals beside their variants."""

import cv2
import numpy as np

from inkcalc import seeds
from inkcalc.augment.bitmaps import Augmenter
from inkcalc.augment.settings import Settings
from inkcalc.bitmap import SIZE
from inkcalc.data.dataset import Dataset
from inkcalc.formats.pictures import png

_VARIANTS = 15
_ROWS = 16
_MOST_CLASSES = 200


def contact_sheet(data: Dataset, settings: Settings | None = None, seed: int = 0) -> bytes:
    """A PNG with a row for each of some originals of every class: the original, framed in white, then variants."""
    labels, rng = data.labels(), seeds.generator(seed)
    classes = min(len(data.classes), _MOST_CLASSES)
    each = -(-_ROWS // classes)
    shown = np.concatenate([rng.permutation(np.flatnonzero(labels == index))[:each] for index in range(classes)])
    made = Augmenter(data, settings, seed, workers=1).variants(np.repeat(shown, _VARIANTS))
    cells = np.full((len(shown), 1 + _VARIANTS, SIZE + 2, SIZE + 2), 70, np.uint8)
    cells[:, 0] = 255
    cells[:, :, 1:-1, 1:-1] = np.concatenate([data.images[shown, None], made.reshape(-1, _VARIANTS, SIZE, SIZE)], 1)
    sheet = cells.transpose(0, 2, 1, 3).reshape(len(shown) * (SIZE + 2), -1)
    return png(cv2.resize(sheet, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST))
