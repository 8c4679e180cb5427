"""From the parts of a view to the reader's input: strokes, grouped and named."""

import cv2
import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.parts import Part
from inkcalc.calc.photo.planes import CELL
from inkcalc.calc.photo.views import PhotoView
from inkcalc.calc.read.block import Found
from inkcalc.strokes import Ints, Stroke
from inkcalc.tracing import trace

_FINER = 2  # ink is traced at this many times the view's size
_INK = 0.4  # of a symbol's surest pixel


def symbols_in(view: PhotoView, parts: list[Part]) -> tuple[list[Stroke], Found]:
    """The strokes of the writing, in the view's pixels, and the symbols that they make."""
    strokes, groups = list[Stroke](), []
    for own, part in zip(_traced(view, parts), parts, strict=True):
        groups.append(tuple(range(len(strokes), len(strokes) + max(len(own), 1))))
        strokes += own or [part.spanned.reshape(2, 2).astype(float)]  # tracing can prune a blob to nothing
    chances, relations, holds = (
        np.array([part.mean(values) for part in parts]) for values in (view.chances, view.relations, view.holds)
    )
    return strokes, Found(groups, view.classes, np.log(chances), relations, holds)


def _traced(view: PhotoView, parts: list[Part]) -> list[list[Stroke]]:
    """The strokes of each part. Their masks are laid in a column and traced at once, so touching symbols come apart."""
    masks, corners = zip(*(_mask(view, part) for part in parts), strict=True)
    starts = np.cumsum([0, *(len(mask) + 1 for mask in masks)])
    column = np.zeros((starts[-1], max(mask.shape[1] for mask in masks)), np.uint8)
    for mask, start in zip(masks, starts, strict=False):
        column[start : start + len(mask), : mask.shape[1]] = mask
    strokes: list[list[Stroke]] = [[] for _ in parts]
    for stroke in trace(column):
        at = int(np.searchsorted(starts, stroke[0, 1] + 0.5)) - 1
        strokes[at].append((stroke - (0, starts[at]) + 0.5) / _FINER - 0.5 + corners[at])
    return strokes


def _mask(view: PhotoView, part: Part) -> tuple[Pixels, Ints]:
    """The part's own ink, `_FINER` times as large, and the view's pixel at its top left."""
    places = view.cells[part.cells] * CELL
    low = np.maximum(places.min(0) - CELL, 0)
    ink = view.writing[low[0] : places[:, 0].max() + CELL + 1, low[1] : places[:, 1].max() + CELL + 1]
    own = np.zeros(ink.shape, np.uint8)
    own[tuple((places - low).T)] = 1
    fine = cv2.resize(ink * cv2.dilate(own, np.ones((3, 3), np.uint8)), None, fx=_FINER, fy=_FINER)
    return (fine >= _INK * fine.max()).view(np.uint8), low[::-1]
