"""What the network is shown of a picture: its darkness beside the paper round it, whatever the light."""

import cv2
import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.strokes import Floats

UNIT = 22.0
"""The height of a digit, in pixels, at which the network sees best."""
PLANES = 4
STRIDE = 16
"""The network takes pictures whose sides this divides."""
CELL = 2
"""It describes the symbol at every second pixel of every second row."""
LINKS = ((0, 1), (1, -1), (1, 0), (1, 1))
"""(down, across) of the neighbouring cells of which it says whether they are of the same symbol."""
REACH = 4.0
"""It gives the distance to a side of the symbol's box as arcsinh(pixels / REACH): finely only when near."""

_WIDEST_PEN = np.ones((15, 15), np.uint8)
_NEARBY = np.ones((7, 11), np.uint8)  # in blocks: a few symbols each way
_BLOCK = 8
_DIMMEST = 24  # grey levels added to the paper's, or noise in deep shadow would be ink
_INSIDE = 0.3  # added to a plane, so that the network can tell the picture from the zeros round it
_FAINTEST = 0.05  # the darkness of the palest pencil; anything paler is not brought up to full strength


def planes_of(colours: Pixels) -> Floats:
    """From dark ink on light paper (height, width, 3) to (height, width, PLANES).

    The planes are darkness, and redness beyond that of most of the ink, both as shares of the darkest ink nearby;
    how dark that is; and the paper's light.
    """
    paper = cv2.blur(cv2.morphologyEx(colours, cv2.MORPH_CLOSE, _WIDEST_PEN), (5, 5)).astype(np.float32)
    red, green, blue = cv2.split((paper - colours) / (paper + _DIMMEST))
    darkness = 0.3 * red + 0.5 * green + 0.2 * blue
    darkest = cv2.dilate(darkness, np.ones((_BLOCK, _BLOCK), np.uint8), anchor=(0, 0))[::_BLOCK, ::_BLOCK]
    nearby = np.maximum(cv2.blur(cv2.dilate(darkest, _NEARBY), (5, 5)), _FAINTEST)
    contrast = cv2.resize(nearby, darkness.shape[::-1])
    gain, light = 2 / contrast, paper[..., 1]
    strong = np.maximum(darkness[::2, ::2], 0) ** 3
    usual = float((strong * (green - red)[::2, ::2]).sum() / ((strong * darkness[::2, ::2]).sum() + 1e-9))
    planes = [
        darkness * gain,
        (green - red - usual * darkness) * gain,
        _INSIDE + contrast / 2,
        light / (light.max() + 1) - 1,
    ]
    return np.asarray(cv2.merge(planes), np.float32)


def darkness_in(planes: Floats) -> Floats:
    """(height, width): the share of the paper's light that each pixel lacks."""
    return planes[..., 0] * (planes[..., 2] - _INSIDE)
