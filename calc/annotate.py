"""A picture with what was read drawn over it."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkcalc import fonts
from inkcalc.bitmap import Pixels
from inkcalc.calc.reading import DOUBTFUL, Line
from inkcalc.symbols import SymbolTable

_LEAST_WIDTH = 1000
_BLUE, _AMBER, _GREEN, _RED = "#2f55d4", "#c76a00", "#16804a", "#cc2f2f"


def annotated(colours: Pixels, lines: Sequence[Line], table: SymbolTable, shrunk: float = 1.0) -> bytes:
    """A PNG with a box, label and confidence on each symbol, and the answer beside each line.

    `shrunk` is how many times smaller `colours` is than the picture that the boxes were measured in.
    """
    picture = Image.fromarray(colours)
    zoom = max(_LEAST_WIDTH / max(picture.size), 1)
    picture = picture.resize((round(picture.width * zoom), round(picture.height * zoom)))
    boxes = [np.array([mark.box for mark in line.marks]) * zoom / shrunk for line in lines]
    unit = float(np.median(np.concatenate([(each[:, 2:] - each[:, :2]).max(1) for each in boxes])))
    small, large = (ImageFont.truetype(fonts.path(), round(np.clip(unit * s, 11, 120 * s))) for s in (0.2, 0.5))
    verdicts = [_verdict(line) for line in lines]
    reach = max(each[:, 2].max() + large.getlength(text) for each, (text, _) in zip(boxes, verdicts, strict=True))
    rim = round(small.size * 2.6)
    page = Image.new("RGB", (max(picture.width, round(reach + 2 * large.size)), picture.height + 2 * rim), "white")
    page.paste(picture, (0, rim))
    draw, every = ImageDraw.Draw(page), np.concatenate(boxes) + np.array([0, rim, 0, rim])
    for line, each, (text, colour) in zip(lines, boxes, verdicts, strict=True):
        each += (0, rim, 0, rim)
        for mark, (left, top, right, bottom) in zip(line.marks, each.tolist(), strict=True):
            shade = _AMBER if mark.confidence < DOUBTFUL else _BLUE
            draw.rectangle((left - 4, top - 4, right + 4, bottom + 4), outline=shade, width=2)
            label = f"{table[mark.label].glyph}\n{mark.confidence:.0%}"
            draw.multiline_text(
                ((left + right) / 2, top - 6),
                label,
                shade,
                small,
                "md",
                0,
                "center",
                stroke_width=2,
                stroke_fill="white",
            )
        x, y = each[:, 2].max() + 0.6 * large.size, (each[:, 1].min() + each[:, 3].max()) / 2
        room = (x, y - large.size, x + large.getlength(text), y + large.size)
        if ((every[:, :2] < room[2:]) & (every[:, 2:] > room[:2])).all(1).any():  # the next column is in the way
            x, y = each[:, 0].min(), each[:, 3].max() + 0.8 * large.size
        draw.text((x, y), text, colour, large, "lm", stroke_width=3, stroke_fill="white")
    content = io.BytesIO()
    page.save(content, "PNG", compress_level=1)
    return content.getvalue()


def _verdict(line: Line) -> tuple[str, str]:
    colour = _RED if line.answer.error or line.answer.correct is False else _GREEN
    text = line.verdict
    return text if len(text) <= 70 else text[:69] + "…", colour
