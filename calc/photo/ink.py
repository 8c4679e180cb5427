"""Finding the writing in a picture: the ink, without light, ruling or clutter.

Colours are (height, width, 3) and other pictures (height, width). Darkness is the share of the paper's light that a
pixel lacks. The writing's `level` is its usual darkness, `pen` its width and `unit` a symbol's size, in pixels.
"""

import math

import cv2
import numpy as np

from inkcalc import bitmap
from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.clutter import NO_WRITING, SPECK, on_paper, paper_white, with_the_writing, without_islands
from inkcalc.calc.photo.pieces import Mask, Pieces, square
from inkcalc.calc.photo.ruling import without_ruling
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats

WORKING_PIXELS = 1_600_000
"""A page of sums is legible at this size, and a larger one only takes longer."""

# The working size
_LEAST_PIXELS, _MOST_ENLARGED = 250_000, 4  # a small picture is enlarged, so that its pen is some pixels wide
_SIDES = (8, 8000)  # a strip must still take the kernels, and not be endless

# Polarity and grey
_POLARITY_PIXELS = 100_000  # enough to tell dark ink from light
_POLARITY_REACH = (15, 99)  # wider than a pen; a wider median is slow
_BRIGHT, _BRIGHT_ODDS = 110, 3  # a picture with a quarter above this grey needs this much more proof of light ink
_COLOUR = 0.4  # the share of the darkest channel in the grey, which shows a yellow or a light blue pen
_BLUR = 0.8  # takes out JPEG noise

# Paper and noise
_FIRST_REACH = (6, 25)  # before the pen is known, nothing wider than these parts of the short and long side is ink
_REACH_PENS, _REACH_PIXELS = 4.5, 4  # after that, anything wider is light and shade
_DIMMEST = 0.4  # darkness is measured against at least this share of white, or noise in deep shadow would be ink
_QUARTILE = 0.67  # standard deviations from a normal median to its quartile
_SKEW = 1.5  # the most that the grain's dark side exceeds its light side; more is ruling
_LEAST_NOISE = 0.004  # one grey level

# Measuring the writing
_FIRST_SHARE, _SECOND_SHARE = 0.45, 0.25  # of the darkest, that counts as ink: with the ruling, then without
_FAINTEST = 0.06  # the darkness of the palest pencil
_INK_SIGMAS, _PEAK_SIGMAS = 4, 5  # above the noise, for a pixel and for a piece
_LEAST_AREA, _LEAST_SIZE = 20, 10  # in pixels: smaller pieces say nothing of the pen
_USUAL_PEN, _THINNEST_PEN = 3, 1.5  # in pixels: assumed until it is measured, and the least that the blur leaves
_LIKE_THE_REST = 0.6  # of the level: paler pieces are left out of the measures
_HALF_DARK = 0.55  # of the level: a stroke's edge, where its width is measured

# Picking the ink
_NEARBY = 1.4  # in pens: the reach within which a pixel is compared with its stroke's middle...
_OF_NEARBY = 0.52  # ...and the share of that which it needs, so that pale and dark strokes come out equally wide
_OF_LEVEL, _MASK_SIGMAS = 0.23, 3  # and what it needs in any case
_SKIPS = 30  # gaps under this part of a symbol are the pen skipping
_PALEST_PIECE, _PALEST_DOT = 0.45, 0.7  # of the level; a dot has only its darkness to tell it from dirt
_LEAST_DOT, _PINHOLE = 0.35, 0.2  # areas, in square pens

# Whether it is writing at all
_MARKED = 0.4  # of the level: anything this dark needs explaining
_HALO = 5  # pixels round the ink that it explains
_UNEVEN = 0.22  # light that varies by more than this share is a scene rather than a sheet...
_EXPLAINED_IN_SCENE, _EXPLAINED_ON_PAPER = 0.93, 0.5  # ...where far more must be explained


def find_ink(colours: Pixels) -> Pixels:
    """The writing in an RGB picture, at a working size of its own: 0 for paper, up to 255 along a stroke's middle."""
    grey = _dark_on_light(_resized(colours))
    darkness, paper, noise = _darkness(
        grey, max(min(grey.shape) // _FIRST_REACH[0], max(grey.shape) // _FIRST_REACH[1])
    )
    level, pen, _ = _writing(darkness, noise, grey, paper, _FIRST_SHARE)
    darkness, paper, noise = _darkness(grey, round(_REACH_PENS * pen) + _REACH_PIXELS)
    darkness = without_ruling(darkness, noise, level, pen)
    level, pen, unit = _writing(darkness, noise, grey, paper, _SECOND_SHARE)

    nearby = cv2.dilate(darkness, square(round(_NEARBY * pen)))
    mask = darkness > np.maximum(_OF_NEARBY * nearby, max(_OF_LEVEL * level, _MASK_SIGMAS * noise))
    mask = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, square(max(int(unit / _SKIPS) - 1, 1))).view(bool)
    pieces = Pieces.of(mask, darkness)
    kept = (pieces.peaks > _PALEST_PIECE * level) & (pieces.areas > _LEAST_DOT * pen**2)
    kept &= (pieces.sizes > SPECK * unit) | (pieces.peaks > _PALEST_DOT * level)
    kept = with_the_writing(pieces, on_paper(pieces, kept, grey, paper, pen), unit, pen)
    kept = without_islands(pieces, kept, paper, unit)
    ink = _without_pinholes(kept[pieces.labels].view(np.uint8), pen)
    if not _stands_alone(ink, darkness > _MARKED * level, paper, round(unit)):
        raise InkcalcError(NO_WRITING)
    return np.asarray(ink * np.clip(darkness / np.maximum(nearby, 1e-6), _HALF_DARK, 1) * 255, np.uint8)


