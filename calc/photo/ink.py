"""Finding the writing in a picture: the ink, without light, ruling or clutter."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc import bitmap
from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.clutter import NO_WRITING, Pieces, on_paper, square, with_the_writing, without_islands
from inkcalc.calc.photo.ruling import without_ruling
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats

WORKING_PIXELS = 1_600_000

_LEAST_PIXELS = 250_000
_FAINTEST = 0.06


def find_ink(colours: Pixels) -> Pixels:
    """The writing in an RGB picture, at a working size of its own: 0 for paper, up to 255 along a stroke's middle."""
    grey = _dark_on_light(_resized(colours))
    darkness, paper, noise = _darkness(grey, max(min(grey.shape) // 6, max(grey.shape) // 25))
    level, pen, _ = _writing(darkness, noise, grey, paper, 0.45)
    # Once the pen's width is known, anything much wider than it is light and shade.
    darkness, paper, noise = _darkness(grey, round(4.5 * pen) + 4)
    darkness = without_ruling(darkness, noise, level, pen)
    level, pen, unit = _writing(darkness, noise, grey, paper, 0.25)

    nearby = cv2.dilate(darkness, square(round(1.4 * pen)))
    mask = darkness > np.maximum(0.52 * nearby, max(0.23 * level, 3 * noise))
    mask = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, square(max(int(unit / 30) - 1, 1))).view(bool)
    pieces = Pieces.of(mask, darkness)
    kept = (pieces.peaks > 0.45 * level) & (pieces.areas > 0.35 * pen**2)
    kept &= (pieces.sizes > 0.25 * unit) | (pieces.peaks > 0.7 * level)
    kept = with_the_writing(pieces, on_paper(pieces, kept, grey, paper, pen), unit, pen)
    kept = without_islands(pieces, kept, paper, unit)
    ink = _without_pinholes(kept[pieces.labels].view(np.uint8), pen)
    if not _stands_alone(ink, darkness > 0.4 * level, paper, round(unit)):
        raise InkcalcError(NO_WRITING)
    return np.asarray(ink * np.clip(darkness / np.maximum(nearby, 1e-6), 0.55, 1) * 255, np.uint8)


def _resized(colours: Pixels) -> Pixels:
    pixels = colours.shape[0] * colours.shape[1]
    scale = min(math.sqrt(min(max(pixels, _LEAST_PIXELS), WORKING_PIXELS) / pixels), 4, 8000 / max(colours.shape))
    size = [max(round(side * scale), 8) for side in colours.shape[1::-1]]
    while colours.shape[1] >= 2 * size[0] and colours.shape[0] >= 2 * size[1]:
        colours = np.asarray(cv2.resize(colours, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(
        cv2.resize(colours, size, interpolation=cv2.INTER_LINEAR if scale < 1 else cv2.INTER_CUBIC), np.uint8
    )


def _dark_on_light(colours: Pixels) -> Pixels:
    """Grey values in which ink of any colour is dark."""
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    shrink = math.sqrt(min(100_000 / grey.size, 1))
    small = cv2.resize(grey, [max(round(side * shrink), 1) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
    reach = min(max(min(small.shape) // 4, 15), 99) | 1
    padded = cv2.copyMakeBorder(small, reach, reach, reach, reach, cv2.BORDER_REFLECT)
    middle = cv2.medianBlur(padded, reach)[reach:-reach, reach:-reach]
    # Writing is thin: it stands out from the median, and a closing or an opening wipes it out.
    dark = np.minimum(cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, square(reach)), cv2.subtract(middle, small))
    light = np.minimum(cv2.morphologyEx(small, cv2.MORPH_TOPHAT, square(reach)), cv2.subtract(small, middle))
    doubt = 3 if np.percentile(small, 75) > 110 else 1
    if (light.astype(np.float32) ** 2).sum() > doubt * (dark.astype(np.float32) ** 2).sum():
        colours, grey = 255 - colours, 255 - grey
    red, green, blue = cv2.split(colours)
    mixed = cv2.addWeighted(grey, 0.6, cv2.min(cv2.min(red, green), blue), 0.4, 0)
    return np.asarray(cv2.GaussianBlur(mixed, (0, 0), 0.8), np.uint8)


def _darkness(grey: Pixels, reach: int) -> tuple[Floats, Pixels, float]:
    """The share of the light that each pixel lacks beside the paper around it; that paper; and its noise."""
    paper = np.asarray(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square(reach)), np.uint8)
    dimmest = max(0.4 * float(np.percentile(paper[::8, ::8], 90)), 1)
    darkness = (paper - grey) / np.maximum(paper, np.float32(dimmest))
    # Ruling can cover a third of the sheet, so the paper's grain is measured on its lighter half too.
    light, usual, dark = np.percentile(darkness[::4, ::4], [16, 50, 75]).tolist()
    return (
        np.maximum(darkness - np.float32(usual), 0),
        paper,
        max(min((dark - usual) / 0.67, 1.5 * (usual - light)), 0.004),
    )


def _writing(darkness: Floats, noise: float, grey: Pixels, paper: Pixels, share: float) -> tuple[float, float, float]:
    """How dark the writing is, how wide its pen, and how large its symbols. Ink is over `share` of the darkest."""
    strongest = float(np.percentile(darkness[::2, ::2], 99.9))
    mask = darkness > max(min(4 * noise, 0.5 * strongest), share * strongest, _FAINTEST / 2)
    pieces = Pieces.of(mask, darkness)
    chosen = (pieces.areas >= 20) & (pieces.sizes >= 10) & (pieces.peaks > max(_FAINTEST, 5 * noise))
    chosen = on_paper(pieces, chosen, grey, paper, 3)
    if not chosen.any():
        raise InkcalcError(NO_WRITING)
    if (inner := chosen & ~pieces.at_rim()).sum() >= 2:
        chosen = inner
    level = pieces.typical(pieces.peaks, chosen)
    chosen &= pieces.peaks > 0.6 * level
    pen = bitmap.pen_width((chosen[pieces.labels] & (darkness > 0.55 * level)).view(np.uint8) * np.uint8(255))
    return level, max(pen, 1.5), pieces.typical(pieces.sizes, chosen)


def _stands_alone(ink: Pixels, marked: NDArray[np.bool_], paper: Pixels, margin: int) -> bool:
    """Writing is nearly all there is where it lies. Marks picked out of a face or a room are not."""
    left, top, width, height = cv2.boundingRect(ink)
    around = np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]
    explained = np.count_nonzero(marked[around] & (cv2.dilate(ink[around], square(5)) > 0))
    light = paper[around][::4, ::4]
    return bool(explained >= (0.93 if light.std() > 0.22 * light.mean() else 0.5) * np.count_nonzero(marked[around]))


def _without_pinholes(mask: Pixels, pen: float) -> Pixels:
    """The grain of paper leaves holes in a stroke, each of which would be traced as a loop."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(1 - mask, connectivity=4)
    return np.asarray(mask | (stats[:, 4] < 0.2 * pen**2 + 1).take(np.asarray(labels, int)), np.uint8)
