"""A screenshot or an export has nothing but ink on a flat ground, so it can be traced as it is, in full detail."""

import cv2
import numpy as np

from inkcalc import bitmap
from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.views import resized
from inkcalc.strokes import Ints, Stroke
from inkcalc.tracing import trace

_FLAT = 3  # the ground is within this many grey levels of the median...
_FLAT_SHARE = 0.85  # ...and is this much of the picture
_LEAST_CONTRAST = 60  # grey levels
_INK, _SOLID = 0.42, 0.8  # of the greatest contrast
_ONE_COLOUR = 90  # grey levels of red over green; more is a teacher's marking
_RULED = 0.9  # a row of pixels with this much ink is ruling
_PEN, _MOST_ENLARGED = 5, 1.5  # the width in pixels at which a pen traces best; beyond this, a thin one gains only blur


def plain_strokes(colours: Pixels) -> list[Stroke]:
    """The strokes of a picture (height, width, 3), in its pixels. Empty unless it is one ink on a flat ground."""
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    contrast = np.asarray(cv2.absdiff(grey, np.full_like(grey, np.median(grey[::2, ::2]))), np.uint8)
    if contrast.max() < _LEAST_CONTRAST or np.mean(contrast <= _FLAT) < _FLAT_SHARE:
        return []
    inked, solid = contrast > _INK * contrast.max(), contrast > _SOLID * contrast.max()
    is_marked = np.abs(_redness(colours[inked]) - np.median(_redness(colours[solid]))).max() > _ONE_COLOUR
    if is_marked or inked.mean(1).max() > _RULED:
        return []
    ink = np.asarray(cv2.convertScaleAbs(contrast, alpha=255 / int(contrast.max())), np.uint8)
    shown = resized(ink, min(_PEN / bitmap.pen_width(ink), _MOST_ENLARGED))
    scale = np.array(ink.shape[::-1]) / shown.shape[::-1]
    return [(stroke + 0.5) * scale for stroke in trace((shown >= _INK * shown.max()).view(np.uint8))]


def _redness(pixels: Pixels) -> Ints:
    return np.asarray(pixels[:, 0].astype(int) - pixels[:, 1])