def _resized(colours: Pixels) -> Pixels:
    pixels = colours.shape[0] * colours.shape[1]
    scale = min(
        math.sqrt(min(max(pixels, _LEAST_PIXELS), WORKING_PIXELS) / pixels),
        _MOST_ENLARGED,
        _SIDES[1] / max(colours.shape),
    )
    size = [max(round(side * scale), _SIDES[0]) for side in colours.shape[1::-1]]
    while colours.shape[1] >= 2 * size[0] and colours.shape[0] >= 2 * size[1]:
        colours = np.asarray(cv2.resize(colours, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(
        cv2.resize(colours, size, interpolation=cv2.INTER_LINEAR if scale < 1 else cv2.INTER_CUBIC), np.uint8
    )


def _dark_on_light(colours: Pixels) -> Pixels:
    """Grey values in which ink of any colour is dark."""
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    shrink = math.sqrt(min(_POLARITY_PIXELS / grey.size, 1))
    small = cv2.resize(grey, [max(round(side * shrink), 1) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
    reach = int(np.clip(min(small.shape) // 4, *_POLARITY_REACH)) | 1
    padded = cv2.copyMakeBorder(small, reach, reach, reach, reach, cv2.BORDER_REFLECT)
    middle = cv2.medianBlur(padded, reach)[reach:-reach, reach:-reach]
    # Writing is thin: it stands out from the median, and a closing or an opening wipes it out.
    dark = np.minimum(cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, square(reach)), cv2.subtract(middle, small))
    light = np.minimum(cv2.morphologyEx(small, cv2.MORPH_TOPHAT, square(reach)), cv2.subtract(small, middle))
    odds = _BRIGHT_ODDS if np.percentile(small, 75) > _BRIGHT else 1
    if (light.astype(np.float32) ** 2).sum() > odds * (dark.astype(np.float32) ** 2).sum():
        colours, grey = 255 - colours, 255 - grey
    red, green, blue = cv2.split(colours)
    mixed = cv2.addWeighted(grey, 1 - _COLOUR, cv2.min(cv2.min(red, green), blue), _COLOUR, 0)
    return np.asarray(cv2.GaussianBlur(mixed, (0, 0), _BLUR), np.uint8)


def _darkness(grey: Pixels, reach: int) -> tuple[Floats, Pixels, float]:
    """Each pixel's darkness, the paper around it, and the standard deviation of blank paper's darkness."""
    paper = np.asarray(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square(reach)), np.uint8)
    dimmest = max(_DIMMEST * paper_white(paper), 1)
    darkness = (paper - grey) / np.maximum(paper, np.float32(dimmest))
    # Ruling can cover a third of the sheet, so the paper's grain is measured on its lighter half too.
    light, usual, dark = np.percentile(darkness[::4, ::4], [16, 50, 75]).tolist()
    noise = min((dark - usual) / _QUARTILE, _SKEW * (usual - light))
    return np.maximum(darkness - np.float32(usual), 0), paper, max(noise, _LEAST_NOISE)


def _writing(darkness: Floats, noise: float, grey: Pixels, paper: Pixels, share: float) -> tuple[float, float, float]:
    """How dark the writing is, how wide its pen, and how large its symbols. Ink is over `share` of the darkest."""
    strongest = float(np.percentile(darkness[::2, ::2], 99.9))
    mask = darkness > max(min(_INK_SIGMAS * noise, strongest / 2), share * strongest, _FAINTEST / 2)
    pieces = Pieces.of(mask, darkness)
    chosen = (pieces.areas >= _LEAST_AREA) & (pieces.sizes >= _LEAST_SIZE)
    chosen &= pieces.peaks > max(_FAINTEST, _PEAK_SIGMAS * noise)
    chosen = on_paper(pieces, chosen, grey, paper, _USUAL_PEN)
    if not chosen.any():
        raise InkcalcError(NO_WRITING)
    if (inner := chosen & ~pieces.at_rim()).sum() >= 2:
        chosen = inner
    level = pieces.typical(pieces.peaks, chosen)
    chosen &= pieces.peaks > _LIKE_THE_REST * level
    pen = bitmap.pen_width((chosen[pieces.labels] & (darkness > _HALF_DARK * level)).view(np.uint8) * np.uint8(255))
    return level, max(pen, _THINNEST_PEN), pieces.typical(pieces.sizes, chosen)


def _stands_alone(ink: Pixels, marked: Mask, paper: Pixels, margin: int) -> bool:
    """Writing is nearly all there is where it lies. Marks picked out of a face or a room are not."""
    left, top, width, height = cv2.boundingRect(ink)
    around = np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]
    explained = np.count_nonzero(marked[around] & (cv2.dilate(ink[around], square(_HALO)) > 0))
    light = paper[around][::4, ::4]
    needed = _EXPLAINED_IN_SCENE if light.std() > _UNEVEN * light.mean() else _EXPLAINED_ON_PAPER
    return bool(explained >= needed * np.count_nonzero(marked[around]))


def _without_pinholes(mask: Pixels, pen: float) -> Pixels:
    """The grain of paper leaves holes in a stroke, each of which would be traced as a loop."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(1 - mask, connectivity=4)
    return np.asarray(mask | (stats[:, 4] < _PINHOLE * pen**2 + 1).take(np.asarray(labels, int)), np.uint8)
