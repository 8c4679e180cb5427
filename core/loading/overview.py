"""A picture of a data set as it was read, in which a wrong class or a symbol on its side shows at a glance."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkcalc import fonts
from inkcalc.bitmap import SIZE
from inkcalc.data.dataset import Dataset
from inkcalc.formats.pictures import png

_EACH = 12
_CELL = SIZE + 4
_NAME_WIDTH = 250
_NAME_LETTERS = 28
_ROWS = 50
"""More classes than this go into further columns."""
_MOST_CLASSES = 400


def class_sheet(data: Dataset) -> bytes:
    """A PNG with a row for each class: its name, its count, and samples from all through it."""
    labels, classes = data.labels(), data.classes
    shown = np.unique(np.linspace(0, len(classes) - 1, _MOST_CLASSES).round().astype(int)).tolist()
    width = _NAME_WIDTH + (_EACH + 1) * _CELL
    sheet = Image.new("L", (width * math.ceil(len(shown) / _ROWS), _CELL * min(len(shown), _ROWS)), 40)
    draw, font = ImageDraw.Draw(sheet), ImageFont.truetype(fonts.path(), 13)
    for place, label in enumerate(shown):
        left, top = place // _ROWS * width, place % _ROWS * _CELL
        members, name = np.flatnonzero(labels == label), classes[label]
        glyph = data.table[name].glyph
        text = name if glyph == name or len(glyph) > 1 else f"{name}  {glyph}"
        draw.text((left + 8, top + _CELL / 2), text[-_NAME_LETTERS:], 255, font, "lm")
        draw.text((left + _NAME_WIDTH - 8, top + _CELL / 2), f"{len(members):,}", 170, font, "rm")
        for column, at in enumerate(np.unique(np.linspace(0, len(members) - 1, _EACH).astype(int))):
            sheet.paste(Image.fromarray(data.images[members[at]]), (left + _NAME_WIDTH + column * _CELL, top + 2))
    return png(np.asarray(sheet))
