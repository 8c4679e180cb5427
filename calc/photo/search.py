"""Searching for the polarity and the size at which the network sees a picture's writing."""

import math

import cv2
import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.views import PhotoView, resized, view_of
from inkcalc.errors import InkcalcError

NO_WRITING = "no writing was found in this picture"
WORKING_PIXELS = 1_600_000
"""A page of sums is legible at this size, and a larger one only takes longer."""

_LONGEST_SIDE = 8000
_FIRST_SIDE = 46  # the search starts where one line would fill the short side...
_STEP = 2.0  # ...and goes on in steps that are well within the sizes that the network can judge
_MOST_ENLARGED = 3.0
_PLENTY, _CLEAR = 1.5, 0.42  # this many symbols' worth of ink, named this surely, ends the search
_LEAST_WORTH, _LEAST_CLARITY = 0.15, 0.25  # and less than this is not writing
_JUDGED = 0.6  # in the logarithm: further from the best size, the network's estimate of it is rough
_POLARITY_PIXELS, _POLARITY_REACH = 60_000, 21  # enough to tell dark ink from light; wider than a pen


def search(colours: Pixels) -> tuple[Pixels, float]:
    """The picture as dark on light, and the zoom that brings its writing to the size that the network sees best."""
    likelier = 255 - colours if _is_light_on_dark(colours) else colours
    shown, view = likelier, _best_view(likelier)
    if not view:
        shown = 255 - likelier
        view = _best_view(shown)
    if not view:
        raise InkcalcError(NO_WRITING)
    zoom = min(view.zoom / math.exp(view.size), _largest_zoom(colours))
    if abs(view.size) > _JUDGED and (closer := view_of(shown, zoom)).worth > _LEAST_WORTH:
        zoom = min(zoom / math.exp(closer.size), _largest_zoom(colours))
    return shown, zoom


def _best_view(colours: Pixels) -> PhotoView | None:
    """From coarse to fine, until one shows plenty of writing. None if none shows any."""
    largest, found = _largest_zoom(colours), []
    first = min(_FIRST_SIDE / min(colours.shape[:2]), largest)
    for level in range(1 + round(math.log(largest / first, _STEP))):
        view = view_of(colours, min(first * _STEP**level, largest))
        if view.worth > _PLENTY and view.clarity > _CLEAR:
            return view
        if view.worth > _LEAST_WORTH and view.clarity > _LEAST_CLARITY:
            found.append(view)
    return max(found, key=lambda view: view.worth * view.clarity, default=None)


def _largest_zoom(colours: Pixels) -> float:
    height, width = colours.shape[:2]
    return min(math.sqrt(WORKING_PIXELS / (height * width)), _LONGEST_SIDE / max(height, width), _MOST_ENLARGED)


def _is_light_on_dark(colours: Pixels) -> bool:
    """Writing is thin: it stands out from the median, and a closing or an opening wipes it out."""
    small = resized(colours, math.sqrt(min(_POLARITY_PIXELS / (colours.shape[0] * colours.shape[1]), 1)))
    grey, square = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), np.ones((_POLARITY_REACH, _POLARITY_REACH), np.uint8)
    middle = cv2.medianBlur(grey, _POLARITY_REACH)
    dark = np.minimum(cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, square), cv2.subtract(middle, grey))
    light = np.minimum(cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, square), cv2.subtract(grey, middle))
    return bool(np.square(light, dtype=np.float32).sum() > 2 * np.square(dark, dtype=np.float32).sum())
