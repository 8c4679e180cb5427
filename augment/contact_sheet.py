"""A picture of originals beside their variants."""

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkcalc import fonts, seeds
from inkcalc.formats.pictures import png
from inkcalc.symbols import SymbolTable

if TYPE_CHECKING:
    from inkcalc.augment.bitmaps import Augmenter

_ORIGINALS = 3
_VARIANTS = 6
_MOST_CLASSES = 200
_LEAST_CELL = 56
"""Smaller bitmaps are enlarged, by a whole factor, to about this."""
_NAME_WIDTH = 130
_NAME_LETTERS = 13
_FRAME, _GAP = 255, 60


def contact_sheet(augmenter: "Augmenter", table: SymbolTable, seed: int = 0) -> bytes:
    """A PNG with a named row for each class: some of its originals, framed in white, each followed by variants."""
    classes, rng = augmenter.classes[:_MOST_CLASSES], seeds.generator(seed)
    zoom = max(_LEAST_CELL // augmenter.size, 1)
    cell = augmenter.size * zoom + 4
    sheet = np.zeros((len(classes) * cell, _NAME_WIDTH + _ORIGINALS * (1 + _VARIANTS) * cell), np.uint8)
    for row in range(len(classes)):
        images = []
        for parent in rng.permutation(np.flatnonzero(augmenter.labels == row))[:_ORIGINALS]:
            images += [augmenter.originals[parent], *augmenter.variants([parent] * _VARIANTS, parent * _VARIANTS)]
        for column, image in enumerate(images):
            place = sheet[row * cell :, _NAME_WIDTH + column * cell :][:cell, :cell]
            place[:] = _GAP if column % (1 + _VARIANTS) else _FRAME
            place[2:-2, 2:-2] = image.repeat(zoom, 0).repeat(zoom, 1)
    picture = Image.fromarray(sheet)
    pen, large, small = ImageDraw.Draw(picture), *(ImageFont.truetype(fonts.path(), size) for size in (22, 14))
    for row, name in enumerate(classes):
        middle = (row + 0.5) * cell
        pen.text((8, middle + 2), table[name].glyph[: _NAME_LETTERS // 2 + 1], 255, large, "ls")
        pen.text(
            (8, middle + 20), name if len(name) <= _NAME_LETTERS else f"…{name[1 - _NAME_LETTERS :]}", 180, small, "ls"
        )
    return png(np.asarray(picture))
