"""A picture with what was read drawn over it."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkcalc import fonts
from inkcalc.bitmap import Pixels
from inkcalc.calc.reading import DOUBTFUL, Line
from inkcalc.formats import pictures
from inkcalc.strokes import Floats
from inkcalc.symbols import SymbolTable

_BLUE, _AMBER, _GREEN, _RED = "#2f55d4", "#c76a00", "#16804a", "#cc2f2f"
_GROUND = (255, 255, 255, 235)
_LEAST_WIDTH = 1000  # a smaller picture is enlarged, to make room for legible labels
_LABEL, _REMARK, _ANSWER = 0.2, 0.38, 0.65  # sizes of type, as shares of a symbol's size...
_LEAST_TYPE, _LARGEST_SYMBOL = 11, 120  # ...within these bounds in pixels
_BOX_MARGIN = 4
_LINE_CHARACTERS = 70
_OUTLINE: dict[str, Any] = {"stroke_width": 2, "stroke_fill": "white"}  # keeps type legible on any ground


def annotated(colours: Pixels, lines: Sequence[Line], table: SymbolTable, shrunk: float = 1.0) -> bytes:
    """A PNG with a box, label and confidence on each symbol, and the answer beside each line.

    `colours` is (height, width, 3), and `shrunk` times smaller than the picture that the boxes were measured in.
    """
    picture = Image.fromarray(colours)
    zoom = max(_LEAST_WIDTH / max(picture.size), 1)
    picture = picture.resize((round(picture.width * zoom), round(picture.height * zoom)))
    boxes = [np.array([mark.box for mark in line.marks]) * zoom / shrunk for line in lines]
    every = np.concatenate(boxes)
    unit = min(float(np.median((every[:, 2:] - every[:, :2]).max(1))), _LARGEST_SYMBOL)
    small, middle, large = (
        ImageFont.truetype(fonts.path(), max(round(unit * share), _LEAST_TYPE)) for share in (_LABEL, _REMARK, _ANSWER)
    )
    rim = round(3 * small.size)  # room for the labels of the top line
    captions = [_caption(line, large, middle) for line in lines]
    places = [_place(caption, own, every, unit) for caption, own in zip(captions, boxes, strict=True)]
    far = np.max([np.add(place, caption.size) for place, caption in zip(places, captions, strict=True)], 0).tolist()
    page = Image.new("RGB", (max(picture.width, far[0] + rim), max(picture.height, far[1]) + 2 * rim), "white")
    page.paste(picture, (0, rim))
    draw = ImageDraw.Draw(page)
    for line, own in zip(lines, boxes, strict=True):
        for mark, (left, top, right, bottom) in zip(line.marks, np.add(own, (0, rim, 0, rim)).tolist(), strict=True):
            shade = _AMBER if mark.confidence < DOUBTFUL else _BLUE
            top -= _BOX_MARGIN
            draw.rectangle((left - _BOX_MARGIN, top, right + _BOX_MARGIN, bottom + _BOX_MARGIN), outline=shade, width=2)
            label = f"{table[mark.label].glyph}\n{mark.confidence:.0%}"
            draw.multiline_text(((left + right) / 2, top - 2), label, shade, small, "md", 0, "center", **_OUTLINE)
    for caption, (x, y) in zip(captions, places, strict=True):
        page.paste(caption, (x, y + rim), caption)
    return pictures.png(np.asarray(page))


def _caption(line: Line, large: ImageFont.FreeTypeFont, small: ImageFont.FreeTypeFont) -> Image.Image:
    """The verdict, and under it the notes and any doubt, on a pale ground."""
    colour = _AMBER if line.unsure else _RED if line.answer.error or line.answer.correct is False else _GREEN
    verdict = line.verdict if len(line.verdict) <= _LINE_CHARACTERS else line.verdict[: _LINE_CHARACTERS - 1] + "…"
    rows = [(verdict, large)]
    for remark in line.remarks:
        rows += [(row, small) for row in textwrap.wrap(remark, _LINE_CHARACTERS)]
    tops = np.cumsum([0, *(sum(font.getmetrics()) for _, font in rows)]).tolist()
    width = max(font.getlength(text) for text, font in rows)
    caption = Image.new("RGBA", (round(width) + 2 * _BOX_MARGIN, tops[-1] + _BOX_MARGIN), _GROUND)
    for (text, font), top in zip(rows, tops, strict=False):
        ImageDraw.Draw(caption).text((_BOX_MARGIN, top), text, colour, font)
    return caption


def _place(caption: Image.Image, own: Floats, every: Floats, unit: float) -> tuple[int, int]:
    """The caption's corner: right of the boxes (symbols, 4) of its line, or under them if another is in the way."""
    corner = np.array([own[:, 2].max() + _ANSWER * unit, (own[:, 1].min() + own[:, 3].max() - caption.height) / 2])
    if ((every[:, :2] < corner + caption.size) & (every[:, 2:] > corner)).all(1).any():
        corner = np.array([own[:, 0].min(), own[:, 3].max() + _BOX_MARGIN])
    return round(corner[0]), max(round(corner[1]), 0)
