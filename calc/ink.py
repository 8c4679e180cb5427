"""Finding the writing in a picture: a mask of the ink, without light, ruling or clutter."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc import bitmap
from inkcalc.bitmap import Pixels
from inkcalc.calc.ruling import without_ruling
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats

NO_WRITING = "no writing was found in this picture"
WORKING_PIXELS = 1_600_000

_LEAST_PIXELS = 250_000
_FAINTEST = 0.06
_MOST_PIECES = 6_000


@dataclass
class _Pieces:
    """The connected pieces of a mask. Piece 0 is the paper."""

    labels: NDArray[Any]
    boxes: Floats
    areas: Floats
    peaks: Floats

    @classmethod
    def of(cls, mask: NDArray[np.bool_], darkness: Floats) -> "_Pieces":
        count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
        owners, values = labels[mask], darkness[mask]
        # A mean that leans towards the darkest pixels, but does not follow a single one.
        peaks = np.bincount(owners, values**3, count) / np.maximum(np.bincount(owners, values**2, count), 1e-9)
        areas = stats[:, 4] * (np.arange(count) > 0)
        return cls(labels, np.concatenate([stats[:, :2], stats[:, :2] + stats[:, 2:4]], 1), areas, peaks)

    @property
    def sizes(self) -> Floats:
        return np.asarray((self.boxes[:, 2:] - self.boxes[:, :2]).max(1))

    def at_rim(self) -> NDArray[np.bool_]:
        return np.asarray(
            (self.boxes[:, :2] <= 1).any(1) | (self.boxes[:, 2:] >= np.array(self.labels.shape[::-1]) - 1).any(1)
        )

    def typical(self, values: Floats, chosen: NDArray[np.bool_]) -> float:
        """The median of `values`, with dark and large pieces counting for more."""
        order = np.flatnonzero(chosen)[np.argsort(values[chosen])]
        weight = np.cumsum((np.sqrt(self.areas) * self.peaks**2 * np.minimum(self.sizes, 30))[order])
        return float(values[order[np.searchsorted(weight, weight[-1] / 2)]])


def find_ink(colours: Pixels) -> Pixels:
    """A mask of zeros and ones over an RGB picture, at a working size of its own."""
    grey = _dark_on_light(_resized(colours))
    darkness, paper = _darkness(grey, max(min(grey.shape) // 6, max(grey.shape) // 25))
    level, pen, _ = _writing(darkness, grey, paper)
    # Once the pen's width is known, anything much wider than it is light and shade.
    darkness, paper = _darkness(grey, round(4 * pen) + 4)
    darkness = without_ruling(darkness, _noise(darkness), level, pen)
    level, pen, unit = _writing(darkness, grey, paper)

    nearby = cv2.dilate(darkness, _square(round(2 * pen) + 1))
    mask = darkness > np.maximum(0.42 * nearby, max(0.23 * level, 3 * _noise(darkness)))
    mask = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, _square(round(max(pen / 3, unit / 30)))).view(bool)
    pieces = _Pieces.of(mask, darkness)
    kept = (pieces.peaks > 0.45 * level) & (pieces.areas > 0.45 * pen**2)
    kept &= (pieces.sizes > 0.25 * unit) | (pieces.peaks > 0.7 * level)
    kept = _with_the_writing(pieces, _on_paper(pieces, kept, grey, paper, pen), unit, pen)
    kept = _without_islands(pieces, kept, paper, unit)
    return _without_pinholes(kept[pieces.labels].view(np.uint8), pen)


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
    dark = np.minimum(cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, _square(reach)), cv2.subtract(middle, small))
    light = np.minimum(cv2.morphologyEx(small, cv2.MORPH_TOPHAT, _square(reach)), cv2.subtract(small, middle))
    doubt = 3 if np.percentile(small, 75) > 110 else 1
    if (light.astype(np.float32) ** 2).sum() > doubt * (dark.astype(np.float32) ** 2).sum():
        colours, grey = 255 - colours, 255 - grey
    red, green, blue = cv2.split(colours)
    mixed = cv2.addWeighted(grey, 0.6, cv2.min(cv2.min(red, green), blue), 0.4, 0)
    return np.asarray(cv2.GaussianBlur(mixed, (0, 0), 0.8), np.uint8)


def _square(side: int) -> Pixels:
    return np.ones((side | 1, side | 1), np.uint8)


def _darkness(grey: Pixels, reach: int) -> tuple[Floats, Pixels]:
    """The share of the light that each pixel lacks beside the paper around it, and that paper."""
    paper = np.asarray(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _square(reach)), np.uint8)
    dimmest = max(0.4 * float(np.percentile(paper[::8, ::8], 90)), 1)
    darkness = (paper - grey) / np.maximum(paper, np.float32(dimmest))
    return np.maximum(darkness - np.median(darkness[::4, ::4]), 0), paper


def _noise(darkness: Floats) -> float:
    return max(float(np.percentile(darkness[::4, ::4], 75)) / 0.67, 0.004)


def _writing(darkness: Floats, grey: Pixels, paper: Pixels) -> tuple[float, float, float]:
    """How dark the writing is, how wide its pen, and how large its symbols."""
    strongest = float(np.percentile(darkness[::2, ::2], 99.9))
    mask = darkness > max(min(4 * _noise(darkness), 0.5 * strongest), 0.25 * strongest, _FAINTEST / 2)
    pieces = _Pieces.of(mask, darkness)
    chosen = (pieces.areas >= 20) & (pieces.sizes >= 10) & (pieces.peaks > max(_FAINTEST, 5 * _noise(darkness)))
    chosen = _on_paper(pieces, chosen, grey, paper, 3)
    if not chosen.any():
        raise InkcalcError(NO_WRITING)
    if (inner := chosen & ~pieces.at_rim()).sum() >= 2:
        chosen = inner
    level = pieces.typical(pieces.peaks, chosen)
    chosen &= pieces.peaks > 0.6 * level
    pen = bitmap.pen_width((chosen[pieces.labels] & (darkness > 0.55 * level)).view(np.uint8) * np.uint8(255))
    return level, max(pen, 1.5), pieces.typical(pieces.sizes, chosen)


def _on_paper(pieces: _Pieces, chosen: NDArray[np.bool_], grey: Pixels, paper: Pixels, pen: float) -> NDArray[np.bool_]:
    """The chosen pieces that have plain paper around them, unlike the grain of a desk or the edge of a sheet."""
    if chosen.sum() > _MOST_PIECES:
        raise InkcalcError(NO_WRITING)
    kept, brightest = chosen.copy(), float(np.percentile(paper[::8, ::8], 90))
    for piece in np.flatnonzero(chosen):
        left, top, right, bottom = pieces.boxes[piece].tolist()
        margin, step = round(3 * pen) + 6, 1 + max(right - left, bottom - top) // 40
        window = np.s_[max(top - margin, 0) : bottom + margin : step, max(left - margin, 0) : right + margin : step]
        sheet = np.sort(paper[window], None)
        dim, usual = float(sheet[len(sheet) // 10]), float(sheet[len(sheet) // 2])
        shade = np.sort((paper[window] - grey[window]) / np.maximum(paper[window], 1), None)
        calm = shade[len(shade) * 2 // 5] < 0.22 * pieces.peaks[piece] + 0.02
        kept[piece] = calm and usual > 0.3 * brightest and dim > 0.55 * usual
    return kept


def _with_the_writing(pieces: _Pieces, kept: NDArray[np.bool_], unit: float, pen: float) -> NDArray[np.bool_]:
    """Without what runs out of the frame, and without specks and marks far from any symbol."""
    sizes, rim = pieces.sizes, pieces.at_rim()
    symbols = kept & (sizes > 0.45 * unit) & (sizes < 6 * unit)
    core = symbols & ~rim if (symbols & ~rim).any() else symbols
    if not core.any():
        raise InkcalcError(NO_WRITING)
    listed = np.flatnonzero(kept)

    def distances(to: NDArray[np.bool_]) -> Floats:
        """(across, down) in units from each kept piece to each of `to`; infinite to itself."""
        own, other = pieces.boxes[listed, None].astype(np.float32), pieces.boxes[to].astype(np.float32)
        apart = np.maximum(np.maximum(own[..., :2] - other[:, 2:], other[:, :2] - own[..., 2:]), 0) / np.float32(unit)
        apart[listed[:, None] == np.flatnonzero(to)] = np.inf
        return np.asarray(apart)

    apart = distances(core)
    in_a_row = ((apart[..., 0] < 6) & (apart[..., 1] < 0.4)).any(1)
    nearest = apart.max(2).min(1)
    width, height = (pieces.boxes[listed, 2:] - pieces.boxes[listed, :2]).T
    thick = pieces.areas[listed] > np.maximum(0.6 * width * height, 4 * pen * sizes[listed])
    good = np.where(
        sizes[listed] < 0.25 * unit, nearest < 0.7, in_a_row | (nearest < 1.5) | (core.sum() <= 2) & core[listed]
    )
    good |= core[listed] & (nearest < 3)
    good &= ~(rim[listed] & ~core[listed]) | (
        (in_a_row | (nearest < 0.6)) & (height < 3 * unit) & (sizes[listed] > 0.25 * unit)
    )
    kept = kept.copy()
    kept[listed] = good & ~(thick & (sizes[listed] > 0.5 * unit))
    if not kept.any():
        raise InkcalcError(NO_WRITING)
    return kept


def _without_islands(pieces: _Pieces, kept: NDArray[np.bool_], paper: Pixels, unit: float) -> NDArray[np.bool_]:
    """Without small clusters that lie apart from the writing, beside the sheet's edge or something else that is not ink."""
    step = max(round(unit / 6), 1)
    cell = step / unit
    boxes = (pieces.boxes // step).tolist()
    cover = np.zeros(paper[::step, ::step].shape, np.uint8)
    for piece in np.flatnonzero(kept):
        cv2.rectangle(cover, boxes[piece][:2], boxes[piece][2:], (1,), -1)
    _, clusters = cv2.connectedComponents(cv2.dilate(cover, np.ones((round(0.8 / cell), round(1.6 / cell)), np.uint8)))
    owner = clusters[tuple((pieces.boxes[:, 1::-1] // step).T)] * kept
    ink = np.bincount(owner, np.minimum(pieces.sizes, 1.5 * unit) * kept)
    light, reach = cv2.blur(paper, (step, step))[::step, ::step], _square(round(0.7 / cell))
    edges = cv2.erode(light, reach) < 0.72 * cv2.dilate(light, reach)
    foreign = ~kept & (pieces.sizes > unit) & (pieces.areas > 0) & (pieces.peaks > 0.4 * np.median(pieces.peaks[kept]))
    trouble = edges | foreign[pieces.labels[::step, ::step]]
    troubled = np.bincount(clusters[trouble], minlength=len(ink))[: len(ink)] > 0
    lone = np.bincount(owner, kept & (pieces.boxes[:, 3] - pieces.boxes[:, 1] > 0.6 * unit)) == 0
    # A minus or an equals sign can stand well apart, but it is level with the rest of its line.
    lone &= np.bincount(owner, kept & _level_with(pieces.boxes, kept & ~lone[owner])) == 0
    return np.asarray(kept & ~((troubled | lone) & (ink < 0.3 * ink.max()) & (ink < 5 * unit))[owner])


def _level_with(boxes: Floats, others: NDArray[np.bool_]) -> NDArray[np.bool_]:
    rows = np.zeros(int(boxes[:, 3].max()) + 1, bool)
    for _, top, _, bottom in boxes[others].tolist():
        rows[max(top - (bottom - top) // 2, 0) : bottom + (bottom - top) // 2] = True
    return rows[(boxes[:, 1] + boxes[:, 3]) // 2]


def _without_pinholes(mask: Pixels, pen: float) -> Pixels:
    """The grain of paper leaves holes in a stroke, each of which would be traced as a loop."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(1 - mask, connectivity=4)
    return np.asarray(mask | (stats[:, 4] < 0.35 * pen**2 + 2)[labels], np.uint8)
